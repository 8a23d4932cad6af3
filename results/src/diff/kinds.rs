//! Which kinds belong together, and how their layouts differ.

use std::collections::BTreeMap;

use irweigh_subject::KindLayout;

use super::matching::{Matched, Matching};

/// A name costs no memory, so a kind keeps its partner when it is renamed. When rustc renumbers
/// closures, one takes the name of another, so for such names the layout decides first.
pub fn match_kinds<'a>(
    old: impl IntoIterator<Item = &'a KindLayout>,
    new: impl IntoIterator<Item = &'a KindLayout>,
) -> Vec<Matched<&'a KindLayout>> {
    let layout = |kind: &'a KindLayout| (kind.size, kind.align, &kind.fields);
    let field_names = |kind: &'a KindLayout| Vec::from_iter(kind.fields.iter().map(|it| &it.name));
    Matching::new(old, new)
        .by_key(|kind| (&kind.name, layout(kind)))
        .by_key(|kind| (without_numbers(&kind.name), layout(kind)))
        .by_key(|kind| (without_numbers(&kind.name), kind.size))
        .by_key(|kind| (without_numbers(&kind.name), field_names(kind)))
        .by_key(|kind| &kind.name)
        .by_key(layout)
        .finish()
}

/// Without the numbers of `{impl#0}` and `{closure_env#1}`, and the ` #2` of a namesake.
fn without_numbers(name: &str) -> String {
    let mut pieces = name.split('#');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect::<String>().trim_end().to_owned()
}

/// A field or a variant that is new, gone or of another size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemberDiff<'a> {
    Added { name: &'a str, size: u64 },
    Gone { name: &'a str, size: u64 },
    Resized { name: &'a str, old: u64, new: u64 },
}

impl<'a> MemberDiff<'a> {
    /// From each side's names and sizes. Members of one name count as one.
    pub fn all(sides: [impl Iterator<Item = (&'a str, u64)>; 2]) -> Vec<Self> {
        let [old, new] = sides.map(|members| {
            let mut sizes = BTreeMap::<&str, u64>::new();
            for (name, size) in members {
                let sum = sizes.entry(name).or_default();
                *sum = sum.saturating_add(size);
            }
            sizes
        });
        let diff = |matched| match matched {
            Matched::Added((name, size)) => Some(Self::Added { name, size }),
            Matched::Gone((name, size)) => Some(Self::Gone { name, size }),
            Matched::Both([(name, old), (_, new)]) => {
                (old != new).then_some(Self::Resized { name, old, new })
            }
        };
        let matching = Matching::new(old, new).by_key(|(name, _)| name);
        matching.finish().into_iter().filter_map(diff).collect()
    }

    /// By how many bytes it has changed, either way.
    pub fn difference(self) -> u64 {
        match self {
            Self::Added { size, .. } | Self::Gone { size, .. } => size,
            Self::Resized { old, new, .. } => old.abs_diff(new),
        }
    }
}

/// It is the same for all kinds that a field in a shared header changes alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayoutDiff<'a> {
    /// The new size less the old.
    pub growth: i128,
    pub fields: Vec<MemberDiff<'a>>,
    /// Both alignments, if they differ.
    pub alignments: Option<[u64; 2]>,
    /// Whether the same fields lie at other offsets.
    pub is_reordered: bool,
}

impl<'a> LayoutDiff<'a> {
    pub fn new([old, new]: [&'a KindLayout; 2]) -> Self {
        let members = |kind: &'a KindLayout| kind.fields.iter().map(|it| (&*it.name, it.size));
        let fields = MemberDiff::all([old, new].map(members));
        Self {
            growth: i128::from(new.size) - i128::from(old.size),
            is_reordered: fields.is_empty() && old.fields != new.fields,
            fields,
            alignments: (old.align != new.align).then_some([old.align, new.align]),
        }
    }
}
