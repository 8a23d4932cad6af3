//! Archives, objects, compression and encodings, without the readers behind them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(irweigh_core::Input::from_bytes("fuzz", bytes.to_vec()));
});
