//! A table of costs, free of markup, for any format to lay out.

use std::collections::BTreeMap;

use mi_estimator::Warning;
use tpbench_datasets::published::Cost;
use tpbench_datasets::{Overhead, Timing};

/// One benchmark's costs, or one view of them.
#[derive(Clone, Debug)]
pub struct CostTable {
    /// The benchmark that it draws on.
    pub benchmark: String,
    pub kind: Kind,
    pub title: String,
    /// Where our figures' timing came from.
    pub timing: Timing,
    /// Where the timing of the paper's figures came from, if any is quoted.
    pub paper_timing: Option<Timing>,
    /// What the figures are.
    pub lead: String,
    /// What the rows are, such as `scenario`.
    pub corner: String,
    pub columns: Vec<String>,
    /// By column, where the columns differ in their pad.
    pub pad_cycles: BTreeMap<String, u64>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// Programs against scenarios, which a bar chart can show.
    Programs,
    /// The same, but another table sums it up, so a short report may leave it out.
    ProgramsInDetail,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    /// One for each column.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub state: State,
    pub value: Option<Interval>,
    /// Of `value`: `cycles`, `ns`, `us` or `ms`.
    pub unit: String,
    /// A fraction: 0.05 is 5% slower.
    pub slowdown: Option<Interval>,
    /// The program behind a greatest or least figure.
    pub of: Option<String>,
    pub paper: Option<&'static Cost>,
    pub warnings: Vec<Warning>,
}

/// Only a measured cell has figures of ours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    Measured,
    /// The workload ran, but its timings are not costs.
    Untimed,
    Skipped,
    Pending,
    /// Nobody asked for it.
    #[default]
    Absent,
}

/// A median with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub median: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    pub(crate) fn new([lower, median, upper]: [f64; 3]) -> Self {
        Self {
            median,
            lower,
            upper,
        }
    }

    /// In rising order.
    pub(crate) fn points(self) -> [f64; 3] {
        [self.lower, self.median, self.upper]
    }

    pub(crate) fn percent(self) -> Self {
        Self::new(self.points().map(|fraction| fraction * 100.0))
    }

    /// Whether there is no interval to show, as after one run of a noiseless model.
    pub fn is_exact(&self) -> bool {
        self.lower == self.upper
    }
}

impl Cell {
    pub(crate) fn empty(state: State) -> Self {
        Self {
            state,
            ..Self::default()
        }
    }

    pub(crate) fn of_overhead(overhead: &Overhead, timing: Timing) -> Self {
        let mut cell = Self::empty(State::Untimed);
        cell.warnings = overhead.warnings.clone();
        if timing != Timing::Untimed && cell.warnings.iter().all(|own| own.code != "untimed") {
            let slowdown = overhead.slowdown.as_ref();
            (cell.state, cell.unit) = (State::Measured, overhead.unit.clone());
            cell.value = Some(Interval::new([
                overhead.lower,
                overhead.median,
                overhead.upper,
            ]));
            cell.slowdown = slowdown.map(|s| Interval::new([s.lower, s.median, s.upper]));
        }
        cell
    }

    /// The paper's figure, if it can stand on one axis with ours.
    pub(crate) fn quoted_value(&self) -> Option<f64> {
        self.paper.filter(|cost| cost.unit == self.unit)?.value
    }

    pub fn has_run(&self) -> bool {
        matches!(self.state, State::Measured | State::Untimed)
    }
}

impl CostTable {
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.rows.iter().flat_map(|row| &row.cells)
    }

    pub(crate) fn column(&self, at: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row.cells[at])
    }

    /// The title, with the source of its timing.
    pub fn heading(&self) -> String {
        match self.timing {
            Timing::Untimed => format!("{} (untimed: not costs)", self.title),
            timing => format!("{} ({timing} timing)", self.title),
        }
    }
}
