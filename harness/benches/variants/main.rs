//! Every workload with the variants side by side, and every table at growing sizes.
//!
//! Criterion refuses flags of ours, so `IRWEIGH_MODULE` names the module. Without it, the sample
//! is used. All of this shares one process and the system allocator: for figures to publish, use
//! `irweigh compare`.

mod batches;
mod summary;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, SamplingMode};
use irweigh_core::Input;
use irweigh_subject::Cache;
use irweigh_variants::{Loaded, NamedVariant, Reading, Run, Workload};

use batches::Batches;
use summary::Summary;

fn main() {
    let input = input();
    // Short, since there are well over a hundred benchmarks. `--measurement-time` overrides it.
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .sample_size(10)
        .nresamples(5000)
        .configure_from_args();
    let mut summary = Summary::default();
    for &workload in Workload::ALL {
        let mut group = group(&mut criterion, workload.name());
        let states = if workload.only_reads() { &Cache::ALL.map(Some)[..] } else { &[None] };
        for &cache in states {
            for variant in irweigh_variants::all() {
                let batches = match cache {
                    Some(cache) => {
                        let id = BenchmarkId::new(variant.name(), cache.name());
                        in_segments(&mut group, id, cache, || reading(workload, variant, &input))
                    }
                    None => in_whole_runs(&mut group, workload, variant, &input),
                };
                if let Some(time) = batches.median() {
                    or_exit(summary.add(workload, cache, variant, &input, time));
                }
            }
        }
    }
    sweep(&mut group(&mut criterion, "sweep"));
    criterion.final_summary();
    summary.print();
}

fn input() -> Input {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = match std::env::var_os("IRWEIGH_MODULE") {
        // Cargo runs benches in the package's folder. `PWD` is still where the user stands.
        Some(path) => PathBuf::from(std::env::var_os("PWD").unwrap_or_default()).join(path),
        None => package.join("sample/sample.bc.zst"),
    };
    or_exit(Input::open(path))
}

fn or_exit<T>(result: Result<T, irweigh_core::Error>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    })
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

fn in_whole_runs(
    group: &mut BenchmarkGroup<WallTime>,
    workload: Workload,
    variant: &NamedVariant,
    input: &Input,
) -> Batches {
    // Set up on the first call, so that nothing is loaded for a benchmark that is filtered out.
    let mut loaded = None;
    let mut place = Some(&mut loaded);
    let mut run = None;
    let mut batches = Batches::default();
    group.bench_function(variant.name(), |bencher| {
        let run = run.get_or_insert_with(|| {
            let place = place.take().expect("this is the first call");
            or_exit(workload.prepare(place.insert(or_exit(variant.load(input))), input))
        });
        bencher.iter_custom(|runs| batches.add(runs, time(&mut **run, runs)));
    });
    batches
}

fn reading(workload: Workload, variant: &NamedVariant, input: &Input) -> (Loaded, Reading) {
    let mut loaded = or_exit(variant.load(input));
    let reading = or_exit(workload.reading(&mut loaded, input)).expect("it only reads");
    (loaded, reading)
}

/// The time of a run is that of its segments, without the warming or flushing between them.
fn in_segments(
    group: &mut BenchmarkGroup<WallTime>,
    id: BenchmarkId,
    cache: Cache,
    prepare: impl Fn() -> (Loaded, Reading),
) -> Batches {
    let mut prepared = None;
    let mut phases = 0..;
    let mut batches = Batches::default();
    group.bench_function(id, |bencher| {
        let (loaded, reading) = prepared.get_or_insert_with(&prepare);
        // A module may have no request of some class. The closing table leaves that out.
        if reading.operations() == 0 {
            return bencher.iter(|| ());
        }
        bencher.iter_custom(|runs| {
            let phases = phases.by_ref().take(runs as usize);
            batches.add(runs, phases.flat_map(|at| reading.time(loaded, cache, at)).sum())
        });
    });
    batches
}

fn sweep(group: &mut BenchmarkGroup<WallTime>) {
    for entries in (3..=7).map(|power| 10_usize.pow(power)) {
        for table in irweigh_variants::tables() {
            for cache in Cache::ALL {
                let id = BenchmarkId::new(format!("{table}/{}", cache.name()), entries);
                let fill = || irweigh_variants::sweep(table, entries).expect("the table is listed");
                in_segments(group, id, cache, fill);
            }
        }
    }
}

fn time(run: &mut dyn Run, times: u64) -> Duration {
    let once = |_| {
        run.reset();
        let start = Instant::now();
        black_box(run.run());
        start.elapsed()
    };
    (0..times).map(once).sum()
}
