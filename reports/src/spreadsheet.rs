//! Results as CSV. Columns may be added at the end; none is renamed or moved.

use irweigh_subject::Measurement;

use crate::figures::{Estimate, Metric};
use crate::groups::group_name;
use crate::{Module, Results, SubjectResult, escape};

const RUN: &str = "commit,date";
const SUBJECT: &str = "module,subject,allocator";
const RESULTS: &str = "input_format,instructions,values,bytes_per_value,requested_bytes,\
    live_bytes,peak_requested_bytes,peak_bytes,allocations,unattributed_bytes,resident_bytes,\
    predicted_jemalloc_bytes,load_ms";
const LEDGER: &str = "row,group,count,requested_bytes,bytes,fields,padding,vtable,\
    duplicated_keys,spare,rounding,inferred";
const RUNS: &str = "operations,runs,median_ns,low_ns,high_ns";

/// The name and the text of each file.
pub(crate) fn files(runs: &[Results]) -> [(&'static str, String); 4] {
    let mut results = Sheet::new(&[RUN, SUBJECT, RESULTS]);
    let mut ledger = Sheet::new(&[RUN, SUBJECT, LEDGER]);
    let mut times = Sheet::new(&[RUN, SUBJECT, "workload", RUNS, "allocations,live_bytes_after"]);
    let mut sweep = Sheet::new(&[RUN, "table,entries", RUNS]);
    for run in runs {
        let (commit, date) = (run.method.commit.as_str(), run.method.date.as_str());
        for (module, subject, m) in measurements(run) {
            let key = [commit, date, &module.name, &subject.name, &m.allocator];
            results.row(&[&key[..], &[&module.input_format]].concat(), &totals(subject, m));
            for row in &m.ledger {
                let split = &row.split;
                let figures = [
                    [row.count, row.requested_bytes, row.bytes, split.fields, split.padding],
                    [
                        split.vtable,
                        split.duplicated_keys,
                        split.spare,
                        split.rounding,
                        row.inferred.into(),
                    ],
                ];
                let figures: Vec<_> = figures.as_flattened().iter().map(u64::to_string).collect();
                ledger.row(&[&key[..], &[&row.name, group_name(row.group)]].concat(), &figures);
            }
            for timing in &m.timings {
                let mut figures = timed(timing.operations, &timing.samples_ns);
                figures.extend([timing.allocations, timing.live_bytes_after].map(optional));
                times.row(&[&key[..], &[&timing.workload]].concat(), &figures);
            }
        }
        for point in &run.sweep {
            let figures =
                [vec![point.entries.to_string()], timed(point.operations, &point.samples_ns)];
            sweep.row(&[commit, date, &point.table], &figures.concat());
        }
    }
    [("results.csv", results), ("ledger.csv", ledger), ("times.csv", times), ("sweep.csv", sweep)]
        .map(|(name, sheet)| (name, sheet.finish()))
}

fn measurements(run: &Results) -> impl Iterator<Item = (&Module, &SubjectResult, &Measurement)> {
    run.modules.iter().flat_map(|module| {
        module.subjects.iter().flat_map(move |subject| {
            subject.measurements.iter().map(move |measurement| (module, subject, measurement))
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
        decimal(Metric::Time("load"), 1e6),
    ]
}

fn timed(operations: u64, samples_ns: &[f64]) -> Vec<String> {
    let run = Estimate::of(samples_ns, 1);
    let ends = [run.map(|run| run.median), run.map(|run| run.low), run.map(|run| run.high)];
    [operations.to_string(), samples_ns.len().to_string()]
        .into_iter()
        .chain(ends.map(optional))
        .collect()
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
