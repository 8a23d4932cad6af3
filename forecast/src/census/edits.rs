//! What some changes do to each node.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use irweigh_subject::census::Language;

use super::containers::{Container, List};
use super::graph::{Form, Graph, NodeId, Role, is_map};
use super::layout::{Layout, WORD};
use super::names::Names;
use crate::change::{Action, Change};

/// What stands for an interned string.
pub(super) const SYMBOL: Layout = Layout::never_zero(4);

#[derive(Debug, Default)]
pub(super) struct Edit {
    pub(super) becomes: Option<Becomes>,
    /// Where it, or what it becomes, moves to.
    pub(super) moves: Option<Move>,
    pub(super) is_shrunk: bool,
    /// For a type, whether each distinct value is kept once.
    pub(super) is_hash_consed: bool,
    /// For a class, whether its members are put into the best order.
    pub(super) is_reordered: bool,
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
    /// An `Rc` of the one copy of its value.
    Handle,
    /// Bytes that own nothing.
    Plain(Layout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Box,
    /// With the other rare fields of its struct or variant, behind one `Option<Box<_>>`.
    RareBox,
    SideTable,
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
        // It changes every holder of its type, unless another change has replaced that.
        let (last, first): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.action == Action::HashCons);
        for change in first.into_iter().chain(last) {
            for target in change.targets() {
                edits.add(graph, names, change.action, &target)?;
            }
        }
        edits.ensure_all_have_effect(graph)?;
        Ok(edits)
    }

    fn add(&mut self, graph: &Graph, names: &Names, action: Action, target: &str) -> Result<()> {
        let (roles, noun) = takes(action);
        let own = names.find(graph, target, roles);
        let is_taken = own.as_ref().is_ok_and(|ids| roles.contains(&graph[ids[0]].role));
        if !is_taken
            && matches!(action, Action::Grow { .. } | Action::Resize { .. })
            && let Some(ids) = names.find_in_libraries(graph, target)?
        {
            ids.into_iter().for_each(|id| self.resize_type(graph, id, action));
            return Ok(());
        }
        let ids = own?;
        if matches!(action, Action::Resize { .. }) && graph[ids[0]].role == Role::Type {
            ids.into_iter().for_each(|id| self.resize_type(graph, id, action));
            return Ok(());
        }
        let language = match graph[ids[0]].language() {
            language if action.suits(language) => None,
            Language::Rust => Some("Rust, whose compiler orders fields itself"),
            Language::Cpp => Some("C++"),
        };
        if let Some(language) = language {
            bail!("{} is not for `{target}`, which is in {language}", action.option());
        }
        ensure!(is_taken, "{} takes {noun}, and `{target}` is not one", action.option());

        // Of a generic type, only some instances may have a list or a `Box` there.
        let parts = ids.iter().map(|&id| parts(graph, id, action, target));
        let (found, refused): (Vec<_>, Vec<_>) = parts.partition(Result::is_ok);
        for part in if found.is_empty() { refused } else { found } {
            for id in part? {
                self.apply(graph, id, action, target)?;
            }
        }
        Ok(())
    }

    /// It keeps its niche and its heap.
    fn resize_type(&mut self, graph: &Graph, id: NodeId, action: Action) {
        self.by_node.entry(id).or_default().growth += match action {
            Action::Resize { bytes } => bytes as i64 - graph[id].today.size as i64,
            Action::Grow { bytes } => bytes,
            _ => 0,
        };
    }

    /// A field that is removed cannot move, and one that is replaced has no parts left to change.
    fn ensure_all_have_effect(&self, graph: &Graph) -> Result<()> {
        for (id, edit) in self.all().filter(|(_, edit)| edit.growth == 0) {
            let mut wrappers = std::iter::successors(graph.around(id), |&id| graph.around(id));
            let is_named = edit.becomes != Some(Becomes::Handle)
                && !graph[id].children.iter().any(|&it| self.becomes(it) == Some(Becomes::Handle));
            let is_replaced = is_named && wrappers.any(|wrapper| self.is_replaced(wrapper));
            let is_removed = edit.becomes == Some(Becomes::Plain(Layout::NOTHING));
            ensure!(
                !(is_replaced || is_removed && edit.moves.is_some()),
                contradiction(&graph[id].place)
            );
        }
        Ok(())
    }

    /// Whether it is removed, or becomes bytes that own nothing.
    pub(super) fn is_replaced(&self, id: NodeId) -> bool {
        matches!(self.becomes(id), Some(Becomes::Plain(_)))
    }

    pub(super) fn moves(&self, id: NodeId) -> Option<Move> {
        self.get(id)?.moves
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
            Action::ShrinkToFit => edit.is_shrunk = true,
            Action::HashCons => edit.is_hash_consed = true,
            Action::Reorder => edit.is_reordered = true,
            Action::Add { bytes } => edit.added.push(new_field(bytes)),
            _ => {}
        }
        let agrees = set(&mut edit.becomes, becomes(graph, id, action))
            && set(&mut edit.moves, moves(action));
        ensure!(agrees, contradiction(target));
        if action == Action::HashCons {
            self.make_handles(graph, id);
        }
        Ok(())
    }

    /// Each value of a type becomes a handle, which takes the place of a pointer to just that.
    fn make_handles(&mut self, graph: &Graph, of: NodeId) {
        let is_pointer = |id: NodeId| {
            let container = graph[id].container();
            graph[id].today.size == WORD
                && graph[id].heads.is_empty()
                && matches!(
                    container,
                    Some(Container::Box | Container::Headed { .. } | Container::Reference)
                )
        };
        for &value in graph.parents(of) {
            self.by_node.entry(value).or_default().becomes.get_or_insert(Becomes::Handle);
            for &pointer in graph.parents(value).iter().filter(|&&id| is_pointer(id)) {
                self.by_node.entry(pointer).or_default().becomes.get_or_insert(Becomes::Unboxed);
            }
        }
    }
}

/// Returns false if it was set to something else.
fn set<T: Copy + PartialEq>(slot: &mut Option<T>, new: Option<T>) -> bool {
    new.is_none_or(|new| *slot.get_or_insert(new) == new)
}

fn contradiction(target: &str) -> String {
    format!("two changes of `{target}` contradict each other")
}

fn moves(action: Action) -> Option<Move> {
    match action {
        Action::Box => Some(Move::Box),
        Action::BoxRare => Some(Move::RareBox),
        Action::SideTable => Some(Move::SideTable),
        _ => None,
    }
}

fn takes(action: Action) -> (&'static [Role], &'static str) {
    match action {
        Action::Grow { .. } | Action::HashCons | Action::Reorder => (&[Role::Type], "a type"),
        Action::Add { .. } => (&[Role::Type, Role::Variant], "a type or a variant"),
        Action::Resize { .. } | Action::Remove | Action::BoxRare | Action::SideTable => {
            (&[Role::Field], "a field")
        }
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
        // An `IndexMap` has a table and a vector.
        (Action::ShrinkToFit, _) if has_map(graph, id) => Ok(graph.containers_in(id)),
        (Action::ShrinkToFit, _) => only("vector, string or hash map", &is_list),
        (Action::BoxedSlice | Action::Thin | Action::Inline { .. }, _) => {
            only("vector or string", &|list| is_list(list) && !has_map(graph, id))
        }
        (Action::BoxRare | Action::SideTable, _) if node.field.is_none() => {
            bail!("`{target}` is no field of a struct or a variant")
        }
        (Action::HashCons, _)
            if node.count > 0 && node.row.is_some_and(|it| it.duplicates.is_none()) =>
        {
            bail!(
                "the census has not compared the values of `{target}`: they are no larger than a \
                 pointer, or it is from an earlier release"
            )
        }
        (Action::Intern, _) => only("`String` or `Box<str>`", &|id| is_text(graph, id)),
        (Action::Add { .. }, Form::Enum(_)) => Ok(node.children.clone()),
        (Action::Add { .. }, Form::Container(_) | Form::Fixed) => {
            bail!("the fields of `{target}` are not in the census: use --grow")
        }
        _ => Ok(vec![id]),
    }
}

/// Whether the field has a hash map or a hash set, and no other container.
pub(super) fn has_map(graph: &Graph, id: NodeId) -> bool {
    let containers = graph.containers_in(id);
    let is_table = |id: NodeId| graph[id].container() == Some(Container::HashTable);
    let is_in_map = |id: NodeId| graph.around(id).is_some_and(|it| is_map(graph[it].type_name));
    containers.iter().filter(|&&id| is_table(id)).count() == 1
        && containers.iter().all(|&id| is_table(id) || is_in_map(id))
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
        _ => return None,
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
        (Action::Resize { bytes: bytes @ 1.. }, _) if let Some(numbers) = graph[id].numbers => {
            let does_not_fit = u64::from(numbers.bits) > 8 * bytes;
            return does_not_fit.then(|| {
                format!("`{target}` has values of {} bits, which would not fit.", numbers.bits)
            });
        }
        (Action::Resize { bytes: 1.. }, Some(Becomes::Plain(Layout { align, .. }))) => {
            format!("`{target}` is taken to have an alignment of {align}, no niche and no heap.")
        }
        (_, Some(Becomes::List(List::Small { is_union, .. }))) => format!(
            "A small vector is taken to be a `SmallVec` {} the feature `union`, and to be inline \
             whenever its elements fit.",
            if is_union { "with" } else { "without" }
        ),
        (Action::Intern, _) => {
            "An interned string is taken to be 4 bytes with a niche. Its interner \
            has a block for each distinct text, a `Vec<&str>` and a `HashMap<&str, u32>`."
                .to_owned()
        }
        (Action::HashCons, _) => format!(
            "Each `{target}`, and each `Box` of one, is taken to become an `Rc`, with a `HashSet` of \
             the distinct ones. They can then no longer be changed in place."
        ),
        (Action::BoxRare, _) => "The rare fields of a struct are taken to move behind one \
            `Option<Box<_>>`, which is `None` while all have their commonest values."
            .to_owned(),
        (Action::SideTable, _) => {
            "A side table is taken to be a `HashMap` with keys of 8 bytes, and \
            an entry for each instance that differs from the commonest value."
                .to_owned()
        }
        _ => return None,
    })
}
