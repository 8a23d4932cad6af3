//! What to change in the program that a census is of.

use irweigh_forecast::{Advice, advise, judge};

use super::View;
use crate::advice;
use crate::document::{Block, Item};

/// How many items the page shows before its fold.
const ITEMS_IN_SIGHT: usize = 3;
const WHAT_NEXT: &str =
    "To price a change under each allocator, give its option to irweigh what-if.";

/// The items, or the block that says why there are none.
pub(super) fn of(view: &View) -> Result<Vec<Advice>, Block> {
    match advise(view.measurement) {
        Ok(advice) if advice.is_empty() => {
            Err(Block::text("No advice: none of the changes that were tried saves much."))
        }
        Ok(advice) => Ok(advice),
        Err(cause) => Err(Block::Warnings(vec![format!("No advice, since {cause}.")])),
    }
}

/// The first items, without their alternatives.
pub(super) fn first_items(advice: &[Advice], most: usize) -> Vec<Item> {
    let mut items = advice::items(&advice[..advice.len().min(most)]);
    items.iter_mut().for_each(|item| item.alternatives.clear());
    items
}

/// For a pull request, or a terminal that asked for details.
pub(super) fn in_detail(view: &View) -> Vec<Block> {
    const ITEMS: usize = 5;
    let advice = match of(view) {
        Ok(advice) => advice,
        Err(cause) => return vec![cause],
    };
    let items = first_items(&advice, ITEMS);
    let conclusion = advice::conclusion(&advice[..items.len()], judge(view.measurement));
    let mut blocks = vec![Block::Heading("Advice".to_owned()), Block::Numbered(items)];
    blocks.extend(conclusion);
    blocks.push(Block::note(WHAT_NEXT));
    blocks
}

pub(super) fn on_page(view: &View) -> Vec<Block> {
    let advice = match of(view) {
        Ok(advice) => advice,
        Err(cause) => return vec![cause],
    };
    let mut items = advice::items(&advice);
    let folded = items.split_off(items.len().min(ITEMS_IN_SIGHT));
    let mut blocks =
        vec![Block::Numbered(items), Block::fold("More advice", vec![Block::Numbered(folded)])];
    blocks.extend(advice::conclusion(&advice, judge(view.measurement)));
    blocks.push(Block::note(WHAT_NEXT));
    blocks
}
