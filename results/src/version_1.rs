//! Converts what was measured under version 1 of the results and of the subjects' protocol.
//!
//! That version left out glibc's chunk headers. They follow exactly from the number of blocks, which
//! is known after the load. For any other moment they are taken to be the same share of the heap.

use irweigh_subject::{AllocatorModel, Measurement, PROTOCOL_VERSION};

use crate::model::{Pipeline, Results, SYSTEM};

pub(crate) fn convert_results(results: &mut Results) {
    let system = results.method.allocators.iter().find(|allocator| allocator.name == SYSTEM);
    let has_glibc = system.is_none_or(|system| system.version.starts_with("glibc"));
    for subject in results.subjects_mut() {
        for measurement in &mut subject.measurements {
            convert_measurement(measurement, has_glibc);
        }
        if let Some(pipeline) = &mut subject.pipeline {
            convert_pipeline(pipeline, has_glibc);
        }
    }
}

/// `has_glibc` says whether the system allocator of the machine that measured was glibc's.
pub fn convert_measurement(measurement: &mut Measurement, has_glibc: bool) {
    let blocks = measurement.live_blocks.unwrap_or_else(|| measurement.listed_blocks());
    measurement.protocol = PROTOCOL_VERSION;
    measurement.converted = true;
    measurement.allocator_model = match measurement.allocator.as_str() {
        SYSTEM if !shows_rounding(measurement) => AllocatorModel::Unrounded,
        SYSTEM if !has_glibc => AllocatorModel::Other,
        SYSTEM | "glibc" if blocks == 0 => AllocatorModel::GlibcWithoutHeaders,
        SYSTEM => AllocatorModel::Glibc,
        name => AllocatorModel::named(name),
    };
    let header = measurement.allocator_model.header_bytes();
    let add_headers = |bytes: &mut u64, blocks: u64| {
        *bytes = bytes.saturating_add(blocks.saturating_mul(header));
    };

    let without_headers = measurement.live_bytes;
    add_headers(&mut measurement.live_bytes, blocks);
    let mut ledger = std::mem::take(&mut measurement.ledger);
    for row in &mut ledger {
        let blocks = row.block_count();
        add_headers(&mut row.bytes, blocks);
        add_headers(&mut row.split.rounding, blocks);
    }
    measurement.set_ledger(ledger);
    for field in measurement.census.iter_mut().flat_map(|census| &mut census.fields) {
        add_headers(&mut field.rounding_bytes, field.blocks);
    }

    let scale = Scale::new(without_headers, measurement.live_bytes);
    let after_workloads = measurement.timings.iter_mut().flat_map(|it| &mut it.live_bytes_after);
    for bytes in after_workloads.chain(&mut measurement.edited_bytes) {
        scale.apply(bytes);
    }
    scale.apply(&mut measurement.peak_bytes);
    measurement.peak_bytes = measurement.peak_bytes.max(measurement.live_bytes);
}

fn convert_pipeline(pipeline: &mut Pipeline, has_glibc: bool) {
    let without_headers = pipeline.after.live_bytes;
    convert_measurement(&mut pipeline.after, has_glibc);
    let scale = Scale::new(without_headers, pipeline.after.live_bytes);
    pipeline.curve.iter_mut().for_each(|point| scale.apply(&mut point.bytes));
    for pass in &mut pipeline.passes {
        scale.apply(&mut pass.peak_bytes);
        pass.growth_bytes = (pass.growth_bytes as f64 * scale.0).round() as i64;
    }
}

/// Version 1 did not say so. A heap that equals its requests is rounded only if each block fills
/// its chunk.
fn shows_rounding(measurement: &Measurement) -> bool {
    let model = AllocatorModel::GlibcWithoutHeaders;
    let fills_chunks = measurement.listed_blocks() > 0
        && measurement.predicted_bytes(model) == measurement.requested_bytes;
    measurement.live_bytes != measurement.requested_bytes || fills_chunks
}

/// The heap with its headers over the heap without them.
struct Scale(f64);

impl Scale {
    fn new(without_headers: u64, with_headers: u64) -> Self {
        Self(if without_headers == 0 { 1.0 } else { with_headers as f64 / without_headers as f64 })
    }

    fn apply(&self, bytes: &mut u64) {
        *bytes = (*bytes as f64 * self.0).round() as u64;
    }
}
