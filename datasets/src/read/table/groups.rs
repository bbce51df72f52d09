//! Watches the columns that are neither input nor output, and groups the samples by them.
//!
//! Pooling can hide a leak: two benchmarks may each leak, in opposite directions.

use std::collections::{HashMap, HashSet};

use mi_estimator::Samples;

use super::choice;
use super::column::{Column, Columns, FEW_ROWS, Spread, all_differ, titles};
use super::names::Role;
use crate::read::Dataset;
use crate::read::fault::{Fault, refuse};
use crate::read::limits::MAX_BLOCKS;
use crate::read::numbers::number;

/// Unless the user asks for groups, each must have so many samples of an input.
const LEAST_REPEATS: usize = 4;

#[derive(Default)]
pub(super) struct Groups<'a> {
    is_stated: bool,
    /// The columns that may group the rows, and their values in each group.
    by: Columns<'a>,
    keys: HashMap<Vec<String>, u16>,
    key: Vec<String>,
    /// The group of each sample.
    codes: Vec<u16>,
    /// The other columns: those that have so far stayed level or counted the rows, and the rest.
    idle: Columns<'a>,
    left: Columns<'a>,
}

impl<'a> Groups<'a> {
    pub fn new(spare: &[&'a Column], is_stated: bool) -> Self {
        // Another measurement, such as a count of instructions, must not pass for groups.
        let may_group = |column: &&Column| match column.role() {
            _ if is_stated => true,
            None | Some(Role::Input) if !column.is_text() => {
                let is_run = column.steps(|step| step >= 0.0) && column.numbers[0] < 1e9;
                !all_differ(&column.cells) && (is_run || Spread::of(&column.numbers).looks_chosen())
            }
            // Beside a timestamp or a remark on each row, no group would be large enough.
            None if column.is_clock() || is_varied(column) => false,
            role => matches!(role, None | Some(Role::Input | Role::Group)),
        };
        let mut groups = Self::default();
        (groups.by, groups.idle) = spare.iter().copied().partition(may_group);
        (groups.key, groups.is_stated) = (vec![String::new(); groups.by.len()], is_stated);
        groups
    }

    /// Takes a row, which follows `rows` others and brings the samples to `len`.
    pub fn record(&mut self, fields: &[&str], rows: u64, len: usize) -> Result<(), Fault> {
        let field = |column: &Column| fields.get(column.at).copied().unwrap_or("");
        self.left.extend(self.idle.extract_if(.., |column| {
            let counted = column.numbers.first().map(|first| first + rows as f64);
            let is_level = column.cells.first().map(String::as_str) == Some(field(column));
            !is_level && (counted.is_none() || number(field(column)) != counted)
        }));
        if !self.by.is_empty() {
            (self.by.iter().zip(&mut self.key)).for_each(|(by, key)| field(by).clone_into(key));
            if !self.keys.contains_key(&self.key) {
                self.keys.insert(self.key.clone(), self.keys.len() as u16);
            }
            self.codes.resize(len, self.keys[&self.key]);
        }
        if self.keys.len() > MAX_BLOCKS && self.is_stated {
            refuse!("there are more than {MAX_BLOCKS} groups"; "correct --group-column, or split the file");
        } else if self.keys.len() > MAX_BLOCKS {
            self.left.append(&mut self.by);
        }
        Ok(())
    }

    /// The name of each group and the group of each sample. Both are empty if the rows stay together.
    pub fn finish(mut self, samples: &Samples, dataset: &mut Dataset) -> (Vec<String>, Vec<u16>) {
        let mut keys = Vec::from_iter(&self.keys);
        keys.sort_by_key(|key| key.1);
        let varies =
            |at: &usize| self.is_stated || keys.iter().any(|key| key.0[*at] != keys[0].0[*at]);
        let varying = Vec::from_iter((0..self.by.len()).filter(varies));
        let mut by = Vec::from_iter(varying.iter().map(|&at| self.by[at]));
        let inputs = samples.iter().map(|sample| sample.0);
        let cells = HashSet::<_>::from_iter(self.codes.iter().zip(inputs)).len();
        let is_large = samples.len() >= (LEAST_REPEATS * cells).max(FEW_ROWS * keys.len());
        if !self.is_stated && cells == samples.input_count() {
            // A label that follows from the input says nothing new, but a measurement that does is a leak.
            by.retain(|column| !column.is_text() && column.role().is_none());
            self.left.append(&mut by);
        } else if !self.is_stated && (!is_large || cells <= keys.len()) {
            self.left.append(&mut by);
        }
        let choice = Some(choice::of(&by)).filter(|choice| !choice.is_empty());
        let flags = format!("--group-column {}", choice.as_deref().unwrap_or("none"));
        if !by.is_empty() && !self.is_stated {
            dataset.doubt(format!("the rows were grouped by {}", titles(&by)), &flags);
        }
        if !self.left.is_empty() {
            let what = format!(
                "the result leaves out {}, which --group-column or --output-column would take in",
                titles(&self.left)
            );
            dataset.doubt(what, &flags);
        }
        let part = |key: &[String], at: usize| match &key[at] {
            value if !value.is_empty() && number(value).is_none() => value.clone(),
            value => format!("{} = {value}", self.by[at].title()),
        };
        let name = |key: &[String]| Vec::from_iter(varying.iter().map(|&at| part(key, at)));
        let names = keys.iter().map(|key| name(key.0).join(", "));
        let groups = (!by.is_empty()).then(|| (names.collect(), self.codes));
        groups.unwrap_or_default()
    }
}

fn is_varied(column: &Column) -> bool {
    let kinds = HashSet::<_>::from_iter(&column.cells).len();
    column.cells.len() >= FEW_ROWS && 2 * kinds > column.cells.len()
}
