//! The debug location that a new direct call needs.

use crate::ir::{Ir, Metadata};
use crate::support::Invalid;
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

    fn subprogram(&self, function: ValueId) -> Option<MetadataId> {
        self.attachment(function, b"dbg").filter(|&node| {
            matches!(self.metadata(node), Metadata::Node { kind: NodeKind::DISubprogram, .. })
        })
    }
}
