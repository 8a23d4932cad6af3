//! The groups of a ledger: their order and their names in every output.

use irweigh_subject::Group;

pub(crate) const GROUPS: [(Group, &str); 9] = [
    (Group::Values, "values"),
    (Group::Uses, "operands and uses"),
    (Group::Types, "types"),
    (Group::Attributes, "attributes"),
    (Group::Metadata, "metadata"),
    (Group::DebugRecords, "debug records"),
    (Group::Names, "names"),
    (Group::Tables, "uniquing tables"),
    (Group::Other, "other"),
];

pub(crate) fn group_name(group: Group) -> &'static str {
    GROUPS.iter().find(|(known, _)| *known == group).map_or("other", |(_, name)| name)
}
