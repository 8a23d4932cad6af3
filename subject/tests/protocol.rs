//! Version 1 of the protocol stays readable, under the same names.
#![cfg(feature = "protocol")]

use irweigh_subject::Measurement;
use serde_json::Value;

const FIXTURE: &str = include_str!("protocol-1.json");

#[test]
fn every_key_of_version_1_is_read_and_written_again() {
    let read: Measurement = serde_json::from_str(FIXTURE).unwrap();
    assert_eq!(
        serde_json::to_value(&read).unwrap(),
        serde_json::from_str::<Value>(FIXTURE).unwrap()
    );
}

#[test]
fn keys_and_groups_from_a_later_release_are_passed_over() {
    let later = FIXTURE.replace(r#""group": "tables""#, r#""group": "caches", "colour": "red""#);
    let read: Measurement = serde_json::from_str(&later).unwrap();
    assert_eq!(read.ledger[3].group, irweigh_subject::Group::Other);
}
