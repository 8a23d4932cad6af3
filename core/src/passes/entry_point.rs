//! Which functions are marked as entered, patched or traced from outside the program's own calls.

use crate::ir::Ir;
use crate::vocabulary::ValueId;
use crate::vocabulary::schema::attribute::AttributeKind;

const KEYS: [&[u8]; 3] = [b"interrupt", b"signal", b"cmse_nonsecure_entry"];
const KEY_PREFIXES: [&[u8]; 3] = [b"patchable-function", b"instrument-function", b"wasm-export"];

/// Whether the hardware enters a function, or a tool exports, patches or traces it by its name.
/// No other function can then take its place.
pub(super) fn is_entry_point(ir: &Ir, function: ValueId) -> bool {
    let set = ir.function_attributes(ir.shape(function).attributes);
    let has_key = |key: &[u8]| ir.first_attribute_key_from(set, key) == Some(key);
    let has_prefix = |prefix: &[u8]| {
        ir.first_attribute_key_from(set, prefix).is_some_and(|key| key.starts_with(prefix))
    };
    ir.has_attribute(set, AttributeKind::HybridPatchable)
        || KEYS.into_iter().any(has_key)
        || KEY_PREFIXES.into_iter().any(has_prefix)
}
