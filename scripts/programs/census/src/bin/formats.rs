//! Three small parsers. The file is TOML.

use census_of_crates::{input, weigh};

fn main() {
    let text = input();
    weigh("toml_edit", text.parse::<toml_edit::DocumentMut>().unwrap());
    let lines = text.lines().map(|line| serde_json::json!({line: [line.len(), {"text": line}]}));
    weigh("serde_json", lines.collect::<serde_json::Value>());
    weigh(
        "regex-syntax",
        regex_syntax::parse(r"(?i)(\w+|\p{Greek}{2,5})\s*=\s*(?<n>[0-9a-f]+)$").unwrap(),
    );
}
