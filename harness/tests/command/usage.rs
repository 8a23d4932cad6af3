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
    for command in ["", "compare", "measure", "print", "guard", "diff", "report", "completions"] {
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
