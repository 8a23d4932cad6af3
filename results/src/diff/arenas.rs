//! An arena grows by whole chunks, which hide what its nodes do. So two censuses are compared by
//! what their arenas have handed out.

use irweigh_subject::Measurement;

use crate::Results;

/// The results without what the arenas in their censuses have not handed out yet, if there is any.
pub fn without_free_arena_bytes(results: &Results) -> Option<Results> {
    let has_some =
        |it: &Measurement| it.census.as_ref().is_some_and(|it| it.free_arena_bytes() > 0);
    results.subjects().flat_map(|subject| &subject.measurements).any(has_some).then_some(())?;
    let mut results = results.clone();
    let subjects = results.modules.iter_mut().flat_map(|module| &mut module.subjects);
    subjects.flat_map(|subject| &mut subject.measurements).for_each(take_out_free_bytes);
    Some(results)
}

fn take_out_free_bytes(measurement: &mut Measurement) {
    let Measurement { census: Some(census), ledger, requested_bytes, live_bytes, .. } = measurement
    else {
        return;
    };
    for arena in &census.arenas {
        let Some(row) = ledger.iter_mut().find(|row| row.name == arena.name) else { continue };
        let free = arena.free_bytes.unwrap_or(0).min(row.split.spare);
        row.split.spare -= free;
        for bytes in [&mut row.requested_bytes, &mut row.bytes, requested_bytes, live_bytes] {
            *bytes = bytes.saturating_sub(free);
        }
    }
}
