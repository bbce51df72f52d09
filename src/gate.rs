//! `tpbench gate`: judges a run against a policy.

use std::path::PathBuf;
use std::process::ExitCode;

use tpbench_datasets::RunDir;
use tpbench_gate::{Day, judge};

use crate::failure::Failure;
use crate::{output, policy};

#[derive(clap::Args)]
pub struct Args {
    /// The run to judge
    run: PathBuf,
    /// The rules; `tpbench policy RUN` writes a first set
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// An earlier run on the same machine; give several, to show how much runs vary
    #[arg(long, value_name = "RUN")]
    baseline: Vec<PathBuf>,
    /// Report, and exit with 0 whatever is found
    #[arg(long)]
    advisory: bool,
    /// Print the decision as JSON in place of the summary
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<ExitCode, Failure> {
    let mut policy = policy::read(&args.policy)?;
    policy.advisory |= args.advisory;
    let load = |path| RunDir::load(path).map(|(_, results)| results);
    let baselines = args
        .baseline
        .iter()
        .map(load)
        .collect::<Result<Vec<_>, _>>()?;
    let run = load(&args.run)?;
    let decision = judge(&policy, &run, &baselines, Day::today());
    output::print_json(&decision)?;
    Ok(decision.exit_code().into())
}
