//! The parts of the probe that it can do without. LLVM's interface changes from week to week, and
//! a part that no longer compiles must cost only its own figures.

/// `probe/parts.h` and its likes leave one out if its macro is defined.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) flag: &'static str,
    headers: &'static [&'static str],
    /// What is missing without it.
    pub(super) loss: &'static str,
}

const fn part(flag: &'static str, headers: &'static [&'static str], loss: &'static str) -> Part {
    Part { flag, headers, loss }
}

const PARTS: &[Part] = &[
    part("-DPROBE_WITHOUT_ATTRIBUTES", &["attributes.h"], "the rows of attributes"),
    part("-DPROBE_WITHOUT_CODEGEN", &["codegen.h"], "code generation"),
    part(
        "-DPROBE_WITHOUT_DEBUG_RECORDS",
        &["debug_records.h", "record_classes.h"],
        "the rows of debug records",
    ),
    part("-DPROBE_WITHOUT_DISTRIBUTIONS", &["distributions.h"], "the distributions"),
    part("-DPROBE_WITHOUT_INFERENCE", &["inference.h"], "the inferred rows"),
    part("-DPROBE_WITHOUT_INSTRUCTIONS", &["instructions.h"], "some types and constants"),
    part("-DPROBE_WITHOUT_METADATA", &["metadata.h"], "the rows of metadata"),
    part("-DPROBE_WITHOUT_MISMATCH", &["mismatch.h"], "the check of the headers"),
    part("-DPROBE_WITHOUT_TYPES", &["types.h"], "the rows of types"),
];

/// Those in which a compiler's messages point at a line and a column. The chain of includes that
/// comes before a message has no columns.
pub(super) fn blamed_in(messages: &str) -> Vec<&'static Part> {
    let points_at = |header: &&str| {
        messages.split(&format!("/{header}:")).skip(1).any(|place| {
            let mut numbers = place.splitn(3, ':').take(2);
            numbers.all(|number| number.parse::<u32>().is_ok())
        })
    };
    PARTS.iter().filter(|part| part.headers.iter().any(points_at)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_blamed_for_an_error_in_it_and_not_for_including_another() {
        let messages = "In file included from /a/types.h:4,\n from /a/metadata.h:9:\n\
            /a/distributions.h:71:35: error: 'ReplaceableUses' was not declared";
        let losses: Vec<_> = blamed_in(messages).iter().map(|part| part.loss).collect();
        assert_eq!(losses, ["the distributions"]);
    }
}
