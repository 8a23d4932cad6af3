//! The result format, comparisons and reports.
