//! The functions of the allocators that can be watched, found by their symbols.
//!
//! They are patched where they are, and not replaced by name. So it makes no difference whether an
//! allocator is the C library's, another shared library, or linked into the program.

use super::module::Module;
use super::wire::{Hook, effect};
use crate::{Allocator, Function};

/// By the number that the preloaded library is given. It is doubled, and odd for sizes in words.
const NUMBERED: [Allocator; 5] = [
    Allocator::Glibc,
    Allocator::Jemalloc,
    Allocator::Jemalloc530,
    Allocator::Mimalloc,
    Allocator::Other,
];

/// Functions that do the same: their effect, a bit for each argument that is a factor of the size,
/// and their names.
type Family = (u64, u64, &'static [&'static str]);

/// The C library's, and those that jemalloc adds.
const STANDARD: &[Family] = &[
    (effect::ALLOCATE, 0b001, &["malloc", "valloc", "pvalloc", "mallocx"]),
    (effect::ALLOCATE, 0b011, &["calloc"]),
    (effect::ALLOCATE, 0b010, &["memalign", "aligned_alloc"]),
    (effect::ALLOCATE_INTO, 0b100, &["posix_memalign"]),
    (effect::RESIZE, 0b010, &["realloc", "rallocx"]),
    (effect::RESIZE, 0b110, &["reallocarray"]),
    (effect::FREE, 0, &["free", "free_sized", "free_aligned_sized", "dallocx", "sdallocx"]),
];

/// What mimalloc has besides, without its prefix. Each `mi_free_…` frees, too.
const OF_MIMALLOC: &[Family] = &[
    (effect::ALLOCATE, 0b001, &["zalloc", "malloc_small", "zalloc_small"]),
    (effect::ALLOCATE, 0b001, &["malloc_aligned", "zalloc_aligned"]),
    (effect::ALLOCATE, 0b001, &["malloc_aligned_at", "zalloc_aligned_at"]),
    (effect::ALLOCATE, 0b001, IN_WORDS),
    (effect::ALLOCATE, 0b011, &["mallocn", "calloc_aligned", "calloc_aligned_at"]),
    (effect::RESIZE, 0b010, &["realloc_aligned", "realloc_aligned_at"]),
    (effect::RESIZE, 0b010, &["rezalloc", "rezalloc_aligned"]),
    (effect::RESIZE, 0b100, &["rezalloc_sized", "rezalloc_aligned_sized"]),
    (effect::RESIZE, 0b110, &["reallocn"]),
    (effect::FREE, 0, &["cfree"]),
];
const IN_WORDS: &[&str] = &["wmalloc_small", "wzalloc_small"];

/// The allocator of a stack, and whether it was asked for whole words.
pub(super) fn numbered(number: u64) -> (Allocator, bool) {
    let allocator = NUMBERED.get(number as usize / 2).copied();
    (allocator.unwrap_or(Allocator::Other), number % 2 == 1)
}

/// Each function of an allocator in this module. The hooks do not have their originals yet.
pub(super) fn functions(module: &Module) -> Vec<(&Function, Hook)> {
    let named =
        module.symbols.functions.iter().filter_map(|function| Some((function, meaning(function)?)));
    let named: Vec<(&Function, Meaning)> = named.collect();
    let has = |symbol: &str| module.symbols.functions.iter().any(|it| &*it.symbol == symbol);
    let with_prefix = named.iter().find_map(|(_, meaning)| meaning.allocator);
    let without_prefix = match with_prefix {
        _ if named.is_empty() => return Vec::new(),
        _ if has("gnu_get_libc_version") => Allocator::Glibc,
        _ if has("mallocx") => Allocator::Jemalloc,
        known => known.unwrap_or(Allocator::Other),
    };
    let has_old_jemalloc = std::cell::LazyCell::new(|| {
        ["5.3.0-", "5.2.1-", "5.2.0-", "5.1.0-"].iter().any(|version| module.has_constant(version))
    });
    let hook = |meaning: Meaning| {
        let allocator = match meaning.allocator.unwrap_or(without_prefix) {
            Allocator::Jemalloc if *has_old_jemalloc => Allocator::Jemalloc530,
            allocator => allocator,
        };
        let number = NUMBERED.iter().take_while(|&&other| other != allocator).count() as u64;
        Hook {
            original: 0,
            effect: meaning.effect,
            unit: if meaning.is_in_words { 8 } else { 1 },
            factors: meaning.factors,
            allocator: 2 * number + u64::from(meaning.is_in_words),
        }
    };
    named.into_iter().map(|(function, meaning)| (function, hook(meaning))).collect()
}

struct Meaning {
    /// If the name tells.
    allocator: Option<Allocator>,
    effect: u64,
    factors: u64,
    is_in_words: bool,
}

fn meaning(function: &Function) -> Option<Meaning> {
    let symbol = &*function.symbol;
    let of_jemalloc = symbol.strip_prefix("_rjem_").or_else(|| symbol.strip_prefix("je_"));
    let (allocator, name, more) = match (of_jemalloc, symbol.strip_prefix("mi_")) {
        (Some(name), _) => (Some(Allocator::Jemalloc), name, &[][..]),
        (_, Some(name)) => (Some(Allocator::Mimalloc), name, OF_MIMALLOC),
        _ if function.is_global => (None, symbol, &[][..]),
        _ => return None,
    };
    let is_mimalloc_free = !more.is_empty()
        && ["free_size", "free_small", "free_aligned"].iter().any(|start| name.starts_with(start))
        && !name.contains('.');
    let name = if is_mimalloc_free { "free" } else { name };
    let &(effect, factors, _) = STANDARD.iter().chain(more).find(|it| it.2.contains(&name))?;
    Some(Meaning { allocator, effect, factors, is_in_words: IN_WORDS.contains(&name) })
}

/// What is known of a Rust program's global allocator before it runs.
pub(super) enum GlobalAllocator<'a> {
    /// The program declares none.
    System,
    /// It declares one, which this function calls.
    Declared(&'a Function),
    /// All was inlined, or the symbols are gone.
    Unknown,
}

pub(super) fn global_allocator(program: &Module) -> GlobalAllocator<'_> {
    let find = |name: &str| {
        let mut candidates = program.symbols.functions.iter().filter(|it| it.symbol.contains(name));
        candidates.find(|function| function.name().rsplit("::").next() == Some(name))
    };
    match (find("__rdl_alloc"), find("__rust_alloc")) {
        (Some(_), _) => GlobalAllocator::System,
        (None, Some(function)) => GlobalAllocator::Declared(function),
        (None, None) => GlobalAllocator::Unknown,
    }
}

/// The allocator that a program without symbols has within itself, going by its messages.
pub(super) fn hidden_in(program: &Module) -> Option<&'static str> {
    let telltales = [("jemalloc", "<jemalloc>: "), ("mimalloc", "mimalloc: ")];
    let mut found = telltales.into_iter().filter(|_| !program.has_symbols);
    found.find(|(_, message)| program.has_constant(message)).map(|(name, _)| name)
}
