//! What some changes do to each node.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::containers::{Container, List};
use super::graph::{Form, Graph, NodeId, Role};
use super::layout::{Layout, WORD};
use super::names::Names;
use crate::change::{Action, Change};

/// What stands for an interned string.
pub(super) const SYMBOL: Layout = Layout::never_zero(4);

#[derive(Debug, Default)]
pub(super) struct Edit {
    pub(super) becomes: Option<Becomes>,
    /// Whether it, or what it becomes, moves behind a `Box`.
    pub(super) is_boxed: bool,
    pub(super) is_shrunk: bool,
    /// New fields.
    pub(super) added: Vec<Layout>,
    /// Bytes on top of all that.
    pub(super) growth: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Becomes {
    /// What its `Box` holds.
    Unboxed,
    List(List),
    Symbol,
    /// Bytes that own nothing.
    Plain(Layout),
}

#[derive(Debug, Default)]
pub(super) struct Edits {
    by_node: BTreeMap<NodeId, Edit>,
    /// What was assumed where a change could be meant in several ways.
    pub(super) caveats: BTreeSet<String>,
}

impl Edits {
    pub(super) fn new(graph: &Graph, names: &Names, changes: &[Change]) -> Result<Self> {
        let mut edits = Self::default();
        for change in changes {
            let (roles, noun) = takes(change.action);
            let option = change.action.option();
            for target in change.targets() {
                let ids = names.find(graph, &target, roles)?;
                let is_taken = roles.contains(&graph[ids[0]].role);
                ensure!(is_taken, "{option} takes {noun}, and `{target}` is not one");
                // Of a generic type, only some instances may have a list or a `Box` there.
                let parts = ids.iter().map(|&id| parts(graph, id, change.action, &target));
                let (found, refused): (Vec<_>, Vec<_>) = parts.partition(Result::is_ok);
                for part in if found.is_empty() { refused } else { found } {
                    for id in part? {
                        edits.apply(graph, id, change.action, &target)?;
                    }
                }
            }
        }
        Ok(edits)
    }

    pub(super) fn get(&self, id: NodeId) -> Option<&Edit> {
        self.by_node.get(&id)
    }

    pub(super) fn becomes(&self, id: NodeId) -> Option<Becomes> {
        self.get(id)?.becomes
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (NodeId, &Edit)> {
        self.by_node.iter().map(|(&id, edit)| (id, edit))
    }

    fn apply(&mut self, graph: &Graph, id: NodeId, action: Action, target: &str) -> Result<()> {
        self.caveats.extend(assumption(graph, id, action, target));
        let edit = self.by_node.entry(id).or_default();
        match action {
            Action::Grow { bytes } => edit.growth += bytes,
            Action::Box => edit.is_boxed = true,
            Action::ShrinkToFit => edit.is_shrunk = true,
            Action::Add { bytes } => edit.added.push(new_field(bytes)),
            _ => {}
        }
        if let Some(becomes) = becomes(graph, id, action) {
            let earlier = edit.becomes.replace(becomes);
            ensure!(
                earlier.is_none_or(|it| it == becomes),
                "two changes of `{target}` contradict each other"
            );
        }
        Ok(())
    }
}

fn takes(action: Action) -> (&'static [Role], &'static str) {
    match action {
        Action::Grow { .. } => (&[Role::Type], "a type"),
        Action::Add { .. } => (&[Role::Type, Role::Variant], "a type or a variant"),
        Action::Resize { .. } | Action::Remove => (&[Role::Field], "a field"),
        _ => (&[Role::Field, Role::Variant], "a field or a variant"),
    }
}

/// The nodes that an action changes, in the one that it names.
fn parts(graph: &Graph, id: NodeId, action: Action, target: &str) -> Result<Vec<NodeId>> {
    let node = &graph[id];
    let only = |noun: &str, is_meant: &dyn Fn(NodeId) -> bool| {
        let mut found = graph.containers_in(id);
        found.retain(|&container| is_meant(container));
        match (&found[..], node.role) {
            ([_], _) => Ok(found),
            ([], Role::Variant) => bail!("`{target}` has no {noun}"),
            ([], _) => bail!("`{target}` is no {noun}: its type is {}", node.type_name),
            ([first, ..], _) => {
                bail!(
                    "`{target}` has more than one {noun}: name one, such as `{}`",
                    graph[*first].place
                )
            }
        }
    };
    let element = |list: NodeId| graph[list].children.first().map(|&id| &graph[id]);
    let is_list =
        |id: NodeId| graph[id].list().is_some() && element(id).is_some_and(|it| it.today.size > 0);
    match (action, node.form) {
        (Action::Box, Form::Variant) if node.children.is_empty() => {
            bail!("`{target}` has no fields to box")
        }
        (Action::Box, _) => Ok(vec![graph.inside_option(id).unwrap_or(id)]),
        (Action::Unbox, _) => only("`Box` of a sized value", &|id| {
            graph[id].container() == Some(Container::Box) && element(id).is_some()
        }),
        (Action::BoxedSlice | Action::Thin | Action::ShrinkToFit | Action::Inline { .. }, _) => {
            only("vector or string", &is_list)
        }
        (Action::Intern, _) => only("`String` or `Box<str>`", &|id| is_text(graph, id)),
        (Action::Add { .. }, Form::Enum(_)) => Ok(node.children.clone()),
        (Action::Add { .. }, Form::Container(_) | Form::Fixed) => {
            bail!("the fields of `{target}` are not in the census: use --grow")
        }
        _ => Ok(vec![id]),
    }
}

/// Whether it is a list of bytes, all of which are in the heap.
pub(super) fn is_text(graph: &Graph, id: NodeId) -> bool {
    graph[id].list().is_some_and(|list| list.inline_slots() == 0)
        && graph[id].children.iter().any(|&element| graph[element].type_name == "u8")
}

fn becomes(graph: &Graph, id: NodeId, action: Action) -> Option<Becomes> {
    Some(match action {
        Action::Unbox => Becomes::Unboxed,
        Action::BoxedSlice => Becomes::List(List::BoxedSlice),
        Action::Thin => Becomes::List(List::Thin),
        Action::Inline { capacity } => {
            Becomes::List(List::Small { slots: capacity, is_union: graph.has_small_vector_unions })
        }
        Action::Intern => Becomes::Symbol,
        Action::Resize { bytes } => Becomes::Plain(resized(graph, id, bytes)),
        Action::Remove => Becomes::Plain(Layout::NOTHING),
        Action::Grow { .. } | Action::Box | Action::ShrinkToFit | Action::Add { .. } => {
            return None;
        }
    })
}

/// As an integer of this size, or the widest integers that make it up.
fn new_field(bytes: u64) -> Layout {
    let align = if bytes == 0 { 1 } else { 1 << bytes.trailing_zeros() };
    Layout::plain(bytes, align.min(WORD))
}

/// What is narrowed needs no more alignment than it had.
fn resized(graph: &Graph, id: NodeId, bytes: u64) -> Layout {
    let today = graph[id].today;
    let new = new_field(bytes);
    let is_number = today.size == today.align;
    match is_number && bytes > today.size {
        true => new,
        false => Layout::plain(bytes, new.align.min(today.align)),
    }
}

fn assumption(graph: &Graph, id: NodeId, action: Action, target: &str) -> Option<String> {
    Some(match (action, becomes(graph, id, action)) {
        (Action::Box, _) if graph[id].role == Role::Inner => {
            format!("`{target}` is taken to become an `Option<Box<_>>`.")
        }
        (Action::Resize { bytes: 1.. }, Some(Becomes::Plain(Layout { align, .. }))) => {
            format!("`{target}` is taken to have an alignment of {align}, no niche and no heap.")
        }
        (_, Some(Becomes::List(List::Small { is_union, .. }))) => format!(
            "A small vector is taken to be a `SmallVec` {} the feature `union`, and to be inline \
             whenever its elements fit.",
            if is_union { "with" } else { "without" }
        ),
        (Action::Intern, _) => "An interned string is taken to be 4 bytes with a niche. Its table \
            has each distinct text once, and 24 bytes for it."
            .to_owned(),
        _ => return None,
    })
}
