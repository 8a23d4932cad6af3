//! A census as a graph of all that can be changed.
//!
//! Each of the program's own types is there once, as in its source. A library's type is there once
//! for each field that has it, since a change to one `Vec` leaves the others alone.
//!
//! ```text
//! Func ─ Func.body (Vec) ─ Func.body[] ─▶ Op ┬ Op::Nop
//!                                            └ Op::Call ─ Op::Call.0 ─▶ Span ─ Span.start
//! ```

use std::ops::Index;

use irweigh_subject::Row;
use irweigh_subject::census::{OwningField, Type};

use super::containers::{Container, List};
use super::fit::Fit;
use super::layout::Layout;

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
    /// Its instances. Within a library's enum other than `Option`, this is an estimate.
    pub(super) count: u64,
    /// For a field of the program's own, the heap below its instances.
    pub(super) owned_bytes: Option<u64>,
    pub(super) form: Form,
    pub(super) children: Vec<NodeId>,
    /// For a container, what it has in the heap: as owned by the root, and as borrowed.
    pub(super) holdings: Vec<Holding<'a>>,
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
            node.children.iter().for_each(|child| self.parents[child.0].push(NodeId(id)));
        }
    }

    pub(super) fn parents(&self, id: NodeId) -> &[NodeId] {
        &self.parents[id.0]
    }

    /// Today's layouts of a node's children.
    pub(super) fn layouts_in(&self, id: NodeId) -> Vec<Layout> {
        self[id].children.iter().map(|&child| self[child].today).collect()
    }

    /// What an `Option` holds.
    pub(super) fn inside_option(&self, id: NodeId) -> Option<NodeId> {
        let variants = &self[id].children;
        let inside = variants.iter().find_map(|&variant| self[variant].children.first());
        inside.copied().filter(|_| self[id].type_name.starts_with("core::option::Option<"))
    }

    /// The containers that a field or a variant has, as they are or in wrappers such as `Option`.
    pub(super) fn containers_in(&self, id: NodeId) -> Vec<NodeId> {
        let is_wrapper = match self[id].form {
            Form::Container(_) => return vec![id],
            Form::Variant | Form::Array { .. } => true,
            Form::Struct(_) | Form::Enum(_) => is_wrapper(self[id].type_name),
            Form::Fixed | Form::Use => false,
        };
        let children = self[id].children.iter().filter(|_| is_wrapper);
        children.flat_map(|&child| self.containers_in(child)).collect()
    }
}

fn is_wrapper(type_name: &str) -> bool {
    let wrappers =
        ["(", "core::option::", "core::cell::", "core::mem::", "std::sync::", "lock_api::"];
    wrappers.iter().any(|start| type_name.starts_with(start))
}

impl Node<'_> {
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
