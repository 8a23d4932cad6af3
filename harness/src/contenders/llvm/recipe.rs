//! How the probe's sources are compiled against one build of LLVM.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use super::parts::{self, Part};
use super::{Build, Fields, headers};
use crate::process::{child, interrupt, private};

#[derive(Debug)]
pub(super) struct Recipe {
    /// The compiler, and its flags in front of the source.
    compile: Vec<String>,
    link: Vec<String>,
    library_files: Vec<PathBuf>,
}

pub(super) struct Compiled {
    pub(super) file: PathBuf,
    pub(super) left_out: Vec<&'static Part>,
}

impl Recipe {
    /// For programs that need these of LLVM's components.
    pub(super) fn new(llvm: &Build, components: &[&str]) -> Result<Self> {
        let for_components = |flag| llvm.ask_list(&[&[flag], components].concat());

        let chosen = env::var("CXX").ok().and_then(|words| shlex::split(&words));
        let mut compile = chosen.filter(|words| !words.is_empty()).unwrap_or(vec!["c++".into()]);
        compile.extend(llvm.ask_list(&["--cxxflags"])?);
        compile.extend(["-O2".into(), "-w".into()]);
        // Much of a walk is inline code from the headers, which must be built as LLVM's own was.
        if !llvm.has_assertions()? {
            compile.push("-DNDEBUG".into());
        }

        let mut link = llvm.ask_list(&["--ldflags"])?;
        // The debug info of a build tree's static libraries can run to gigabytes.
        link.push("-Wl,--strip-debug".into());
        link.extend(for_components("--libs")?);
        link.extend(for_components("--system-libs")?);
        link.extend(["-Xlinker", "-rpath", "-Xlinker", &llvm.libraries].map(String::from));
        let library_files = for_components("--libfiles")?.into_iter().map(Into::into).collect();
        Ok(Self { compile, link, library_files })
    }

    /// Changes when the flags or the libraries do. A header that changes alone leaves it as it is,
    /// since a probe from before that change is the one that fits the libraries.
    pub(super) fn stamp(&self) -> Result<String> {
        let mut stamp = format!("{self:#?}\n");
        for library in &self.library_files {
            let file = fs::metadata(library)
                .with_context(|| format!("cannot find {}", library.display()))?;
            stamp += &format!("{} bytes, {:?}\n", file.len(), file.modified()?);
        }
        Ok(stamp)
    }

    /// Refuses a build tree whose checkout has changed since it was built. For an installation, a
    /// newer header is only a doubt, which is returned.
    pub(super) fn check_headers(
        &self,
        llvm: &Build,
        scratch: &Path,
        name: &str,
    ) -> Result<Option<String>> {
        let source = scratch.join(name).with_extension("cpp");
        let rule = self.run(self.compiler(scratch).arg("-MM").arg(source))?;
        let mut included = headers::in_make_rule(&String::from_utf8_lossy(&rule));
        included.retain(|header| !header.starts_with(scratch));
        let Some(header) = headers::newer_than(&self.library_files, &included)? else {
            return Ok(None);
        };
        let cause =
            format!("{} is newer than the libraries in {}", header.display(), llvm.libraries);
        // Copying or unpacking an installation dates its files anew, in any order.
        if llvm.is_installed() {
            return Ok(Some(format!("{cause}: if it was edited, the figures are wrong")));
        }
        bail!(
            "{cause}, so the probe would not see the classes that they hold\n\
             Build that LLVM again. For a before and after, give each build its own checkout \
             (`git worktree add`), or weigh the old build once before you patch: its probe is kept."
        )
    }

    /// Compiles `NAME.cpp` to the program `NAME` beside it.
    pub(super) fn program(&self, scratch: &Path, name: &str) -> Result<Compiled> {
        self.compile(scratch, name, &self.link)
    }

    pub(super) fn fields(&self, scratch: &Path) -> Result<Fields> {
        let version = self.run(self.compiler(scratch).arg("--version"))?;
        let is_clang = String::from_utf8_lossy(&version).contains("clang");
        // Both compilers leave out a class that they expect another file to describe.
        let every_class = if is_clang { "-fstandalone-debug" } else { "-femit-class-debug-always" };
        let flags =
            ["-O0", "-gdwarf-5", "-gno-split-dwarf", "-gz=none", every_class, "-shared", "-fPIC"];
        let library = self.compile(scratch, "fields", &flags.map(String::from))?;
        Fields::from_debug_info(&library.file)
    }

    /// Tries again without each part that has an error.
    fn compile(&self, scratch: &Path, name: &str, flags: &[String]) -> Result<Compiled> {
        let mut compiled = Compiled { file: scratch.join(name), left_out: Vec::new() };
        loop {
            let mut compiler = self.compiler(scratch);
            compiler.args(compiled.left_out.iter().map(|part| part.flag));
            compiler
                .arg(compiled.file.with_extension("cpp"))
                .arg("-o")
                .arg(&compiled.file)
                .args(flags);
            let Err(cause) = self.run(&mut compiler) else { return Ok(compiled) };
            interrupt::check()?;
            // The error quotes only the end of the messages.
            let messages = compiler.arg("-fsyntax-only").stderr(Stdio::piped()).output();
            let messages = messages.map(|done| done.stderr).unwrap_or_default();
            let mut blamed = parts::blamed_in(&String::from_utf8_lossy(&messages));
            blamed.retain(|part| !compiled.left_out.contains(part));
            if blamed.is_empty() {
                return Err(cause);
            }
            compiled.left_out.extend(blamed);
        }
    }

    fn compiler(&self, scratch: &Path) -> Command {
        let mut command = Command::new(&self.compile[0]);
        command.args(&self.compile[1..]);
        // A compiler that is killed leaves its temporary files.
        command.env("TMPDIR", scratch);
        private::restrict_files_of(&mut command);
        command
    }

    fn run(&self, compiler: &mut Command) -> Result<Vec<u8>> {
        child::run(compiler, None)
            .with_context(|| format!("the C++ compiler (CXX) is `{}`", self.compile[0]))
    }
}
