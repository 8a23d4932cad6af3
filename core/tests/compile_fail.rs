//! A kind that lacks a method does not compile.

use std::process::Command;

/// What the compiler says of the fixture with this `--cfg`, or `None` if it compiles.
fn errors(cfg: &str) -> Option<String> {
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args([
            "--edition=2024",
            "--crate-type=lib",
            "--emit=metadata",
            "--cap-lints=allow",
            "--cfg",
            cfg,
            "-o",
        ])
        .arg(format!("{}/{cfg}.rmeta", env!("CARGO_TARGET_TMPDIR")))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kind_without_method/kinds.rs"))
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_kind_with_all_its_methods_compiles() {
    assert_eq!(errors("complete"), None);
}

#[test]
fn a_kind_that_lacks_one_method_is_a_compile_error_that_names_it() {
    let errors = errors("one_method_missing").unwrap();
    assert!(errors.contains("E0046") && errors.contains("`operand_change`"), "{errors}");
}

#[test]
fn a_new_row_with_no_methods_is_a_compile_error_that_names_the_kind() {
    let errors = errors("no_methods").unwrap();
    assert!(errors.contains("E0277") && errors.contains("New"), "{errors}");
}
