use census_of_crates::{input, weigh};

fn main() {
    let functions = cranelift_reader::parse_functions(&input()).unwrap();
    let instructions: usize = functions.iter().map(|function| function.dfg.num_insts()).sum();
    println!("functions\tcranelift_codegen::ir::instructions::InstructionData\t{instructions}");
    weigh("functions", functions);
}
