//! However irweigh ends, it leaves no process and no temporary file.

use std::io::Write;
use std::process::Stdio;

use super::*;

fn with_empty_tmpdir() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("tmp")).unwrap();
    folder
}

fn temporary_files(folder: &Folder) -> usize {
    fs::read_dir(folder.path("tmp")).unwrap().count()
}

#[test]
fn a_subjects_background_children_end_with_it() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let answer = subject_with_nodes_of(16);
    folder.write("weigh", &format!("exec 3>pipe; (sleep 20; echo alive >&3) & {answer}"));
    let mut command = folder.command("what-if shapes.ll --subject 'mine=sh weigh'");
    let running = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The pipe closes when the last process that holds it has gone.
    assert_eq!(folder.read("pipe"), "");
    Printed::with_status(running.wait_with_output().unwrap(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_subject_ends_even_when_irweigh_is_killed() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    folder.write("weigh", "exec 3>pipe; kill -KILL $PPID; sleep 20 3>&-; echo alive >&3");
    let mut command = folder.command("what-if shapes.ll --subject 'mine=sh weigh'");
    let mut running = command.env("TMPDIR", folder.path("")).spawn().unwrap();
    assert_eq!(folder.read("pipe"), "");
    assert_eq!(running.wait().unwrap().code(), None);
}

#[test]
fn a_signal_while_standard_input_is_read_leaves_no_file() {
    let folder = with_empty_tmpdir();
    let mut command = folder.command("measure -");
    command.env("TMPDIR", folder.path("tmp")).stdin(Stdio::piped()).stderr(Stdio::null());
    let mut running = command.spawn().unwrap();
    // More than a pipe holds, so irweigh is reading when this returns.
    let mut input = running.stdin.take().unwrap();
    input.write_all(&vec![b'\n'; 4 << 20]).unwrap();
    assert!(temporary_files(&folder) > 0);
    // SAFETY: the process is our child, and has not been waited for.
    #[allow(unsafe_code)]
    unsafe {
        libc::kill(running.id() as libc::pid_t, libc::SIGTERM)
    };
    assert_eq!(running.wait().unwrap().code(), Some(130));
    assert_eq!(temporary_files(&folder), 0);
}

#[test]
fn no_room_for_a_temporary_file_is_named_and_leaves_none() {
    let folder = with_empty_tmpdir();
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -f 8; exec \"$0\" measure :sample", env!("CARGO_BIN_EXE_irweigh")]);
    let output = command.env("TMPDIR", folder.path("tmp")).output().unwrap();
    assert_has(&Printed::with_status(output, 2).err, "TMPDIR");
    assert_eq!(temporary_files(&folder), 0);
}

#[test]
fn a_file_past_the_limit_is_refused_by_every_command() {
    let folder = Folder::new();
    let huge = fs::File::create(folder.path("huge.ll")).unwrap();
    huge.set_len(irweigh_core::limits::INPUT_BYTES + 1).unwrap();
    for line in ["measure", "compare --no-llvm", "guard --bless", "what-if --no-llvm"] {
        assert_has(&folder.run(&format!("{line} huge.ll"), 2).err, "limit");
    }
}
