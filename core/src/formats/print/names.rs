//! The numbers of what has no name, and the suffixes that keep local names apart.

use std::hash::Hash;

use super::Printer;
use super::out::Out;
use crate::ir::Ir;
use crate::support::hash::{Map, Set};
use crate::vocabulary::{Kind, StrId, TypeId, ValueId, narrow};

/// Numbers things in the order in which they are first seen.
#[derive(Default)]
pub(super) struct Numbering<T> {
    numbers: Map<T, u32>,
    pub(super) order: Vec<T>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub(super) fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            narrow(self.order.len() - 1)
        })
    }
}

/// By a value's index: its number if it has no name, or else the suffix of its name, which is 0 for
/// none.
#[derive(Default)]
pub(super) struct ValueNumbers(Vec<u32>);

impl ValueNumbers {
    /// All functions are numbered before any is printed, because `blockaddress` looks into others.
    pub(super) fn of(ir: &Ir) -> Self {
        let mut numbers = Self(vec![0; ir.value_bound()]);
        let mut named = Vec::new();
        let mut taken = vec![None; 0];
        for module in ir.modules() {
            let unnamed = ir.globals_of(module).filter(|&id| ir.name(id).is_empty());
            unnamed.zip(0..).for_each(|(global, number)| numbers.0[global.index()] = number);
            for function in ir.globals(module, Kind::Function) {
                named.clear();
                numbers.number_locals(ir, function, &mut named);
                numbers.keep_apart(ir, function, &named, &mut taken);
            }
        }
        numbers
    }

    fn number_locals(&mut self, ir: &Ir, function: ValueId, named: &mut Vec<(ValueId, StrId)>) {
        let body =
            ir.blocks(function).flat_map(|block| [block].into_iter().chain(ir.instructions(block)));
        let mut next = 0;
        for local in
            ir.arguments(function).chain(body).filter(|&local| ir.type_of(local) != TypeId::VOID)
        {
            match ir.name_id(local) {
                StrId::EMPTY => {
                    self.0[local.index()] = next;
                    next += 1;
                }
                name => named.push((local, name)),
            }
        }
    }

    /// The IR keeps no table of local names, so edits may give two locals one. `taken` has, for
    /// each string, the last function with a local of that name.
    fn keep_apart(
        &mut self,
        ir: &Ir,
        function: ValueId,
        named: &[(ValueId, StrId)],
        taken: &mut Vec<Option<ValueId>>,
    ) {
        let mut names = None;
        let mut suffix = 0;
        for &(local, name) in named {
            let index = name.0 as usize;
            taken.resize(taken.len().max(index + 1), None);
            if taken[index].replace(function) == Some(function) {
                let names: &Set<&[u8]> = names
                    .get_or_insert_with(|| named.iter().map(|entry| ir.string(entry.1)).collect());
                suffix += 1;
                while names.contains(suffixed(ir.string(name), suffix).as_slice()) {
                    suffix += 1;
                }
                self.0[local.index()] = suffix;
            }
        }
    }
}

fn suffixed(name: &[u8], suffix: u32) -> Vec<u8> {
    [name, format!(".{suffix}").as_bytes()].concat()
}

impl Printer<'_> {
    /// A value's name or number, after its sigil.
    #[inline]
    pub(super) fn name(&mut self, sigil: &str, value: ValueId) -> &mut Out {
        self.out.text(sigil);
        match (self.ir.name_id(value), self.values.0[value.index()]) {
            (StrId::EMPTY, number) => self.out.number(number),
            (name, 0) => self.shared_string(name, Out::name),
            (name, suffix) => self.out.name(&suffixed(self.ir.string(name), suffix)),
        }
    }
}
