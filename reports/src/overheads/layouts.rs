//! The tables of the microbenchmarks.

use tpbench_datasets::distinct;

use super::benchmark::Benchmark;
use super::{Cell, Interval, State, Table};

const COST: &str = "cost";

/// The paper's Table 5.
pub(super) fn ipc(benchmark: &Benchmark) -> Table {
    let lead = "One way, between address spaces.";
    worded(by_variant(benchmark, "version"), "IPC", lead)
}

/// Table 6.
pub(super) fn switch(benchmark: &Benchmark) -> Table {
    let (rows, columns) = (benchmark.scenarios(), benchmark.variants());
    let table = benchmark.table("scenario", &rows, &columns, |scenario, variant| {
        benchmark.cell(variant, scenario)
    });
    let lead = "A switch away from a domain that runs each workload, always without its pad.";
    worded(table, "Cost of a domain switch", lead)
}

/// Table 2, and a table of any variants that do not fit it.
pub(super) fn flush(benchmark: &Benchmark) -> Vec<Table> {
    fn cache(variant: &str) -> Option<&str> {
        (variant.strip_suffix("-direct")).or(variant.strip_suffix("-indirect"))
    }
    let (mut known, mut others) = (benchmark.clone(), benchmark.clone());
    (known.rows, others.rows) = benchmark
        .rows
        .iter()
        .partition(|row| cache(row.0).is_some());
    let caches = distinct(known.variants().into_iter().filter_map(cache));
    let in_scenario = |scenario: &str| {
        let columns = ["direct", "indirect", "total"];
        let mut table = known.table("flush", &caches, &columns, |cache, column| {
            let part = |part| known.cell(&format!("{cache}-{part}"), scenario);
            match column {
                "total" => Cell {
                    paper: known.quoted(&format!("{cache}-total"), scenario),
                    ..sum(part("direct"), part("indirect"))
                },
                _ => part(column),
            }
        });
        if (table.cells()).any(|cell| cell.value.is_some_and(|value| !value.is_exact())) {
            let note = "A total adds the two medians, and the ends of their intervals.";
            table.notes.push(note.to_owned());
        }
        let title = match scenario {
            "raw" => "Worst-case cost of a cache flush".to_owned(),
            _ => format!("Worst-case cost of a cache flush in {scenario}"),
        };
        let lead = "The direct cost is that of flushing a dirty cache, and the indirect cost that \
                    of filling it again.";
        worded(table, &title, lead)
    };
    let tables = known.scenarios().into_iter().map(in_scenario);
    tables.chain([generic(&others)]).collect()
}

/// Table 7.
pub(super) fn clone(benchmark: &Benchmark) -> Table {
    let lead = "Making and destroying a kernel image, against making a process.";
    let table = by_variant(benchmark, "operation");
    worded(table, "Kernel clone and process creation", lead)
}

pub(super) fn syscall(benchmark: &Benchmark) -> Table {
    let lead = "One call, or one round of the calls named.";
    worded(by_scenario(benchmark, "call"), "System calls", lead)
}

/// Table 4 of the OpenMCZ paper.
pub(super) fn pipeline(benchmark: &Benchmark) -> Table {
    let (rows, columns) = (benchmark.scenarios(), benchmark.variants());
    let mut table = benchmark.table("scenario", &rows, &columns, |scenario, variant| {
        benchmark.cell(variant, scenario)
    });
    table.lead = against(benchmark);
    if table.cells().any(|cell| cell.paper.is_some()) {
        let note = "The paper gives worst cases for its own image and code, so compare what each \
                    scenario adds, not the totals.";
        table.notes.push(note.to_owned());
    }
    let lead = "One image through every stage, without and with printing it.";
    worded(table, "Image pipeline", lead)
}

/// A benchmark's name, its title, what its rows are, and what a figure is.
const DESCRIPTIONS: &[[&str; 4]] = &[
    [
        "requests",
        "Serving requests",
        "file (KiB)",
        "One request, with the server as the protected process.",
    ],
    [
        "cipher",
        "Table-driven cipher",
        "tables",
        "AES-128 over 50,000 bytes.",
    ],
    [
        "working-set",
        "Growing working set",
        "array (KiB)",
        "One read, in a quasi-linear pattern.",
    ],
    [
        "stealth-pages",
        "More stealth pages",
        "pages",
        "Lookups in a table, time-shared.",
    ],
    [
        "domains",
        "More domains",
        "domains",
        "Lookups in a table of three quarters of the L2.",
    ],
    [
        "random-access",
        "Random access",
        "array (KiB)",
        "One write, in a random order.",
    ],
    [
        "ways",
        "More ways of the L2",
        "ways",
        "Lookups in a table of three quarters of the L2.",
    ],
    [
        "memory",
        "Memory lost",
        "as",
        "The share of memory that no domain can have.",
    ],
    [
        "k-lru",
        "The k of k-LRU",
        "cache",
        "How many other lines of its set a line is sure to outlive.",
    ],
];

pub(super) fn described(benchmark: &Benchmark) -> Table {
    match DESCRIPTIONS.iter().find(|words| words[0] == benchmark.name) {
        Some([_, title, corner, lead]) => worded(by_variant(benchmark, corner), title, lead),
        None => generic(benchmark),
    }
}

fn generic(benchmark: &Benchmark) -> Table {
    let lead = "The cost of each variant.";
    worded(by_variant(benchmark, "variant"), benchmark.name, lead)
}

pub(super) fn worded(mut table: Table, title: &str, lead: &str) -> Table {
    table.title = title.to_owned();
    table.lead = [lead, &table.lead].join(" ").trim_end().to_owned();
    table
}

/// A column for each scenario.
fn by_scenario(benchmark: &Benchmark, corner: &str) -> Table {
    let (rows, columns) = (benchmark.variants(), benchmark.scenarios());
    let mut table = benchmark.table(corner, &rows, &columns, |variant, scenario| {
        benchmark.cell(variant, scenario)
    });
    table.lead = against(benchmark);
    table
}

/// One column where each variant has one scenario, and they are not all the same.
fn by_variant(benchmark: &Benchmark, corner: &str) -> Table {
    let variants = benchmark.variants();
    if variants.len() < benchmark.rows.len() || benchmark.scenarios().len() == 1 {
        return by_scenario(benchmark, corner);
    }
    let mut table = benchmark.table(corner, &variants, &[COST], |variant, _| {
        let row = benchmark.rows.iter().find(|row| row.0 == variant);
        row.map_or(Cell::default(), |row| benchmark.cell(row.0, row.1))
    });
    let ran = || {
        benchmark
            .measured()
            .filter(|o| variants.contains(&&*o.variant))
    };
    let places = distinct(ran().map(|o| &o.scenario))
        .into_iter()
        .map(|scenario| {
            let named = ran().filter(|o| o.scenario == *scenario);
            let named: Vec<_> = named.map(|o| &*o.variant).collect();
            format!("{} in {scenario}", named.join(", "))
        });
    let places: Vec<_> = places.collect();
    table
        .notes
        .push(format!("Scenarios: {}.", places.join("; ")));
    table.lead = against(benchmark);
    table
}

/// Says what the slowdowns are set against, if there are any.
fn against(benchmark: &Benchmark) -> String {
    let baselines = distinct(benchmark.measured().filter_map(|overhead| {
        let slowdown = overhead.slowdown.as_ref()?;
        Some(match slowdown.variant == overhead.variant {
            true => &*slowdown.scenario,
            false => &*slowdown.variant,
        })
    }));
    match baselines.is_empty() {
        true => String::new(),
        false => format!("Slowdowns are against {}.", baselines.join(" or ")),
    }
}

/// Half a total is no total.
fn sum(first: Cell, second: Cell) -> Cell {
    let mut total = Cell::default();
    match (first.value, second.value) {
        (Some(a), Some(b)) if first.unit == second.unit => {
            total.value = Some(Interval {
                median: a.median + b.median,
                lower: a.lower + b.lower,
                upper: a.upper + b.upper,
            });
            (total.state, total.unit) = (State::Measured, first.unit);
            total.warnings = distinct([first.warnings, second.warnings].concat());
        }
        (None, _) => total.state = first.state,
        (_, None) => total.state = second.state,
        _ => {}
    }
    total
}
