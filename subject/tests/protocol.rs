//! Version 1 of the protocol stays readable, under the same names.
#![cfg(feature = "protocol")]

use irweigh_subject::Measurement;
use serde_json::Value;

const FIXTURE: &str = include_str!("protocol-1.json");

fn assert_kept(stored: &Value, written: &Value) {
    match stored {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| assert_kept(it, &written[key])),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &written[at]));
        }
        _ if written.is_null() => assert!(*stored == 0 || *stored == false, "{stored} is lost"),
        _ => assert_eq!(stored, written),
    }
}

#[test]
fn every_key_of_version_1_is_read_and_written_again_unless_it_is_empty() {
    let read: Measurement = serde_json::from_str(FIXTURE).unwrap();
    assert_kept(&serde_json::from_str(FIXTURE).unwrap(), &serde_json::to_value(&read).unwrap());
}

#[test]
fn keys_and_groups_from_a_later_release_are_passed_over() {
    let later = FIXTURE.replace(r#""group": "tables""#, r#""group": "caches", "colour": "red""#);
    let read: Measurement = serde_json::from_str(&later).unwrap();
    assert_eq!(read.ledger[3].group, irweigh_subject::Group::Other);
}
