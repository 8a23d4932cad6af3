//! Each node's layout after the edits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::building::{DEEPEST, LARGEST_SIZE};
use super::containers::Container;
use super::edits::{Becomes, Edits, Move, SYMBOL};
use super::fit::Fit;
use super::graph::{Form, Graph, NodeId, Role};
use super::itanium::{self, Part, Placement};
use super::layout::{self, Layout, Repr};
use super::scope::Scope;
use crate::cost::NewSize;

/// What becomes of one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    /// As its holder has it.
    pub(super) layout: Layout,
    /// As it is in the block or the table that it moves to.
    pub(super) moved: Layout,
    /// False if its layout was worked out by a model that does not give today's.
    is_modelled: bool,
}

/// Which `repr` a type is given where two fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reprs {
    Likely,
    Other,
}

/// By node. What is not listed stays as it is today.
pub(super) struct Outcomes(BTreeMap<NodeId, Outcome>);

impl Outcomes {
    pub(super) fn new(graph: &Graph, edits: &Edits, scope: &Scope, reprs: Reprs) -> Result<Self> {
        let mut sizes = Sizes { graph, edits, scope, reprs, known: BTreeMap::new(), depth: 0 };
        // Only an edit can make a type hold itself, so the error names one.
        for (id, _) in edits.all() {
            sizes.outcome(id).map_err(|cause| cause.context(format!("`{}`", graph[id].place)))?;
        }
        scope.ids().try_for_each(|id| sizes.outcome(id).map(drop))?;
        Ok(Self(sizes.known))
    }

    pub(super) fn of(&self, graph: &Graph, id: NodeId) -> Outcome {
        self.0.get(&id).copied().unwrap_or(Outcome::unchanged(graph, id))
    }
}

impl Outcome {
    fn unchanged(graph: &Graph, id: NodeId) -> Self {
        Self { layout: graph[id].today, moved: Layout::NOTHING, is_modelled: true }
    }
}

struct Sizes<'a> {
    graph: &'a Graph<'a>,
    edits: &'a Edits,
    scope: &'a Scope,
    reprs: Reprs,
    known: BTreeMap<NodeId, Outcome>,
    depth: usize,
}

impl Sizes<'_> {
    fn outcome(&mut self, id: NodeId) -> Result<Outcome> {
        if !self.scope.contains(id) {
            return Ok(Outcome::unchanged(self.graph, id));
        }
        if let Some(&known) = self.known.get(&id) {
            return Ok(known);
        }
        ensure!(self.depth < 2 * DEEPEST, "its type would hold itself, and so needs the pointer");
        self.depth += 1;
        let (mut layout, is_modelled) = self.content(id)?;
        self.depth -= 1;

        let mut moved = Layout::NOTHING;
        if let Some(edit) = self.edits.get(id) {
            layout = grown(layout, edit.growth)?;
            if let Some(to) = edit.moves {
                let left = if to == Move::Box { Layout::POINTER } else { Layout::NOTHING };
                moved = std::mem::replace(&mut layout, left);
            }
        }
        ensure!(
            layout.size.max(moved.size) <= LARGEST_SIZE,
            "`{}` would be too large",
            self.graph[id].place
        );
        let outcome = Outcome { layout, moved, is_modelled };
        self.known.insert(id, outcome);
        Ok(outcome)
    }

    /// The layout before it is boxed or grown, and whether the model can be trusted with it.
    fn content(&mut self, id: NodeId) -> Result<(Layout, bool)> {
        let node = &self.graph[id];
        let layout = match (self.edits.becomes(id), node.form) {
            (Some(Becomes::Plain(layout)), _) => layout,
            (Some(Becomes::Symbol), _) => SYMBOL,
            (Some(Becomes::Handle), _) => Layout::POINTER,
            (Some(Becomes::Unboxed), _) | (_, Form::Use) => self.first_child(id)?,
            (Some(Becomes::List(list)), _) => self.container(id, Container::List(list))?,
            (_, Form::Array { length }) => self.first_child(id)?.repeated(length),
            (_, Form::Variant) if self.is_boxed(id) => {
                layout::of_struct(&self.fields(id)?, Repr::default()).layout
            }
            (_, Form::Struct(fit)) if self.has_changed_fields(id)? => {
                let layout = layout::of_struct(&self.fields(id)?, self.repr(fit)).layout;
                return Ok(self.fitted(id, fit, layout));
            }
            (_, Form::Class(class, fit)) if self.has_changed_fields(id)? => {
                let mut parts = self.parts(id)?;
                if self.edits.get(id).is_some_and(|edit| edit.is_reordered) {
                    parts = class.best_order(&parts).into_iter().map(|at| parts[at]).collect();
                }
                return Ok(self.fitted(id, fit, class.layout(&parts)));
            }
            (_, Form::Tagged(tag_size, fit)) if self.has_changed_variants(id)? => {
                let members = node.children.iter().map(|&variant| self.fields(variant));
                let members = members.collect::<Result<Vec<_>>>()?.concat();
                return Ok(self.fitted(id, fit, itanium::of_tagged_union(&members, tag_size)));
            }
            (_, Form::Union(fit)) if self.has_changed_fields(id)? => {
                let layout = layout::of_union(&self.fields(id)?);
                return Ok(self.fitted(id, fit, layout));
            }
            (_, Form::Enum(fit)) if self.has_changed_variants(id)? => {
                let variants = node.children.iter().map(|&variant| self.payload(variant));
                let variants: Vec<_> = variants.collect::<Result<_>>()?;
                return Ok(self.fitted(id, fit, layout::of_enum(&variants, self.repr(fit)).layout));
            }
            (_, Form::Container(container))
                if container.has_room() && self.has_changed_fields(id)? =>
            {
                let today = container.layout(self.graph.layouts_in(id)[0]).unwrap_or(node.today);
                let layout = self.container(id, container)?;
                return Ok(self.fitted(id, Fit::by_size(today, node.today), layout));
            }
            _ => node.today,
        };
        Ok((layout, true))
    }

    fn repr(&self, fit: Fit) -> Repr {
        fit.other.filter(|_| self.reprs == Reprs::Other).unwrap_or(fit.repr)
    }

    /// Where the model does not give today's layout, only the difference that it finds is used.
    fn fitted(&self, id: NodeId, fit: Fit, mut layout: Layout) -> (Layout, bool) {
        let node = &self.graph[id];
        if !fit.is_exact {
            let size = (node.today.size + layout.size).saturating_sub(fit.layout.size);
            layout.size = size.next_multiple_of(layout.align);
        }
        if node.type_name.starts_with("core::cell::UnsafeCell<") {
            layout.niche = None;
        }
        (layout, fit.is_exact)
    }

    fn container(&mut self, id: NodeId, container: Container) -> Result<Layout> {
        // Without room for its element, a container may be a part of that.
        let element = if container.has_room() { self.first_child(id)? } else { Layout::NUMBER };
        Ok(container.layout(element).unwrap_or(self.graph[id].today))
    }

    fn first_child(&mut self, id: NodeId) -> Result<Layout> {
        Ok(self.outcome(self.graph[id].children[0])?.layout)
    }

    fn is_boxed(&self, id: NodeId) -> bool {
        self.edits.moves(id) == Some(Move::Box)
    }

    fn has_changed_fields(&mut self, id: NodeId) -> Result<bool> {
        for &child in &self.graph[id].children {
            // A bit-field that is resized becomes a whole number, though it may keep its type.
            if self.outcome(child)?.layout != self.graph[child].today || self.is_whole_again(child)
            {
                return Ok(true);
            }
        }
        Ok(self.edits.get(id).is_some_and(|edit| !edit.added.is_empty() || edit.is_reordered))
    }

    fn has_changed_variants(&mut self, id: NodeId) -> Result<bool> {
        for &variant in &self.graph[id].children {
            if self.is_boxed(variant) || self.has_changed_fields(variant)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_whole_again(&self, field: NodeId) -> bool {
        matches!(self.graph[field].placement, Placement::Bits { .. })
            && self.edits.is_replaced(field)
    }

    /// Those of a struct or a variant.
    fn fields(&mut self, id: NodeId) -> Result<Vec<Layout>> {
        Ok(self.parts(id)?.into_iter().map(|(layout, _)| layout).collect())
    }

    /// The same, each as a class of C++ would hold it.
    fn parts(&mut self, id: NodeId) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        let children = &self.graph[id].children;
        for &child in children {
            let layout = self.outcome(child)?.layout;
            let placement = if self.is_whole_again(child) {
                Placement::Member
            } else {
                self.graph[child].placement
            };
            if layout != Layout::NOTHING || self.graph[child].today == Layout::NOTHING {
                parts.push((layout, placement));
            }
        }
        let has_rare_box =
            children.iter().any(|&child| self.edits.moves(child) == Some(Move::RareBox));
        let added = self.edits.get(id).into_iter().flat_map(|edit| edit.added.iter().copied());
        let new = has_rare_box.then_some(Layout::NUMBER).into_iter().chain(added);
        let end = itanium::end_of_members(&parts);
        parts.splice(end..end, new.map(|layout| (layout, Placement::Member)));
        Ok(parts)
    }

    fn payload(&mut self, variant: NodeId) -> Result<Vec<Layout>> {
        if self.is_boxed(variant) { Ok(vec![Layout::POINTER]) } else { self.fields(variant) }
    }
}

fn grown(layout: Layout, growth: i64) -> Result<Layout> {
    let Some(size) = layout.size.checked_add_signed(growth) else {
        bail!("it cannot lose {} bytes: it has {}", -growth, layout.size)
    };
    let niche = layout.niche.and_then(|mut niche| {
        niche.offset = niche.offset.min(size.checked_sub(niche.size)?);
        Some(niche)
    });
    Ok(Layout { size, niche, ..layout })
}

/// The types that are edited, those whose size follows, and those that the model is unsure of.
pub(super) fn new_sizes(graph: &Graph, edits: &Edits, outcomes: &Outcomes) -> Vec<NewSize> {
    let owners = edits.all().filter_map(|(id, _)| graph[id].owner);
    let edited: BTreeSet<&str> = owners.map(|row| &*row.name).collect();
    let mut sizes = Vec::new();
    for (&id, outcome) in &outcomes.0 {
        let node = &graph[id];
        let Some(row) = node.row else { continue };
        let has_changed = outcome.layout.size != row.size || !outcome.is_modelled;
        let is_listed = match node.role {
            Role::Type => has_changed || edited.contains(&*row.name),
            Role::Variant => false,
            _ => has_changed && row.is_library && is_same_type(graph, edits, id),
        };
        if is_listed {
            sizes.push(NewSize {
                name: row.name.clone(),
                count: row.count,
                size: row.size,
                new_size: outcome.layout.size,
                new_align: outcome.layout.align,
                is_modelled: outcome.is_modelled,
                is_library: row.is_library,
            });
        }
    }
    sizes.sort_by_cached_key(|it| (Reverse(it.size.saturating_mul(it.count)), it.name.clone()));
    sizes.dedup();
    sizes
}

/// Marks the sizes that another prediction does not share as estimates, and returns their names.
pub(super) fn differences(sizes: &mut Vec<NewSize>, others: &[NewSize]) -> Vec<String> {
    // A type that keeps its size is not listed.
    let listed: BTreeSet<String> = sizes.iter().map(|size| size.name.clone()).collect();
    let unlisted = others.iter().filter(|other| !listed.contains(&other.name));
    sizes.extend(unlisted.map(|other| NewSize { new_size: other.size, ..other.clone() }));

    let other_sizes: BTreeMap<_, _> = others.iter().map(|it| (&*it.name, it.new_size)).collect();
    let mut names = Vec::new();
    for size in sizes {
        if size.new_size != other_sizes.get(&*size.name).copied().unwrap_or(size.size) {
            size.is_modelled = false;
            names.push(size.name.clone());
        }
    }
    names
}

/// An `Option<Op>` is one still when `Op` changes, and no longer when its `Op` is boxed.
fn is_same_type(graph: &Graph, edits: &Edits, id: NodeId) -> bool {
    let node = &graph[id];
    let is_same = |&child: &NodeId| is_same_type(graph, edits, child);
    edits.get(id).is_none_or(|edit| edit.growth != 0)
        && (matches!(node.form, Form::Use) || node.children.iter().all(is_same))
}
