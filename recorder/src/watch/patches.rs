//! All that is patched in a process before it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, bail};

use super::allocators::{self, GlobalAllocator};
use super::detour::{self, Purpose, TRAMPOLINE_BYTES};
use super::module::Module;
use super::process::{AddressSpace, Loaded};
use super::wire::{Entries, Hook, PAGE, Words, effect, moment};
use crate::{Function, Moment};

pub(super) const MOST_MOMENTS: usize = (moment::SNAPSHOT - moment::FUNCTION) as usize;

/// The functions of the C library by which a program ends, or changes its code.
const MOMENTS_OF_LIBC: [(&str, u64); 5] = [
    ("exit", moment::EXIT),
    ("_exit", moment::EXIT),
    ("abort", moment::ABORT),
    ("execve", moment::EXEC),
    ("dlclose", moment::UNLOAD),
];

pub(super) struct Patch {
    pub(super) address: u64,
    pub(super) bytes: Vec<u8>,
    /// Whether its pages are to be mapped first.
    pub(super) is_new: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The trampolines, and then the jumps to them.
    pub(super) patches: Vec<Patch>,
    /// Why a function that the user named is not watched, by the index of its moment.
    pub(super) missing: BTreeMap<usize, String>,
    /// Whether it is a Rust program that declares no global allocator.
    pub(super) has_default_allocator: bool,
}

/// What depends on a function being watched.
enum Need {
    Everything,
    Moment(usize),
    CheckOfGlobalAllocator,
}

struct Target<'a> {
    function: &'a Function,
    purpose: Purpose,
    need: Need,
}

impl Plan {
    pub(super) fn new(
        space: &AddressSpace,
        program: &Loaded,
        moments: &[Moment],
        entries: Entries,
    ) -> Result<Self> {
        if let Some(allocator) = allocators::hidden_in(&program.module) {
            bail!(
                "it has {allocator} linked in, and is stripped of the symbols by which that is \
                 watched. {}",
                program.module.how_to_build()
            );
        }
        let mut plan = Self::default();
        let mut taken: Vec<Range<u64>> =
            space.mappings.iter().map(super::process::addresses).collect();
        for loaded in space.modules.iter().filter(|loaded| !loaded.module.is_recorder()) {
            let mut targets = targets_in_any_module(&loaded.module);
            if loaded.addresses() == program.addresses() {
                targets.extend(plan.targets_in_program(&loaded.module, moments));
            }
            plan.add(loaded, targets, entries, &mut taken)?;
        }
        plan.patches.sort_by_key(|patch| !patch.is_new);
        Ok(plan)
    }

    fn targets_in_program<'a>(
        &mut self,
        program: &'a Module,
        moments: &[Moment],
    ) -> Vec<Target<'a>> {
        let mut targets = Vec::new();
        match allocators::global_allocator(program) {
            GlobalAllocator::System => self.has_default_allocator = true,
            GlobalAllocator::Unknown => {}
            GlobalAllocator::Declared(function) => {
                let purpose =
                    Purpose::Allocator(Hook { effect: effect::DELEGATE, ..Hook::zeroed() });
                targets.push(Target { function, purpose, need: Need::CheckOfGlobalAllocator });
            }
        }
        for (index, wished) in moments.iter().enumerate() {
            let Moment::Function(name) = wished else { continue };
            let purpose = Purpose::Moment(moment::FUNCTION + index as u64);
            let target = |function| Target { function, purpose, need: Need::Moment(index) };
            match functions_named(program, name) {
                Ok(functions) => targets.extend(functions.into_iter().map(target)),
                Err(cause) => _ = self.missing.insert(index, cause.to_string()),
            }
        }
        targets
    }

    fn add(
        &mut self,
        loaded: &Loaded,
        targets: Vec<Target>,
        entries: Entries,
        taken: &mut Vec<Range<u64>>,
    ) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let room = (targets.len() as u64 * TRAMPOLINE_BYTES).next_multiple_of(PAGE);
        let address = free_pages_below(loaded.addresses().start, room, taken);
        let mut trampolines = Vec::new();
        let mut patched = BTreeSet::new();
        for Target { function, purpose, need } in targets {
            // A function may have several names.
            if !patched.insert(function.addresses.start) {
                continue;
            }
            let entry = match purpose {
                Purpose::Allocator(_) => entries.allocator,
                Purpose::Moment(_) => entries.moment,
            };
            let at = address + trampolines.len() as u64;
            let detour = detour::make(loaded, &function.addresses, purpose, entry, at);
            let detour = detour.with_context(|| format!("`{}` cannot be watched", function.name()));
            match (detour, need) {
                (Ok(detour), _) => {
                    trampolines.extend(detour.trampoline);
                    let address = function.addresses.start.wrapping_add(loaded.bias);
                    self.patches.push(Patch { address, bytes: detour.jump, is_new: false });
                }
                (Err(cause), Need::Everything) => return Err(cause),
                (Err(cause), Need::Moment(index)) => {
                    self.missing.insert(index, format!("{cause:#}"));
                }
                (Err(_), Need::CheckOfGlobalAllocator) => {}
            }
        }
        trampolines.resize(room as usize, 0);
        self.patches.push(Patch { address, bytes: trampolines, is_new: true });
        Ok(())
    }
}

fn targets_in_any_module(module: &Module) -> Vec<Target<'_>> {
    let target = |(function, purpose)| Target { function, purpose, need: Need::Everything };
    let of_allocators = allocators::functions(module).into_iter();
    let of_allocators = of_allocators.map(|(function, hook)| (function, Purpose::Allocator(hook)));
    let is_libc = ["libc.so", "libc-", "libdl"].iter().any(|it| module.file_name().starts_with(it));
    let of_libc = module.symbols.functions.iter().filter(|_| is_libc).filter_map(|function| {
        let (_, moment) = MOMENTS_OF_LIBC.iter().find(|(name, _)| **name == *function.symbol)?;
        Some((function, Purpose::Moment(*moment)))
    });
    of_allocators.chain(of_libc).map(target).collect()
}

/// Below a module there is room that neither `brk` nor a stack will want.
fn free_pages_below(module: u64, length: u64, taken: &mut Vec<Range<u64>>) -> u64 {
    let mut start = (module / PAGE * PAGE).saturating_sub(length);
    while let Some(other) = taken.iter().find(|it| it.start < start + length && start < it.end)
        && start > 0
    {
        start = other.start.saturating_sub(length);
    }
    taken.push(start..start + length);
    start
}

/// Every instance of the one function whose path is or ends in this name.
fn functions_named<'a>(program: &'a Module, wanted: &str) -> Result<Vec<&'a Function>> {
    let own_name = wanted.rsplit("::").next().unwrap_or(wanted);
    let mut by_path = BTreeMap::<String, Vec<&Function>>::new();
    for function in program.symbols.functions.iter().filter(|it| it.symbol.contains(own_name)) {
        let path = plain_path(&function.name());
        if path == wanted || path.ends_with(&format!("::{wanted}")) {
            by_path.entry(path).or_default().push(function);
        }
    }
    let paths: Vec<&str> = by_path.keys().map(String::as_str).collect();
    match paths[..] {
        [] if !program.has_symbols => {
            bail!("it is stripped of its symbols. {}", program.how_to_build())
        }
        [] => bail!(
            "it has no function `{wanted}`. If the compiler has inlined that, mark it \
             `#[inline(never)]`"
        ),
        [_] => Ok(by_path.into_values().flatten().collect()),
        _ => {
            bail!("`{wanted}` may be any of these, so give more of its path: {}", paths.join(", "))
        }
    }
}

/// Without generic arguments, and with `Type::method` for `<Type as Trait>::method`.
fn plain_path(name: &str) -> String {
    let name = name.strip_prefix('<').unwrap_or(name);
    let mut depth = 0;
    let mut path = String::new();
    let mut is_in_trait = false;
    for (index, letter) in name.char_indices() {
        match letter {
            '<' => depth += 1,
            '>' if name[..index].ends_with('-') => {}
            '>' if depth == 0 => is_in_trait = false,
            '>' => depth -= 1,
            _ if depth == 0 && name[index..].starts_with(" as ") => is_in_trait = true,
            _ if depth == 0 && !is_in_trait => path.push(letter),
            _ => {}
        }
    }
    path.trim_end_matches("::").replace("::::", "::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_named_without_its_trait_and_its_generic_arguments() {
        for (name, path) in [
            ("ir::parse", "ir::parse"),
            ("ir::Pass<T>::run", "ir::Pass::run"),
            ("<ir::Pass<fn() -> u8> as ir::Run<u8>>::run::<u32>", "ir::Pass::run"),
        ] {
            assert_eq!(plain_path(name), path);
        }
    }
}
