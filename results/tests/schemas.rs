//! The published JSON Schemas are those of the types. `IRWEIGH_BLESS=1` writes them afresh.

use std::path::Path;

use irweigh_results::ResultFile;
use irweigh_subject::Measurement;
use schemars::schema_for;
use serde_json::Value;

#[test]
fn the_schemas_in_the_docs_are_current() {
    for (name, schema) in
        [("results", schema_for!(ResultFile)), ("measurement", schema_for!(Measurement))]
    {
        let file = Path::new("../docs/schemas").join(name).with_extension("json");
        if std::env::var_os("IRWEIGH_BLESS").is_some() {
            std::fs::write(&file, format!("{:#}\n", schema.as_value())).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        assert!(published == *schema.as_value(), "run this test with IRWEIGH_BLESS=1");
    }
}
