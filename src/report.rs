//! `tpbench report`: compares runs in a static site.

pub mod recipe;

use std::path::PathBuf;

use tpbench_datasets::{Error, RESULTS};
use tpbench_reports::site;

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

pub fn main(args: Args) -> Result<(), Error> {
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
