//! The probe program with Mastik's probes in place of ours.
//!
//! Mastik is GPL. It is linked only into a program that lives in memory for the length of a run.

use std::path::Path;

use tpbench_datasets::mastik::{CHANNELS, INSTALL, LIBRARY, check_host, find};
use tpbench_datasets::{Error, Mastik, Sources, TargetFile};

use crate::toolchain::compiler::FLAGS;
use crate::toolchain::linux::{Toolchain, host_architecture, native_compiler};
use crate::transports::process::Process;

/// For once our own program has been built, so that the compiler is not at fault.
pub fn build(file: &TargetFile, mastik: &Mastik, sources: &Sources) -> Result<Process, Error> {
    check_host(file)?;
    let mut compiler = native_compiler();
    compiler.link_arguments = link_arguments(mastik, sources)?;
    let program = Toolchain::of(host_architecture()?).build(&compiler, sources);
    Process::new(&program.map_err(|error| {
        let message = format!("cannot build the probes against this Mastik: {error}");
        Error::usage(message, INSTALL)
    })?)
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
