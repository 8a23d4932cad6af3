//! Parts within parts, each with a bar that lies within that of its parent.

use crate::chart::Colour;
use crate::{Cell, TextTable, units};

/// Parts below this depth are listed at it, so that their names keep some room.
const DEEPEST: usize = 12;
/// The page opens the largest parts until so many are in sight.
const ROWS_AT_FIRST: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    heading: &'static str,
    /// Each comes before its children.
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) depth: usize,
    bytes: f64,
    /// Where the bar begins, and its length, as fractions of the whole.
    pub(crate) start: f64,
    pub(crate) share: f64,
    pub(crate) has_children: bool,
    /// Whether the page shows its children at first.
    pub(crate) is_open: bool,
    /// For how many of its ancestors it is the last descendant.
    pub(crate) levels_ended: usize,
}

impl Tree {
    /// Each part is a name, a depth and its bytes, and comes before its children.
    pub(crate) fn new(
        heading: &'static str,
        whole: f64,
        parts: impl Iterator<Item = (String, u32, f64)>,
    ) -> Self {
        // For each depth on the way to the latest part, where the next one would begin.
        let mut starts = vec![0.0];
        let place = |(name, depth, bytes): (String, u32, f64)| {
            starts.truncate((depth as usize).saturating_add(1));
            let share = (bytes / whole.max(1.0)).min(1.0);
            let depth = starts.len() - 1;
            let start: f64 = starts[depth];
            starts[depth] += share;
            starts.push(start);
            let depth = depth.min(DEEPEST);
            Part { name, depth, bytes, start: start.min(1.0), share, ..Part::default() }
        };
        let mut parts: Vec<Part> = parts.map(place).collect();
        for at in 0..parts.len() {
            let next_depth = parts.get(at + 1).map_or(0, |next| next.depth);
            let part = &mut parts[at];
            part.has_children = next_depth > part.depth;
            part.levels_ended = part.depth.saturating_sub(next_depth);
        }
        let mut tree = Self { heading, parts };
        tree.open_the_largest();
        tree
    }

    fn open_the_largest(&mut self) {
        let mut in_sight = self.at_depth(0, 0);
        while in_sight.len() < ROWS_AT_FIRST {
            let is_shut = |&at: &usize| self.parts[at].has_children && !self.parts[at].is_open;
            let shut = in_sight.iter().copied().filter(is_shut);
            let largest = shut.max_by(|&a, &b| self.parts[a].bytes.total_cmp(&self.parts[b].bytes));
            let Some(largest) = largest else { return };
            self.parts[largest].is_open = true;
            in_sight.extend(self.at_depth(largest + 1, self.parts[largest].depth + 1));
        }
    }

    /// The places of the part at `first` and of its later siblings.
    fn at_depth(&self, first: usize, depth: usize) -> Vec<usize> {
        let within = (first..self.parts.len()).take_while(|&at| self.parts[at].depth >= depth);
        within.filter(|&at| self.parts[at].depth == depth).collect()
    }

    /// For where there are no bars.
    pub(crate) fn table(&self) -> TextTable {
        let mut table = TextTable::new(&[self.heading, "bytes", "share"]);
        for part in &self.parts {
            let name = format!("{}{}", "· ".repeat(part.depth), part.name);
            table.push(vec![Cell::text(name), Cell::bytes(part.bytes), Cell::percent(part.share)]);
        }
        table
    }
}

impl Part {
    pub(crate) fn size(&self) -> String {
        units::bytes(self.bytes)
    }

    pub(crate) fn percent(&self) -> String {
        units::percent(self.share)
    }

    pub(crate) fn colour(&self) -> Colour {
        Colour::nth(self.depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_that_is_begun_is_ended_even_if_the_depths_of_a_file_jump() {
        let depths = [0, 1, 7, 1, 0, 3, 90].into_iter().chain(3..40);
        let tree = Tree::new("", 100.0, depths.map(|depth| (String::new(), depth, 1.0)));
        let begun = tree.parts.iter().filter(|part| part.has_children).count();
        assert_eq!(begun, tree.parts.iter().map(|part| part.levels_ended).sum::<usize>());
    }
}
