//! The nodes that the target of a change names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::graph::{Graph, NodeId, Role};
use crate::spelling::{closest, ends};

/// The nodes by their names without generic arguments. A change to the source changes all of one.
pub(super) struct Names {
    own: BTreeMap<String, Vec<NodeId>>,
    /// The nodes of each type of a library, wherever it is held.
    library: BTreeMap<String, Vec<NodeId>>,
}

impl Names {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut names = Self { own: BTreeMap::new(), library: BTreeMap::new() };
        for id in graph.ids() {
            let node = &graph[id];
            if node.role != Role::Inner {
                names.own.entry(without_generics(&node.place)).or_default().push(id);
            }
            let has_path = node.type_name.starts_with(char::is_alphabetic);
            let is_repeated =
                graph.around(id).is_some_and(|it| graph[it].type_name == node.type_name);
            if has_path && !is_repeated && node.row.is_some_and(|row| row.is_library) {
                names.library.entry(without_generics(node.type_name)).or_default().push(id);
            }
        }
        names
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &[NodeId])> {
        self.own.iter().map(|(name, ids)| (name.as_str(), ids.as_slice()))
    }

    /// The nodes of this full name.
    pub(super) fn get(&self, name: &str) -> &[NodeId] {
        self.own.get(name).map_or(&[], Vec::as_slice)
    }

    /// The type of a library that a target names, if any. `CRATE::TYPE` may leave out the modules.
    pub(super) fn find_in_libraries(
        &self,
        graph: &Graph,
        target: &str,
    ) -> Result<Option<Vec<NodeId>>> {
        let plain = without_generics(target);
        let is_named = |name: &str| match plain.split_once("::") {
            _ if is_end(name, &plain) => true,
            Some((krate, rest)) => name.starts_with(&format!("{krate}::")) && is_end(name, rest),
            None => false,
        };
        let instances = |ids: &[NodeId]| -> Vec<NodeId> {
            ids.iter().copied().filter(|&id| is_instance(graph[id].type_name, target)).collect()
        };
        let named = self.library.iter().filter(|(name, _)| is_named(name));
        let mut found: Vec<_> = named.map(|(name, ids)| (name.as_str(), instances(ids))).collect();

        // Of a wrapper and what it wraps under the same name, the wrapper is meant.
        let all: BTreeSet<NodeId> = found.iter().flat_map(|(_, ids)| ids).copied().collect();
        let is_wrapped = |&id: &NodeId| {
            std::iter::successors(graph.around(id), |&id| graph.around(id))
                .any(|it| all.contains(&it))
        };
        found.retain(|(_, ids)| !ids.iter().all(is_wrapped));
        if found.is_empty() { Ok(None) } else { only(found, target).map(Some) }
    }

    /// A target is a full path or an end of one. With generic arguments it names one instance.
    /// Among several it means one of the roles that are wanted, and then one whose type occurs.
    pub(super) fn find(&self, graph: &Graph, target: &str, wanted: &[Role]) -> Result<Vec<NodeId>> {
        let plain = without_generics(target);
        let is_instance = |&id: &NodeId| is_instance(&graph[id].place, target);
        let mut found: Vec<(&str, Vec<NodeId>)> = Vec::new();
        let mut add = |name, ids: &[NodeId]| {
            found.push((name, ids.iter().copied().filter(is_instance).collect()))
        };
        match self.own.get_key_value(&plain) {
            Some((name, ids)) => add(name, ids),
            None => self.all().filter(|it| is_end(it.0, &plain)).for_each(|it| add(it.0, it.1)),
        }
        found.retain(|(_, ids)| !ids.is_empty());

        let rank = |ids: &[NodeId]| {
            let role = graph[ids[0]].role;
            let occurs = ids.iter().any(|&id| graph[id].owner.is_none_or(|row| row.count > 0));
            (wanted.contains(&role), occurs, role == Role::Type)
        };
        let best = found.iter().map(|(_, ids)| rank(ids)).max();
        found.retain(|(_, ids)| Some(rank(ids)) == best);
        if found.is_empty() {
            bail!("no type, variant or field is called `{target}`{}", self.hint(graph, &plain));
        }
        only(found, target)
    }

    fn hint(&self, graph: &Graph, typed: &str) -> String {
        if let Some((_, ids)) = self.all().find(|(name, _)| is_end(name, typed)) {
            return format!(": did you mean `{}`?", graph[ids[0]].place);
        }
        let close = closest(typed, self.own.keys().map(String::as_str));
        close.map_or(String::new(), |name| {
            format!(": did you mean `{}`?", self.shortest(graph, name))
        })
    }

    /// The shortest end of a full name that has its type in it, and that no other name has.
    pub(super) fn shortest<'a>(&self, graph: &Graph, name: &'a str) -> &'a str {
        let Some(ids) = self.own.get(name) else { return name };
        let owner = graph[ids[0]].owner.map(|row| without_generics(&row.name)).unwrap_or_default();
        let modules = owner.rfind("::").map_or(0, |at| at + 2);
        let roles = [Role::Type, Role::Variant, Role::Field];
        let is_enough = |end: &&str| {
            end.len() + modules >= name.len()
                && self.find(graph, end, &roles).is_ok_and(|found| found == *ids)
        };
        ends(name).find(is_enough).unwrap_or(name)
    }
}

fn only(mut found: Vec<(&str, Vec<NodeId>)>, target: &str) -> Result<Vec<NodeId>> {
    let names: Vec<&str> = found.iter().map(|(name, _)| *name).take(8).collect();
    ensure!(found.len() == 1, "`{target}` may be {}", names.join(" or "));
    Ok(found.remove(0).1)
}

/// A target without generic arguments or the number of a namesake means every instance.
fn is_instance(name: &str, target: &str) -> bool {
    without_generics(target) == target || is_end(&without_modules(name), &without_modules(target))
}

fn is_end(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.']))
}

/// Without the ` #2` that ends the name of a type's namesake.
pub(super) fn without_number(name: &str) -> &str {
    let numbered = name.rsplit_once(" #").filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(name, |(name, _)| name)
}

/// Also without the number of a namesake.
pub(super) fn without_generics(name: &str) -> String {
    let mut pieces = name.split(" #");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit()));
    let name: String = std::iter::once(first).chain(rest).collect();

    let mut plain = String::new();
    let mut depth = 0_usize;
    for letter in name.replace("->", "").chars() {
        match letter {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(letter),
            _ => {}
        }
    }
    plain
}

/// As a report prints a name, and without spaces.
fn without_modules(name: &str) -> String {
    let name = name.replace(", alloc::alloc::Global", "").replace(' ', "");
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut short = String::new();
    for piece in name.split_inclusive("::") {
        let before_module = piece.strip_suffix("::").map(|it| it.trim_end_matches(is_in_name));
        let is_module = |before: &&str| piece[before.len()..].starts_with(char::is_lowercase);
        short += before_module.filter(is_module).unwrap_or(piece);
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_its_generic_arguments_or_its_modules() {
        let name = "ir::Op<fn(u8) -> a::B, alloc::vec::Vec<u8, alloc::alloc::Global>>::Call.0";
        assert_eq!(without_generics(name), "ir::Op::Call.0");
        assert_eq!(
            without_generics("ir::{closure#0}::Row<u8> #2.cells"),
            "ir::{closure#0}::Row.cells"
        );
        assert_eq!(without_modules(name), "Op<fn(u8)->B,Vec<u8>>::Call.0");
    }
}
