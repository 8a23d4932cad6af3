//! Writes random types as Rust, with edits made as a programmer would make them.
//!
//! An edited field is first built as before and then converted, so that every module of a program
//! makes the same choices and holds the same data.

use irweigh_forecast::Action;

use crate::expressions::{Writer, filled};
use crate::types::{Definition, Edit, Fill, List, Repr, Type};

const INSTANCES: usize = 300;

/// A module for each list of edits. The program takes a snapshot of the first, or else weighs the
/// one whose index it is given.
pub(crate) fn program(definitions: &[Definition], modules: &[Vec<Edit>]) -> String {
    let mut source = include_str!("linked/maker.rs").to_owned();
    let mut arms = String::new();
    for (index, edits) in modules.iter().enumerate() {
        let module = Module::write(definitions, edits);
        source += &format!("mod m{index} {{ use super::*;\n{module}}}\n");
        let size = |number| format!("size_of::<m{index}::T{number}>(),");
        let sizes: String = (0..definitions.len()).map(size).collect();
        arms += &format!("Some({index}) => weigh(m{index}::root, &[{sizes}]),\n");
    }
    let index = "std::env::args().nth(1).map(|index| index.parse::<usize>().unwrap())";
    let snapshot = "irweigh_subject::snapshot(\"built\", &m0::root())";
    format!("{source}fn main() {{ let index = {index}; match index {{\n{arms}_ => {snapshot} }} }}")
}

#[derive(Default)]
struct Module {
    items: String,
    /// Expressions of the tables that the edits add to the root.
    tables: Vec<String>,
}

impl Module {
    fn write(definitions: &[Definition], edits: &[Edit]) -> String {
        let hash_consed = edits.iter().find(|edit| edit.action == Action::HashCons);
        let writer = |owner| Writer { owner, hash_consed: hash_consed.map(|edit| edit.definition) };
        let mut module = Self::default();
        let mut parts = Vec::new();
        for (number, definition) in definitions.iter().enumerate() {
            let edits: Vec<_> =
                edits.iter().copied().filter(|it| it.definition == number).collect();
            module.declare(writer(number), definition, &edits);
            let value = writer(number).value(&Type::Own(number));
            parts.push(format!("(0..{INSTANCES}).map(|_| {value}).collect::<Vec<_>>()"));
        }
        for cell in [Type::Own(0), Type::Own(1)] {
            parts.push(format!("table!({}, {})", writer(0).name(&cell), writer(0).value(&cell)));
        }
        format!(
            "{}pub fn root() -> impl Sized {{ let r = &mut Maker::new();\n\
             ({}, ({}), std::mem::take(&mut r.names)) }}\n",
            module.items,
            parts.join(", "),
            module.tables.iter().map(|table| format!("{table},")).collect::<String>(),
        )
    }

    /// Returns the name of a new thread-local of this type. `finish` makes the root's part of it.
    fn table(&mut self, of: &str, finish: &str) -> String {
        let name = format!("TABLE{}", self.tables.len());
        self.items +=
            &format!("thread_local!(static {name}: RefCell<{of}> = RefCell::default());\n");
        self.tables.push(format!("{finish}({name}.take())"));
        name
    }

    /// The type `T3`, and the function `t3` that makes one.
    fn declare(&mut self, writer: Writer, definition: &Definition, edits: &[Edit]) {
        let number = writer.owner;
        let name = format!("T{number}");
        let mut declared = Vec::new();
        let mut arms = String::new();
        for (index, fields) in definition.bodies.iter().enumerate() {
            let edits: Vec<_> = edits.iter().copied().filter(|edit| edit.body == index).collect();
            let Body { statements, types, values } = self.body(writer, fields, &edits);
            let (path, fields) = match definition.is_enum {
                true => (format!("{name}::V{index}"), format!("V{index} {{ {} }}", named(&types))),
                false => (name.clone(), named(&types)),
            };
            declared.push(fields);
            arms += &format!("{index} => {{ {statements} {path} {{ {} }} }}\n", named(&values));
        }
        let keyword = if definition.is_enum { "enum" } else { "struct" };
        let item = format!("pub {keyword} {name} {{ {} }}", declared.join(", "));
        self.items += &match definition.repr {
            Repr::Plain(hint) => format!("#[repr({hint})] {item}\n"),
            Repr::Conditional(hint) => format!("#[cfg_attr(unix, repr({hint}))] {item}\n"),
            Repr::FromMacro => format!("in_order! {{ {item} }}\n"),
        };

        let mut value =
            format!("match r.below({}) {{\n{arms}_ => panic!() }}", definition.bodies.len());
        if writer.hash_consed == Some(number) {
            let table = self.table(&format!("HashMap<Vec<u64>, Rc<{name}>>"), "set_of");
            value = format!(
                "let first = r.choices.len(); let value = Rc::new({value});\n\
                 if r.dropping > 0 {{ return value }}\n\
                 {table}.with_borrow_mut(|all| \
                 all.entry(r.choices[first..].to_vec()).or_insert(value).clone())"
            );
        }
        let made = writer.name(&Type::Own(number));
        self.items += &format!("pub fn t{number}(r: &mut Maker) -> {made} {{ {value} }}\n");
    }

    fn body(&mut self, writer: Writer, fields: &[Type], edits: &[Edit]) -> Body {
        let mut body = Body::default();
        let mut rare = Body::default();
        for (number, field) in fields.iter().enumerate() {
            let action =
                edits.iter().find(|edit| edit.field == Some(number)).map(|edit| edit.action);
            let dropping =
                u32::from(matches!(action, Some(Action::Remove | Action::Resize { .. })));
            let (name, conversion) = match action {
                Some(action) if action != Action::BoxRare => self.edited(writer, field, action),
                _ => (writer.name(field), "old".to_owned()),
            };
            body.statements += &format!(
                "r.dropping += {dropping}; let old: {} = {}; r.dropping -= {dropping};\n\
                 let v{number}: {name} = {conversion};\n",
                writer.name(field),
                writer.value(field),
            );
            let holder = if action == Some(Action::BoxRare) { &mut rare } else { &mut body };
            holder.types.push(name);
            holder.values.push(format!("v{number}"));
        }
        if !rare.types.is_empty() {
            let is_unusual: Vec<_> =
                rare.values.iter().map(|it| format!("{it}.is_some()")).collect();
            body.types.push(format!("Option<Box<({},)>>", rare.types.join(", ")));
            let (is_unusual, values) = (is_unusual.join(" || "), rare.values.join(", "));
            body.values.push(format!("({is_unusual}).then(|| Box::new(({values},)))"));
        }
        for edit in edits.iter().filter(|edit| edit.field.is_none()) {
            if let Action::Add { bytes } = edit.action {
                body.types.push(plain(bytes, 8));
                body.values.push("Default::default()".to_owned());
            } else if edit.action == Action::Box {
                body.types = vec![format!("Box<({},)>", body.types.join(", "))];
                body.values = vec![format!("Box::new(({},))", body.values.join(", "))];
            }
        }
        body
    }

    /// The new type, and an expression of it that is made from `old`.
    fn edited(&mut self, writer: Writer, of: &Type, action: Action) -> (String, String) {
        match (action, of) {
            (Action::Remove, _) => ("()".into(), "drop(old)".into()),
            (Action::Resize { bytes }, _) => (plain(bytes, 1), "Default::default()".into()),
            (Action::SideTable, _) => {
                let table = self.table(&format!("HashMap<usize, {}>", writer.name(of)), "");
                let insert =
                    format!("{table}.with_borrow_mut(|all| drop(all.insert(all.len(), old)))");
                ("()".into(), format!("if old.is_some() && r.dropping == 0 {{ {insert} }}"))
            }
            (Action::Box, Type::Option(inner) | Type::Rare(inner)) => {
                (format!("Option<Box<{}>>", writer.name(inner)), "old.map(Box::new)".into())
            }
            (Action::Box, _) => (format!("Box<{}>", writer.name(of)), "Box::new(old)".into()),
            (_, Type::Option(inner) | Type::Rare(inner)) => {
                let (name, conversion) = self.edited(writer, inner, action);
                (format!("Option<{name}>"), format!("old.map(|old| {conversion})"))
            }
            (Action::Unbox, Type::Box(inner)) if writer.is_handle(inner) => {
                (writer.name(of), "old".into())
            }
            (Action::Unbox, Type::Box(inner)) => (writer.name(inner), "*old".into()),
            (Action::Intern, _) => {
                let intern = format!(
                    "{}.with_borrow_mut(|all| all.intern(&old))",
                    self.table("Interner", "")
                );
                (
                    "NonZeroU32".into(),
                    format!("{{ if r.dropping == 0 {{ {intern} }} NonZeroU32::MIN }}"),
                )
            }
            (_, Type::Text) => {
                let bytes = Type::List(List::Vec, Box::new(Type::Scalar("u8")), Fill::Exact);
                let (name, conversion) = self.edited(writer, &bytes, action);
                (name, format!("{{ let old = old.into_bytes(); {conversion} }}"))
            }
            (Action::ShrinkToFit, Type::List(List::Slice, ..)) => (writer.name(of), "old".into()),
            (Action::ShrinkToFit, _) => {
                (writer.name(of), "{ let mut new = old; new.shrink_to_fit(); new }".into())
            }
            (_, Type::List(from, element, fill)) => {
                let list = match action {
                    Action::BoxedSlice => List::Slice,
                    Action::Inline { capacity } => List::Small(capacity),
                    _ => List::Thin,
                };
                let stops_being_slice = matches!(from, List::Slice) && action != Action::BoxedSlice;
                let fill = if stops_being_slice { Fill::Exact } else { *fill };
                let new = Type::List(list, element.clone(), fill);
                (writer.name(&new), filled(list, &writer.name(element), fill))
            }
            _ => unreachable!("{action:?} does not fit {of:?}"),
        }
    }
}

/// The fields of a struct or a variant.
#[derive(Default)]
struct Body {
    /// They make the values.
    statements: String,
    types: Vec<String>,
    values: Vec<String>,
}

fn named(all: &[String]) -> String {
    all.iter().zip(0..).map(|(it, number)| format!("f{number}: {it}, ")).collect()
}

/// So many bytes, in the widest integers up to this size.
fn plain(bytes: u64, widest: u64) -> String {
    let each = widest.min(1 << bytes.trailing_zeros());
    format!("[u{}; {}]", each * 8, bytes / each)
}
