//! One benchmark's results beside the paper's, from which the layouts pick their cells.

use tpbench_datasets::published::{self, Cost, Paper, Platform};
use tpbench_datasets::{Overhead, Results, SPLASH, Timing, distinct};

use super::{Cell, CostTable, Kind, Row, State, rows};

#[derive(Clone)]
pub(super) struct Benchmark<'a> {
    pub results: &'a Results,
    pub name: &'a str,
    /// Each variant and scenario that was asked for.
    pub rows: Vec<(&'a str, &'a str)>,
    pub paper: Option<(&'static Paper, &'static Platform)>,
}

impl<'a> Benchmark<'a> {
    pub fn new(results: &'a Results, name: &'a str) -> Self {
        let rows = rows::all(results).filter(|row| row[0] == name);
        // The paper's figures say nothing about an untimed run, or about other programs.
        let comparable = results.target.timing != Timing::Untimed
            && (name != SPLASH || rows::suite(results).to_lowercase().contains("splash"));
        let mut papers = published::on_board(&results.target.platform.board);
        Self {
            results,
            name,
            rows: distinct(rows.map(|row| (row[1], row[2]))),
            paper: papers.find(|(_, theirs)| comparable && !theirs.costs.is_empty()),
        }
    }

    pub fn variants(&self) -> Vec<&'a str> {
        distinct(self.rows.iter().map(|row| row.0))
    }

    pub fn scenarios(&self) -> Vec<&'a str> {
        distinct(self.rows.iter().map(|row| row.1))
    }

    pub fn measured(&self) -> impl Iterator<Item = &'a Overhead> {
        let all = self.results.overheads.iter();
        all.filter(|overhead| overhead.benchmark == self.name)
    }

    pub fn quoted(&self, variant: &str, scenario: &str) -> Option<&'static Cost> {
        self.paper?.1.cost(self.name, variant, scenario)
    }

    pub fn cell(&self, variant: &str, scenario: &str) -> Cell {
        if !self.rows.contains(&(variant, scenario)) {
            return Cell::default();
        }
        let (results, key) = (self.results, [self.name, variant, scenario]);
        let mut cell = match rows::find(results, key) {
            Some(overhead) => Cell::of_overhead(overhead, results.target.timing),
            None if rows::skipped(results).any(|row| row.0 == key) => Cell::empty(State::Skipped),
            None => Cell::empty(State::Pending),
        };
        cell.paper = self.quoted(variant, scenario);
        cell
    }

    /// A table that still needs its words.
    pub fn table(
        &self,
        corner: &str,
        rows: &[&str],
        columns: &[&str],
        cell: impl Fn(&str, &str) -> Cell,
    ) -> CostTable {
        let row = |&name: &&str| Row {
            name: name.to_owned(),
            cells: columns.iter().map(|column| cell(name, column)).collect(),
        };
        CostTable {
            benchmark: self.name.to_owned(),
            kind: Kind::Plain,
            title: self.name.to_owned(),
            timing: self.results.target.timing,
            paper_timing: None,
            lead: String::new(),
            corner: corner.to_owned(),
            columns: columns.iter().map(|&name| name.to_owned()).collect(),
            rows: rows.iter().map(row).collect(),
            pad_cycles: Default::default(),
            notes: Vec::new(),
        }
    }

    /// Drops the rows and columns with nothing to show, and credits the paper.
    pub fn finish(&self, mut table: CostTable) -> Option<CostTable> {
        table.cells().find(|cell| cell.has_run())?;
        let shows =
            |cell: &Cell| cell.has_run() || cell.state == State::Pending || cell.paper.is_some();
        table.rows.retain(|row| row.cells.iter().any(shows));
        for column in (0..table.columns.len()).rev() {
            if !table.rows.iter().any(|row| shows(&row.cells[column])) {
                table.columns.remove(column);
                for row in &mut table.rows {
                    row.cells.remove(column);
                }
            }
        }
        if table.timing == Timing::Untimed {
            table.lead = "Which workloads ran.".to_owned();
            table.notes.clear();
        }
        let sources = distinct(table.cells().filter_map(|cell| Some(&*cell.paper?.source)));
        if let Some((paper, theirs)) = self.paper.filter(|_| !sources.is_empty()) {
            table.paper_timing = Some(theirs.timing);
            table.notes.push(format!(
                "Paper: {}, {}; {}.",
                paper.venue,
                sources.join(", "),
                theirs.system
            ));
        }
        Some(table)
    }
}
