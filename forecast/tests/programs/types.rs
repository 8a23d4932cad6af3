//! Random types, and random changes to them.

use fastrand::Rng;
use irweigh_forecast::{Action, Change};

const TYPES: usize = 7;
const SCALARS: [&str; 13] = [
    "u8",
    "u16",
    "u32",
    "u32",
    "u64",
    "u64",
    "u128",
    "bool",
    "char",
    "NonZeroU32",
    "Duration",
    "&'static str",
    "[u8; 1]",
];

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Scalar(&'static str),
    /// One of those before it.
    Own(usize),
    /// `Option<Box<Self>>`.
    Next,
    Array(Box<Type>, usize),
    Pair(Box<Type>, Box<Type>),
    Option(Box<Type>),
    Box(Box<Type>),
    /// An `Option` that is seldom `Some`.
    Rare(Box<Type>),
    /// Such as `Rc` or `RefCell`.
    Wrapped(&'static str, Box<Type>),
    /// A `Box` or an `Rc` of a struct that has this before a slice.
    Headed(&'static str, Box<Type>),
    /// A union that has room for it, and holds zeros.
    Union(&'static str, Box<Type>),
    Map(Map, Box<Type>),
    List(List, Box<Type>, Fill),
    Text,
    /// An `Rc<str>`, which the root may have too.
    Name,
    /// So large that a vector starts with room for only one.
    Huge,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Map {
    BTree,
    /// With keys of this type, and at first room for so many.
    Hash(&'static str, u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum List {
    Vec,
    Slice,
    Thin,
    Small(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fill {
    Pushed,
    Exact,
    Extended,
    Collected,
    Filtered,
    /// Collected from a vector of plain elements, whose block it may take over.
    FromPlain,
    /// The same from pairs that have the element in them.
    FromPairs,
}

/// How a `repr` is written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Repr {
    Plain(&'static str),
    /// In a `cfg_attr`.
    Conditional(&'static str),
    /// A macro adds `repr(C)`.
    FromMacro,
}

/// A struct has one body, and an enum one for each variant.
#[derive(Debug)]
pub(crate) struct Definition {
    pub(crate) is_enum: bool,
    pub(crate) repr: Repr,
    pub(crate) bodies: Vec<Vec<Type>>,
}

/// A change, and where it is in the definitions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub(crate) definition: usize,
    pub(crate) body: usize,
    pub(crate) field: Option<usize>,
    pub(crate) action: Action,
}

pub(crate) fn definitions(rng: &mut Rng) -> Vec<Definition> {
    let definition = |earlier| {
        let is_enum = rng.bool();
        let repr = match rng.u8(..12) {
            0 => Repr::Plain("C"),
            1 if is_enum => Repr::Plain("u8"),
            1 => Repr::Plain("packed(2)"),
            2 => Repr::Conditional("C"),
            3 if !is_enum => Repr::FromMacro,
            _ => Repr::Plain("Rust"),
        };
        let (bodies, fields) = if is_enum { (rng.usize(2..6), 0..4) } else { (1, 2..6) };
        let body = |_| (0..rng.usize(fields.clone())).map(|_| of_field(rng, earlier, 2)).collect();
        Definition { is_enum, repr, bodies: (0..bodies).map(body).collect() }
    };
    (0..TYPES).map(definition).collect()
}

fn of_field(rng: &mut Rng, earlier: usize, depth: u32) -> Type {
    use Fill::*;
    let choice = rng.u8(..if depth == 0 { 10 } else { 32 });
    let fills = [Pushed, Pushed, Exact, Extended, Collected, Filtered, FromPlain, FromPairs];
    let fill = rng.choice(fills).unwrap();
    let small = rng.u64(1..4);
    let is_first = rng.bool();
    let either = |first, second| if is_first { first } else { second };
    let mut inner = || Box::new(of_field(rng, earlier, depth - 1));
    match choice {
        0..3 if earlier > 0 => Type::Own(rng.usize(..earlier)),
        0..9 => Type::Scalar(rng.choice(SCALARS).unwrap()),
        9 | 10 => Type::Text,
        11 | 12 => Type::Option(inner()),
        13 => Type::Box(inner()),
        14 => Type::Array(inner(), small as usize),
        15 => Type::Pair(inner(), inner()),
        16 => Type::Wrapped(["Rc", "RefCell", "Mutex"][small as usize - 1], inner()),
        17 => Type::Map(Map::BTree, inner()),
        18 => Type::Map(Map::Hash(either("u8", "u64"), [0, 0, 20][small as usize - 1]), inner()),
        19 => Type::List(List::Small(small), inner(), Pushed),
        20 => Type::List(if small == 1 { List::Thin } else { List::Slice }, inner(), fill),
        21 if depth == 2 => Type::Next,
        22 | 23 if depth == 2 => Type::Rare(inner()),
        24 => Type::Headed(either("Box", "Rc"), inner()),
        25 => Type::Union(either("Either", "MaybeUninit"), inner()),
        26 if is_first => Type::Name,
        26 if depth == 2 => Type::Huge,
        _ => Type::List(List::Vec, inner(), fill),
    }
}

/// Each place where an action can be done.
pub(crate) fn edits(definitions: &[Definition], action: Action) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, definition) in definitions.iter().enumerate() {
        for (body, fields) in definition.bodies.iter().enumerate() {
            let whole = Edit { definition: index, body, field: None, action };
            match action {
                Action::Add { .. } => edits.push(whole),
                Action::HashCons if body == 0 && has_text(definition) => edits.push(whole),
                Action::Box if definition.is_enum && !fields.is_empty() => edits.push(whole),
                _ => {}
            }
            let fitting = (0..fields.len()).filter(|&field| fields[field].takes(action));
            edits.extend(fitting.map(|field| Edit { field: Some(field), ..whole }));
        }
    }
    edits
}

/// The values of such a type are surely compared, since they own something.
fn has_text(definition: &Definition) -> bool {
    definition.bodies.iter().flatten().any(|field| matches!(field, Type::Text | Type::List(..)))
}

impl Type {
    fn takes(&self, action: Action) -> bool {
        match (action, self) {
            (Action::Add { .. } | Action::HashCons, _) | (Action::Box, Self::Next) => false,
            (Action::Box | Action::Resize { .. } | Action::Remove, _) => true,
            (Action::SideTable | Action::BoxRare, _) => matches!(self, Self::Rare(_)),
            (Action::ShrinkToFit, Self::Map(Map::Hash(..), _)) => true,
            (_, Self::Option(inner) | Self::Rare(inner)) => inner.takes(action),
            (Action::Unbox, _) => matches!(self, Self::Box(_)),
            (Action::Intern, _) => matches!(self, Self::Text),
            _ => matches!(self, Self::List(..) | Self::Text),
        }
    }
}

impl Edit {
    pub(crate) fn change(self, definitions: &[Definition]) -> Change {
        let mut target = format!("T{}", self.definition);
        if definitions[self.definition].is_enum && self.action != Action::HashCons {
            target += &format!("::V{}", self.body);
        }
        target.extend(self.field.map(|field| format!(".f{field}")));
        self.action.to(&target)
    }
}
