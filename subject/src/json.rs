//! What the JSON of the protocol leaves out.

/// Whether a value is zero, false, absent or empty.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
