//! A forecast as `what-if` prints it.

use irweigh_forecast::{Change, Cost, Forecast, Prediction, Range};
use irweigh_results::Moment;
use irweigh_subject::AllocatorModel;

use crate::short_names::ShortNames;
use crate::{Cell, Terminal, TextTable, advice, escape, units};

/// The cost of the changes, if there are any, and the first `top` wins or items of advice.
pub fn terminal(forecast: &Forecast, changes: &[Change], top: usize, terminal: Terminal) -> String {
    let mut title = format!("{} on {}", forecast.subject, forecast.module);
    let mut tables = Vec::new();
    if !changes.is_empty() {
        let changes: Vec<_> = changes.iter().map(Change::to_string).collect();
        title += &format!(", with {}", changes.join(" and "));
        tables.push(totals(forecast));
        tables.extend(new_sizes(forecast, top));
        tables.extend(dearest_rows(forecast, top));
    }
    // A pipeline's wins are nearly those of its load, and would bury the prices that were asked
    // for.
    if forecast.census.is_none() && (changes.is_empty() || forecast.moment == Moment::Load) {
        tables.extend(advice::wins(&forecast.wins, top));
    }

    let mut parts: Vec<_> = tables.iter().map(|table| table.terminal(terminal)).collect();
    let notes = [Vec::from_iter(resident(forecast, changes)), forecast.prediction.caveats.clone()];
    parts.push(advice::notes(&notes.concat(), terminal));
    let items = &forecast.advice[..top.min(forecast.advice.len())];
    parts.push(advice::terminal(items, forecast.allocator, terminal));
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() {
        title += match forecast.census {
            Some(_) => ": no advice, since none of the changes that were tried saves much",
            None => ": no win to list; price a change with --grow KIND=BYTES",
        };
    }
    parts.insert(0, escape::terminal(&title) + "\n");
    parts.join("\n") + "\n"
}

fn namer(forecast: &Forecast) -> impl Fn(&str) -> Cell {
    let names = forecast.census.as_deref().map(|census| ShortNames::new(&[census]));
    move |name| Cell::text(names.as_ref().map_or(name.to_owned(), |names| names.of(name)))
}

/// Only a census knows which pages were never touched.
fn resident(forecast: &Forecast, changes: &[Change]) -> Option<String> {
    forecast.census.as_ref().filter(|_| !changes.is_empty())?;
    let Prediction { change, range, .. } = forecast.prediction;
    let mut text = format!(
        "Under {}, resident memory changes by {}",
        forecast.allocator.name(),
        units::bytes_change(change.resident_bytes as f64),
    );
    text.extend(span(range, |cost| cost.resident_bytes).map(|span| format!(" ({span})")));
    text.extend(forecast.peak_bytes.map(|peak| {
        let share = units::percent(change.resident_bytes.unsigned_abs() as f64 / peak as f64);
        format!(", which is {share} of the heap's peak of {}", units::bytes(peak as f64))
    }));
    Some(text + ".")
}

/// The two ends of a figure, if they differ.
fn span(range: Option<Range>, figure: impl Fn(Cost) -> i64) -> Option<String> {
    let [least, most] =
        [range?.least, range?.most].map(|end| units::bytes_change(figure(end) as f64));
    (least != most).then(|| format!("{least} to {most}"))
}

fn totals(forecast: &Forecast) -> TextTable {
    let Prediction { change: cost, range, .. } = forecast.prediction;
    let (heap, share) = match forecast.moment {
        Moment::Peak => ("Peak", "Of the peak"),
        _ if forecast.census.is_some() => ("Heap", "Of this heap"),
        Moment::Load => ("Loaded heap", "Of that heap"),
        Moment::After => ("Heap afterwards", "Of that heap"),
    };
    let headings = [heap, "Now", "Then", "Change", share, "Range"];
    let mut table = TextTable::new(&headings[..5 + usize::from(range.is_some())]);
    let mut push = |name: String, now: u64, model: AllocatorModel| {
        let change = cost.under(model);
        let share = change as f64 / now.max(1) as f64;
        let mut cells = vec![
            Cell::text(name),
            Cell::bytes(now as f64),
            Cell::bytes(now as f64 + change as f64),
            size_change(change),
            Cell::figure(share, units::percent_change(share)),
        ];
        cells.extend(span(range, |cost| cost.under(model)).map(Cell::text));
        table.push(cells);
    };
    push("requested".to_owned(), forecast.requested_bytes, AllocatorModel::Unrounded);
    for heap in [forecast.glibc, forecast.jemalloc, forecast.jemalloc_5_3_0, forecast.mimalloc] {
        let remark = if heap.measured { "" } else { " (from block sizes)" };
        push(format!("{}{remark}", heap.model.name()), heap.bytes, heap.model);
    }
    if let Some(now) = forecast.allocations.filter(|_| forecast.census.is_some()) {
        let share = cost.allocations as f64 / now.max(1) as f64;
        table.push(vec![
            Cell::text("allocations"),
            Cell::count(now),
            Cell::count(now.saturating_add_signed(cost.allocations)),
            count_change(cost.allocations),
            Cell::figure(share, units::percent_change(share)),
        ]);
    }
    table
}

/// The program's own types. The JSON also has the `Option`s and tuples around them.
fn new_sizes(forecast: &Forecast, top: usize) -> Option<TextTable> {
    let mut table = TextTable::new(&["Type", "Count", "Size now", "Size then"]);
    let name = namer(forecast);
    let own: Vec<_> = forecast.prediction.sizes.iter().filter(|size| !size.is_library).collect();
    for size in own.iter().take(top) {
        table.push(vec![
            name(&size.name),
            Cell::count(size.count),
            Cell::count(size.size),
            Cell::count(size.new_size),
        ]);
    }
    if own.len() > top {
        table.push(vec![Cell::text(format!("{} more", own.len() - top))]);
    }
    (!own.is_empty() && top > 0).then_some(table)
}

fn dearest_rows(forecast: &Forecast, top: usize) -> Option<TextTable> {
    let rows = &forecast.prediction.rows;
    let name = namer(forecast);
    let mut table = TextTable::new(&["Row", "Count", "Requested", "glibc", "jemalloc"]);
    let mut push = |row: &str, nodes, cost: Cost| {
        let changes =
            [cost.requested_bytes, cost.glibc_bytes, cost.jemalloc_bytes].map(size_change);
        table.push([name(row), Cell::count(nodes)].into_iter().chain(changes).collect());
    };
    let (shown, rest) = rows.split_at(top.min(rows.len()));
    shown.iter().for_each(|row| push(&row.name, row.count, row.cost));
    if !rest.is_empty() {
        let nodes = rest.iter().map(|row| row.count).fold(0, u64::saturating_add);
        push(&format!("{} more", rest.len()), nodes, rest.iter().map(|row| row.cost).sum());
    }
    (rows.len() > 1 && top > 0).then_some(table)
}

fn count_change(n: i64) -> Cell {
    let sign = match n {
        ..0 => "-",
        0 => "",
        1.. => "+",
    };
    Cell::figure(n as f64, format!("{sign}{}", units::count(n.unsigned_abs())))
}

fn size_change(bytes: i64) -> Cell {
    Cell::bytes_change(bytes as f64)
}
