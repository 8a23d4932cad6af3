//! The named variants of the IR, and the workloads that run on them.
