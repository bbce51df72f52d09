//! Writes the harness, the channels and the workloads for the user's own build system.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::{fs, io};

use tpbench_datasets::{Error, Sources, TargetFile, sha256, short_hash};

use super::compiler::write_file;

/// Compiled on every instruction set.
const COMMON: [&str; 5] = ["harness", "probes", "senders", "workloads", "ports/outside"];
const HEADERS: [&str; 2] = ["ports/port.h", "ports/newlib/payload.h"];
const ARCH_HEADERS: [&str; 3] = ["arch/arch.h", "arch/function.h", "arch/words.h"];
/// Exported but not listed, since a kernel usually has its own.
const SPARE: &str = "ports/freestanding";
const LINUX_ONLY: &str = "/counters.c";
const STAND_IN: &str = "ports/outside/no-fpu.c";
const FLAGS: &str = "-std=gnu11 -O2 -fno-math-errno";
/// The hash of each file that an export wrote, in the format of `sha256sum`.
const MANIFEST: &str = "exported.sha256";

fn needs_fpu(path: &str) -> bool {
    let computes = path.starts_with("workloads/splash/") && path.ends_with(".c");
    computes && path != "workloads/splash/radix.c"
        || ["probes/fpu.c", "senders/fpu.c"].contains(&path)
}

/// These sources with nothing in them that needs an FPU, and the file that stands in for that.
pub fn without_fpu(sources: &Sources) -> (Sources, &'static str) {
    let absent = sources.under("").filter(|(path, _)| needs_fpu(path));
    let rest = absent.fold(sources.clone(), |rest, (path, _)| rest.with(path, ""));
    (rest, STAND_IN)
}

pub fn check_isa(isa: &str, sources: &Sources) -> Result<(), Error> {
    let paths = sources.under("arch").map(|(path, _)| path);
    let known: Vec<_> = paths
        .filter_map(|path| path.strip_prefix("arch/")?.strip_suffix("/timed.S"))
        .collect();
    match known.contains(&isa) {
        true => Ok(()),
        false => Err(Error::unknown("instruction set", isa, known)),
    }
}

/// Tells these sources from those of any other release, and from those with other channels.
pub fn stamp(sources: &Sources) -> u64 {
    let folders = COMMON.iter().chain(&HEADERS).chain(&["arch"]);
    let files = folders.flat_map(|folder| sources.under(folder));
    let lines = files.map(|(path, text)| format!("{path} {}\n", sha256(text)));
    short_hash(lines.collect::<String>())
}

/// The files of one export, by their paths.
pub struct Export(BTreeMap<String, String>);

impl Export {
    /// Has the own channels of `file`, if one is given.
    pub fn new(
        sources: &Sources,
        file: Option<&TargetFile>,
        isa: &str,
        fpu: bool,
    ) -> Result<Self, Error> {
        check_isa(isa, sources)?;
        let sources = file.map_or_else(|| sources.clone(), |file| file.with_own_channels(sources));
        let arch = format!("arch/{isa}");
        let folders = [&COMMON[..], &HEADERS, &ARCH_HEADERS, &[&arch, SPARE]].concat();
        let mut files: BTreeMap<_, _> = (folders.iter().flat_map(|folder| sources.under(folder)))
            .filter(|(path, _)| !path.ends_with(LINUX_ONLY))
            .filter(|(path, _)| (!fpu || *path != STAND_IN) && (fpu || !needs_fpu(path)))
            .map(|(path, text)| (path.to_owned(), text.to_owned()))
            .collect();
        let stamp = format!(
            "/* Tells tpbench {} that the program has its sources. */\n#include <stdint.h>\n\n\
             const uint64_t tp_export_stamp = {:#x}u;\n",
            env!("CARGO_PKG_VERSION"),
            stamp(&sources)
        );
        files.insert("ports/outside/stamp.c".to_owned(), stamp);

        let is_unit = |path: &&String| path.ends_with(".c") || path.ends_with(".S");
        let units = files.keys().filter(is_unit);
        let units: Vec<_> = units.filter(|path| !path.starts_with(SPARE)).collect();
        let listed = |wanted: fn(&str) -> bool| -> String {
            let units = units.iter().filter(|path| wanted(path));
            let line = |path| format!(" \\\n    $(TPBENCH_DIR){path}");
            units.map(line).collect()
        };
        let makefile = format!(
            "# Include this, and link TPBENCH_SOURCES with your port.\n\
             TPBENCH_DIR := $(dir $(lastword $(MAKEFILE_LIST)))\n\
             TPBENCH_CFLAGS := {FLAGS} -I$(TPBENCH_DIR)\n\
             TPBENCH_SOURCES :={}\n\n\
             # Only these of them compute with doubles.\n\
             TPBENCH_FPU_SOURCES :={}\n",
            listed(|_| true),
            listed(|path| path.starts_with("workloads/") && needs_fpu(path)),
        );
        let list = units.iter().map(|path| format!("{path}\n")).collect();
        files.extend([
            ("sources.mk".to_owned(), makefile),
            ("sources.txt".to_owned(), list),
            ("flags.txt".to_owned(), format!("{FLAGS} -I.\n")),
        ]);
        Ok(Self(files))
    }

    /// Replaces only what an earlier export wrote and nobody has changed. A file that stays the
    /// same keeps its time, so that the user's build has nothing to do. Returns how many there are.
    pub fn write(&self, folder: &Path) -> Result<usize, Error> {
        let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
        let is_inside = |path: &str| {
            let mut parts = Path::new(path).components();
            parts.all(|part| matches!(part, Component::Normal(_)))
        };
        let earlier: BTreeMap<_, _> = (manifest.lines())
            .filter_map(|line| line.split_once("  ").map(|(hash, path)| (path, hash)))
            .filter(|(path, _)| is_inside(path))
            .collect();
        let found = |path: &str| {
            let path = folder.join(path);
            let is_file = path.symlink_metadata().ok()?.is_file();
            let bytes = is_file.then(|| fs::read(path).ok()).flatten();
            Some(bytes.map(sha256).unwrap_or_default())
        };
        let is_ours = |path: &str| found(path).as_deref() == earlier.get(path).copied();
        let changed: Vec<_> = (self.0.iter())
            .filter(|(path, text)| found(path) != Some(sha256(text)))
            .collect();
        let mut paths = changed.iter().map(|(path, _)| path.as_str());
        let taken = paths.find(|path| found(path).is_some() && !is_ours(path));
        let foreign = (found(MANIFEST).is_some() && earlier.is_empty()).then_some(MANIFEST);
        if let Some(path) = taken.or(foreign) {
            let path = folder.join(path).display().to_string();
            return Err(Error::usage(
                format!("{path} is not as an export left it, so nothing was written"),
                "move your version away, or export to another folder",
            ));
        }
        let write = || -> io::Result<()> {
            for (path, text) in &changed {
                write_file(&folder.join(path), text.as_bytes())?;
            }
            for path in earlier.keys() {
                if !self.0.contains_key(*path) && is_ours(path) {
                    fs::remove_file(folder.join(path))?;
                }
            }
            let line = |(path, text)| format!("{}  {path}\n", sha256(text));
            let lines: String = self.0.iter().map(line).collect();
            fs::write(folder.join(MANIFEST), lines)
        };
        write().map_err(|error| {
            Error::usage(
                format!("cannot export to {}: {error}", folder.display()),
                "name a folder that you may write to",
            )
        })?;
        Ok(self.0.len())
    }
}
