//! `tpbench doctor`: whether a target can run here, and with what limits.

use tpbench_reports::terminal::table;
use tpbench_runners::{Check, Choices, Plan, TargetFile, check_target};

use crate::failure::Failure;
use crate::on::On;
use crate::output;
use crate::sources::sources;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in target or a target file
    #[arg(long, value_name = "NAME|FILE", default_value = "linux")]
    target: String,
    /// Where the image runs [default: board if the target file describes one, else model]
    #[arg(long, value_name = "WHERE")]
    on: Option<On>,
    /// The Linux image to boot, or the installed seL4 to check [default for seL4: $SEL4_PREFIX]
    #[arg(long, value_name = "PATH")]
    kernel: Option<std::path::PathBuf>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<(), Failure> {
    let sources = sources();
    let file = TargetFile::find(&args.target, &sources)?;
    let choices = Choices {
        on: args.on.map(Into::into),
        kernel: args.kernel,
        ..Choices::default()
    };
    let plan = Plan::new(file, &choices)?;
    let checks = check_target(&plan, &sources)?;
    if args.json {
        return output::print_json(&checks);
    }
    let row = |check: Check| {
        let state = if check.ok { "ok" } else { "limited" };
        vec![state.to_owned(), check.what, check.finding]
    };
    let rows: Vec<_> = checks.into_iter().map(row).collect();
    output::print(&format!(
        "{}\nThe target {} can run.\n",
        table(&[], &rows),
        plan.file.name
    ))
}
