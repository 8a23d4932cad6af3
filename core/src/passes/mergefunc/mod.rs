//! Merges functions that do the same.
//!
//! A cheap hash of each body's opcodes sets aside the functions that are like no other. Each of the
//! rest gets a key (`key.rs`) that spells out all that it does, and a tree ordered by the keys
//! gathers the classes of equal functions. In a class, one body stays and `plan.rs` says what
//! becomes of the others. A merge changes its callers' keys, so they are queued again; the smallest
//! go first, so that a large caller waits until the small functions below it have settled.

mod attachments;
mod classes;
mod key;
mod likeness;
mod plan;
mod reconcile;
mod replacements;
mod rewrite;
mod target;
mod walk;

use std::fmt;

use classes::Classes;
use key::Keys;
use plan::{Action, Plan, Rules};
use replacements::Replacements;
use rewrite::Rewriter;

use crate::ir::Ir;
use crate::ir::data_layout::DataLayout;
use crate::support::Invalid;
use crate::support::hash::Map;
use crate::vocabulary::{Kind, ModuleId, ValueId};

/// When two `getelementptr`s on equal bases are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Addresses {
    ByOffset,
    ByType,
}

/// How many functions each action was taken for.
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

    fn count(&mut self, plan: &Plan) {
        self.moved += u64::from(plan.moves_body.is_some());
        for action in plan.others.iter().map(|&(_, action)| action).chain(plan.moves_body) {
            *match action {
                Action::Erase => &mut self.erased,
                Action::Alias => &mut self.aliases,
                Action::Thunk => &mut self.thunks,
                Action::Keep => &mut self.kept,
            } += 1;
        }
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
        ir.updating_metadata_once(|ir| merge_module(ir, &rules, &mut keys, &mut merges))?;
    }
    Ok(merges)
}

fn merge_module(
    ir: &mut Ir,
    rules: &Rules,
    keys: &mut Keys,
    merges: &mut Merges,
) -> Result<(), Invalid> {
    let mut classes = Classes::default();
    let mut replacements = Replacements::default();
    let mut changed = Vec::new();
    let mut weakened = reconcile::WeakenedSets::default();
    let defined = ir.globals(rules.module, Kind::Function).filter(|&id| !ir.is_declaration(id));
    // Most large functions are told apart by their first block, and are never walked.
    let alike = look_alikes(defined, |function| (walk::glance(ir, function), function));
    let alike = look_alikes(alike, |function| {
        let (hash, size) = keys.walk.outline(ir, function);
        (hash, (function, size))
    });
    alike
        .filter(|&(function, _)| rules.may_merge(ir, function))
        .for_each(|(function, size)| classes.add(function, size));
    loop {
        while let Some(grown) = classes.sort_smallest(ir, keys) {
            for candidate in grown {
                let Some((members, size)) = classes.class_of(candidate) else { continue };
                let Some(plan) = rules.plan(ir, &members, size) else { continue };
                merges.count(&plan);
                for &(other, _) in &plan.others {
                    reconcile::weaken_to_fit(ir, keys, &mut weakened, plan.donor, other)?;
                }
                let survivor =
                    Rewriter { ir, rules, replacements: &mut replacements, changed: &mut changed }
                        .carry_out(&plan)?;
                classes.retire_class(candidate);
                classes.revive(candidate, survivor);
                changed.drain(..).for_each(|function| classes.look_again(function));
            }
        }
        if replacements.is_empty() {
            return Ok(());
        }
        replacements.apply(ir)?.into_iter().for_each(|function| classes.look_again(function));
    }
}

fn offsets(ir: &Ir, module: ModuleId, addresses: Addresses) -> Option<DataLayout> {
    // These targets address by field and element, not by byte.
    let triple = ir.string(ir.module(module).triple);
    let logical = triple.starts_with(b"spirv") || triple.starts_with(b"dxil");
    DataLayout::of(ir, module).filter(|_| addresses == Addresses::ByOffset && !logical)
}

/// What `describe` says of each function that shares its hash with another, in order.
fn look_alikes<T>(
    functions: impl Iterator<Item = ValueId>,
    describe: impl FnMut(ValueId) -> (u64, T),
) -> std::vec::IntoIter<T> {
    let hashed: Vec<(u64, T)> = functions.map(describe).collect();
    let mut buckets = Map::<u64, u32>::default();
    hashed.iter().for_each(|&(hash, _)| *buckets.entry(hash).or_default() += 1);
    let alike = hashed.into_iter().filter(|(hash, _)| buckets[hash] > 1);
    alike.map(|(_, described)| described).collect::<Vec<_>>().into_iter()
}
