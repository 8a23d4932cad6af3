//! Why a kind's nodes changed on the heap by something else than its `sizeof` did.

use irweigh_results::diff::RowDiff;

use crate::units;

/// A smaller difference between the two changes, in bytes a node, is not worth a sentence.
const NOTABLE: f64 = 1.0;

/// A sentence about what lies in a node's block beside the node, if that changed.
pub(super) fn beside_sizeof(diff: &RowDiff) -> Option<String> {
    let rows = [diff.rows[0]?, diff.rows[1]?];
    let on_heap = diff.growth_of_each()?;
    let by_sizeof = diff.layout()?.growth as f64;
    let operands = match rows.map(|row| Some(row.operands? as f64 / row.count as f64)) {
        [Some(old), Some(new)] if old != new => Some([old, new]),
        _ => None,
    };
    if (on_heap - by_sizeof).abs() < NOTABLE || (by_sizeof == 0.0 && operands.is_none()) {
        return None;
    }
    let rest = match operands {
        Some([_, 0.0]) => "its operands have left its block, and count in another row".to_owned(),
        Some([old, new]) => {
            format!(
                "its operands, which lie in its block, went from {} to {}",
                mean(old),
                mean(new)
            )
        }
        None => {
            "the rest is what its row holds beside the fixed fields, such as operands".to_owned()
        }
    };
    let name = diff.name;
    Some(format!(
        "{name} is {} by sizeof, but {} a node on the heap: {rest}.",
        change(by_sizeof),
        change(on_heap)
    ))
}

fn mean(figure: f64) -> String {
    units::trimmed(units::number(figure))
}

fn change(bytes: f64) -> String {
    match bytes {
        0.0 => "the same".to_owned(),
        ..0.0 => format!("{} B smaller", mean(-bytes)),
        _ => format!("{} B larger", mean(bytes)),
    }
}
