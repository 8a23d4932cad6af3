//! The tree of owners, without its twigs.

use irweigh_subject::census;

use super::fields::Names;
use crate::walk::Walk;

/// A branch is listed if it has at least one part in this many of the whole.
const SMALLEST_SHARE: u64 = 500;

pub(super) fn branches(walk: &Walk, names: &Names) -> Vec<census::Branch> {
    let branches = &walk.tree.branches;
    let mut totals: Vec<u64> = branches.iter().map(|branch| branch.bytes).collect();
    for (index, branch) in branches.iter().enumerate().skip(1).rev() {
        totals[branch.parent.0 as usize] += totals[index];
    }

    let smallest = (totals[0] / SMALLEST_SHARE).max(1);
    let mut children = vec![Vec::new(); branches.len()];
    for (index, branch) in branches.iter().enumerate() {
        if let Some(site) = branch.site.filter(|_| totals[index] >= smallest) {
            children[branch.parent.0 as usize].push((index, names.row(site, branch.is_borrowed)));
        }
    }

    let mut listed = Vec::new();
    let mut unlisted = vec![(0, String::new(), None)];
    while let Some((index, name, depth)) = unlisted.pop() {
        listed.extend(depth.map(|depth| census::Branch { name, depth, bytes: totals[index] }));
        let mut below = std::mem::take(&mut children[index]);
        below.sort_by(|a, b| (totals[a.0], &b.1).cmp(&(totals[b.0], &a.1)));
        let depth = Some(depth.map_or(0, |depth| depth + 1));
        unlisted.extend(below.into_iter().map(|(child, name)| (child, name, depth)));
    }
    listed
}
