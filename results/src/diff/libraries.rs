//! The types of libraries whose new size explains those of the program's own types.

use std::collections::{BTreeMap, BTreeSet};

use irweigh_subject::census::{Census, Field, Type};

/// One type of a library, in all its instances, that has changed its size by itself.
#[derive(Debug, PartialEq, Eq)]
pub struct LibraryChange<'a> {
    /// Without generic arguments.
    pub path: &'a str,
    pub sizes: [u64; 2],
    /// How many of the program's own types have it inline, at any depth.
    pub holders: usize,
}

pub struct LibraryChanges<'a> {
    pub changes: Vec<LibraryChange<'a>>,
    /// The types that have one of those inline.
    affected: BTreeSet<&'a str>,
}

impl<'a> LibraryChanges<'a> {
    pub fn new([old, new]: [&'a Census; 2]) -> Self {
        let old_rows: BTreeMap<&str, &Type> = old.types.iter().map(|it| (&*it.name, it)).collect();
        let resized_from = |row: &Type| old_rows.get(&*row.name).filter(|it| it.size != row.size);
        let mut holders = BTreeMap::<&str, Vec<&Type>>::new();
        for row in &new.types {
            inline_types(row).for_each(|name| holders.entry(name).or_default().push(row));
        }
        let resized = new.types.iter().filter(|row| resized_from(row).is_some());
        let resized: BTreeSet<&str> = resized.map(|row| &*row.name).collect();

        let mut causes = BTreeMap::<_, Vec<&Type>>::new();
        for row in new.types.iter().filter(|row| row.is_library) {
            let follows = inline_types(row).any(|name| resized.contains(name));
            if let Some(old) = resized_from(row).filter(|_| !follows) {
                let path = row.name.split('<').next().unwrap_or_default();
                causes.entry((path, [old.size, row.size])).or_default().push(row);
            }
        }

        let mut all = Self { changes: Vec::new(), affected: BTreeSet::new() };
        for ((path, sizes), mut unvisited) in causes {
            let mut seen = BTreeSet::new();
            let mut own = 0;
            while let Some(row) = unvisited.pop() {
                if seen.insert(&*row.name) {
                    own += usize::from(!row.is_library);
                    unvisited.extend(holders.get(&*row.name).into_iter().flatten());
                }
            }
            all.affected.extend(seen);
            all.changes.extend((own > 0).then_some(LibraryChange { path, sizes, holders: own }));
        }
        all
    }

    /// Whether a field has kept its type, and that has one of the changed ones in it.
    pub fn explain(&self, [old, new]: [&Field; 2]) -> bool {
        old.type_name == new.type_name && self.affected.contains(element_of(&new.type_name))
    }
}

fn inline_types(row: &Type) -> impl Iterator<Item = &str> {
    let of_variants = row.variants.iter().flat_map(|variant| &variant.fields);
    let fields = row.fields.iter().chain(&row.members).chain(of_variants);
    fields.map(|field| element_of(&field.type_name))
}

/// The `T` of `[T; N]`, or any other type itself.
fn element_of(name: &str) -> &str {
    let array = name.strip_prefix('[').and_then(|rest| rest.rsplit_once("; "));
    array.map_or(name, |(element, _)| element_of(element))
}
