//! The numbers that bitcode gives to its blocks. Record codes stand with the code that reads them.

pub(super) mod block {
    pub(crate) const SHARED_ABBREVIATIONS: u64 = 0;
    pub(crate) const MODULE: u64 = 8;
    pub(crate) const ATTRIBUTE_LISTS: u64 = 9;
    pub(crate) const ATTRIBUTE_GROUPS: u64 = 10;
    pub(crate) const CONSTANTS: u64 = 11;
    pub(crate) const FUNCTION: u64 = 12;
    pub(crate) const IDENTIFICATION: u64 = 13;
    pub(crate) const VALUE_NAMES: u64 = 14;
    pub(crate) const METADATA: u64 = 15;
    pub(crate) const ATTACHMENTS: u64 = 16;
    pub(crate) const TYPES: u64 = 17;
    pub(crate) const USE_LIST_ORDER: u64 = 18;
    pub(crate) const SUMMARY_PATHS: u64 = 19;
    pub(crate) const THIN_SUMMARY: u64 = 20;
    pub(crate) const BUNDLE_TAGS: u64 = 21;
    pub(crate) const ATTACHMENT_KINDS: u64 = 22;
    pub(crate) const STRING_TABLE: u64 = 23;
    pub(crate) const FULL_SUMMARY: u64 = 24;
    pub(crate) const SYNC_SCOPES: u64 = 26;
}
