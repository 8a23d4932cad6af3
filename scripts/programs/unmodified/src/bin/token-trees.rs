//! Keeps the Rust files that its arguments name as rust-analyzer's token trees. A feature chooses
//! the version, and 0.0.313 is the one that compressed their spans.

#[cfg(any(feature = "tt-312", feature = "tt-313"))]
fn main() {
    #[cfg(feature = "tt-312")]
    use {bridge312 as bridge, span312 as span};
    #[cfg(feature = "tt-313")]
    use {bridge313 as bridge, span313 as span};

    let start = bridge::dummy_test_span_utils::DUMMY;
    let mut trees = Vec::new();
    for path in std::env::args_os().skip(1) {
        let text = std::fs::read_to_string(path).expect("a text file");
        let edition = span::Edition::CURRENT;
        trees.extend(bridge::parse_to_token_tree(edition, start.anchor, start.ctx, &text));
    }
    println!("{} trees", trees.len());
}

#[cfg(not(any(feature = "tt-312", feature = "tt-313")))]
fn main() {
    panic!("build it with the feature tt-312 or tt-313");
}
