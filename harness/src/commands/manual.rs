//! The manual's page of commands and options is made from their help. `IRWEIGH_BLESS=1` writes it
//! afresh.

use clap::{Arg, CommandFactory};

use super::Cli;

const PAGE: &str = "../docs/reference/options.md";
const INTRODUCTION: &str = "# Commands and options

This page is generated from `irweigh help`, which also has examples.

Results go to standard output, and progress, notes and errors to standard error. `NO_COLOR` turns
colour off. The exit status is 0 for success, 1 when the guard finds a regression, and 2 for bad
input or when something could not be weighed. After Ctrl-C it is 130. In each case, what was
measured is kept.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    let mut described = Vec::new();
    for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
        let about = command.get_about().unwrap_or_default();
        page += &format!("\n## {}\n\n{about}.\n", command.get_name());
        let mut lines = String::new();
        let mut repeated = Vec::new();
        for option in command.get_arguments().filter(|option| !option.is_hide_set()) {
            let line = line(option);
            match option.get_long() {
                Some(name) if described.contains(&line) => repeated.push(format!("`--{name}`")),
                _ => lines += &line,
            }
            described.push(line);
        }
        if !repeated.is_empty() {
            lines += &format!("- As above: {}.\n", repeated.join(", "));
        }
        if !lines.is_empty() {
            page += &format!("\n{lines}");
        }
    }
    page
}

fn line(option: &Arg) -> String {
    let mut usage = Vec::from_iter(option.get_long().map(|name| format!("--{name}")));
    if option.get_action().takes_values() {
        let value = option.get_value_names().map(|names| names[0].to_string());
        usage.push(value.unwrap_or_else(|| option.get_id().as_str().to_uppercase()));
    }
    let mut help = option.get_help().unwrap_or_default().to_string();
    if let [default] = option.get_default_values() {
        help += &format!(" [default: {}]", default.display());
    }
    let help = match help.strip_suffix(']').and_then(|help| help.split_once(" [default: ")) {
        Some((help, default)) => format!("{help}. Default: {default}"),
        None => help,
    };
    format!("- `{}`: {}.\n", usage.join(" "), help.replace('<', "\\<"))
}

#[test]
fn the_options_in_the_docs_are_current() {
    if std::env::var_os("IRWEIGH_BLESS").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    let published = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    assert!(published == page(), "run this test with IRWEIGH_BLESS=1");
}
