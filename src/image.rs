//! `tpbench image`: writes a boot image that runs a whole plan.

use std::path::{Path, PathBuf};

use tpbench_datasets::{Choices, Error, TargetFile};
use tpbench_runners::{BootImage, build_image};

use crate::output_file::{self, holds_other_than, is_stored, same_file};
use crate::plan_flags::PlanFlags;
use crate::sources::sources;
use crate::{output, progress};

#[derive(clap::Args)]
#[command(
    mut_arg("target", |arg| arg.required(true).help("ref-sabre, sel4-sabre, ref-riscv, or a target file for one of them")),
    mut_arg("on", |arg| arg.help("Where the image is to be booted [default: board]")),
    mut_arg("samples", |arg| arg.help("The samples for each result [default: 16000]")),
    mut_arg("mastik", |arg| arg.hide(true)),
    mut_arg("all_samples", |arg| arg.hide(true))
)]
pub struct Args {
    #[command(flatten)]
    plan: PlanFlags,
    /// Where to write the image, an ELF file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print the image's size and running time as JSON
    #[arg(long)]
    json: bool,
}

/// Of the inputs, only an installed seL4 is an ELF file too.
fn check_out(out: &Path, prefix: Option<&str>) -> Result<(), Error> {
    let kernel = prefix.map(|prefix| Path::new(prefix).join("bin/kernel.elf"));
    let why = if is_stored(out) {
        "is part of a run or a site"
    } else if kernel.is_some_and(|kernel| same_file(out, &kernel)) {
        "is the kernel to be measured"
    } else if holds_other_than(b"\x7fELF", out) {
        "holds something other than an image"
    } else {
        return Ok(());
    };
    Err(Error::usage(
        format!("--out {} {why}", out.display()),
        "give --out another file name",
    ))
}

pub fn main(args: Args) -> Result<(), Error> {
    let (sources, choices) = (sources(), args.plan.choices(Choices::default()));
    let file = TargetFile::find(&choices.target, &sources)?;
    let plan = args
        .plan
        .plan(&file, &BootImage::for_survey(&file, &choices)?)?;
    check_out(&args.out, plan.settings.kernel.as_deref())?;
    let label = args.plan.label.as_deref().unwrap_or_default();
    progress::show("Building the image");
    let image = build_image(&plan, choices.on.as_deref(), label, &sources);
    progress::show("");
    let (image, path) = (image?, args.out.display());
    output_file::write(&args.out, &image.bytes).map_err(|error| {
        Error::usage(
            format!("cannot write {path}: {error}"),
            "give --out the name of a file in a writable directory",
        )
    })?;
    if args.json {
        return output::print_json(&serde_json::json!({
            "file": path.to_string(),
            "bytes": image.bytes.len(),
            "timing": image.timing,
            "results": image.results,
            "jobs": image.jobs,
            "seconds": image.seconds.ceil() as u64,
        }));
    }
    let time = match image.seconds {
        ..120.0 => format!("{:.0} s", image.seconds.ceil()),
        seconds => format!("{:.0} min", (seconds / 60.0).ceil()),
    };
    output::print(&format!(
        "Wrote {path}. Results: {}. Jobs: {}. Timing: {}.\n\
         It runs for about {time} by the target's clock, with a console at 115200 baud.\n\
         Capture the console from the start, then: tpbench import LOG --out DIR\n",
        image.results, image.jobs, image.timing
    ))
}
