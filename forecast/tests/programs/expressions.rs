//! The name of each random type, and an expression that makes a value of it with the maker `r`.

use crate::types::{Fill, List, Map, Type};

#[derive(Clone, Copy)]
pub(crate) struct Writer {
    /// The number of the type that is being declared.
    pub(crate) owner: usize,
    /// That of the type whose values are each kept once.
    pub(crate) hash_consed: Option<usize>,
}

impl Writer {
    pub(crate) fn is_handle(self, of: &Type) -> bool {
        matches!(of, Type::Own(number) if self.hash_consed == Some(*number))
    }

    /// The same type in the terms of others, where it has such.
    fn simpler(self, of: &Type) -> Option<Type> {
        match of {
            Type::Box(inner) | Type::Wrapped("Rc", inner) if self.is_handle(inner) => {
                Some(*inner.clone())
            }
            _ => None,
        }
    }

    pub(crate) fn name(self, of: &Type) -> String {
        let name = |inner: &Type| self.name(inner);
        match of {
            _ if let Some(simpler) = self.simpler(of) => name(&simpler),
            Type::Scalar(name) => (*name).to_owned(),
            Type::Own(number) if self.is_handle(of) => format!("Rc<T{number}>"),
            Type::Own(number) => format!("T{number}"),
            Type::Next => format!("Option<{}>", name(&self.next())),
            Type::Array(element, length) => format!("[{}; {length}]", name(element)),
            Type::Pair(first, second) => format!("({}, {})", name(first), name(second)),
            Type::Option(inner) | Type::Rare(inner) => format!("Option<{}>", name(inner)),
            Type::Box(inner) => format!("Box<{}>", name(inner)),
            Type::Wrapped(outer, inner) | Type::Union(outer, inner) => {
                format!("{outer}<{}>", name(inner))
            }
            Type::Headed(pointer, head) => format!("{pointer}<Headed<{}, [u16]>>", name(head)),
            Type::Map(Map::BTree, value) => format!("BTreeMap<u64, {}>", name(value)),
            Type::Map(Map::Hash(key, _), value) => format!("FixedMap<{key}, {}>", name(value)),
            Type::List(list, element, _) => list_name(*list, &name(element)),
            Type::Text => "String".to_owned(),
            Type::Name => "Rc<str>".to_owned(),
            Type::Huge => "[u64; 130]".to_owned(),
        }
    }

    pub(crate) fn value(self, of: &Type) -> String {
        let value = |inner: &Type| self.value(inner);
        match of {
            _ if let Some(simpler) = self.simpler(of) => value(&simpler),
            Type::Scalar("NonZeroU32") => "NonZeroU32::MIN".to_owned(),
            Type::Scalar(name @ ("u32" | "u64")) => format!("r.below(2) as {name}"),
            Type::Scalar(name) => format!("<{name}>::default()"),
            Type::Own(number) => format!("t{number}(r)"),
            Type::Next => format!("r.one_in(5).then(|| {})", value(&self.next())),
            Type::Array(element, _) => format!("std::array::from_fn(|_| {})", value(element)),
            Type::Pair(first, second) => format!("({}, {})", value(first), value(second)),
            Type::Option(inner) => format!("r.one_in(3).then(|| {})", value(inner)),
            Type::Rare(inner) => format!("r.one_in(10).then(|| {})", value(inner)),
            Type::Box(inner) => format!("Box::new({})", value(inner)),
            Type::Wrapped(wrapper, inner) => format!("{wrapper}::new({})", value(inner)),
            Type::Headed(pointer, head) => format!(
                "{pointer}::new(Headed {{ flag: 0, head: {}, tail: [0_u16; 3] }}) as {}",
                value(head),
                self.name(of),
            ),
            Type::Union(..) => "unsafe { std::mem::zeroed() }".to_owned(),
            Type::Map(Map::BTree, entry) => {
                format!("(0..r.length()).map(|key| (key, {})).collect()", value(entry))
            }
            Type::Map(Map::Hash(key, room), entry) => format!(
                "{{ let mut map = <{}>::with_capacity_and_hasher({room}, Default::default()); \
                 for key in 0..r.length() {{ map.insert(key as {key}, {}); }} map }}",
                self.name(of),
                value(entry),
            ),
            Type::List(list, element, fill) => format!(
                "{{ let old: Vec<{}> = (0..r.length()).map(|_| {}).collect(); {} }}",
                self.name(element),
                value(element),
                filled(*list, &self.name(element), *fill),
            ),
            Type::Text => "r.text()".to_owned(),
            Type::Name => "r.name()".to_owned(),
            Type::Huge => "[1; 130]".to_owned(),
        }
    }

    fn next(self) -> Type {
        Type::Box(Box::new(Type::Own(self.owner)))
    }
}

/// A list of the elements of `old`.
pub(crate) fn filled(list: List, element: &str, fill: Fill) -> String {
    let name = list_name(if matches!(list, List::Slice) { List::Vec } else { list }, element);
    let pushed = |room| {
        format!(
            "{{ let mut new = <{name}>::with_capacity({room}); for it in items {{ new.push(it) }} new }}"
        )
    };
    let new = match fill {
        Fill::Pushed => pushed("0"),
        Fill::Exact => pushed("items.len()"),
        Fill::Extended => format!("{{ let mut new = <{name}>::new(); new.extend(items); new }}"),
        Fill::Collected => "items.collect()".to_owned(),
        Fill::Filtered => "items.filter(|_| true).collect()".to_owned(),
        Fill::FromPlain => {
            "vec![[1_u64; 6]; items.len()].into_iter().map(|_| items.next().unwrap()).collect()"
                .into()
        }
        Fill::FromPairs => {
            "Vec::from_iter(items.map(|it| (it, 0_u64))).into_iter().map(|it| it.0).collect()"
                .into()
        }
    };
    format!(
        "{{ let mut old: Vec<{element}> = old.into_iter().collect(); let mut items = old.drain(..); \
         let new: {name} = {new}; <{}>::from(new) }}",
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
