//! The debug info that a new direct call or a copied function needs.

use crate::ir::{Ir, Metadata};
use crate::support::Invalid;
use crate::support::hash::Set;
use crate::vocabulary::schema::metadata::{NodeKind, field};
use crate::vocabulary::{MetadataId, ValueId};

impl Ir {
    /// Gives a call that has no location one at line 0, if both its function and its callee have
    /// debug info: LLVM's verifier demands it, because the call could be inlined.
    pub(super) fn locate_call(&mut self, call: ValueId) -> Result<(), Invalid> {
        let described = self.location(call).is_none()
            && self.call_site(call).is_some_and(|call| self.subprogram(call.callee).is_some());
        if described { self.locate_at_line_zero(call) } else { Ok(()) }
    }

    /// Marks an instruction as belonging to no line, if its function has debug info.
    pub(super) fn locate_at_line_zero(&mut self, instruction: ValueId) -> Result<(), Invalid> {
        if let Some(scope) =
            self.function_of(instruction).and_then(|function| self.subprogram(function))
        {
            let mut words = [0; NodeKind::DILocation.field_words()];
            field!(DILocation.scope).set(&mut words, scope.raw().into());
            let location = self.node(NodeKind::DILocation, false, &words)?;
            self.set_location(instruction, Some(location));
        }
        Ok(())
    }

    /// A copy shares the local types and static variables of its original. From LLVM 23 on a
    /// subprogram lists those among its retained nodes, where only their own scope may have them.
    pub(super) fn drop_shared_retained_nodes(
        &mut self,
        original: ValueId,
        copy: ValueId,
    ) -> Result<(), Invalid> {
        let Some(subprogram) = self.subprogram(copy) else { return Ok(()) };
        let shared: Set<_> = self.retained_nodes(original).into_iter().collect();
        let mut nodes = self.retained_nodes(copy);
        if !nodes.iter().any(|node| shared.contains(node)) {
            return Ok(());
        }
        nodes.retain(|node| !shared.contains(node));
        let list = self.tuple(&nodes)?;
        let mut words = Vec::new();
        self.node_words(subprogram, &mut words);
        field!(DISubprogram.retainedNodes).set(&mut words, list.raw().into());
        self.define_node(subprogram, NodeKind::DISubprogram, true, &words).map(drop)
    }

    fn retained_nodes(&self, function: ValueId) -> Vec<Option<MetadataId>> {
        let Some(subprogram) = self.subprogram(function) else { return Vec::new() };
        let mut words = Vec::new();
        self.node_words(subprogram, &mut words);
        let list = MetadataId::from_raw(field!(DISubprogram.retainedNodes).get(&words) as u32);
        list.into_iter().flat_map(|list| self.tuple_elements(list)).collect()
    }

    fn subprogram(&self, function: ValueId) -> Option<MetadataId> {
        self.attachment(function, b"dbg").filter(|&node| {
            matches!(self.metadata(node), Metadata::Node { kind: NodeKind::DISubprogram, .. })
        })
    }
}
