//! Random types, and random changes to them.

use fastrand::Rng;
use irweigh_forecast::{Action, Change};

const TYPES: usize = 7;
const SCALARS: [&str; 12] = [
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
    /// Such as `Rc` or `RefCell`.
    Wrapped(&'static str, Box<Type>),
    Map(&'static str, Box<Type>),
    List(List, Box<Type>, Fill),
    Text,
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
}

/// A struct has one body, and an enum one for each variant.
#[derive(Debug)]
pub(crate) struct Definition {
    pub(crate) is_enum: bool,
    pub(crate) repr: &'static str,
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
        let repr = match rng.u8(..8) {
            0 => "C",
            1 if is_enum => "u8",
            1 => "packed(2)",
            _ => "Rust",
        };
        let (bodies, fields) = if is_enum { (rng.usize(2..6), 0..4) } else { (1, 2..6) };
        let body = |_| (0..rng.usize(fields.clone())).map(|_| of_field(rng, earlier, 2)).collect();
        Definition { is_enum, repr, bodies: (0..bodies).map(body).collect() }
    };
    (0..TYPES).map(definition).collect()
}

fn of_field(rng: &mut Rng, earlier: usize, depth: u32) -> Type {
    let choice = rng.u8(..if depth == 0 { 10 } else { 24 });
    let fill = if rng.bool() { Fill::Pushed } else { Fill::Exact };
    let small = rng.u64(1..4);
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
        17 => Type::Map(if small == 1 { "BTreeMap" } else { "HashMap" }, inner()),
        18 => Type::List(List::Small(small), inner(), Fill::Pushed),
        19 => Type::List(if small == 1 { List::Thin } else { List::Slice }, inner(), fill),
        20 if depth == 2 => Type::Next,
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
                Action::Box if definition.is_enum && !fields.is_empty() => edits.push(whole),
                _ => {}
            }
            let fitting = (0..fields.len()).filter(|&field| fields[field].takes(action));
            edits.extend(fitting.map(|field| Edit { field: Some(field), ..whole }));
        }
    }
    edits
}

impl Type {
    fn takes(&self, action: Action) -> bool {
        match (action, self) {
            (Action::Add { .. } | Action::Grow { .. }, _) | (Action::Box, Self::Next) => false,
            (Action::Box | Action::Resize { .. } | Action::Remove, _) => true,
            (_, Self::Option(inner)) => inner.takes(action),
            (Action::Unbox, _) => matches!(self, Self::Box(_)),
            (Action::Intern, _) => matches!(self, Self::Text),
            _ => matches!(self, Self::List(..) | Self::Text),
        }
    }
}

impl Edit {
    pub(crate) fn change(self, definitions: &[Definition]) -> Change {
        let mut target = format!("T{}", self.definition);
        if definitions[self.definition].is_enum {
            target += &format!("::V{}", self.body);
        }
        target.extend(self.field.map(|field| format!(".f{field}")));
        self.action.to(&target)
    }
}
