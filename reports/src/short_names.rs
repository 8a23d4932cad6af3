//! The names of types without their modules or namespaces, where that leaves no doubt.

use std::collections::{BTreeMap, BTreeSet};

use irweigh_subject::census::Census;

/// Longer arguments are left out of the name of a template that has only one instance.
const LONGEST_ARGUMENTS: usize = 60;

#[derive(Debug)]
pub(crate) struct ShortNames<'a> {
    /// For each type's own name, whether several modules have a type of that name.
    is_ambiguous: BTreeMap<&'a str, bool>,
    /// The only instances of templates, each with its path.
    long_instances: Vec<(&'a str, &'a str)>,
}

impl<'a> ShortNames<'a> {
    /// Only the types that occur can be mistaken for each other.
    pub(crate) fn new(censuses: &[&'a Census]) -> Self {
        let mut first_paths = BTreeMap::new();
        let mut is_ambiguous = BTreeMap::new();
        let mut instances = BTreeMap::<_, BTreeSet<_>>::new();
        let types = censuses.iter().flat_map(|census| &census.types);
        for row in types.filter(|row| row.count > 0 && !row.is_library) {
            let path = row.name.split('<').next().unwrap_or_default();
            let name = path.rsplit("::").next().unwrap_or_default();
            *is_ambiguous.entry(name).or_default() |=
                *first_paths.entry(name).or_insert(path) != path;
            if row.name.ends_with('>') {
                instances.entry(path).or_default().insert(row.name.as_str());
            }
        }
        let long_instance = |(path, all): (&'a str, BTreeSet<&'a str>)| {
            let only = all.first().filter(|_| all.len() == 1)?;
            (only.len() > path.len() + LONGEST_ARGUMENTS).then_some((*only, path))
        };
        let long_instances = instances.into_iter().filter_map(long_instance).collect();
        Self { is_ambiguous, long_instances }
    }

    /// Shortens every path in the text, and leaves out the default allocator.
    pub(crate) fn of(&self, text: &str) -> String {
        let shorten = |text: String, (instance, path): &(&str, &str)| text.replace(instance, path);
        let text = self.long_instances.iter().fold(text.to_owned(), shorten);
        let text = text.replace(", alloc::alloc::Global", "");
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_:{}#".contains(letter);
        let mut short = String::new();
        for piece in text.split_inclusive(|letter| !is_in_path(letter)) {
            let path = piece.trim_end_matches(|letter| !is_in_path(letter));
            let segments: Vec<&str> = path.split("::").collect();
            let own = self.position_of_type(&segments);
            let own = own.filter(|&at| self.is_ambiguous.get(segments[at]) != Some(&true));
            // What begins with `::` goes on from a type with generic arguments.
            let own = own.filter(|_| !path.starts_with("::"));
            short += &segments[own.unwrap_or(0)..].join("::");
            short += &piece[path.len()..];
        }
        short
    }

    /// The name of a class of C++ may be in lower case.
    fn position_of_type(&self, segments: &[&str]) -> Option<usize> {
        let is_known =
            |segment: &&str| segments[0] != "std" && self.is_ambiguous.contains_key(segment);
        let by_case = segments.iter().position(|segment| segment.starts_with(char::is_uppercase));
        by_case.or_else(|| segments.iter().rposition(is_known))
    }
}

/// A dependency's file from its package's folder on.
pub(crate) fn short_location(location: &str) -> &str {
    let in_registry =
        location.split_once("/registry/src/").and_then(|(_, rest)| rest.split_once('/'));
    in_registry.map_or(location, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use irweigh_subject::census::Type;

    use super::*;

    #[test]
    fn a_path_keeps_its_modules_only_if_its_name_is_ambiguous() {
        let row = |name: &str| Type { name: name.to_owned(), count: 1, ..Type::default() };
        let types =
            vec![row("a::Func"), row("b::Func<u8>"), row("a::Expr<u8>"), row("a::Expr<i8>")];
        let census = Census { types, ..Census::default() };
        let long = "a::Expr<u8>::Call.0 in alloc::vec::Vec<a::Func, alloc::alloc::Global>";
        assert_eq!(ShortNames::new(&[&census]).of(long), "Expr<u8>::Call.0 in Vec<a::Func>");
    }

    #[test]
    fn the_only_instance_of_a_template_loses_its_long_arguments() {
        let long = format!("json::v3::value<{}>", ["std::string"; 8].join(", "));
        let types = vec![Type { name: long.clone(), count: 1, ..Type::default() }];
        let census = Census { types, ..Census::default() };
        let short = ShortNames::new(&[&census]).of(&format!("std::vector<{long}>"));
        assert_eq!(short, "std::vector<value>");
    }
}
