//! Results as CSV. Columns may be added at the end; none is renamed or moved.

use irweigh_results::statistics::{Benchmark, Estimate, Metric, Samples};
use irweigh_results::{Module, Results, SubjectResult};
use irweigh_subject::{Cache, Measurement};

use crate::escape;
use crate::figures::EVENTS;
use crate::groups::group_name;

const RUN: &str = "commit,date";
const SUBJECT: &str = "module,subject,allocator";
const RESULTS: &str = "input_format,instructions,values,bytes_per_value,requested_bytes,\
    live_bytes,peak_requested_bytes,peak_bytes,allocations,unattributed_bytes,resident_bytes,\
    predicted_jemalloc_bytes,load_ms";
const LEDGER: &str = "row,group,count,requested_bytes,bytes,fields,padding,vtable,\
    duplicated_keys,spare,rounding,inferred";
const RUNS: &str = "operations,runs,median_ns,low_ns,high_ns";
const TIMES: &str = "allocations,live_bytes_after,paired,instructions,branches,indirect_branches,\
    mispredictions,first_level_misses,last_level_misses";
const PASSES: &str = "passes";
const PIPELINES: &str = "peak_pass,instructions,values,requested_bytes,live_bytes,\
    peak_requested_bytes,peak_bytes,allocations,unattributed_bytes";
const CACHE: &str = "cache";
/// The last column of each file that has gained more since, in each release. Without its row here,
/// an old file is taken for a user's own.
const EARLIER_LAST_COLUMNS: [(&str, &str); 4] = [
    ("times.csv", "live_bytes_after"),
    ("times.csv", "last_level_misses"),
    ("sweep.csv", "high_ns"),
    ("ratios.csv", "paired"),
];

/// The name and the text of each file.
pub(crate) fn files(runs: &[Results]) -> Vec<(&'static str, String)> {
    let mut sheets = Vec::from(of_loads(runs));
    sheets.extend(of_pipelines(runs));
    sheets.push(("distributions.csv", distributions(runs)));
    sheets.push(("ratios.csv", ratios(runs)));
    sheets.into_iter().map(|(name, sheet)| (name, sheet.finish())).collect()
}

/// Whether a text starts with the heading row that some release gave the file of this name.
pub(crate) fn has_headings(name: &str, text: &str) -> bool {
    let Some((_, today)) = files(&[]).into_iter().find(|(file, _)| *file == name) else {
        return false;
    };
    let earlier = EARLIER_LAST_COLUMNS.iter().filter(|(file, _)| *file == name);
    let mut earlier =
        earlier.filter_map(|(_, last)| Some(format!("{}{last}\n", today.split_once(last)?.0)));
    text.starts_with(&today) || earlier.any(|row| text.starts_with(&row))
}

fn of_loads(runs: &[Results]) -> [(&'static str, Sheet); 4] {
    let mut results = Sheet::new(&[RUN, SUBJECT, RESULTS]);
    let mut ledger = Sheet::new(&[RUN, SUBJECT, LEDGER]);
    let mut times = Sheet::new(&[RUN, SUBJECT, "workload", RUNS, TIMES, CACHE]);
    let mut sweep = Sheet::new(&[RUN, "table,entries", RUNS, CACHE]);
    for (run, module, subject) in subjects(runs) {
        for m in &subject.measurements {
            let key = key(run, module, subject, m);
            results.row(&[&key[..], &[&module.input_format]].concat(), &totals(subject, m));
            add_ledger(&mut ledger, &key, m);
            for timing in &m.timings {
                let mut figures = timed(timing.operations, &timing.samples_ns);
                figures.extend([timing.allocations, timing.live_bytes_after].map(optional));
                figures.push(whole(timing.paired.into()));
                figures.extend(EVENTS.map(|(_, count)| optional(timing.events.map(count))));
                figures.push(cache(timing.cache));
                times.row(&[&key[..], &[&timing.workload]].concat(), &figures);
            }
        }
    }
    for run in runs {
        for point in &run.sweep {
            let mut figures = vec![whole(point.entries)];
            figures.extend(timed(point.operations, &point.samples_ns));
            figures.push(cache(point.cache));
            sweep.row(&[&run.method.commit, &run.method.date, &point.table], &figures);
        }
    }
    [("results.csv", results), ("ledger.csv", ledger), ("times.csv", times), ("sweep.csv", sweep)]
}

fn of_pipelines(runs: &[Results]) -> [(&'static str, Sheet); 5] {
    let sheet = |figures| Sheet::new(&[RUN, SUBJECT, PASSES, figures]);
    let mut totals = sheet(PIPELINES);
    let mut ledger = sheet(LEDGER);
    let mut at_peak = sheet(LEDGER);
    let mut passes = sheet("pass,runs,allocations,peak_bytes,growth_bytes");
    let mut curve = sheet("pass,allocations,bytes");
    for (run, module, subject) in subjects(runs) {
        let Some(pipeline) = &subject.pipeline else { continue };
        let after = &pipeline.after;
        let title = pipeline.title();
        let key = [&key(run, module, subject, after)[..], &[&title]].concat();
        let figures = [
            after.instructions.to_string(),
            after.values.to_string(),
            after.requested_bytes.to_string(),
            after.live_bytes.to_string(),
            optional(after.peak_requested_bytes),
            after.peak_bytes.to_string(),
            after.allocations.to_string(),
            after.unattributed_bytes.to_string(),
        ];
        let peak_pass = pipeline.peak().map_or("", |peak| &peak.pass);
        totals.row(&[&key[..], &[peak_pass]].concat(), &figures);
        add_ledger(&mut ledger, &key, after);
        pipeline.at_peak.iter().for_each(|peak| add_ledger(&mut at_peak, &key, peak));
        for pass in &pipeline.passes {
            let mut figures = Vec::from([pass.runs, pass.allocations, pass.peak_bytes].map(whole));
            figures.push(pass.growth_bytes.to_string());
            passes.row(&[&key[..], &[&pass.name]].concat(), &figures);
        }
        for point in &pipeline.curve {
            let figures = [point.allocations, point.bytes].map(whole);
            curve.row(&[&key[..], &[&point.pass]].concat(), &figures);
        }
    }
    [
        ("pipelines.csv", totals),
        ("pipeline-ledger.csv", ledger),
        ("peak-ledger.csv", at_peak),
        ("passes.csv", passes),
        ("heap-curve.csv", curve),
    ]
}

fn ratios(runs: &[Results]) -> Sheet {
    let mut sheet =
        Sheet::new(&[RUN, "module,workload,subject,against,ratio,low,high,clear,paired", CACHE]);
    for run in runs {
        for module in &run.modules {
            for each in &module.ratios {
                let place = [&*run.method.commit, &run.method.date, &module.name];
                let names = [&*each.workload, &each.subject, &each.against];
                let mut figures = Vec::from([Some(each.ratio), each.low, each.high].map(optional));
                figures.extend([each.clear, each.paired].map(|flag| whole(flag.into())));
                figures.push(cache(each.cache));
                sheet.row(&[place, names].concat(), &figures);
            }
        }
    }
    sheet
}

/// They are the same under every allocator, so only a subject's first is written.
fn distributions(runs: &[Results]) -> Sheet {
    let mut sheet = Sheet::new(&[RUN, SUBJECT, PASSES, "distribution,length,count"]);
    for (run, module, subject) in subjects(runs) {
        let loaded = subject.measurements.first().map(|loaded| (String::new(), loaded));
        let after = subject.pipeline.as_ref().map(|pipeline| (pipeline.title(), &pipeline.after));
        for (passes, m) in loaded.into_iter().chain(after) {
            for each in &m.distributions {
                let names = [&key(run, module, subject, m)[..], &[&passes, &each.name]].concat();
                for bar in &each.bars {
                    sheet.row(&names, &[bar.length, bar.count].map(whole));
                }
            }
        }
    }
    sheet
}

/// The fields under [`RUN`] and [`SUBJECT`].
fn key<'a>(
    run: &'a Results,
    module: &'a Module,
    subject: &'a SubjectResult,
    m: &'a Measurement,
) -> [&'a str; 5] {
    [&run.method.commit, &run.method.date, &module.name, &subject.name, &m.allocator]
}

fn add_ledger(sheet: &mut Sheet, key: &[&str], m: &Measurement) {
    for row in &m.ledger {
        let split = &row.split;
        let figures = [
            row.count,
            row.requested_bytes,
            row.bytes,
            split.fields,
            split.padding,
            split.vtable,
            split.duplicated_keys,
            split.spare,
            split.rounding,
            row.inferred.into(),
        ];
        sheet.row(&[key, &[&row.name, group_name(row.group)]].concat(), &figures.map(whole));
    }
}

fn subjects(runs: &[Results]) -> impl Iterator<Item = (&Results, &Module, &SubjectResult)> {
    runs.iter().flat_map(|run| {
        run.modules.iter().flat_map(move |module| {
            module.subjects.iter().map(move |subject| (run, module, subject))
        })
    })
}

fn totals(subject: &SubjectResult, m: &Measurement) -> Vec<String> {
    let decimal = |metric: Metric, unit: f64| {
        optional(metric.of(m).map(|figure| format!("{:.3}", figure.median / unit)))
    };
    vec![
        m.instructions.to_string(),
        m.values.to_string(),
        decimal(Metric::BytesPerValue, 1.0),
        m.requested_bytes.to_string(),
        m.live_bytes.to_string(),
        optional(m.peak_requested_bytes),
        m.peak_bytes.to_string(),
        m.allocations.to_string(),
        m.unattributed_bytes.to_string(),
        optional(m.resident_bytes),
        optional(subject.predicted_jemalloc_bytes),
        decimal(Metric::Time(Benchmark::LOAD), 1e6),
    ]
}

fn timed(operations: u64, samples_ns: &[f64]) -> Vec<String> {
    let run = Estimate::of(Samples::alone(samples_ns, 1.0));
    let ends = [run.map(|run| run.median), run.map(|run| run.low), run.map(|run| run.high)];
    [operations.to_string(), samples_ns.len().to_string()]
        .into_iter()
        .chain(ends.map(optional))
        .collect()
}

fn cache(state: Option<Cache>) -> String {
    optional(state.map(Cache::name))
}

fn whole(figure: u64) -> String {
    figure.to_string()
}

fn optional(figure: Option<impl ToString>) -> String {
    figure.map(|figure| figure.to_string()).unwrap_or_default()
}

struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    fn new(headings: &[&str]) -> Self {
        let mut sheet = Self(csv::Writer::from_writer(Vec::new()));
        sheet.row(&headings.iter().flat_map(|some| some.split(',')).collect::<Vec<_>>(), &[]);
        sheet
    }

    /// Figures are not escaped, so that a negative one stays a number.
    fn row(&mut self, names: &[&str], figures: &[String]) {
        let names = names.iter().map(|name| escape::spreadsheet(name));
        let written = self.0.write_record(names.chain(figures.iter().cloned()));
        written.expect("each row has a field for each heading");
    }

    fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("writing to memory cannot fail");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::has_headings;

    #[test]
    fn a_file_from_before_the_cache_column_is_known_as_ours() {
        let ratios = "commit,date,module,workload,subject,against,ratio,low,high,clear,paired";
        let sweep = "commit,date,table,entries,operations,runs,median_ns,low_ns,high_ns";
        let times = "commit,date,module,subject,allocator,workload,operations,runs,median_ns,\
            low_ns,high_ns,allocations,live_bytes_after,paired,instructions,branches,\
            indirect_branches,mispredictions,first_level_misses,last_level_misses";
        for (name, row) in [("ratios.csv", ratios), ("sweep.csv", sweep), ("times.csv", times)] {
            assert!(has_headings(name, &format!("{row}\n")), "{name}");
            assert!(!has_headings(name, &format!("{row},my notes\n")), "{name}");
        }
    }
}
