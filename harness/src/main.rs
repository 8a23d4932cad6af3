//! The `irweigh` command.

fn main() {}
