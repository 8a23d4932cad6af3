//! A module's named metadata, such as `!llvm.ident`.

use smallvec::SmallVec;

use super::Ir;
use crate::storage::Storage;
use crate::vocabulary::{MetadataId, ModuleId, StrId};

/// What a reader has met so far. A name may come again, and then adds to its list.
#[derive(Default)]
pub(crate) struct NamedNodes(SmallVec<[NamedNode; 64]>);

struct NamedNode {
    name: StrId,
    position: usize,
    /// None stands for the name alone, whose list may be empty.
    node: Option<MetadataId>,
}

impl NamedNodes {
    pub(crate) fn add(&mut self, name: StrId, nodes: &[MetadataId]) {
        for node in [None].into_iter().chain(nodes.iter().copied().map(Some)) {
            self.0.push(NamedNode { name, position: self.0.len(), node });
        }
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Gives a module all of its named metadata, in the order in which the names first came.
    pub(crate) fn set_named_metadata(&mut self, module: ModuleId, mut named: NamedNodes) {
        named.0.sort_unstable_by_key(|entry| (entry.name, entry.position));
        let mut groups: SmallVec<[_; 16]> = named.0.chunk_by(|a, b| a.name == b.name).collect();
        groups.sort_unstable_by_key(|group| group[0].position);
        for group in groups {
            let list = self.with_scratch(|ir, words| {
                words.extend(group.iter().filter_map(|entry| entry.node).map(MetadataId::raw));
                ir.intern_list(words)
            });
            self.module_mut(module).named_metadata.push((group[0].name, list));
        }
    }

    /// A module's named metadata: each name with its nodes.
    pub(crate) fn named_metadata(
        &self,
        module: ModuleId,
    ) -> impl Iterator<Item = (StrId, impl Iterator<Item = MetadataId> + '_)> + '_ {
        let nodes = |list| self.list(list).iter().filter_map(|&raw| self.resolve(raw));
        self.module(module).named_metadata.iter().map(move |&(name, list)| (name, nodes(list)))
    }
}
