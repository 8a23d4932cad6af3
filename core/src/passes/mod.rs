//! The passes. Each is written once, on the editing interface, and takes each module by itself.
//!
//! Ids differ between layouts, so no pass lets their order, or that of a hash table, decide
//! anything.

mod assembly;
mod debug_info;
mod devirt;
mod entry_point;
mod mergefunc;
mod report;

pub use report::PassReport;
use report::{Outcome, Weighing, Weight};

use crate::ir::Ir;
use crate::support::Invalid;
use mergefunc::Addresses;

/// A transformation that keeps what a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Merges functions that do the same, comparing addresses by their offsets.
    MergeFunc,
    /// Makes indirect calls direct, where it can prove their target.
    Devirt,
}

impl Pass {
    /// Every pass.
    pub const ALL: &[Self] = &[Self::MergeFunc, Self::Devirt];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::MergeFunc => "mergefunc",
            Self::Devirt => "devirt",
        }
    }

    /// The pass of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// Runs the pass over every module. After an error the modules may be half transformed.
    pub fn run(self, ir: &mut Ir) -> Result<PassReport, Invalid> {
        Ok(PassReport::new(match self {
            Self::MergeFunc => Outcome::MergeFunc(mergefunc::run(ir, Addresses::ByOffset)?),
            Self::Devirt => Outcome::Devirt(devirt::run(ir)?),
        }))
    }

    /// Whether [`Self::run_control`] differs from [`Self::run`].
    pub fn has_control(self) -> bool {
        self == Self::MergeFunc
    }

    /// Runs the pass without the idea whose worth is in question: `mergefunc` then compares a
    /// `getelementptr` by its type and indices.
    pub fn run_control(self, ir: &mut Ir) -> Result<PassReport, Invalid> {
        if !self.has_control() {
            return self.run(ir);
        }
        Ok(PassReport::new(Outcome::MergeFunc(mergefunc::run(ir, Addresses::ByType)?)))
    }

    /// Runs the pass and [compacts](Ir::compact) the IR, which gives every value a new id. Reports
    /// the functions, instructions and heap before and after. Given a second copy of the same IR,
    /// it runs the control on that and reports the difference too.
    pub fn run_weighed(self, ir: &mut Ir, control: Option<&mut Ir>) -> Result<PassReport, Invalid> {
        let control = control.filter(|_| self.has_control());
        let control = control.map(|copy| weigh(copy, |copy| self.run_control(copy))).transpose()?;
        let mut report = weigh(ir, |ir| self.run(ir))?;
        report.control = control.map(Box::new);
        Ok(report)
    }
}

fn weigh(
    ir: &mut Ir,
    run: impl FnOnce(&mut Ir) -> Result<PassReport, Invalid>,
) -> Result<PassReport, Invalid> {
    let before = Weight::of(ir);
    let mut report = run(ir)?;
    ir.compact();
    report.weighing = Some(Weighing { before, after: Weight::of(ir) });
    Ok(report)
}
