//! The JSON Schemas and the manual's list of keys are made from the types and their comments.
//! `IRWEIGH_BLESS=1` writes them afresh.

use std::path::Path;

use irweigh_forecast::WhatIf;
use irweigh_results::ResultFile;
use irweigh_subject::Measurement;
use schemars::schema_for;
use serde_json::{Value, json};

const INTRODUCTION: &str = "# JSON keys

This page is generated from [the JSON Schemas](../schemas). They also give each key's type, and
describe the objects that have no section here. [File formats](formats.md) says where each appears.
";

/// The objects that a script is most likely to read, and those that a subject writes.
const LISTED: [&str; 16] = [
    "ResultFile",
    "Module",
    "SubjectResult",
    "TimeRatio",
    "Measurement",
    "Row",
    "Blocks",
    "KindLayout",
    "Timing",
    "Census",
    "Type",
    "OwningField",
    "WhatIf",
    "Forecast",
    "Cost",
    "Advice",
];

/// Each with the name of its file, and of its outermost object.
fn schemas() -> [(&'static str, &'static str, Value); 3] {
    [
        ("results", "ResultFile", schema_for!(ResultFile).to_value()),
        ("measurement", "Measurement", schema_for!(Measurement).to_value()),
        ("what-if", "WhatIf", schema_for!(WhatIf).to_value()),
    ]
}

/// What the docs have in this file, after blessing it if that was asked for.
fn published(name: &str, current: &str) -> String {
    let file = Path::new("../docs").join(name);
    if std::env::var_os("IRWEIGH_BLESS").is_some() {
        std::fs::write(&file, current).unwrap();
    }
    std::fs::read_to_string(&file).unwrap().replace('\r', "")
}

#[test]
fn the_schemas_in_the_docs_are_current() {
    for (name, _, schema) in schemas() {
        let text = published(&format!("schemas/{name}.json"), &format!("{schema:#}\n"));
        let is_current = serde_json::from_str::<Value>(&text).unwrap() == schema;
        assert!(is_current, "run this test with IRWEIGH_BLESS=1");
    }
}

#[test]
fn the_list_of_keys_in_the_docs_is_current() {
    let mut page = INTRODUCTION.to_owned();
    let mut definitions = json!({});
    for (_, name, schema) in schemas() {
        for (inner, definition) in schema["$defs"].as_object().unwrap() {
            definitions[inner] = definition.clone();
        }
        definitions[name] = schema;
    }
    page.extend(LISTED.map(|name| section(name, &definitions)));
    assert!(published("reference/keys.md", &page) == page, "run this test with IRWEIGH_BLESS=1");
}

fn section(name: &str, definitions: &Value) -> String {
    let mut plain = Vec::new();
    let mut lines = String::new();
    for (key, schema) in keys_of(&definitions[name]) {
        let mut entry = format!("`{key}`");
        match reference(&schema) {
            Some(inner) if LISTED.contains(&inner) => {
                entry += &format!(" ([{inner}](#{}))", inner.to_lowercase());
            }
            Some(inner) => entry += &choices(&definitions[inner]),
            None => entry += &choices(&schema),
        }
        match description(&schema).as_str() {
            "" => plain.push(entry),
            text => lines += &format!("- {entry}: {text}\n"),
        }
    }
    if !plain.is_empty() {
        lines += &format!("- It also has {}.\n", plain.join(", "));
    }
    format!("\n## {name}\n\n{}\n\n{lines}", description(&definitions[name]))
}

/// An enum's variants each bring their own, and repeat its tag.
fn keys_of(object: &Value) -> Vec<(String, Value)> {
    let variants = object["oneOf"].as_array().into_iter().flatten();
    let mut keys: Vec<(String, Value)> = Vec::new();
    for part in [object].into_iter().chain(variants) {
        for (key, schema) in part["properties"].as_object().into_iter().flatten() {
            match keys.iter_mut().find(|(known, _)| known == key) {
                Some((_, known)) if schema["const"].is_string() => {
                    *known = json!({"oneOf": [known.take(), schema]});
                }
                Some(_) => {}
                None => keys.push((key.clone(), schema.clone())),
            }
        }
    }
    keys
}

/// The definition that a key's value has, alone, in a list or in a map.
fn reference(schema: &Value) -> Option<&str> {
    let inner = || [&schema["items"], &schema["anyOf"][0], &schema["additionalProperties"]];
    let own = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next());
    own.or_else(|| inner().into_iter().filter(|it| it.is_object()).find_map(reference))
}

fn choices(schema: &Value) -> String {
    fn all(schema: &Value) -> Vec<String> {
        let listed = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
        let nested = schema["oneOf"].as_array().into_iter().flatten().flat_map(all);
        listed.filter_map(Value::as_str).map(|name| format!("`{name}`")).chain(nested).collect()
    }
    match all(schema).join(", ").as_str() {
        "" => String::new(),
        names => format!(" ({names})"),
    }
}

/// On one line, and without rustdoc's links.
fn description(schema: &Value) -> String {
    let text = schema["description"].as_str().unwrap_or_default();
    text.replace("\n\n", " ").replace('\n', " ").replace("[`", "`").replace("`]", "`")
}
