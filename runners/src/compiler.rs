//! Builds the carried C sources with the user's compiler.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::object_cache::ObjectCache;
use crate::{Error, Sources};

/// The folders that every port builds.
const COMMON: [&str; 4] = ["harness", "probes", "senders", "workloads"];
/// Only these may use the FPU unasked. Anywhere else that would show in the `fpu` channel.
const COMPUTING: &str = "workloads/splash/";
pub(crate) const FLAGS: [&str; 6] = [
    "-std=gnu11",
    "-O2",
    "-Wall",
    "-Wextra",
    "-I.",
    "-fno-math-errno",
];
pub(crate) const CLANG_REMEDY: &str =
    "install clang and lld (on Debian, `apt install clang lld`), or name a clang in CLANG";
const OUTPUT: &str = "program";
const SHOWN_LINES: usize = 20;

pub(crate) struct Compiler {
    /// The program and any arguments of its own, as in `CC="ccache gcc"`.
    pub command: Vec<String>,
    /// Given after every other flag.
    pub extra: &'static [&'static str],
    /// Lets the compute workloads use the FPU.
    pub floating: &'static [&'static str],
    /// How to get it, or mend it.
    pub remedy: &'static str,
}

/// The words of a command in the environment, if that has any.
pub(crate) fn named_in(variable: &str) -> Option<Vec<String>> {
    let named = std::env::var(variable).unwrap_or_default();
    let words: Vec<_> = named.split_whitespace().map(str::to_owned).collect();
    (!words.is_empty()).then_some(words)
}

/// Clang warns of these where it does not link.
fn is_for_linker(flag: &str) -> bool {
    ["-Wl,", "-fuse-ld=", "-static", "-nostdlib"]
        .iter()
        .any(|start| flag.starts_with(start))
}

impl Compiler {
    /// The user's clang, for the bare-metal target that `extra` names.
    pub fn clang(extra: &'static [&'static str]) -> Self {
        Self {
            command: named_in("CLANG").unwrap_or_else(|| vec!["clang".to_owned()]),
            extra,
            floating: &[],
            remedy: CLANG_REMEDY,
        }
    }

    /// Links the common sources with those in `folders`, and returns the program.
    pub fn build(
        &self,
        sources: &Sources,
        folders: &[&str],
        flags: &[&str],
        files: &[(&str, &[u8])],
    ) -> Result<Vec<u8>, Error> {
        self.link(sources, &[&COMMON, folders].concat(), flags, files)
    }

    /// Links only the sources in `folders`, which may include the named `files`.
    pub fn link(
        &self,
        sources: &Sources,
        folders: &[&str],
        flags: &[&str],
        files: &[(&str, &[u8])],
    ) -> Result<Vec<u8>, Error> {
        let flags = [flags, self.extra].concat();
        let root = tempfile::Builder::new()
            .prefix("tpbench-")
            .tempdir()
            .map_err(Error::no_room)?;
        sources.write_to(root.path()).map_err(Error::no_room)?;
        for (name, bytes) in files {
            fs::write(root.path().join(name), bytes).map_err(Error::no_room)?;
        }
        let units: Vec<_> = folders
            .iter()
            .flat_map(|folder| sources.under(folder))
            .filter(|(path, _)| path.ends_with(".c") || path.ends_with(".S"))
            .collect();
        let identity = format!("{} {}", self.name(), self.run(root.path(), ["--version"])?);
        let cache = ObjectCache::new(&identity, &flags, sources, files);
        cache.forget_old();
        let compile = |&(unit, text): &(&str, &str)| {
            let object = format!("{unit}.o");
            let mut arguments = FLAGS.to_vec();
            arguments.extend(flags.iter().filter(|flag| !is_for_linker(flag)));
            if unit.starts_with(COMPUTING) {
                arguments.extend(self.floating);
            }
            arguments.extend(["-c", unit, "-o", &object]);
            let compile = || self.run(root.path(), arguments.iter().copied()).map(drop);
            cache.provide(text, &arguments, &root.path().join(&object), compile)?;
            Ok::<_, Error>(object.clone())
        };
        let objects: Vec<_> = units.par_iter().map(compile).collect::<Result<_, _>>()?;
        let arguments = objects
            .iter()
            .map(String::as_str)
            .chain(flags.iter().copied())
            .chain(sources.link_arguments.iter().map(String::as_str));
        self.run(root.path(), arguments.chain(["-o", OUTPUT]))?;
        fs::read(root.path().join(OUTPUT)).map_err(|error| {
            Error::target(
                format!("`{}` wrote no program: {error}", self.name()),
                self.remedy,
            )
        })
    }

    /// The first line of its `--version`.
    pub fn version(&self) -> Result<String, Error> {
        let text = self.run(Path::new("."), ["--version"])?;
        Ok(text.lines().next().unwrap_or_default().to_owned())
    }

    fn name(&self) -> String {
        self.command.join(" ")
    }

    fn run<'a>(
        &self,
        folder: &Path,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<String, Error> {
        let output = Command::new(&self.command[0])
            .args(&self.command[1..])
            .args(arguments)
            .current_dir(folder)
            .stdin(Stdio::null())
            .output()
            .map_err(|error| {
                let message = format!("cannot run the C compiler `{}`: {error}", self.name());
                Error::target(message, self.remedy)
            })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let shown: Vec<_> = complaint.lines().take(SHOWN_LINES).collect();
        let message = format!(
            "the C compiler `{}` failed\n{}",
            self.name(),
            shown.join("\n")
        );
        Err(Error::target(message, self.remedy))
    }
}
