//! `tpbench report`: compares runs in a static site.

mod recipe;

use std::path::{Path, PathBuf};

use tpbench_datasets::RESULTS;
use tpbench_reports::site;

use crate::failure::Failure;
use crate::{checked, output};

#[derive(clap::Args)]
pub struct Args {
    /// Run directories, or published datasets such as paper:time-protection-sabre. Differences are
    /// marked against the first run
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The site's folder: new, empty or an earlier site
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn main(args: Args) -> Result<(), Failure> {
    site::restore(&args.out)?;
    for run in args.runs.iter().filter(|path| path.join(RESULTS).exists()) {
        checked::unedited(run)?;
    }
    let files = site::build(&args.runs, &recipe::of_run)?;
    if let [first, rest @ ..] = &site::write(&files, &args.out)?[..] {
        output::warn(&format!(
            "{first} and {} more are no part of the site; they were kept, and `tpbench verify` will name them",
            rest.len()
        ));
    }
    output::print(&format!(
        "Site: {}\n",
        args.out.join("index.html").display()
    ))
}

/// The run directories that a site carries, in the order of its columns.
pub fn site_runs(site: &Path) -> Result<Vec<PathBuf>, Failure> {
    Ok(site::runs(site)?)
}

/// Rebuilds a site in memory. Returns each file that is missing, extra or different, and each bad
/// checksum.
pub fn check_site(site: &Path) -> Result<site::Checked, Failure> {
    Ok(site::check(site, &recipe::of_run)?)
}

impl From<site::Error> for Failure {
    fn from(error: site::Error) -> Self {
        match error {
            site::Error::Refused { message, help } => Self::usage(message, help),
            site::Error::Run(error) => error.into(),
        }
    }
}
