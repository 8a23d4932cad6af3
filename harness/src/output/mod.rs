//! Where results and reports go, and the record of how they were taken.

pub(crate) mod folder;
pub(crate) mod method;
pub(crate) mod options;
