//! Parses the Rust files that its arguments name, and keeps each as syn's tree, as a rowan tree and
//! in an index of its words. It prints how many seconds that took.

use std::collections::HashMap;
use std::time::Instant;

use proc_macro2::{TokenStream, TokenTree};
use rowan::{GreenNodeBuilder, SyntaxKind};

type Index = HashMap<String, Vec<u32>>;

fn add(tokens: TokenStream, file: u32, builder: &mut GreenNodeBuilder, index: &mut Index) {
    builder.start_node(SyntaxKind(0));
    for token in tokens {
        match token {
            TokenTree::Group(group) => add(group.stream(), file, builder, index),
            leaf => {
                let text = leaf.to_string();
                builder.token(SyntaxKind(1), &text);
                index.entry(text).or_default().push(file);
            }
        }
    }
    builder.finish_node();
}

fn main() {
    let start = Instant::now();
    let mut files = Vec::new();
    let mut index = Index::new();
    for (number, path) in (0..).zip(std::env::args_os().skip(1)) {
        let text = std::fs::read_to_string(path).expect("a text file");
        let Ok(syntax) = syn::parse_file(&text) else { continue };
        let mut builder = GreenNodeBuilder::new();
        add(text.parse().expect("it was just parsed"), number, &mut builder, &mut index);
        files.push((syntax, builder.finish()));
    }
    drop((files, index));
    println!("{}", start.elapsed().as_secs_f64());
}
