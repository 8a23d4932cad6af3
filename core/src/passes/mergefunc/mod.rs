//! Merges functions that do the same.
//!
//! A cheap hash of each body's opcodes sets aside the functions that are like no other. Each of the
//! rest gets a key (`key.rs`) that spells out all that it does, and a tree ordered by the keys
//! gathers the classes of equal functions. In a class, one body stays and `fate.rs` says what
//! becomes of the others. A merge changes its callers' keys, so they are queued again; the smallest
//! go first, so that a large caller waits until the small functions below it have settled.

mod attachments;
mod fate;
mod key;
mod likeness;
mod reconcile;
mod rewrite;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use fate::{Fate, Plan, Rules};
use key::Keys;
use rewrite::Rewriter;

use crate::data_layout::DataLayout;
use crate::hash::Map;
use crate::ids::{ModuleId, ValueId};
use crate::invalid::Invalid;
use crate::ir::Ir;
use crate::kind::Kind;

/// When two `getelementptr`s on equal bases are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Addresses {
    ByOffset,
    ByType,
}

/// How many functions met each fate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Merges {
    erased: u64,
    aliases: u64,
    thunks: u64,
    /// Equal to another, but they keep their bodies.
    kept: u64,
    /// Bodies that moved into a new function, which leaves one more function than there was.
    moved: u64,
}

impl Merges {
    /// How many bodies are gone.
    pub(super) fn merged(&self) -> u64 {
        self.erased + self.aliases + self.thunks - self.moved
    }

    fn count(&mut self, fate: Fate) {
        *match fate {
            Fate::Erase => &mut self.erased,
            Fate::Alias => &mut self.aliases,
            Fate::Thunk => &mut self.thunks,
            Fate::Keep => &mut self.kept,
        } += 1;
    }
}

impl fmt::Display for Merges {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { erased, aliases, thunks, kept, moved } = self;
        write!(out, "mergefunc: functions merged: {}", self.merged())?;
        write!(out, "\n  erased: {erased}, aliases: {aliases}, thunks: {thunks}, ")?;
        write!(out, "bodies moved to a new function: {moved}, equal but kept: {kept}")
    }
}

pub(super) fn run(ir: &mut Ir, addresses: Addresses) -> Result<Merges, Invalid> {
    let (mut merges, mut keys) = (Merges::default(), Keys::default());
    for module in ir.modules() {
        let rules = Rules::of(ir, module);
        keys.enter_module(offsets(ir, module, addresses), rules.semantic_interposition);
        let mut classes = Classes::default();
        for (function, size) in look_alikes(ir, module, &mut keys) {
            if rules.may_merge(ir, function) {
                classes.add(function, size);
            }
        }
        while let Some(grown) = classes.sort_smallest(ir, &mut keys) {
            for candidate in grown {
                let Some((members, size)) = classes.class_of(candidate) else { continue };
                let Some(plan) = rules.plan(ir, &members, size) else { continue };
                classes.retire_class(candidate);
                plan.others.iter().for_each(|&(_, fate)| merges.count(fate));
                plan.moves_body.into_iter().for_each(|fate| {
                    merges.count(fate);
                    merges.moved += 1;
                });
                let (survivor, changed) = merge(ir, &rules, &mut keys, &plan)?;
                classes.revive(candidate, survivor);
                changed.into_iter().for_each(|function| classes.look_again(function));
            }
        }
    }
    Ok(merges)
}

fn offsets(ir: &Ir, module: ModuleId, addresses: Addresses) -> Option<DataLayout> {
    // These targets address by field and element, not by byte.
    let triple = ir.string(ir.module(module).triple);
    let logical = triple.starts_with(b"spirv") || triple.starts_with(b"dxil");
    DataLayout::of(ir, module).filter(|_| addresses == Addresses::ByOffset && !logical)
}

/// The definitions that share their hash with another, in order, each with its size.
fn look_alikes(ir: &Ir, module: ModuleId, keys: &mut Keys) -> Vec<(ValueId, usize)> {
    let mut buckets = Map::<u64, u32>::default();
    let mut functions = Vec::new();
    for function in ir.globals(module, Kind::Function).filter(|&id| !ir.is_declaration(id)) {
        let (hash, size) = keys.outline(ir, function);
        *buckets.entry(hash).or_default() += 1;
        functions.push((hash, (function, size)));
    }
    functions.into_iter().filter(|(hash, _)| buckets[hash] > 1).map(|(_, found)| found).collect()
}

/// Returns the function that has the body now, and the functions whose keys may have changed.
fn merge(
    ir: &mut Ir,
    rules: &Rules,
    keys: &mut Keys,
    plan: &Plan,
) -> Result<(ValueId, Vec<ValueId>), Invalid> {
    for &(other, _) in &plan.others {
        reconcile::weaken_to_fit(ir, keys, plan.donor, other)?;
    }
    let mut rewriter = Rewriter::new(ir, rules);
    let survivor = rewriter.carry_out(plan)?;
    Ok((survivor, rewriter.into_changed()))
}

/// A function that may yet be merged. Candidates are numbered in the module's order.
struct Candidate {
    function: ValueId,
    size: usize,
    /// Its key, while it is in a class.
    key: Option<Rc<[u64]>>,
}

/// The candidates: each is in the queue or in the class of its key.
#[derive(Default)]
struct Classes {
    candidates: Vec<Candidate>,
    numbers: Map<ValueId, usize>,
    /// By size, then by number.
    queue: BTreeSet<(usize, usize)>,
    tree: BTreeMap<Rc<[u64]>, Vec<usize>>,
}

impl Classes {
    fn add(&mut self, function: ValueId, size: usize) {
        self.candidates.push(Candidate { function, size, key: None });
        self.revive(self.candidates.len() - 1, function);
    }

    /// Queues a function under the number of a candidate that is not in play.
    fn revive(&mut self, number: usize, function: ValueId) {
        self.candidates[number].function = function;
        self.numbers.insert(function, number);
        self.queue.insert((self.candidates[number].size, number));
    }

    /// Moves all queued candidates of the smallest size into their classes. Returns the first member
    /// of each class that one of them joined, in order; or None if the queue is empty.
    fn sort_smallest(&mut self, ir: &Ir, keys: &mut Keys) -> Option<BTreeSet<usize>> {
        let (smallest, mut grown) = (self.queue.first()?.0, BTreeSet::new());
        while let Some(&(_, number)) = self.queue.first().filter(|entry| entry.0 == smallest) {
            self.queue.pop_first();
            let Some(key) = keys.key(ir, self.candidates[number].function) else { continue };
            let class = self.tree.entry(key.into());
            self.candidates[number].key = Some(Rc::clone(class.key()));
            let members = class.or_default();
            grown.extend(members.first());
            members.push(number);
        }
        Some(grown)
    }

    /// The functions of a candidate's class in the module's order, and their size.
    fn class_of(&self, number: usize) -> Option<(Vec<ValueId>, usize)> {
        let mut members = self.tree.get(self.candidates[number].key.as_ref()?)?.clone();
        members.sort_unstable();
        let functions = members.into_iter().map(|member| self.candidates[member].function);
        Some((functions.collect(), self.candidates[number].size))
    }

    fn dissolve_class(&mut self, number: usize) -> Vec<usize> {
        let key = self.candidates[number].key.take();
        let members = key.and_then(|key| self.tree.remove(&key)).unwrap_or_default();
        members.iter().for_each(|&member| self.candidates[member].key = None);
        members
    }

    fn retire_class(&mut self, number: usize) {
        for member in self.dissolve_class(number) {
            self.numbers.remove(&self.candidates[member].function);
        }
    }

    /// Queues a function whose key may have changed, with its equals, which mostly change with it.
    fn look_again(&mut self, function: ValueId) {
        let Some(&number) = self.numbers.get(&function) else { return };
        for member in self.dissolve_class(number) {
            self.queue.insert((self.candidates[member].size, member));
        }
    }
}
