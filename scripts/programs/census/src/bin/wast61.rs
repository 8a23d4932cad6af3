use wast61 as wast;

#[path = "../wast.rs"]
mod program;

fn main() {
    program::main();
}
