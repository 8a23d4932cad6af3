use std::process::Stdio;

use super::*;

#[test]
fn variants_are_listed_one_a_line_with_the_name_first() {
    let printed = Folder::new().run("variants", 0);
    let names: Vec<_> = printed.out.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, variants());
}

#[test]
fn a_mistyped_variant_gets_a_suggestion() {
    let name = variants()[0];
    let printed = Folder::new().run(&format!("compare --variants {}", name.replace('-', "_")), 2);
    assert_has(&printed.err, &format!("did you mean `{name}`"));
}

#[test]
fn each_command_that_takes_arguments_has_examples() {
    for command in
        ["", "compare", "measure", "print", "opt", "guard", "diff", "report", "completions"]
    {
        assert_has(&Folder::new().run(&format!("{command} --help"), 0).out, "Example");
    }
}

#[test]
fn completions_offer_the_variants() {
    assert_has(&Folder::new().run("completions bash", 0).out, variants()[0]);
}

#[test]
fn all_variants_print_the_same_text() {
    let folder = Folder::new();
    let text = folder.run("print shapes.ll", 0).out;
    assert_has(&text, "%area = mul nsw i32 %width, %height");
    for variant in variants() {
        assert_eq!(folder.run(&format!("print shapes.ll --variant {variant}"), 0).out, text);
    }
}

#[test]
fn opt_prints_the_module_after_the_passes_and_their_report_apart() {
    let folder = Folder::new();
    let getter = |name: &str, ty: &str| {
        format!(
            "define internal ptr @{name}(ptr %p, i64 %i) unnamed_addr {{
               %at = getelementptr {ty}, ptr %p, i64 %i
               ret ptr %at
             }}
             @{name}.user = global ptr @{name}\n"
        )
    };
    folder.write("twins.ll", &(getter("a", "float") + &getter("b", "i32")));
    let merged = folder.run("opt twins.ll --passes mergefunc", 0);
    assert_eq!(merged.out.matches("define ").count(), 1, "{}", merged.out);
    assert_has(&merged.err, "mergefunc");
    let control = folder.run("opt twins.ll --passes mergefunc --no-offsets", 0);
    assert_eq!(control.out, folder.run("print twins.ll", 0).out);
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("print shapes.ll").stdout(Stdio::from(writer)).output().unwrap();
    assert_eq!(Printed::with_status(output, 0).err, "");
}

#[test]
fn no_color_wins_and_a_files_name_cannot_steer_the_terminal() {
    let folder = Folder::new();
    let error = |variables: &[(&str, &str)]| {
        let mut command = folder.command("print '\u{1b}[2Jabsent.ll'");
        command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").envs(variables.iter().copied());
        Printed::with_status(command.output().unwrap(), 2).err
    };
    let coloured = error(&[]);
    assert!(coloured.contains('\u{1b}') && !coloured.contains("\u{1b}[2J"), "{coloured:?}");
    assert!(!error(&[("NO_COLOR", "1")]).contains('\u{1b}'));
}
