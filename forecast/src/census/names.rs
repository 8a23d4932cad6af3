//! The nodes that the target of a change names.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::graph::{Graph, NodeId, Role};
use crate::spelling::{closest, ends};

/// The nodes by their names without generic arguments. A change to the source changes all of one.
pub(super) struct Names(BTreeMap<String, Vec<NodeId>>);

impl Names {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for id in graph.ids().filter(|&id| graph[id].role != Role::Inner) {
            names.entry(without_generics(&graph[id].place)).or_default().push(id);
        }
        Self(names)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &[NodeId])> {
        self.0.iter().map(|(name, ids)| (name.as_str(), ids.as_slice()))
    }

    /// A target is a full path or an end of one. With generic arguments it names one instance.
    /// Among several it means one of the roles that are wanted, and then one whose type occurs.
    pub(super) fn find(&self, graph: &Graph, target: &str, wanted: &[Role]) -> Result<Vec<NodeId>> {
        let plain = without_generics(target);
        let instance = (plain != target).then(|| without_modules(target));
        let is_instance = |&id: &NodeId| {
            let is_meant = |instance| is_end(&without_modules(&graph[id].place), instance);
            instance.as_deref().is_none_or(is_meant)
        };
        let mut found: Vec<(&str, Vec<NodeId>)> = Vec::new();
        let mut add = |name, ids: &[NodeId]| {
            found.push((name, ids.iter().copied().filter(is_instance).collect()))
        };
        match self.0.get_key_value(&plain) {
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
        match &found[..] {
            [] => {
                bail!("no type, variant or field is called `{target}`{}", self.hint(graph, &plain))
            }
            [(_, ids)] => Ok(ids.clone()),
            several => {
                let names: Vec<&str> = several.iter().map(|it| it.0).take(8).collect();
                bail!("`{target}` may be {}", names.join(" or "))
            }
        }
    }

    fn hint(&self, graph: &Graph, typed: &str) -> String {
        if let Some((_, ids)) = self.all().find(|(name, _)| is_end(name, typed)) {
            return format!(": did you mean `{}`?", graph[ids[0]].place);
        }
        let close = closest(typed, self.0.keys().map(String::as_str));
        close.map_or(String::new(), |name| {
            format!(": did you mean `{}`?", self.shortest(graph, name))
        })
    }

    /// The shortest end of a full name that has its type in it, and that no other name has.
    pub(super) fn shortest<'a>(&self, graph: &Graph, name: &'a str) -> &'a str {
        let Some(ids) = self.0.get(name) else { return name };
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

fn is_end(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.']))
}

pub(super) fn without_generics(name: &str) -> String {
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
        assert_eq!(without_modules(name), "Op<fn(u8)->B,Vec<u8>>::Call.0");
    }
}
