//! `tpbench port`: the skeleton, the sources and the conformance check of a port of the user's.

use std::path::PathBuf;

use tpbench_datasets::{Error, TargetFile};
use tpbench_reports::text::printable;
use tpbench_runners::{Export, Finding, Skeleton, State, check_port};

use crate::output;
use crate::sources::sources;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the skeleton of a port, or of a channel
    New {
        /// Where to write the C file and the target file
        dir: PathBuf,
        /// The port's instruction set: x86_64, aarch64, arm or riscv64
        #[arg(long, default_value = std::env::consts::ARCH)]
        isa: String,
        /// Write a sender and a probe of this name, in place of a port
        #[arg(long, value_name = "NAME", conflicts_with = "isa")]
        channel: Option<String>,
    },
    /// Write the probes, senders and workloads as sources for your own build system
    Export {
        /// Where to write them; files of yours are never replaced
        dir: PathBuf,
        /// The instruction set: x86_64, aarch64, arm or riscv64
        #[arg(long)]
        isa: String,
        /// Leave out what needs a floating-point unit
        #[arg(long)]
        no_fpu: bool,
        /// Add the channels that this target file declares
        #[arg(long, value_name = "FILE")]
        target: Option<String>,
    },
    /// Test a port's records, timer, switching, memory and planted control
    Check {
        /// The port's target file
        #[arg(long, value_name = "FILE")]
        target: String,
        /// The scenario to check it in [default: the first default one]
        #[arg(long, value_name = "NAME")]
        scenario: Option<String>,
        /// The channels to plant [default: l1d and the file's own]
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        channel: Vec<String>,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
}

pub fn main(args: Args) -> Result<(), Error> {
    let sources = sources();
    match args.action {
        Action::New { dir, isa, channel } => {
            let (skeleton, command) = match &channel {
                Some(name) => (
                    Skeleton::of_channel(&sources, name)?,
                    format!("run --channel {name}"),
                ),
                None => (Skeleton::of_port(&sources, &isa)?, "port check".to_owned()),
            };
            let [code, target] = skeleton.write(&dir)?;
            let (code, target) = (code.display(), target.display());
            output::print(&format!(
                "Fill in {code} and {target}, and then:\n\n    tpbench {command} --target {target}\n"
            ))
        }
        Action::Export {
            dir,
            isa,
            no_fpu,
            target,
        } => {
            let file = target.map(|name| TargetFile::find(&name, &sources));
            let export = Export::new(&sources, file.transpose()?.as_ref(), &isa, !no_fpu)?;
            let count = export.write(&dir)?;
            output::print(&format!(
                "{} has {count} files. Compile those in sources.txt with flags.txt, or include \
                 sources.mk.\n",
                dir.display()
            ))
        }
        Action::Check {
            target,
            scenario,
            channel,
            json,
        } => {
            let file = TargetFile::find(&target, &sources)?;
            let (mut findings, mut printed) = (Vec::new(), Ok(()));
            check_port(&file, &sources, scenario.as_deref(), &channel, |finding| {
                if !json && printed.is_ok() {
                    printed = output::print(&line(&finding));
                }
                findings.push(finding);
            })?;
            printed?;
            if json {
                output::print_json(&findings)?;
            }
            conclude(&file.name, &findings, json)
        }
    }
}

fn line(found: &Finding) -> String {
    let state = match found.state {
        State::Ok => "ok",
        State::Limited => "limited",
        State::Failed => "FAILED",
    };
    let row =
        |state: &str, what: &str, text: &str| format!("{state:8} {what:13} {}\n", printable(text));
    let mut text = row(state, &found.what, &found.finding);
    if !found.remedy.is_empty() {
        text += &row("", "", &format!("help: {}", found.remedy));
    }
    text
}

fn conclude(name: &str, findings: &[Finding], json: bool) -> Result<(), Error> {
    let failed = findings.iter().filter(|found| found.state == State::Failed);
    match &*failed.map(|found| &*found.what).collect::<Vec<_>>() {
        [] if json => Ok(()),
        [] => output::print(&format!("\nThe port {name} conforms.\n")),
        failed => Err(Error::target(
            format!("the port {name} fails the check of {}", failed.join(", ")),
            "mend that and check again, since later checks build on it",
        )),
    }
}
