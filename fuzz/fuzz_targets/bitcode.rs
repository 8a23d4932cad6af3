//! The bitcode reader.
#![no_main]

use irweigh_core::{Format, Input};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    match Input::from_bytes("fuzz", bytes.to_vec()) {
        Ok(input) if input.format() == Format::Bitcode => irweigh_fuzz::read_and_print(&input),
        _ => return Corpus::Reject,
    }
    Corpus::Keep
});
