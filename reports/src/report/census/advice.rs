//! What to change, as the end of a census's summary and the start of its page.

use irweigh_forecast::{advise, judge};

use super::View;
use crate::advice;
use crate::document::Block;

const ITEMS_IN_BRIEF: usize = 5;

pub(super) fn in_brief(view: &View) -> Vec<Block> {
    part(view, ITEMS_IN_BRIEF, false)
}

pub(super) fn in_full(view: &View) -> Vec<Block> {
    part(view, usize::MAX, true)
}

fn part(view: &View, most_items: usize, with_alternatives: bool) -> Vec<Block> {
    let mut advice = match advise(view.measurement) {
        Ok(advice) => advice,
        Err(cause) => return vec![Block::Warnings(vec![format!("No advice, since {cause}.")])],
    };
    if advice.is_empty() {
        return vec![Block::text("No advice: none of the changes that were tried saves much.")];
    }
    advice.truncate(most_items);
    let mut blocks = vec![Block::Heading("Advice".to_owned())];
    blocks.extend(advice::blocks(&advice, judge(view.measurement), with_alternatives));
    blocks.push(Block::note(
        "Give an item's option to irweigh what-if for the new sizes, each allocator and what is \
         assumed.",
    ));
    blocks
}
