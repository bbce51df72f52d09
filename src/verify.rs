//! `tpbench verify`: recomputes a run's or a site's figures from the raw samples.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;
use tpbench_datasets::{Results, RunDir};
use tpbench_reports::page::{Maps, run_page};
use tpbench_reports::text::printable;
use tpbench_runners::{Audit, verify};

use crate::failure::Failure;
use crate::{output, report};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PAGE: &str = "report.html";

/// What the figures rest on, and no sample can confirm.
const TAKEN_AS_STORED: [&str; 5] = [
    "the timing source, and the description of the kernel and the machine",
    "the counts of unpaired, late, disturbed and overrun slots, and the facts that the target reported",
    "the sampling rate, the timer's rate and cost, and the operations in each timing",
    "the yardsticks, and the sender's symbols in a trace",
    "why a job stalled or was skipped",
];
const LIMIT: &str = "Agreement shows that the figures follow from the samples. It does not show \
                     that the samples came from that machine.";

#[derive(clap::Args)]
pub struct Args {
    /// A run directory, or a site from `tpbench report`
    #[arg(value_name = "RUN|SITE")]
    path: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Findings {
    agrees: bool,
    runs: Vec<Checked>,
    /// How a site's own files differ from what its runs give. Absent for a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    site_differences: Option<Vec<String>>,
    /// The other release that built a site, if this one could not check its pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pages_drawn_by: Option<String>,
    taken_as_stored: &'static [&'static str],
    limit: &'static str,
}

#[derive(Serialize)]
struct Checked {
    path: String,
    #[serde(flatten)]
    audit: Audit,
}

pub fn main(args: Args) -> Result<ExitCode, Failure> {
    let (runs, site_differences, pages_drawn_by) = match args.path.join("site.json").exists() {
        true => {
            let carried = report::site_runs(&args.path)?;
            let runs = carried.iter().map(|path| check_carried(path)).collect();
            let site = report::check_site(&args.path)?;
            (runs, Some(site.faults), site.drawn_by)
        }
        false => (vec![check_run(&args.path)?], None, None),
    };
    let findings = Findings {
        agrees: runs.iter().all(|run| run.audit.differences.is_empty())
            && site_differences.iter().all(Vec::is_empty),
        runs,
        site_differences,
        pages_drawn_by,
        taken_as_stored: &TAKEN_AS_STORED,
        limit: LIMIT,
    };
    match args.json {
        true => output::print_json(&findings)?,
        false => output::print(&summary(&findings))?,
    }
    Ok(ExitCode::from(u8::from(!findings.agrees)))
}

/// The site vouches for its runs, so one that cannot be read is a difference and not bad input.
fn check_carried(path: &Path) -> Checked {
    check_run(path).unwrap_or_else(|failure| {
        let (mut audit, said) = (Audit::default(), failure.to_string());
        audit.differ(
            "the run",
            "results.json",
            said.lines().next().unwrap_or_default(),
        );
        let path = path.display().to_string();
        Checked { path, audit }
    })
}

fn check_run(path: &Path) -> Result<Checked, Failure> {
    let (directory, results) = RunDir::load(path)?;
    let (mut audit, _) = verify(&results, &directory).map_err(|error| {
        Failure::usage(
            format!(
                "the settings of the run in {} give no plan: {error}",
                path.display()
            ),
            format!(
                "get an unchanged copy, or verify it with tpbench {}",
                results.tool_version
            ),
        )
    })?;
    match results.tool_version == VERSION {
        true => check_page(&results, &directory, &mut audit),
        false => audit.notes.push(format!(
            "tpbench {} wrote this run and this is {VERSION}, so {PAGE} was not checked. If figures differ, verify with that release.",
            results.tool_version
        )),
    }
    let path = path.display().to_string();
    Ok(Checked { path, audit })
}

fn check_page(results: &Results, directory: &RunDir, audit: &mut Audit) {
    if directory.report_path().symlink_metadata().is_err() {
        return audit.notes.push(format!("There is no {PAGE} to check."));
    }
    let stored = match directory.read_file(PAGE) {
        Ok(stored) => stored,
        Err(error) => return audit.differ(PAGE, "page", error.to_string()),
    };
    let mut maps = Maps::default();
    let mut page =
        |results: &Results| run_page(results, directory, &mut maps).map(String::into_bytes);
    match page(results) {
        Ok(again) if again == stored => {}
        Err(error) => audit.differ(PAGE, "page", format!("it cannot be drawn again: {error}")),
        Ok(_)
            if one_result_earlier(results)
                .any(|then| page(&then).is_ok_and(|page| page == stored)) =>
        {
            audit.notes.push(format!(
                "{PAGE} lacks the last result, as when a run is interrupted."
            ));
        }
        Ok(again) => {
            let same = stored
                .iter()
                .zip(&again)
                .take_while(|(one, other)| one == other);
            let line = same.filter(|(byte, _)| **byte == b'\n').count() + 1;
            audit.differ(
                PAGE,
                "page",
                format!("from line {line}, it is not what results.json gives"),
            );
        }
    }
}

/// The page is written after `results.json`, so that of an unfinished run may show any of these.
fn one_result_earlier(results: &Results) -> impl Iterator<Item = Results> {
    let settings = &results.settings;
    let cells = settings
        .own_cells()
        .map(|cell| (&cell.channel, Some(&cell.scenario)));
    let mut steps: Vec<_> = cells
        .chain(settings.own_rows().map(|row| (&row.benchmark, None)))
        .collect();
    steps.dedup();
    steps.retain(|_| !results.complete);
    steps.into_iter().map(|(what, scenario)| {
        let stays = |name: &String, place: &String| {
            name != what || scenario.is_some_and(|own| own != place)
        };
        let mut then = results.clone();
        then.channels.retain(|c| stays(&c.channel, &c.scenario));
        then.overheads.retain(|o| stays(&o.benchmark, &o.scenario));
        then.skipped.retain(|s| stays(&s.what, &s.scenario));
        then
    })
}

fn summary(findings: &Findings) -> String {
    let mut text = String::new();
    let mut line = |line: &str| _ = writeln!(text, "{}", printable(line));
    let outcome = |agrees| if agrees { "agrees" } else { "DIFFERS" };
    for Checked { path, audit } in &findings.runs {
        let outcome = outcome(audit.differences.is_empty());
        line(&format!(
            "{outcome}: {path} (files hashed: {}, values compared: {})",
            audit.files, audit.figures
        ));
        for difference in &audit.differences {
            line(&format!(
                "  {}: {}: {}",
                difference.subject, difference.figure, difference.message
            ));
        }
        for note in &audit.notes {
            line(&format!("  note: {note}"));
        }
    }
    if let Some(differences) = &findings.site_differences {
        let outcome = outcome(differences.is_empty());
        match &findings.pages_drawn_by {
            None => line(&format!("{outcome}: the site's pages, tables and plots")),
            Some(version) => {
                line(&format!("{outcome}: the site's checksums"));
                line(&format!(
                    "not checked: its pages, tables and plots; only tpbench {version} draws those"
                ));
            }
        }
        for difference in differences {
            line(&format!("  {difference}"));
        }
    }
    line("");
    line("Taken as stored, since no sample can confirm them:");
    for item in findings.taken_as_stored {
        line(&format!("  - {item}"));
    }
    line(findings.limit);
    text
}
