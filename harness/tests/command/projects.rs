//! Folders in one context, Cargo projects, and very many modules.

use super::*;

pub(super) const QUICKLY: &str = "--runs 0 --no-dhat --no-llvm --allocators system";

fn one_variant() -> String {
    format!("--variants {}", variants()[0])
}

pub(super) fn module_names(folder: &Folder) -> Vec<String> {
    folder.results().modules.into_iter().map(|module| module.name).collect()
}

#[test]
fn a_folder_is_loaded_together_into_one_context() {
    let folder = Folder::new();
    folder.write("build/a.ll", SHAPES);
    folder.write("build/deep/b.ll", SHAPES);
    let weigh = |options: &str| {
        folder.run(&format!("compare build {options} {} {QUICKLY}", one_variant()), 0);
        folder.results().modules[0].subjects[0].measurements[0].clone()
    };
    let alone = weigh("");
    let together = weigh("--together");
    assert_eq!(module_names(&folder), ["build"]);
    assert_eq!(together.instructions, 2 * SHAPES_INSTRUCTIONS);
    // The two share their types and constants.
    assert!(together.values < 2 * alone.values);
}

#[test]
fn what_cannot_be_loaded_together_is_refused_with_the_cause() {
    let folder = Folder::new();
    folder.write("bad.ll", "define void @f() {\n  frob\n}\n");
    let line = format!("compare shapes.ll bad.ll --together {QUICKLY}");
    assert_has(&folder.run(&line, 2).err, "bad.ll:2:3");
    let line = format!("compare shapes.ll :sample --together {QUICKLY}");
    assert_has(&folder.run(&line, 2).err, "shapes.ll is text and :sample is bitcode");
    let subject = subject_option(&subject_with_nodes_of(8));
    let line = format!("compare shapes.ll bad.ll --together {subject} {QUICKLY}");
    assert_has(&folder.run(&line, 2).err, "mine takes one file");
}

#[test]
fn the_guard_sees_a_change_in_any_file_that_is_loaded_together_but_not_in_its_line_ends() {
    let folder = Folder::new();
    folder.write("irweigh.toml", "version = 1\nmodules = ['shapes.ll', 'b.ll']\ntogether = true\n");
    folder.write("b.ll", SHAPES);
    let guard = format!("guard {}", one_variant());
    folder.run(&format!("{guard} --bless"), 0);
    folder.write("b.ll", &SHAPES.replace('\n', "\r\n"));
    folder.run(&guard, 0);
    folder.write("b.ll", &format!("{SHAPES}\n@added = global i8 0\n"));
    let printed = folder.run(&guard, 1).out;
    assert_has(&printed, "all files is not the file that the baseline was taken on");
    assert_has(&printed, "the heap is +");
}

#[test]
fn what_if_gives_a_projects_total_and_its_json_each_module() {
    let folder = Folder::new();
    for number in 0..12 {
        folder.write(&format!("many/{number}.ll"), SHAPES);
    }
    folder.write("many/without-code.ll", "@byte = global i8 0");
    folder.run(&format!("compare many {} {QUICKLY}", one_variant()), 0);
    let line = "what-if irweigh-report --grow instruction=8";
    let printed = folder.run(line, 0);
    assert_has(&printed.out, "on 13 modules");
    let cost = 12 * SHAPES_INSTRUCTIONS * 8;
    assert_has(&printed.out, &irweigh_reports::units::bytes_change(cost as f64));
    assert_eq!(printed.err, "");
    assert_has(&folder.run(&format!("{line} --json"), 0).out, "11.ll");
}

/// A program and its library, a build script, a macro, and two versions of one dependency.
fn cargo_project() -> Folder {
    let folder = Folder::new();
    let package = |place: &str, name: &str, version: &str, rest: &str, code: &str| {
        let head = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'");
        folder.write(&format!("{place}/Cargo.toml"), &format!("{head}\n{rest}"));
        folder.write(&format!("{place}/src/lib.rs"), code);
    };
    let rest = "[workspace]\n[features]\nmore = []\n[profile.release]\nlto = true\n\
        codegen-units = 4\n[dependencies]\nmacros.path = '../macros'\n\
        old = { package = 'part', path = '../old' }\npart.path = '../new'";
    let function = "#[inline(never)] pub fn half(n: u32) -> u32 { n / 2 }";
    let code = format!("#[cfg(all(feature = \"more\", own_flag))] {function}");
    package("toy", "my-toy", "0.1.0", rest, &code);
    package("macros", "macros", "0.1.0", "[lib]\nproc-macro = true", "");
    package("old", "part", "0.8.5", "", function);
    package("new", "part", "2.1.0", "", function);
    folder.write("toy/src/main.rs", "fn main() { println!(\"{}\", part::half(4)); }");
    folder.write("toy/build.rs", "fn main() {}");
    folder.write("toy/.cargo/config.toml", "build.rustflags = ['--cfg', 'own_flag']");
    folder
}

/// Without the settings of the build that runs these tests.
pub(super) fn cargo_command(folder: &Folder, line: &str) -> Command {
    let mut command = folder.command(&format!("{line} {}", one_variant()));
    for variable in ["CARGO_TARGET_DIR", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER"] {
        command.env_remove(variable);
    }
    command
}

#[track_caller]
fn run_cargo(folder: &Folder, line: &str, status: i32) -> Printed {
    Printed::with_status(cargo_command(folder, line).output().unwrap(), status)
}

#[test]
fn a_cargo_project_gives_each_crate_of_this_build_once_under_its_own_name() {
    let folder = cargo_project();
    let instructions_of_library = |options: &str| {
        run_cargo(&folder, &format!("compare --cargo toy {options} {QUICKLY}"), 0);
        assert_eq!(module_names(&folder), ["my-toy (bin)", "my_toy", "part@0.8", "part@2"]);
        folder.results().modules[1].subjects[0].measurements[0].instructions
    };
    assert_eq!(instructions_of_library(""), 0);
    assert!(instructions_of_library("--cargo-args '--release --features more'") > 0);
    // Cargo rebuilds nothing now, and the newest bitcode is the wrong one.
    assert_eq!(instructions_of_library(""), 0);
}

#[test]
fn the_guard_pairs_the_crates_of_two_checkouts() {
    let [base, head] = [cargo_project(), cargo_project()];
    for folder in [&base, &head] {
        // Cargo hashes the whole path of a dependency that lies outside the workspace.
        let manifest = folder.read("toy/Cargo.toml").replace("[workspace]\n", "");
        folder.write("toy/Cargo.toml", &manifest.replace("old = {", "# {"));
        folder.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['toy']");
        folder.write("irweigh.toml", "version = 1\ncargo = '.'\ncargo_args = '--profile dev'\n");
    }
    run_cargo(&base, "guard --bless", 0);
    head.write("irweigh-baseline.toml", &base.read("irweigh-baseline.toml"));
    assert_has(&run_cargo(&head, "guard", 0).out, "on 3 inputs.");

    // Every commit changes a crate, and that is no fault of any layout.
    let more = "#[inline(never)] pub fn triple(n: u64) -> u64 { n * 3 }\n";
    head.write("toy/src/lib.rs", &(head.read("toy/src/lib.rs") + "\n" + more));
    let printed = run_cargo(&head, "guard", 0).out;
    assert_has_all(&printed, &["note: ", "the input has changed in ", "my_toy +"]);
    assert!(!printed.contains("worse"), "{printed}");
}

#[test]
fn a_project_that_does_not_build_is_an_error_with_cargos_own_words() {
    let folder = cargo_project();
    folder.write("toy/src/lib.rs", "fn open(");
    let printed = run_cargo(&folder, "compare --no-llvm --cargo toy/Cargo.toml", 2).err;
    assert_has(&printed, "unclosed delimiter");
    assert_has(&printed, "--cargo toy/Cargo.toml: `cargo build` failed");
    assert_has(&folder.run("compare --no-llvm --cargo-args=-q", 2).err, "needs --cargo");
}

#[cfg(feature = "default-variants")]
#[test]
fn over_a_hundred_modules_are_weighed_in_one_variant_of_each_layout() {
    let folder = Folder::new();
    for number in 0..101 {
        folder.write(&format!("many/{number}.ll"), "@byte = global i8 0");
    }
    let printed = folder.run("compare many --no-llvm --no-dhat --sweep 0", 0);
    assert_has(&printed.err, "one variant of each layout");
    assert_has(&printed.out, "In total: 101 modules");
    let subjects = &folder.results().modules[100].subjects;
    let counted: Vec<_> = subjects.iter().map(|s| (&*s.name, s.measurements.len())).collect();
    let expected = ["dyn-folding", "tagged-folding", "enum-folding", "packed-dense"];
    assert_eq!(counted, expected.map(|name| (name, 1)));
}
