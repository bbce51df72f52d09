//! `tpbench estimate`: the verdict on one file of samples.

mod destination;
mod judge;

use std::io;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use mi_estimator::Options;
use tpbench_datasets::Error;
use tpbench_datasets::read::{self, Comments, Decimal, Format};
use tpbench_reports::{Finding, heat_map, page, terminal};

use crate::output;

const READING: &str = "Reading (detected unless given)";
const DELIMITERS: [(&str, &str, char); 5] = [
    ("comma", ",", ','),
    ("semicolon", ";", ';'),
    ("tab", "\\t", '\t'),
    ("space", " ", ' '),
    ("bar", "|", '|'),
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Delimited text, a histogram or a channel-bench log, plain or gzip, xz or zstd; `-` is standard input
    file: PathBuf,

    /// The accepted chance of calling a silent channel a leak
    #[arg(long, value_name = "P", allow_negative_numbers = true, default_value_t = Options::default().alpha)]
    alpha: f64,

    /// The largest upper bound that counts as closed
    #[arg(long, value_name = "BITS", allow_negative_numbers = true, default_value_t = Options::default().resolution_bits)]
    resolution: f64,

    /// A fixed number of shuffles [default: as many as the decision needs]
    #[arg(long, value_name = "N")]
    shuffles: Option<u64>,

    /// The seed of the shuffles
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,

    /// Print one JSON document in place of the table
    #[arg(long)]
    json: bool,

    /// Write the heat map to this SVG file
    #[arg(long, value_name = "FILE")]
    heat_map: Option<PathBuf>,

    /// Write a one-page report to this HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// The one block of a log or group of rows to judge, such as `online` or `pmu-0`
    #[arg(long, value_name = "NAME")]
    block: Option<String>,

    /// What the file holds
    #[arg(long, help_heading = READING, value_parser = one_of(Format::ALL.map(|format| (PossibleValue::new(format.name()).help(format.description()), format))))]
    format: Option<Format>,

    /// The column of inputs, by name or by number from 1
    #[arg(long, help_heading = READING, value_name = "COLUMN")]
    input_column: Option<String>,

    /// The column of outputs; several, as `A,B` or the range `A..B`, are a vector
    #[arg(long, help_heading = READING, value_name = "COLUMNS")]
    output_column: Option<String>,

    /// The column of counts in a long histogram, or those of a transposed one
    #[arg(long, help_heading = READING, value_name = "COLUMN")]
    count_column: Option<String>,

    /// The columns that split the rows into groups, each with a result of its own, or `none`
    #[arg(long, help_heading = READING, value_name = "COLUMNS")]
    group_column: Option<String>,

    /// What to do with lines that start with `#` but have the shape of a row
    #[arg(long, help_heading = READING, value_name = "USE", value_parser = one_of([("skip".into(), Comments::Skip), ("data".into(), Comments::Data)]))]
    comments: Option<Comments>,

    /// What stands between columns
    #[arg(long, help_heading = READING, value_parser = one_of(DELIMITERS.map(|(name, alias, c)| (PossibleValue::new(name).alias(alias), c))))]
    delimiter: Option<char>,

    /// The decimal mark; the other one then separates thousands
    #[arg(long, help_heading = READING, value_name = "MARK", value_parser = one_of([("point".into(), Decimal::Point), ("comma".into(), Decimal::Comma)]))]
    decimal: Option<Decimal>,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(PossibleValue, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.clone().map(|choice| choice.0)).try_map(move |name| {
        let chosen = choices.iter().find(|choice| choice.0.matches(&name, false));
        chosen
            .map(|choice| choice.1)
            .ok_or("not one of the choices")
    })
}

pub fn main(args: Args) -> Result<(), Error> {
    let options = Options {
        alpha: args.alpha,
        resolution_bits: args.resolution,
        shuffles: args.shuffles,
        seed: args.seed,
        ..Options::default()
    };
    // A mistyped option should not wait for a large file to be read.
    options.validate()?;
    let source = (args.file.as_os_str() != "-").then_some(args.file.as_path());
    destination::check(source, args.heat_map.as_deref(), args.report.as_deref())?;

    let reading = read::Options {
        format: args.format,
        delimiter: args.delimiter,
        decimal: args.decimal,
        input_column: args.input_column,
        output_column: args.output_column,
        count_column: args.count_column,
        group_column: args.group_column,
        comments: args.comments,
        block: args.block,
    };
    let name = source.map_or("standard input".to_owned(), |path| {
        path.display().to_string()
    });
    let dataset = match source {
        Some(path) => read::from_path(path, &reading)?,
        None => read::from_reader(io::stdin().lock(), &name, &reading)?,
    };
    for note in &dataset.notes {
        output::warn(&format!("{name}: {note}"));
    }
    let findings = judge::every_block(&dataset, &options)?;

    // A picture may be passed on, and the folders above the file are no part of the result.
    let short_name = source
        .and_then(|path| path.file_name())
        .map_or(name.into(), |name| name.to_string_lossy());
    if let Some(path) = &args.heat_map {
        let output_name = dataset.output_name.as_deref().unwrap_or("output");
        draw_heat_map(path, &short_name, output_name, judge::worst(&findings))?;
    }
    if let Some(path) = &args.report {
        destination::write(
            path,
            &page::estimate_page(&short_name, &dataset, &findings, args.seed),
        )?;
    }
    if args.json {
        output::print_json(&judge::document(&findings, &dataset.notes))?;
    } else {
        output::print(&terminal::estimate_table(&findings, output::colour()))?;
    }
    judge::print_warnings(&findings);
    Ok(())
}

fn draw_heat_map(path: &Path, file: &str, output: &str, finding: &Finding) -> Result<(), Error> {
    let block = finding.block;
    let title = match &block.name {
        Some(name) => format!("{file}, {name}"),
        None => file.to_owned(),
    };
    match heat_map::standalone(
        &block.samples,
        &block.labels,
        &finding.estimate,
        &title,
        output,
    ) {
        Some(map) => destination::write(path, &map),
        None => Ok(()),
    }
}
