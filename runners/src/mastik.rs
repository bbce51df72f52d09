//! The user's Mastik as a second set of probes, which repeat `raw` under the name `mastik`.
//!
//! Mastik is GPL. It is linked only into a program that lives in memory for the length of a run.

use std::path::Path;
use std::{env, fs};

use sha2::{Digest, Sha256};
use tpbench_datasets::{Cell, MASTIK, Mastik, Settings, Target};

use crate::compiler::FLAGS;
use crate::linux::Linux;
use crate::port::Port;
use crate::{Backend, Choices, Error, Job, Launch, Plan, Scenario, Sources, TargetFile, Trial};

/// The channels that `ports/mastik` has a probe for.
const CHANNELS: [&str; 4] = ["l1d", "l1i", "l2", "llc"];
const REPEATED: &str = "raw";
const LIBRARY: &str = "lib/libmastik.a";
const HEADERS: [&str; 5] = ["l1.h", "l1i.h", "l2.h", "l3.h", "mm.h"];
const INSTALL: &str =
    "give the prefix that Mastik's `make install` filled; docs/mastik.md says what it must hold";

/// Checks `--mastik`, and puts a cell for Mastik after each one that it can repeat.
pub(crate) fn choose(
    file: &TargetFile,
    choices: &Choices,
    cells: &mut Vec<Cell>,
) -> Result<Option<Mastik>, Error> {
    let Some(prefix) = &choices.mastik else {
        return Ok(None);
    };
    if !runs_here(file) {
        return Err(elsewhere());
    }
    let is_repeated = |cell: &Cell| cell.scenario == REPEATED && CHANNELS.contains(&&*cell.channel);
    if !cells.iter().any(is_repeated) {
        return Err(Error::usage(
            "this run has nothing that --mastik applies to",
            format!("measure one of {} in `{REPEATED}`", CHANNELS.join(", ")),
        ));
    }
    let with_repeat = |cell: &Cell| {
        let repeat = is_repeated(cell).then(|| Cell {
            channel: cell.channel.clone(),
            scenario: MASTIK.to_owned(),
        });
        [cell.clone()].into_iter().chain(repeat)
    };
    *cells = cells.iter().flat_map(with_repeat).collect();
    find(prefix).map(Some)
}

fn elsewhere() -> Error {
    Error::usage(
        "Mastik runs only on the x86-64 Linux machine that runs tpbench",
        "leave out --mastik, or use --target linux on such a machine",
    )
}

fn runs_here(file: &TargetFile) -> bool {
    matches!(file.port, Port::Linux) && env::consts::ARCH == "x86_64" && file.device.is_none()
}

fn find(prefix: &Path) -> Result<Mastik, Error> {
    let lacks = |part: &str| {
        let message = format!("{} is no installed Mastik: {part}", prefix.display());
        Error::usage(message, INSTALL)
    };
    let headers = HEADERS.map(|name| format!("include/mastik/{name}"));
    let mut parts = [LIBRARY].into_iter().chain(headers.iter().map(|h| &**h));
    if let Some(part) = parts.find(|part| !prefix.join(part).is_file()) {
        return Err(lacks(&format!("it has no file {part}")));
    }
    let unreadable = |error| lacks(&format!("cannot read {LIBRARY}: {error}"));
    let library = fs::read(prefix.join(LIBRARY)).map_err(unreadable)?;
    // A thin archive only names its objects, so its hash would not stand for them.
    if !library.starts_with(b"!<arch>\n") {
        return Err(lacks(&format!("{LIBRARY} is not a static library")));
    }
    let absolute = prefix.canonicalize().map_err(unreadable)?;
    Ok(Mastik {
        prefix: absolute.into_os_string().into_string().map_err(|path| {
            let message = format!("the path {} is not UTF-8", path.display());
            Error::usage(message, "rename it")
        })?,
        library_sha256: format!("{:x}", Sha256::digest(library)),
    })
}

/// Gives the file the scenario that Mastik's cells name. Its terms are those of `raw`.
pub(crate) fn add_scenario(file: &mut TargetFile, settings: &Settings) -> Result<(), Error> {
    if settings.mastik.is_none() {
        return Ok(());
    }
    if file.scenario(MASTIK).is_ok() {
        return Err(Error::usage(
            format!("{} has a scenario of its own called `{MASTIK}`", file.name),
            "rename it, since --mastik stores its results under that name",
        ));
    }
    let scenario = Scenario {
        name: MASTIK.to_owned(),
        default: false,
        // A control that ran in the baseline would try our probe.
        removes: Vec::new(),
        ..file.scenario(REPEATED)?.clone()
    };
    file.scenarios.push(scenario);
    Ok(())
}

/// What turns the link of our probe program into that of Mastik's. The glue includes Mastik's
/// headers, so it is compiled in that step, which the object cache never sees.
fn link_arguments(mastik: &Mastik, sources: &Sources) -> Result<Vec<String>, Error> {
    let prefix = &mastik.prefix;
    if find(Path::new(prefix))?.library_sha256 != mastik.library_sha256 {
        return Err(Error::usage(
            format!("{prefix}/{LIBRARY} changed since this run began"),
            "put that library back, or start a new run with another --out",
        ));
    }
    let glue = sources.under("ports/mastik").map(|(path, _)| path);
    let mut arguments = Vec::from(FLAGS.map(String::from));
    arguments.extend(["-isystem".to_owned(), format!("{prefix}/include")]);
    arguments.extend(glue.filter(|path| path.ends_with(".c")).map(String::from));
    arguments.extend([format!("{prefix}/{LIBRARY}"), "-Wl,--wrap=mmap".to_owned()]);
    arguments.extend(CHANNELS.map(|name| format!("-Wl,--wrap=tp_probe_{name}")));
    Ok(arguments)
}

/// The `linux` back end twice over: with our probes, and with Mastik's.
pub(crate) struct Beside {
    ours: Linux,
    theirs: Linux,
    /// Ends Mastik's set-up before the job would count as stalled.
    setup_ms: u64,
}

impl Beside {
    pub fn open(plan: &Plan, mastik: &Mastik, sources: &Sources) -> Result<Self, Error> {
        if !runs_here(&plan.file) {
            return Err(elsewhere());
        }
        let mut linked = sources.clone();
        linked.link_arguments = link_arguments(mastik, sources)?;
        let ours = Linux::open(&plan.file, sources)?;
        // Ours has just been built, so the compiler is not at fault.
        let theirs = ours.with_program(&plan.file, &linked).map_err(|error| {
            let message = format!("cannot build the probes against this Mastik: {error}");
            Error::usage(message, INSTALL)
        })?;
        Ok(Self {
            ours,
            theirs,
            setup_ms: u64::from(plan.file.stall_seconds) * 500,
        })
    }
}

impl Backend for Beside {
    fn target(&self) -> &Target {
        self.ours.target()
    }

    fn is_hosted(&self) -> bool {
        true
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        self.ours.resume(earlier)?;
        self.theirs.resume(earlier)
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        if job.scenario.name != MASTIK {
            return self.ours.start(job);
        }
        let mut job = job.clone();
        job.params.insert("setup_ms".to_owned(), self.setup_ms);
        self.theirs.start(&job)
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        self.ours.start_trial(trial)
    }
}
