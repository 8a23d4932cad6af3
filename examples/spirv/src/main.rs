//! Weighs rspirv's IR for SPIR-V, as an example of a subject. rspirv itself is not changed.
//!
//! ```text
//! cargo build --release
//! irweigh compare kernels.spv --subject rspirv=target/release/weigh-spirv
//! ```

use std::alloc::System;
use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;

use irweigh_subject::{Counting, Group, KindLayout, Ledger, Row, Subject, kind_layout};
use rspirv::dr::{Block, Function, Instruction, Module, Operand};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

fn main() -> ExitCode {
    irweigh_subject::run::<Spirv>(&HEAP)
}

struct Spirv(Module);

impl Subject for Spirv {
    const NAME: &str = "rspirv";
    const INPUT_FORMAT: &str = "spirv";

    fn load(input: &[u8]) -> Result<Self, Box<dyn Error>> {
        Ok(Self(rspirv::dr::load_bytes(input)?))
    }

    fn instructions(&self) -> u64 {
        self.0.all_inst_iter().count() as u64
    }

    fn values(&self) -> u64 {
        self.0.all_inst_iter().filter(|instruction| instruction.result_id.is_some()).count() as u64
    }

    fn account(&self, ledger: &mut Ledger) {
        let module = &self.0;
        let blocks = || module.functions.iter().flat_map(|function| &function.blocks);

        row(ledger, Group::Values, "Function", &["value"]).add_nodes(&module.functions);
        for function in &module.functions {
            row(ledger, Group::Values, "Block", &["value"]).add_nodes(&function.blocks);
        }

        // A block's label, and a function's first and last instruction, lie inside those nodes.
        let instructions = row(ledger, Group::Values, "Instruction", &["value", "instruction"]);
        let sections = [
            &module.capabilities,
            &module.extensions,
            &module.ext_inst_imports,
            &module.entry_points,
            &module.execution_modes,
            &module.debug_string_source,
            &module.debug_names,
            &module.debug_module_processed,
            &module.annotations,
            &module.types_global_values,
        ];
        let parameters = module.functions.iter().map(|function| &function.parameters);
        let bodies = blocks().map(|block| &block.instructions);
        for list in sections.into_iter().chain(parameters).chain(bodies) {
            instructions.add_nodes(list);
        }

        for instruction in module.all_inst_iter() {
            row(ledger, Group::Uses, "Operand", &["use"]).add_nodes(&instruction.operands);
            for operand in &instruction.operands {
                if let Operand::LiteralString(text) = operand {
                    let strings = ledger.row(Group::Names, "strings");
                    strings.count += 1;
                    strings.add_blocks(text.capacity(), 1, 0);
                    strings.split.fields += text.len() as u64;
                    strings.split.spare += (text.capacity() - text.len()) as u64;
                }
            }
        }
    }

    fn kinds() -> Vec<KindLayout> {
        vec![
            kind_layout!("Function", Function { def, end, parameters, blocks }),
            kind_layout!("Block", Block { label, instructions }),
            kind_layout!("Instruction", Instruction { class, result_type, result_id, operands }),
            KindLayout::new("Operand", size_of::<Operand>(), align_of::<Operand>()),
        ]
    }

    fn workload(&self, name: &str) -> Option<u64> {
        (name == "walk").then(|| {
            let mut checksum = 0;
            let mut instructions = 0;
            for instruction in self.0.all_inst_iter() {
                let ids = instruction.operands.iter().filter_map(Operand::id_ref_any);
                checksum += instruction.class.opcode as usize + ids.count();
                instructions += 1;
            }
            black_box(checksum);
            instructions
        })
    }
}

fn row<'a>(ledger: &'a mut Ledger, group: Group, name: &str, families: &[&str]) -> &'a mut Row {
    let row = ledger.row(group, name);
    row.set_families(families);
    row
}
