//! `tpbench list`: the names that other commands take.

use serde_json::{Value, json};
use tpbench_datasets::published::{self, Paper, Platform};
use tpbench_datasets::{Benchmark, Error, TargetFile};
use tpbench_reports::terminal::table;

use crate::output;
use crate::sources::sources;

#[derive(clap::Args)]
pub struct Args {
    what: What,
    /// List the scenarios or channels of this target or target file
    #[arg(long, value_name = "NAME|FILE")]
    target: Option<String>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Targets,
    Channels,
    Scenarios,
    Benchmarks,
    Datasets,
}

pub fn main(args: Args) -> Result<(), Error> {
    let targets = match &args.target {
        Some(name) => vec![TargetFile::find(name, &sources())?],
        None => TargetFile::built_in(&sources())?,
    };
    let (columns, entries): (&[&str], Vec<Value>) = match args.what {
        What::Targets => {
            let entry = |target: &TargetFile| json!({ "name": target.name, "about": target.about });
            (&["name", "about"], targets.iter().map(entry).collect())
        }
        What::Channels => (
            &["name", "symbols", "default", "about"],
            targets.iter().take(1).flat_map(channels).collect(),
        ),
        What::Scenarios => (
            &["name", "target", "about"],
            targets.iter().flat_map(scenarios).collect(),
        ),
        What::Benchmarks => (
            &["name", "about"],
            (Benchmark::all().iter())
                .map(
                    |one| json!({ "name": one.name, "about": one.about, "variants": one.variants }),
                )
                .collect(),
        ),
        What::Datasets => (
            &["name", "timing", "system", "authors"],
            published::datasets().map(dataset).collect(),
        ),
    };
    if args.json {
        return output::print_json(&entries);
    }
    let cell = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let row = |entry: &Value| columns.iter().map(|&column| cell(&entry[column])).collect();
    output::print(&table(
        columns,
        &entries.iter().map(row).collect::<Vec<_>>(),
    ))
}

fn channels(target: &TargetFile) -> impl Iterator<Item = Value> {
    target.all_channels.iter().map(|channel| {
        let mut entry = json!(channel);
        entry["default"] = target.is_default(channel).into();
        entry
    })
}

fn scenarios(target: &TargetFile) -> impl Iterator<Item = Value> {
    target.scenarios.iter().map(|scenario| {
        json!({
            "name": scenario.name,
            "target": target.name,
            "about": scenario.about,
            "default": scenario.default,
            "compared": scenario.is_compared(),
            "claims": scenario.claims,
        })
    })
}

fn dataset((paper, platform): (&Paper, &Platform)) -> Value {
    json!({
        "name": platform.name,
        "timing": platform.timing,
        "system": platform.system,
        "title": paper.title,
        "authors": paper.authors,
        "venue": paper.venue,
        "notes": platform.notes,
    })
}
