//! The functions that allocate most often, from dhat's profile.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_results::AllocationSite;
use serde::Deserialize;

const SHOWN: usize = 12;

#[derive(Deserialize)]
struct Profile {
    #[serde(rename = "pps")]
    stacks: Vec<Stack>,
    /// Each as `address: function (file:line:column)`.
    #[serde(rename = "ftbl")]
    frames: Vec<String>,
}

#[derive(Deserialize)]
struct Stack {
    #[serde(rename = "tb")]
    bytes: u64,
    #[serde(rename = "tbk")]
    blocks: u64,
    /// Indices of frames, the innermost first.
    #[serde(rename = "fs")]
    frames: Vec<usize>,
}

pub(super) fn busiest(profile: &[u8]) -> serde_json::Result<Vec<AllocationSite>> {
    let Profile { stacks, frames } = serde_json::from_slice(profile)?;
    let mut totals = BTreeMap::<&str, (u64, u64)>::new();
    for stack in stacks {
        let mut functions = stack.frames.iter().filter_map(|&at| function(frames.get(at)?));
        // A backtrace may end inside a container. Its outermost frame then says the most.
        let outermost = functions.clone().next_back().unwrap_or("(no symbols)");
        let total = totals.entry(functions.find(|name| is_caller(name)).unwrap_or(outermost));
        let total = total.or_default();
        *total = (total.0 + stack.blocks, total.1 + stack.bytes);
    }
    let mut sites: Vec<_> = totals
        .iter()
        .map(|(&name, &(blocks, bytes))| AllocationSite::new(name, blocks, bytes))
        .collect();
    sites.sort_by_key(|site| Reverse(site.blocks));
    sites.truncate(SHOWN);
    Ok(sites)
}

fn function(frame: &str) -> Option<&str> {
    let (name, _place) = frame.split_once(": ")?.1.rsplit_once(" (")?;
    (name != "???").then_some(name)
}

/// Whether a function is the IR's own, and not part of a container or of the allocator.
fn is_caller(function: &str) -> bool {
    let path = function.trim_start_matches('<');
    path.starts_with("irweigh_core::") || path.starts_with("irweigh_variants::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stacks_add_up_under_their_innermost_function_of_the_ir() {
        let profile = br#"{
            "pps": [{"tb": 10, "tbk": 1, "fs": [1, 2, 3]}, {"tb": 30, "tbk": 2, "fs": [2]},
                    {"tb": 99, "tbk": 2, "fs": [1, 4]}],
            "ftbl": ["[root]", "0x1: alloc::raw_vec::grow<irweigh_core::Use> (???:0:0)",
                     "0x2: <irweigh_core::Pool as Store>::push (src/pool.rs:3:9)",
                     "0x3: irweigh_core::read (???:0:0)", "0x4: ??? (???:0:0)"]}"#;
        let expected = [
            AllocationSite::new("<irweigh_core::Pool as Store>::push", 3, 40),
            AllocationSite::new("alloc::raw_vec::grow<irweigh_core::Use>", 2, 99),
        ];
        assert_eq!(busiest(profile).unwrap(), expected);
    }
}
