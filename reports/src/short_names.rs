//! Rust's paths without their modules, where that leaves no doubt.

use std::collections::BTreeMap;

use irweigh_subject::census::Census;

/// For each type's own name, whether several modules have a type of that name.
#[derive(Debug)]
pub(crate) struct ShortNames<'a>(BTreeMap<&'a str, bool>);

impl<'a> ShortNames<'a> {
    /// Only the types that occur can be mistaken for each other.
    pub(crate) fn new(censuses: &[&'a Census]) -> Self {
        let mut first_paths = BTreeMap::new();
        let mut is_ambiguous = BTreeMap::new();
        let types = censuses.iter().flat_map(|census| &census.types);
        for row in types.filter(|row| row.count > 0 && !row.is_library) {
            let path = row.name.split('<').next().unwrap_or_default();
            let name = path.rsplit("::").next().unwrap_or_default();
            *is_ambiguous.entry(name).or_default() |=
                *first_paths.entry(name).or_insert(path) != path;
        }
        Self(is_ambiguous)
    }

    /// Shortens every path in the text, and leaves out the default allocator.
    pub(crate) fn of(&self, text: &str) -> String {
        let text = text.replace(", alloc::alloc::Global", "");
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_:{}#".contains(letter);
        let mut short = String::new();
        for piece in text.split_inclusive(|letter| !is_in_path(letter)) {
            let path = piece.trim_end_matches(|letter| !is_in_path(letter));
            let segments: Vec<&str> = path.split("::").collect();
            let own = segments.iter().position(|segment| segment.starts_with(char::is_uppercase));
            let own = own.filter(|&at| self.0.get(segments[at]) != Some(&true));
            // What begins with `::` goes on from a type with generic arguments.
            let own = own.filter(|_| !path.starts_with("::"));
            short += &segments[own.unwrap_or(0)..].join("::");
            short += &piece[path.len()..];
        }
        short
    }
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
}
