//! Temporary files are for their owner alone, and a replaced file keeps its mode.

use std::os::unix::fs::PermissionsExt;

use super::*;

impl Folder {
    fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().permissions().mode() & 0o777
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }

    /// With `tmp` as its TMPDIR, and the module on standard input too.
    #[track_caller]
    fn run_with_umask(&self, umask: &str, line: &str) {
        fs::create_dir_all(self.path("tmp")).unwrap();
        let script = format!("umask {umask}; exec \"$0\" {line} <shapes.ll");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_irweigh")]).current_dir(&self.0);
        command.env("TMPDIR", self.path("tmp")).env_remove("GITHUB_STEP_SUMMARY");
        Printed::with_status(command.output().unwrap(), 0);
    }

    /// The option for a subject that runs this command in the middle of a run.
    fn subject_that_runs(&self, command: &str) -> String {
        self.write("subject", &format!("{command}\n{}", subject_with_nodes_of(8)));
        subject_option("sh subject")
    }
}

#[test]
fn all_that_lies_in_tmpdir_is_private_whatever_the_umask() {
    for umask in ["000", "022", "277"] {
        let folder = Folder::new();
        fs::create_dir(folder.path("out")).unwrap();
        let subject = folder.subject_that_runs("find tmp/* -exec ls -ld {} + >seen");
        let line = format!("compare - --variants none --no-llvm --runs 0 --out out {subject}");
        folder.run_with_umask(umask, &line);
        let seen = folder.read("seen");
        let mut modes: Vec<_> = seen.lines().map(|line| &line[..10]).collect();
        modes.sort_unstable();
        modes.dedup();
        assert_eq!(modes, ["-rw-------", "drwx------"], "{seen}");
    }
}

#[test]
fn a_blessed_baseline_keeps_its_mode() {
    let folder = Folder::new();
    let bless = format!("guard shapes.ll --bless --variants {}", variants()[0]);
    folder.run_with_umask("022", &bless);
    assert_eq!(folder.mode("irweigh-baseline.toml"), 0o644);
    for (umask, mode) in [("000", 0o600), ("077", 0o664)] {
        folder.set_mode("irweigh-baseline.toml", mode);
        folder.write("shapes.ll", &format!("{SHAPES}@more = global i32 {mode}\n"));
        folder.run_with_umask(umask, &bless);
        assert_eq!(folder.mode("irweigh-baseline.toml"), mode);
    }
}

#[test]
fn a_run_keeps_the_modes_of_the_earlier_one_and_is_private_until_it_replaces_it() {
    let folder = Folder::new();
    let subject = folder.subject_that_runs("ls -ld out/irweigh-unfinished >seen");
    let variant = variants()[0];
    let compare = format!("compare shapes.ll --variants {variant} --no-llvm --no-dhat --runs 0");
    folder.run_with_umask("022", &format!("{compare} --out out"));
    assert_eq!(folder.mode("out/index.html"), 0o644);

    let modes = [("out/results.json", 0o600), ("out/index.html", 0o640), ("out/times.csv", 0o664)];
    modes.iter().for_each(|&(name, mode)| folder.set_mode(name, mode));
    for line in [&format!("{compare} {subject}"), "report out"] {
        folder.run_with_umask("022", &format!("{line} --out out"));
        assert_eq!(modes.map(|(name, _)| (name, folder.mode(name))), modes, "{line}");
    }
    assert_has(&folder.read("seen"), "drwx------");
}
