//! The tables of whole programs: the paper's Figure 7 and Table 8.

use tpbench_datasets::{GEOMETRIC_MEAN, RAW, SPLASH, distinct};

use super::benchmark::Benchmark;
use super::{Cell, CostTable, Kind, State, rows};

pub(super) fn tables(benchmark: &Benchmark) -> Vec<CostTable> {
    let suite = rows::suite(benchmark.results);
    let baseline_of = |scenario: &str| {
        let mut measured = benchmark.measured().filter(|o| o.scenario == scenario);
        measured.find_map(|o| Some(&*o.slowdown.as_ref()?.scenario))
    };
    let mut others = benchmark.scenarios();
    let mut baselines = distinct(others.iter().filter_map(|scenario| baseline_of(scenario)));
    baselines.sort_by_key(|&baseline| baseline == RAW);
    let mut tables = Vec::new();
    for baseline in baselines {
        let mut scenarios = benchmark.scenarios();
        scenarios.retain(|&s| s != baseline && baseline_of(s) == Some(baseline));
        others.retain(|s| *s != baseline && !scenarios.contains(s));
        let mut each = programs(benchmark, &[&[baseline], &scenarios[..]].concat());
        for cell in each.rows.iter_mut().flat_map(|row| &mut row.cells[1..]) {
            // Where there is a slowdown, the time beside it only takes up room.
            cell.value = cell.value.filter(|_| cell.slowdown.is_none());
        }
        each.lead = format!("Each program's time in {baseline}, and its slowdown against that.");
        each.notes.extend(caveat(benchmark, &suite));
        // Scenarios that are set against `raw` share the core with an idle domain.
        if baseline == RAW {
            let mut summary = extremes(benchmark, &scenarios);
            summary.title = format!("{suite}: time-shared");
            summary.lead = format!(
                "The slowdown against {baseline} while sharing the core with an idle domain: the \
                 greatest, the least and the geometric mean."
            );
            summary.notes.extend(caveat(benchmark, &suite));
            tables.push(summary);
            each.title = format!("{suite}: time-shared, by program");
            each.kind = Kind::ProgramsInDetail;
        } else {
            each.title = format!("{suite}: run alone");
            each.kind = Kind::Programs;
            each.notes.extend(bounds(benchmark));
        }
        tables.push(each);
    }
    let mut times = programs(benchmark, &others);
    times.title = format!("{suite}: run times");
    times.lead = "Each program's time, with nothing to set it against.".to_owned();
    tables.push(times);
    tables
}

/// The mean comes last.
fn programs(benchmark: &Benchmark, scenarios: &[&str]) -> CostTable {
    let mut programs = benchmark.variants();
    programs.sort_by_key(|&program| program == GEOMETRIC_MEAN);
    benchmark.table("program", &programs, scenarios, |program, scenario| {
        benchmark.cell(program, scenario)
    })
}

fn extremes(benchmark: &Benchmark, scenarios: &[&str]) -> CostTable {
    let columns = ["max", "min", GEOMETRIC_MEAN];
    benchmark.table("scenario", scenarios, &columns, |scenario, column| {
        let cell = match column {
            GEOMETRIC_MEAN => benchmark.cell(column, scenario),
            "max" => extreme(benchmark, scenario, 1.0),
            _ => extreme(benchmark, scenario, -1.0),
        };
        let paper = benchmark.quoted(column, scenario);
        Cell {
            value: None,
            paper,
            ..cell
        }
    })
}

/// The program whose slowdown times `sign` is greatest, once every program has had its turn.
fn extreme(benchmark: &Benchmark, scenario: &str, sign: f64) -> Cell {
    let programs = benchmark.variants().into_iter();
    let cells = programs.filter(|&name| name != GEOMETRIC_MEAN).map(|name| {
        let cell = benchmark.cell(name, scenario);
        let of = cell.slowdown.map(|_| name.to_owned());
        Cell { of, ..cell }
    });
    let rank = |cell: &Cell| match cell.slowdown {
        Some(slowdown) => sign * slowdown.median,
        None if cell.state == State::Pending => f64::INFINITY,
        None => f64::NEG_INFINITY,
    };
    cells
        .max_by(|a, b| rank(a).total_cmp(&rank(b)))
        .unwrap_or_default()
}

fn caveat(benchmark: &Benchmark, suite: &str) -> Option<String> {
    benchmark.paper?;
    Some(format!(
        "The paper ran eleven programs of Splash-2 with 220 MiB of heap, and this run timed \
         {suite}, so compare the pattern, not the digits."
    ))
}

fn bounds(benchmark: &Benchmark) -> Option<String> {
    let bounds = benchmark
        .paper?
        .1
        .bounds
        .iter()
        .filter(|bound| bound.benchmark == SPLASH);
    let bounds: Vec<_> = bounds.map(|bound| &*bound.text).collect();
    (!bounds.is_empty()).then(|| {
        format!(
            "The paper's text bounds its Figure 7: {}.",
            bounds.join("; ")
        )
    })
}
