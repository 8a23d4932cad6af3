//! Tells the functions of allocators and containers from those of the program's own.

use crate::cpp_names;
use crate::types::is_in_library;

/// Whether the function of this demangled name only allocates for its caller.
pub fn is_plumbing(function: &str) -> bool {
    is_allocator(function) || is_in_library(home(function)) || cpp_names::is_plumbing(function)
}

/// Whether it is an allocator's, or one of the functions by which Rust calls those.
pub(crate) fn is_allocator(function: &str) -> bool {
    let modules = ["alloc::alloc::", "std::sys::alloc::", "irweigh_subject::counting::"];
    let own_name = function.rsplit("::").next().unwrap_or(function);
    modules.iter().any(|module| home(function).starts_with(module))
        || ["GlobalAlloc>::", "::Allocator>::", "::Global::"].iter().any(|it| function.contains(it))
        || ["__rust_alloc", "__rust_realloc", "__rdl_"].iter().any(|it| own_name.starts_with(it))
}

/// The path from its crate on. `<Type as Trait>::method` is the type's, unless that has no crate
/// or the standard library implements the trait for every type.
pub(crate) fn home(function: &str) -> &str {
    let Some(qualified) = function.strip_prefix('<') else { return function };
    let is_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let first = qualified.split(|letter| !is_path(letter)).next().unwrap_or_default();
    let is_for_every_type =
        |name: &str| ["alloc::", "core::convert::Into<"].iter().any(|it| name.starts_with(it));
    match qualified.split_once(" as ") {
        Some((_, of_trait)) if !first.contains("::") || is_for_every_type(of_trait) => of_trait,
        None if !first.contains("::") => "core::",
        _ => qualified,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_belongs_to_its_type_or_else_to_its_trait() {
        for function in [
            "alloc::vec::Vec<T,A>::push",
            "<alloc::vec::Vec<ir::Op> as core::clone::Clone>::clone",
            "<T as alloc::slice::ConvertVec>::to_vec",
            "<ir::Op as alloc::slice::ConvertVec>::to_vec",
            "<[ir::Op]>::to_vec",
            "<ir::Peak as core::alloc::global::GlobalAlloc>::alloc",
            "__rustc::__rust_alloc",
        ] {
            assert!(is_plumbing(function), "{function}");
        }
        for function in ["<ir::Op as core::clone::Clone>::clone", "<T as ir::Lower>::lower", "main"]
        {
            assert!(!is_plumbing(function), "{function}");
        }
    }
}
