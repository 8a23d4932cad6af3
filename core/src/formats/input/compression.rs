//! gzip and zstd, within the limits on size.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::file_type::Compression;
use super::{check_size, damaged};
use crate::support::{Error, limits};

const CHUNK_BYTES: usize = 1 << 20;

/// Past this size, data that expands suspiciously is only counted, until it is known to end.
const TRUSTED_BYTES: u64 = 64 << 20;

/// Decompresses all of `packed`, or stops soon after the first `wanted` bytes.
pub(super) fn decompress(
    compression: Compression,
    packed: &[u8],
    wanted: usize,
) -> Result<Vec<u8>, Error> {
    let attempt = |trusted_bytes| {
        let mut output = Output { bytes: Some(Vec::new()), size: 0, wanted, trusted_bytes };
        match compression {
            Compression::Gzip => gzip_members(packed, &mut output),
            Compression::Zstd => zstd_frames(packed, &mut output),
        }?;
        Ok(output.bytes)
    };
    match attempt(TRUSTED_BYTES)? {
        Some(bytes) => Ok(bytes),
        None => attempt(u64::MAX).map(Option::unwrap_or_default),
    }
}

fn gzip_members(packed: &[u8], output: &mut Output) -> Result<(), Error> {
    let mut decoder = MultiGzDecoder::new(packed);
    while !output.is_full() && output.take_from((&mut decoder).take(CHUNK_BYTES as u64))? > 0 {
        output.check(0, packed.len() - decoder.get_ref().len())?;
    }
    Ok(())
}

fn zstd_frames(packed: &[u8], output: &mut Output) -> Result<(), Error> {
    let mut rest = packed;
    while !rest.is_empty() && !output.is_full() {
        // A decoder that is used again reserves its whole window at once; a new one grows.
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(limits::ZSTD_WINDOW_BYTES);
        match frame.init(&mut rest) {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                rest = rest.get(length as usize..).ok_or_else(|| broken("it ends early"))?;
                continue;
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                let limit = limits::ZSTD_WINDOW_BYTES >> 30;
                let cause = format!("the zstd window is larger than the limit of {limit} GiB");
                return Err(Error::new(cause).with_help("decompress it first"));
            }
            Err(error) => return Err(broken(error)),
        }
        // The decoder keeps a window's worth to itself until the frame ends.
        let mut in_window = 0;
        while !frame.is_finished() && !output.is_full() {
            let strategy = BlockDecodingStrategy::UptoBytes(CHUNK_BYTES);
            let is_finished = frame.decode_blocks(&mut rest, strategy).map_err(broken)?;
            let taken = output.take_from(&mut frame)?;
            in_window = if is_finished { 0 } else { in_window + CHUNK_BYTES as u64 };
            in_window = in_window.saturating_sub(taken);
            output.check(in_window, packed.len() - rest.len())?;
        }
        let stated = frame.get_checksum_from_data();
        if !output.is_full() && stated.is_some() && stated != frame.get_calculated_checksum() {
            return Err(broken("the checksum is wrong"));
        }
    }
    Ok(())
}

struct Output {
    /// None once the bytes are only counted.
    bytes: Option<Vec<u8>>,
    size: u64,
    wanted: usize,
    trusted_bytes: u64,
}

impl Output {
    fn is_full(&self) -> bool {
        self.size >= self.wanted as u64
    }

    fn take_from(&mut self, mut source: impl Read) -> Result<u64, Error> {
        let taken = match &mut self.bytes {
            Some(bytes) => io::copy(&mut source, bytes),
            None => io::copy(&mut source, &mut io::sink()),
        };
        let taken = taken.map_err(broken)?;
        self.size += taken;
        Ok(taken)
    }

    /// The ratio is checked against the input used so far, so a bomb is refused while it is small.
    fn check(&mut self, still_in_decoder: u64, input_used: usize) -> Result<(), Error> {
        let size = self.size + still_in_decoder;
        check_size(size)?;
        if size <= input_used as u64 * limits::EXPANSION {
            return Ok(());
        }
        if size > limits::EXPANSION_GRACE_BYTES {
            let cause = format!(
                "the data expands past the limit of {} MiB and {} times",
                limits::EXPANSION_GRACE_BYTES >> 20,
                limits::EXPANSION
            );
            return Err(
                Error::new(cause).with_help("if it really is a module, decompress it first")
            );
        }
        if size > self.trusted_bytes && !self.is_full() {
            self.bytes = None;
        }
        Ok(())
    }
}

fn broken(why: impl std::fmt::Display) -> Error {
    damaged(format!("cannot be decompressed: {why}"))
}
