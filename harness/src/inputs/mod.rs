//! From what the user names to what is read: modules, Cargo projects and stored results.

pub(crate) mod cargo_project;
pub(crate) mod command_inputs;
pub(crate) mod gathering;
pub(crate) mod module_names;
pub(crate) mod source;
pub(crate) mod stored;
