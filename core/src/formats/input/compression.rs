//! gzip and zstd, within the limits on size.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::file_type::Compression;
use super::{check_size, damaged};
use crate::support::{Error, limits};

const CHUNK_BYTES: u64 = 1 << 20;

/// Decompresses all of `packed`, or stops soon after the first `wanted` bytes.
pub(super) fn decompress(
    codec: Compression,
    packed: &[u8],
    wanted: usize,
) -> Result<Vec<u8>, Error> {
    let mut output = Output { bytes: Vec::new(), packed: packed.len(), wanted };
    match codec {
        Compression::Gzip => {
            output.drain(&mut MultiGzDecoder::new(packed), |gzip| gzip.get_ref().len())
        }
        Compression::Zstd => zstd_frames(packed, &mut output),
    }?;
    Ok(output.bytes)
}

fn zstd_frames(mut rest: &[u8], output: &mut Output) -> Result<(), Error> {
    let mut frame = FrameDecoder::new();
    while !rest.is_empty() && !output.is_full() {
        match StreamingDecoder::new_with_decoder(&mut rest, &mut frame) {
            Ok(mut decoder) => output.drain(&mut decoder, |zstd| zstd.get_ref().len())?,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                rest = rest.get(length as usize..).ok_or_else(|| broken("it ends early"))?;
                continue;
            }
            Err(error @ FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(Error::new(error.to_string()).with_help("decompress it first"));
            }
            Err(error) => return Err(broken(error)),
        }
        let stated = frame.get_checksum_from_data();
        if !output.is_full() && stated.is_some() && stated != frame.get_calculated_checksum() {
            return Err(broken("the checksum is wrong"));
        }
    }
    Ok(())
}

struct Output {
    bytes: Vec<u8>,
    packed: usize,
    wanted: usize,
}

impl Output {
    fn is_full(&self) -> bool {
        self.bytes.len() >= self.wanted
    }

    /// The ratio is checked against the input used so far, so a bomb is refused while it is small.
    fn drain<R: Read>(&mut self, decoder: &mut R, unread: fn(&R) -> usize) -> Result<(), Error> {
        while !self.is_full() {
            if io::copy(&mut decoder.take(CHUNK_BYTES), &mut self.bytes).map_err(broken)? == 0 {
                break;
            }
            let used = (self.packed - unread(decoder)) as u64;
            let made = self.bytes.len() as u64;
            check_size(made)?;
            if made > limits::EXPANSION_GRACE_BYTES.max(used * limits::EXPANSION) {
                let limit = limits::EXPANSION;
                return Err(Error::new(format!(
                    "the data expands past the limit of {limit} times"
                ))
                .with_help("if it really is a module, decompress it first"));
            }
        }
        Ok(())
    }
}

fn broken(why: impl std::fmt::Display) -> Error {
    damaged(format!("cannot be decompressed: {why}"))
}
