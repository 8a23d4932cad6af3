//! Reading what a subject printed. Nothing in it is trusted.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use irweigh_results::{Pipeline, SYSTEM, version_1};
use irweigh_subject::{AllocatorModel, Measurement, PROTOCOL_VERSION, Row, Timing};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// No heap is this large, and sums of many such figures still fit in 64 bits.
const LARGEST_FIGURE: u64 = 1 << 48;
const QUOTED_CHARS: usize = 60;

/// The answer to `count`, under the name that the user gave the subject.
pub(super) fn measurement(printed: &[u8], name: &str) -> Result<Measurement> {
    let mut object = object(printed)?;
    // Only irweigh takes a census.
    object.remove("census");
    object.insert("variant".into(), name.into());
    object.entry("allocator").or_insert(SYSTEM.into());
    let names_model = object.contains_key("allocator_model");
    let mut result: Measurement = typed(object)?;
    check(&result).context("its figures cannot be right")?;

    let mut ledger = std::mem::take(&mut result.ledger);
    ledger.iter_mut().for_each(complete);
    result.set_ledger(ledger);
    if result.protocol == 1 {
        let has_glibc = AllocatorModel::named(SYSTEM) == AllocatorModel::Glibc;
        version_1::convert_measurement(&mut result, has_glibc);
    } else if !names_model {
        result.allocator_model = AllocatorModel::named(&result.allocator);
    }
    // A process that counts is slowed by it.
    result.timings.clear();
    result.load_ms = 0.0;
    Ok(result)
}

/// The answer of LLVM's pass runner: a measurement of the end, with one key more.
pub(super) fn pipeline(printed: &[u8], name: &str) -> Result<Pipeline> {
    #[derive(Deserialize)]
    struct Answer {
        pipeline: Pipeline,
    }

    let Answer { mut pipeline } = typed(object(printed)?)?;
    pipeline.after = measurement(printed, name)?;
    Ok(pipeline)
}

/// The answer to `time`. A subject that only ever prints a measurement gives its `load_ms`.
pub(super) fn timings(printed: &[u8], workloads: &[&str]) -> Result<Vec<Timing>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Times {
        timings: Vec<Timing>,
        load_ms: f64,
        instructions: u64,
    }

    let Times { mut timings, load_ms, instructions } = typed(object(printed)?)?;
    if load_ms != 0.0 && !timings.iter().any(|timing| timing.workload == "load") {
        timings.push(Timing::new("load", instructions, vec![load_ms * 1e6]));
    }
    timings.retain(|each| workloads.contains(&&*each.workload) && !each.samples_ns.is_empty());
    for Timing { workload, samples_ns, .. } in &timings {
        let is_time = |ns: &f64| (0.0..=LARGEST_FIGURE as f64).contains(ns);
        ensure!(samples_ns.iter().all(is_time), "its times for `{workload}` cannot be right");
    }
    ensure_distinct("workload", timings.iter().map(|timing| &timing.workload))?;
    // How its times stand to others' is not for a subject to say.
    for timing in &mut timings {
        timing.cache = None;
        timing.series = None;
        timing.paired = false;
    }
    Ok(timings)
}

fn object(printed: &[u8]) -> Result<Map<String, Value>> {
    let text = String::from_utf8_lossy(printed);
    let text = text.trim_start_matches('\u{feff}').trim();
    ensure!(!text.is_empty(), "it printed nothing, where one JSON object is expected");
    let mut object: Map<String, Value> = serde_json::from_str(text).with_context(|| {
        let start: String = text.chars().take(QUOTED_CHARS).collect();
        format!("its output, which begins {start:?}, is not one JSON object")
    })?;
    let version = object.entry("protocol").or_insert(1.into());
    ensure!(
        (1..=PROTOCOL_VERSION).any(|known| *version == known),
        "it speaks version {version} of the protocol, and this irweigh knows up to {PROTOCOL_VERSION}"
    );
    Ok(object)
}

fn typed<T: DeserializeOwned>(object: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(object))
        .context("its output breaks the protocol")
}

fn check(result: &Measurement) -> Result<()> {
    let Measurement { requested_bytes, live_bytes, peak_bytes, allocator, ledger, kinds, .. } =
        result;
    ensure!(!allocator.is_empty(), "`allocator` is empty");
    ensure!(requested_bytes <= live_bytes, "`requested_bytes` is more than `live_bytes`");
    ensure!(live_bytes <= peak_bytes, "`live_bytes` is more than `peak_bytes`");
    ensure_sane("a total", [*peak_bytes, result.allocations, result.instructions, result.values])?;
    ensure_sane("`live_blocks`", result.live_blocks)?;

    ensure_distinct("row", ledger.iter().map(|row| &row.name))?;
    ensure_sane("the ledger's sum", ledger.iter().map(|row| row.bytes))?;
    for Row { name, count, bytes, requested_bytes, blocks, split, .. } in ledger {
        let place = format!("row `{name}`");
        ensure!(requested_bytes <= bytes, "{place} has more `requested_bytes` than `bytes`");
        let parts = [split.fields, split.padding, split.vtable, split.duplicated_keys, split.spare];
        ensure_sane(&place, parts.into_iter().chain([split.rounding, *count]))?;
        ensure_sane(
            &place,
            blocks.iter().map(|bar| bar.size.max(1).saturating_mul(bar.count.max(1))),
        )?;
        let is_crowded =
            |bar: &irweigh_subject::Blocks| bar.uses.max(bar.nodes.unwrap_or(0)) > bar.size;
        ensure!(!blocks.iter().any(is_crowded), "{place} has a block with more parts than bytes");
    }

    ensure_distinct("distribution", result.distributions.iter().map(|each| &each.name))?;
    ensure_distinct("kind", kinds.iter().map(|kind| &kind.name))?;
    for kind in kinds {
        ensure_sane(&format!("kind `{}`", kind.name), [kind.size, kind.align])?;
        if let Some(field) =
            kind.fields.iter().find(|field| field.offset.saturating_add(field.size) > kind.size)
        {
            bail!("field `{}` ends outside kind `{}`", field.name, kind.name);
        }
    }
    Ok(())
}

fn ensure_sane(place: &str, figures: impl IntoIterator<Item = u64>) -> Result<()> {
    let sum = figures.into_iter().fold(0, u64::saturating_add);
    ensure!(sum <= LARGEST_FIGURE, "{place} exceeds 2^48");
    Ok(())
}

fn ensure_distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    match names.find(|&name| !seen.insert(name)) {
        Some(name) => bail!("the {what} `{name}` comes twice"),
        None => Ok(()),
    }
}

/// Fills in what the protocol lets a row leave out.
fn complete(row: &mut Row) {
    if row.requested_bytes == 0 {
        row.requested_bytes = row.bytes.saturating_sub(row.split.rounding);
    }
    if row.split.requested() == 0 {
        row.split.fields = row.requested_bytes;
        row.split.rounding = row.bytes - row.requested_bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn least_with(key: &str, value: Value) -> Vec<u8> {
        let mut object = json!({
            "instructions": 2, "values": 3, "allocations": 4,
            "requested_bytes": 90, "live_bytes": 100, "peak_bytes": 100,
        });
        object[key] = value;
        object.to_string().into_bytes()
    }

    #[test]
    fn six_figures_and_bare_rows_are_enough() {
        let printed = least_with("ledger", json!([{"name": "nodes", "count": 2, "bytes": 64}]));
        let result = measurement(&printed, "mine").unwrap();
        assert_eq!((&*result.variant, &*result.allocator), ("mine", "system"));
        assert_eq!((result.unattributed_bytes, result.ledger[0].split.fields), (36, 64));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn only_version_1_gains_headers_and_only_if_it_says_how_many_blocks_it_has() {
        let read = |protocol: u32, blocks: Option<u64>| {
            let mut object: Value =
                serde_json::from_slice(&least_with("protocol", json!(protocol))).unwrap();
            object["live_blocks"] = json!(blocks);
            let result = measurement(object.to_string().as_bytes(), "mine").unwrap();
            (result.live_bytes, result.peak_bytes, result.allocator_model)
        };
        assert_eq!(read(1, Some(3)), (124, 124, AllocatorModel::Glibc));
        assert_eq!(read(1, None), (100, 100, AllocatorModel::GlibcWithoutHeaders));
        assert_eq!(read(2, Some(3)), (100, 100, AllocatorModel::Glibc));
    }

    #[test]
    fn load_ms_stands_in_for_timings() {
        let printed = least_with("load_ms", json!(1.5));
        assert_eq!(timings(&printed, &["load"]).unwrap(), [Timing::new("load", 2, vec![1.5e6])]);
        assert_eq!(timings(&printed, &["walk"]).unwrap(), []);
        assert!(timings(&least_with("load_ms", json!(-1)), &["load"]).is_err());
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        let row = json!({"name": "a", "count": 1, "bytes": 8});
        let field = json!({"name": "f", "offset": 4, "size": 8});
        for (printed, cause) in [
            (b" \n".to_vec(), "printed nothing"),
            (b"Loading...\n{}".to_vec(), "begins \"Loading..."),
            (b"[1]".to_vec(), "not one JSON object"),
            (b"{}".to_vec(), "missing field `instructions`"),
            (least_with("protocol", json!(3)), "version 3 of the protocol"),
            (least_with("values", json!(-3)), "values: invalid value"),
            (least_with("live_bytes", json!(200)), "more than `peak_bytes`"),
            (least_with("live_bytes", json!(10)), "more than `live_bytes`"),
            (least_with("peak_bytes", json!(u64::MAX)), "exceeds 2^48"),
            (least_with("ledger", json!([row, row])), "row `a` comes twice"),
            (least_with("ledger", json!([row, {"name": "b"}])), "ledger[1]: missing field"),
            (
                least_with(
                    "kinds",
                    json!([{"name": "k", "size": 8, "align": 8, "fields": [field]}]),
                ),
                "field `f` ends outside",
            ),
        ] {
            let error = format!("{:#}", measurement(&printed, "mine").unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
