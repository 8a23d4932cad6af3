//! A census as a graph of all that can be changed.
//!
//! Each of the program's own types is there once, as in its source. A library's type is there once
//! for each field that has it, since a change to one `Vec` leaves the others alone.
//!
//! ```text
//! Func ─ Func.body (Vec) ─ Func.body[] ─▶ Op ┬ Op::Nop
//!                                            └ Op::Call ─ Op::Call.0 ─▶ Span ─ Span.start
//! ```

use std::collections::BTreeMap;
use std::ops::Index;

use irweigh_subject::Row;
use irweigh_subject::census::{Field, FilledTogether, Language, Numbers, OwningField, Type};

use super::containers::{Container, List};
use super::fit::Fit;
use super::itanium::{Class, Part, Placement};
use super::layout::{Layout, Repr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(pub(super) usize);

#[derive(Debug)]
pub(super) struct Node<'a> {
    /// As the census names a type or an owning field.
    pub(super) place: String,
    pub(super) role: Role,
    pub(super) type_name: &'a str,
    pub(super) row: Option<&'a Type>,
    /// The type of the program's own in whose declaration this is.
    pub(super) owner: Option<&'a Type>,
    pub(super) today: Layout,
    /// For a field of a class.
    pub(super) placement: Placement,
    /// Its instances. Within a library's enum other than `Option`, this is an estimate.
    pub(super) count: u64,
    /// For a field of the program's own, what it owns and how often it is empty.
    pub(super) field: Option<&'a Field>,
    /// For an integer, its range.
    pub(super) numbers: Option<&'a Numbers>,
    /// For a struct or a variant of the program's own.
    pub(super) filled_together: &'a [FilledTogether],
    pub(super) form: Form,
    pub(super) children: Vec<NodeId>,
    /// For a container, what it has in the heap: as owned by the root, and as borrowed.
    pub(super) holdings: Vec<Holding<'a>>,
    /// For a container, what its blocks have before the elements, from the outside in.
    pub(super) heads: Vec<Head>,
    /// For a list, the elements of the vectors that it was collected from.
    pub(super) sources: Vec<NodeId>,
}

/// The fields of a struct before its unsized last one.
#[derive(Debug)]
pub(super) struct Head {
    pub(super) repr: Repr,
    pub(super) fields: Vec<NodeId>,
}

/// What a change can name a node as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Type,
    Variant,
    /// Also the elements of a container, a part of a tuple, and the root.
    Field,
    /// A part of a library's type, such as the `Vec` in an `Option<Vec<T>>`. It has no name.
    Inner,
}

/// How a node's layout follows from its children's.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// It does not. A pointer to a `dyn` has a child for each concrete type.
    Fixed,
    /// Its one child is the program's own type that it has.
    Use,
    Struct(Fit),
    Enum(Fit),
    Union(Fit),
    /// A class of C++.
    Class(Class, Fit),
    /// A union of C++ with a tag of this size, such as `std::variant`. Its children are variants.
    Tagged(u64, Fit),
    /// Its enum lays its fields out.
    Variant,
    Array {
        length: u64,
    },
    Container(Container),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Holding<'a> {
    pub(super) field: &'a OwningField,
    /// Lists its blocks, if it has any.
    pub(super) row: Option<&'a Row>,
}

#[derive(Debug, Default)]
pub(super) struct Graph<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    /// By node. Only a type of the program's own has more than one.
    parents: Vec<Vec<NodeId>>,
    /// The nodes that lie in no other: the root, and owning fields that no type leads to.
    pub(super) roots: Vec<NodeId>,
    /// The containers, by the names of their owning fields.
    pub(super) holders: BTreeMap<&'a str, NodeId>,
    /// Whether the program has `smallvec` with its feature `union`.
    pub(super) has_small_vector_unions: bool,
}

impl<'a> Index<NodeId> for Graph<'a> {
    type Output = Node<'a>;

    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.0]
    }
}

impl<'a> Graph<'a> {
    pub(super) fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// To be called once all nodes have their children.
    pub(super) fn link_parents(&mut self) {
        self.parents = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            node.dependencies().for_each(|part| self.parents[part.0].push(NodeId(id)));
        }
    }

    pub(super) fn parents(&self, id: NodeId) -> &[NodeId] {
        &self.parents[id.0]
    }

    /// Today's layouts of a node's children.
    pub(super) fn layouts_in(&self, id: NodeId) -> Vec<Layout> {
        self.layouts_of(&self[id].children)
    }

    pub(super) fn layouts_of(&self, ids: &[NodeId]) -> Vec<Layout> {
        ids.iter().map(|&id| self[id].today).collect()
    }

    /// Today's fields of a class.
    pub(super) fn parts_of(&self, fields: &[NodeId]) -> Vec<Part> {
        fields.iter().map(|&id| (self[id].today, self[id].placement)).collect()
    }

    /// For a part of a library's type, that type.
    pub(super) fn around(&self, id: NodeId) -> Option<NodeId> {
        self.parents(id).first().copied().filter(|_| self[id].role == Role::Inner)
    }

    /// What an `Option` holds.
    pub(super) fn inside_option(&self, id: NodeId) -> Option<NodeId> {
        let variants = &self[id].children;
        let inside = variants.iter().find_map(|&variant| self[variant].children.first());
        inside.copied().filter(|_| self[id].type_name.starts_with("core::option::Option<"))
    }

    /// How many instances of a struct or a variant have an unusual value in any of these fields:
    /// the likely number, the least and the most. The census counts that only for empty fields.
    pub(super) fn unusual_in_any(&self, id: NodeId, fields: &[NodeId]) -> [u64; 3] {
        let Node { count, filled_together, .. } = self[id];
        let mut empty = Vec::new();
        let mut counts = Vec::new();
        for &id in fields {
            match self[id].field.filter(|it| it.empty > count / 2 && !filled_together.is_empty()) {
                Some(field) => empty.push(&field.name),
                None => counts.push(self[id].unusual()),
            }
        }
        let with_any =
            filled_together.iter().filter(|it| it.fields.iter().any(|it| empty.contains(&it)));
        counts.push(with_any.map(|set| set.count).fold(0, u64::saturating_add));

        let least = counts.iter().copied().fold(0, u64::max).min(count);
        let most = counts.iter().copied().fold(0, u64::saturating_add).min(count);
        let usual: f64 = counts.iter().map(|&it| 1.0 - it as f64 / count.max(1) as f64).product();
        [(((1.0 - usual) * count as f64).round() as u64).clamp(least, most), least, most]
    }

    /// The containers that a field or a variant has, as they are or in wrappers such as `Option`.
    pub(super) fn containers_in(&self, id: NodeId) -> Vec<NodeId> {
        let is_wrapper = match self[id].form {
            Form::Container(_) => return vec![id],
            Form::Variant | Form::Array { .. } => true,
            Form::Struct(_) | Form::Enum(_) => is_wrapper(self[id].type_name),
            Form::Fixed | Form::Use | Form::Union(_) | Form::Class(..) | Form::Tagged(..) => false,
        };
        let children = self[id].children.iter().filter(|_| is_wrapper);
        children.flat_map(|&child| self.containers_in(child)).collect()
    }
}

fn is_wrapper(type_name: &str) -> bool {
    let wrappers =
        ["(", "core::option::", "core::cell::", "core::mem::", "std::sync::", "lock_api::"];
    is_map(type_name) || wrappers.iter().any(|start| type_name.starts_with(start))
}

/// Whether it is a hash map or a hash set, or a part of one.
pub(super) fn is_map(type_name: &str) -> bool {
    let maps = ["std::collections::hash::", "hashbrown::", "indexmap::"];
    maps.iter().any(|start| type_name.starts_with(start))
}

impl Node<'_> {
    /// What its instances hold, inline or in their blocks.
    pub(super) fn parts(&self) -> impl Iterator<Item = NodeId> {
        self.children.iter().chain(self.heads.iter().flat_map(|head| &head.fields)).copied()
    }

    /// All that its size, or that of its blocks, depends on.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = NodeId> {
        self.parts().chain(self.sources.iter().copied())
    }

    /// That of the declaration which it is in, or else of its own type.
    pub(super) fn language(&self) -> Language {
        self.owner.or(self.row).map(|row| row.language).unwrap_or_default()
    }

    pub(super) fn other_repr(&self) -> Option<Repr> {
        if let Form::Struct(fit) | Form::Enum(fit) = self.form { fit.other } else { None }
    }

    /// For a field, the instances that differ from its commonest value.
    pub(super) fn unusual(&self) -> u64 {
        self.count.saturating_sub(self.field.map_or(0, |field| field.commonest))
    }

    pub(super) fn container(&self) -> Option<Container> {
        if let Form::Container(container) = self.form { Some(container) } else { None }
    }

    pub(super) fn list(&self) -> Option<List> {
        if let Form::Container(Container::List(list)) = self.form { Some(list) } else { None }
    }

    /// A figure of its owning field, over what is owned and what is borrowed.
    pub(super) fn total(&self, figure: impl Fn(&OwningField) -> u64) -> u64 {
        self.holdings.iter().map(|holding| figure(holding.field)).fold(0, u64::saturating_add)
    }
}
