//! Tables with one fixed hasher. Nothing that is reported depends on their order.

use foldhash::fast::FixedState;

pub(crate) type Map<K, V> = std::collections::HashMap<K, V, FixedState>;
pub(crate) type Set<T> = std::collections::HashSet<T, FixedState>;
