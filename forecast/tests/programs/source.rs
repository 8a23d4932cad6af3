//! Writes random types as Rust, with edits made as a programmer would make them.
//!
//! An edited field is first built as before and then converted, so that every module of a program
//! draws the same random numbers and holds the same data.

use irweigh_forecast::Action;

use crate::types::{Definition, Edit, Fill, List, Type};

const INSTANCES: usize = 120;

const SHARED: &str = r#"
use std::{cell::RefCell, collections::*, num::NonZeroU32, rc::Rc, sync::Mutex, time::Duration};
use {smallvec::SmallVec, thin_vec::ThinVec};

#[derive(Default)]
struct Maker { state: u64, seen: HashSet<(&'static str, String)>, interned: Vec<String> }

impl Maker {
    fn below(&mut self, end: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.state >> 33) % end
    }
    fn length(&mut self) -> u64 { [0, 0, 1, 1, 1, 2, 3, 5][self.below(8) as usize] }
    fn text(&mut self) -> String { "x".repeat(self.below(30) as usize) }
    fn intern(&mut self, field: &'static str, text: String) -> NonZeroU32 {
        if !text.is_empty() && self.seen.insert((field, text.clone())) {
            self.interned.push(text);
        }
        NonZeroU32::MIN
    }
}
"#;

/// A module for each list of edits, and a snapshot of each under its index.
pub(crate) fn program(definitions: &[Definition], modules: &[Vec<Edit>]) -> String {
    let mut source = SHARED.to_owned();
    let mut main = String::new();
    for (index, edits) in modules.iter().enumerate() {
        source += &format!("mod m{index} {{ use super::*;\n");
        main += "let r = &mut Maker::default(); let root = (";
        for (number, definition) in definitions.iter().enumerate() {
            let edits: Vec<_> =
                edits.iter().copied().filter(|it| it.definition == number).collect();
            source += &declaration(number, definition, &edits);
            main +=
                &format!("(0..{INSTANCES}).map(|_| m{index}::t{number}(r)).collect::<Vec<_>>(),");
        }
        source += "}\n";
        main += "r.interned.clone());\n";
        main += &format!("irweigh_subject::snapshot(\"{index}\", &root); drop(root);\n");
    }
    format!("{source}fn main() {{\n{main}}}")
}

/// The type `T3`, and the function `t3` that makes one.
fn declaration(number: usize, definition: &Definition, edits: &[Edit]) -> String {
    let name = format!("T{number}");
    let mut declared = Vec::new();
    let mut arms = String::new();
    for (index, fields) in definition.bodies.iter().enumerate() {
        let edits: Vec<_> = edits.iter().copied().filter(|edit| edit.body == index).collect();
        let (fields, values) = body(&name, index, fields, &edits);
        let (fields, values) = (fields.join(", "), values.join(", "));
        match definition.is_enum {
            true => {
                declared.push(format!("V{index} {{ {fields} }}"));
                arms += &format!("{index} => {name}::V{index} {{ {values} }},\n");
            }
            false => {
                declared.push(fields);
                arms += &format!("0 => {name} {{ {values} }},\n");
            }
        }
    }
    let keyword = if definition.is_enum { "enum" } else { "struct" };
    format!(
        "#[repr({})]\npub {keyword} {name} {{ {} }}\n\
         pub fn t{number}(r: &mut Maker) -> {name} {{\n\
         match r.below({}) {{\n{arms}_ => panic!() }} }}\n",
        definition.repr,
        declared.join(", "),
        definition.bodies.len(),
    )
}

/// The declarations of some fields, and their values.
fn body(owner: &str, index: usize, fields: &[Type], edits: &[Edit]) -> (Vec<String>, Vec<String>) {
    let mut types = Vec::new();
    let mut values = Vec::new();
    for (number, field) in fields.iter().enumerate() {
        let (name, value) = (field.name(owner), field.value(owner));
        let edit = edits.iter().find(|edit| edit.field == Some(number));
        let key = format!("{owner} {index} {number}");
        let (name, value) = edit.map_or((name, value.clone()), |edit| {
            let (name, conversion) = edited(field, owner, &key, edit.action);
            (name, format!("{{ let old: {} = {value}; {conversion} }}", field.name(owner)))
        });
        types.push(name);
        values.push(value);
    }
    let whole = edits.iter().find(|edit| edit.field.is_none()).map(|edit| edit.action);
    if let Some(Action::Add { bytes }) = whole {
        types.push(plain(bytes, 8));
        values.push("Default::default()".to_owned());
    }
    if whole == Some(Action::Box) {
        types = vec![format!("Box<({},)>", types.join(", "))];
        values = vec![format!("Box::new(({},))", values.join(", "))];
    }
    let named =
        |all: Vec<String>| all.iter().zip(0..).map(|(it, n)| format!("f{n}: {it}")).collect();
    (named(types), named(values))
}

/// So many bytes, in the widest integers up to this size.
fn plain(bytes: u64, widest: u64) -> String {
    let each = widest.min(1 << bytes.trailing_zeros());
    format!("[u{}; {}]", each * 8, bytes / each)
}

/// The new type, and an expression of it that is made from `old`.
fn edited(of: &Type, owner: &str, key: &str, action: Action) -> (String, String) {
    match (action, of) {
        (Action::Remove, _) => ("()".into(), "()".into()),
        (Action::Resize { bytes }, _) => (plain(bytes, 1), "Default::default()".into()),
        (Action::Box, Type::Option(inner)) => {
            (format!("Option<Box<{}>>", inner.name(owner)), "old.map(Box::new)".into())
        }
        (Action::Box, _) => (format!("Box<{}>", of.name(owner)), "Box::new(old)".into()),
        (_, Type::Option(inner)) => {
            let (name, conversion) = edited(inner, owner, key, action);
            (format!("Option<{name}>"), format!("old.map(|old| {conversion})"))
        }
        (Action::Unbox, Type::Box(inner)) => (inner.name(owner), "*old".into()),
        (Action::Intern, _) => ("NonZeroU32".into(), format!("r.intern({key:?}, old)")),
        (_, Type::Text) => {
            let bytes = Type::List(List::Vec, Box::new(Type::Scalar("u8")), Fill::Exact);
            let (name, conversion) = edited(&bytes, owner, key, action);
            (name, format!("{{ let old = old.into_bytes(); {conversion} }}"))
        }
        (Action::ShrinkToFit, Type::List(List::Slice, ..)) => (of.name(owner), "old".into()),
        (Action::ShrinkToFit, _) => {
            (of.name(owner), "{ let mut new = old; new.shrink_to_fit(); new }".into())
        }
        (_, Type::List(from, element, fill)) => {
            let list = match action {
                Action::BoxedSlice => List::Slice,
                Action::Inline { capacity } => List::Small(capacity),
                _ => List::Thin,
            };
            let fill = if matches!(from, List::Slice) { Fill::Exact } else { *fill };
            let new = Type::List(list, element.clone(), fill);
            (new.name(owner), filled(list, &element.name(owner), fill))
        }
        _ => unreachable!("{action:?} does not fit {of:?}"),
    }
}

/// A list of the elements of `old`.
fn filled(list: List, element: &str, fill: Fill) -> String {
    let name = list_name(if matches!(list, List::Slice) { List::Vec } else { list }, element);
    let capacity = match fill {
        Fill::Pushed => "0",
        Fill::Exact => "old.len()",
    };
    format!(
        "{{ let mut new = <{name}>::with_capacity({capacity}); for it in old {{ new.push(it) }} \
         <{}>::from(new) }}",
        list_name(list, element)
    )
}

fn list_name(list: List, element: &str) -> String {
    match list {
        List::Vec => format!("Vec<{element}>"),
        List::Slice => format!("Box<[{element}]>"),
        List::Thin => format!("ThinVec<{element}>"),
        List::Small(slots) => format!("SmallVec<[{element}; {slots}]>"),
    }
}

impl Type {
    fn name(&self, owner: &str) -> String {
        match self {
            Self::Scalar(name) => (*name).to_owned(),
            Self::Own(number) => format!("T{number}"),
            Self::Next => format!("Option<Box<{owner}>>"),
            Self::Array(element, length) => format!("[{}; {length}]", element.name(owner)),
            Self::Pair(first, second) => format!("({}, {})", first.name(owner), second.name(owner)),
            Self::Option(inner) => format!("Option<{}>", inner.name(owner)),
            Self::Box(inner) => format!("Box<{}>", inner.name(owner)),
            Self::Wrapped(wrapper, inner) => format!("{wrapper}<{}>", inner.name(owner)),
            Self::Map(map, value) => format!("{map}<u64, {}>", value.name(owner)),
            Self::List(list, element, _) => list_name(*list, &element.name(owner)),
            Self::Text => "String".to_owned(),
        }
    }

    /// An expression that draws on the maker `r`.
    fn value(&self, owner: &str) -> String {
        match self {
            Self::Scalar("NonZeroU32") => "NonZeroU32::MIN".to_owned(),
            Self::Scalar(name) => format!("<{name}>::default()"),
            Self::Own(number) => format!("t{number}(r)"),
            Self::Next => {
                format!("(r.below(5) == 0).then(|| Box::new({}(r)))", owner.to_lowercase())
            }
            Self::Array(element, _) => format!("std::array::from_fn(|_| {})", element.value(owner)),
            Self::Pair(first, second) => {
                format!("({}, {})", first.value(owner), second.value(owner))
            }
            Self::Option(inner) => format!("(r.below(3) == 0).then(|| {})", inner.value(owner)),
            Self::Box(inner) => format!("Box::new({})", inner.value(owner)),
            Self::Wrapped(wrapper, inner) => format!("{wrapper}::new({})", inner.value(owner)),
            Self::Map(_, value) => {
                format!("(0..r.length()).map(|key| (key, {})).collect()", value.value(owner))
            }
            Self::List(list, element, fill) => format!(
                "{{ let old: Vec<{}> = (0..r.length()).map(|_| {}).collect(); {} }}",
                element.name(owner),
                element.value(owner),
                filled(*list, &element.name(owner), *fill),
            ),
            Self::Text => "r.text()".to_owned(),
        }
    }
}
