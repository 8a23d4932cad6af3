//! Which globals assembly text may name. No use list shows such a mention.
//!
//! The text is not parsed, since every target has a syntax of its own. It is cut into words, and a
//! global counts as named if all the words of its name occur. So a global may be taken for named
//! when it is not, which only costs a change that a pass could have made.

use crate::ir::Ir;
use crate::support::hash::Set;
use crate::vocabulary::{Kind, ModuleId, ValueId};

/// What object formats put before a name to make its symbol, but for signs such as `.` and `@`.
const SYMBOL_PREFIXES: [&[u8]; 7] = [b"", b"_", b"L", b"L_", b"l", b"l_", b"__imp_"];

/// The globals of a module that its `module asm`, or inline assembly in it, may name.
pub(super) fn named_globals(ir: &Ir, module: ModuleId) -> Set<ValueId> {
    let mut mentioned = Set::default();
    for word in texts(ir, module).into_iter().flat_map(words) {
        mentioned.extend(SYMBOL_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(*prefix)));
    }
    if mentioned.is_empty() {
        return Set::default();
    }
    let is_named = |&global: &ValueId| {
        let name = ir.name(global);
        !name.is_empty() && words(name).all(|word| mentioned.contains(word))
    };
    ir.globals(module, Kind::Function)
        .chain(ir.globals(module, Kind::Variable))
        .filter(is_named)
        .collect()
}

fn texts(ir: &Ir, module: ModuleId) -> Vec<&[u8]> {
    let instructions = ir.globals(module, Kind::Function).flat_map(|function| ir.body(function));
    let callees = instructions.filter_map(|instruction| ir.callee(instruction));
    let inline: Set<ValueId> = callees.filter(|&it| ir.kind(it) == Kind::InlineAsm).collect();
    let inline = inline.into_iter().map(|assembly| ir.assembly_text(assembly));
    inline.chain(ir.module_assembly(module).map(|(_, text)| text)).collect()
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.split(move |byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}
