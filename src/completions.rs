//! `tpbench completions`: a script that teaches a shell the commands and flags.

use clap_complete::Shell;

use tpbench_datasets::Error;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn main(args: Args, mut command: clap::Command) -> Result<(), Error> {
    // Straight to a closed pipe, the generator would panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "tpbench", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
