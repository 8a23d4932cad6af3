//! The options that name a change.

use irweigh_forecast::{Action, Change};

const OF_CENSUS: &str = "Changes to the types of a census";

#[derive(clap::Args, Debug)]
pub(super) struct ChangeArgs {
    /// Add bytes to a kind of node, a class of LLVM, a type of a census, or a family: value,
    /// instruction, constant, global, type, metadata or use. Every change may be repeated
    #[arg(long, value_name = "KIND=BYTES", value_parser = Change::grow, help_heading = "Changes")]
    grow: Vec<Change>,
    /// Take bytes off a kind or a family
    #[arg(long, value_name = "KIND=BYTES", value_parser = Change::shrink, help_heading = "Changes")]
    shrink: Vec<Change>,
    /// Move a variant's payload, or a field, behind one Box. Takes a list, as in Expr::Call,Lambda
    #[arg(long = "box", value_name = "TYPE::VARIANT|TYPE.FIELD", help_heading = OF_CENSUS)]
    boxed: Vec<String>,
    /// Take a variant's payload, or a field, out of its Box
    #[arg(long, value_name = "TYPE::VARIANT|TYPE.FIELD", help_heading = OF_CENSUS)]
    unbox: Vec<String>,
    /// Make a Vec or a String a Box<[T]> or a Box<str>
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    boxed_slice: Vec<String>,
    /// Make a Vec a ThinVec
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    thin: Vec<String>,
    /// Drop the spare capacity of a vector, a string, a hash map or a hash set
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    shrink_to_fit: Vec<String>,
    /// Make a Vec a SmallVec with room for N elements, or give one that room
    #[arg(long, value_name = "TYPE.FIELD=N", value_parser = Change::inline)]
    #[arg(help_heading = OF_CENSUS)]
    inline: Vec<Change>,
    /// Make a string a 4-byte symbol, and keep each distinct text once
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    intern: Vec<String>,
    /// Keep one copy of each distinct value of a type, behind an Rc, with all that it owns
    #[arg(long, value_name = "TYPE", help_heading = OF_CENSUS)]
    hash_cons: Vec<String>,
    /// Move fields that nearly always hold one value behind one optional Box, as in Func.doc,attrs
    #[arg(long, value_name = "TYPE.FIELD,FIELD", help_heading = OF_CENSUS)]
    box_rare: Vec<String>,
    /// Move such a field to a hash map, which holds only its other values
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    side_table: Vec<String>,
    /// Give a field this size, as when an integer is narrowed. What it owned is freed
    #[arg(long, value_name = "TYPE.FIELD=BYTES", value_parser = Change::resize)]
    #[arg(help_heading = OF_CENSUS)]
    resize: Vec<Change>,
    /// Drop a field, and what it owns
    #[arg(long, value_name = "TYPE.FIELD", help_heading = OF_CENSUS)]
    remove: Vec<String>,
    /// Put the members of a C++ class into an order that leaves the least padding
    #[arg(long, value_name = "TYPE", help_heading = OF_CENSUS)]
    reorder: Vec<String>,
    /// Add a field of so many bytes to a struct, to a variant, or to each variant of an enum
    #[arg(long, value_name = "TYPE=BYTES", value_parser = Change::add, help_heading = OF_CENSUS)]
    add: Vec<Change>,
}

impl ChangeArgs {
    pub(super) fn all(&self) -> Vec<Change> {
        let each = |targets: &[String], action: Action| -> Vec<Change> {
            targets.iter().map(|target| action.to(target)).collect()
        };
        let all = [
            self.grow.clone(),
            self.shrink.clone(),
            each(&self.boxed, Action::Box),
            each(&self.unbox, Action::Unbox),
            each(&self.boxed_slice, Action::BoxedSlice),
            each(&self.thin, Action::Thin),
            each(&self.shrink_to_fit, Action::ShrinkToFit),
            self.inline.clone(),
            each(&self.intern, Action::Intern),
            each(&self.hash_cons, Action::HashCons),
            each(&self.box_rare, Action::BoxRare),
            each(&self.side_table, Action::SideTable),
            self.resize.clone(),
            each(&self.remove, Action::Remove),
            each(&self.reorder, Action::Reorder),
            self.add.clone(),
        ];
        all.concat()
    }
}
