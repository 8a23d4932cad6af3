//! The same for each version of `wast`.

use census_of_crates::{expect_count, input, weigh};

use crate::wast::core::{FuncKind, Instruction, ModuleField, ModuleKind};
use crate::wast::parser::{ParseBuffer, parse};
use crate::wast::{Wat, core};

pub fn main() {
    let text = input();
    let buffer = ParseBuffer::new(&text).unwrap();
    let module: Wat = parse(&buffer).unwrap();
    let Wat::Module(core::Module { kind: ModuleKind::Text(fields), .. }) = &module else {
        panic!("a module in text")
    };
    expect_count::<ModuleField>("ast", fields.len());
    expect_count::<Instruction>("ast", fields.iter().map(instructions).sum());
    weigh("ast", module);
    weigh("buffer", buffer);
}

fn instructions(field: &ModuleField) -> usize {
    let expression = match field {
        ModuleField::Func(core::Func { kind: FuncKind::Inline { expression, .. }, .. }) => {
            expression
        }
        ModuleField::Global(core::Global { kind: core::GlobalKind::Inline(value), .. }) => value,
        ModuleField::Data(core::Data { kind: core::DataKind::Active { offset, .. }, .. }) => offset,
        ModuleField::Elem(core::Elem { kind: core::ElemKind::Active { offset, .. }, .. }) => offset,
        _ => return 0,
    };
    expression.instrs.len()
}
