//! Reads the rows of a table whose layout is known.

use std::collections::HashSet;

use super::cells::Cells;
use super::column::Column;
use super::fields::{self, SPACES};
use super::groups::Groups;
use super::guess;
use super::head::Head;
use super::layout::Layout;
use crate::read::Format::{self, ColumnPerClass, CountMatrix, TransposedHistogram, WideHistogram};
use crate::read::fault::{CORRECT, Fault, list, quote, refuse};
use crate::read::inputs::{Inputs, SUMMARIES};
use crate::read::numbers::{Numbers, is_missing, is_one_of};
use crate::read::{Block, Dataset, Options, fast, limits};

pub(super) struct Rows<'a> {
    columns: &'a [Column],
    layout: &'a Layout<'a>,
    delimiter: u8,
    /// Columns with no name that began empty. A value there means that a row has slipped.
    unused: Vec<usize>,
    /// The input or the output that each column of values stands for.
    heads: Vec<(Option<u32>, Option<f64>)>,
    /// The first line on which each class had no value, and the first such line before a value.
    ended: Vec<Option<u64>>,
    gap: Option<u64>,
    inputs: Inputs,
    outputs: Numbers,
    counts: Numbers,
    groups: Groups<'a>,
    cells: Cells,
    rows: u64,
}

impl<'a> Rows<'a> {
    /// `line` is that of the header.
    pub fn new(
        head: &'a Head,
        layout: &'a Layout,
        delimiter: u8,
        line: u64,
        options: &Options,
    ) -> Result<Self, Fault> {
        let (format, values) = (layout.format, layout.values.iter());
        let cells = |column: &&'a Column| &column.cells;
        let mut counts = Vec::from_iter(values.clone().flat_map(cells));
        let outputs = match format {
            WideHistogram => values.map(|column| &column.name).collect(),
            TransposedHistogram => layout.key.iter().flat_map(cells).collect(),
            CountMatrix => Vec::new(),
            _ => std::mem::replace(&mut counts, layout.count.iter().flat_map(cells).collect()),
        };
        let mut outputs = Numbers::new("output", options.decimal, &outputs);
        let (mut inputs, mut heads, mut seen) = (Inputs::default(), Vec::new(), HashSet::new());
        for column @ Column { at, name, .. } in &layout.values {
            heads.push(match format {
                WideHistogram if name.is_empty() => {
                    refuse!("a {format} needs a header"; "add one, or give `--format count-matrix`")
                }
                WideHistogram => (None, Some(outputs.parse(name, line)?)),
                CountMatrix => (None, Some(*at as f64)),
                TransposedHistogram | ColumnPerClass => {
                    let mut input = inputs.symbol(&column.title(), line)?;
                    // Two columns are two inputs, even under one heading.
                    if !seen.insert(input) {
                        input = inputs.symbol(&format!("{name} (column {})", at + 1), line)?;
                    }
                    (Some(input), None)
                }
                _ => break,
            });
        }
        let used = Vec::from_iter(head.used().iter().map(|column| column.at));
        let unused = (0..head.columns.len()).filter(|at| used.binary_search(at).is_err());
        Ok(Self {
            columns: &head.columns,
            layout,
            delimiter,
            unused: unused.collect(),
            ended: vec![None; heads.len()],
            heads,
            gap: None,
            inputs,
            outputs,
            counts: Numbers::new("count", options.decimal, &counts),
            groups: Groups::new(&layout.spare, options.group_column.is_some()),
            cells: Cells::default(),
            rows: 0,
        })
    }

    /// See [`fast::take`].
    pub fn take_fast(&mut self, batch: &mut &[u8]) -> u64 {
        let (layout, samples, width) = (self.layout, &mut self.cells.samples, self.columns.len());
        let output = |row: &[u32], at: usize| f64::from(row[layout.values[at].at]);
        let taken = match (layout.format, layout.key.map_or(0, |key| key.at)) {
            _ if !layout.spare.is_empty() || !self.unused.is_empty() => 0,
            (Format::Samples, 0) if width == 2 => fast::take_pairs(batch, self.delimiter, samples),
            (Format::Samples, key) => {
                let mut vector = vec![0.0; layout.values.len()];
                fast::take(batch, self.delimiter, &mut vec![0; width], |row| {
                    (vector.iter_mut().enumerate()).for_each(|(at, x)| *x = output(row, at));
                    samples.push_vector(row[key], &vector).is_ok()
                })
            }
            (ColumnPerClass, _) if self.ended.iter().all(Option::is_none) => {
                fast::take(batch, self.delimiter, &mut vec![0; width], |row| {
                    let mut inputs = self.heads.iter().flat_map(|head| head.0).enumerate();
                    inputs.all(|(at, input)| samples.push(input, output(row, at)).is_ok())
                })
            }
            _ => 0,
        };
        self.rows += taken;
        taken
    }

    /// How many outputs and cells have been read.
    pub fn records(&self) -> u64 {
        self.rows * self.layout.values.len() as u64
    }

    pub fn row(&mut self, line: u64, fields: &[&str]) -> Result<(), Fault> {
        let (layout, format) = (self.layout, self.layout.format);
        let (width, cells, first) = (self.columns.len(), &mut self.cells, &self.columns[0]);
        let field = |column: &Column| fields.get(column.at).copied().unwrap_or("");
        // Spaces do not show which of the columns has ended.
        let is_short =
            fields.len() < width && (format != ColumnPerClass || self.delimiter == SPACES);
        let has_slipped = (self.unused.iter()).any(|&at| !field(&self.columns[at]).is_empty());
        if is_short || has_slipped || fields::width(fields) > width {
            let found = Vec::from_iter(fields.iter().filter(|field| !field.is_empty()));
            refuse!("expected {} columns, found {}: {}", width - self.unused.len(), found.len(), list(&found);
                "{CORRECT}; quote a field that holds the delimiter");
        } else if self.columns.iter().all(|c| field(c) == c.name) {
            refuse!("the header comes again"; "remove this line if two files were joined on purpose");
        } else if is_one_of(if first.is_text() { "total" } else { SUMMARIES }, fields[0])
            && layout.key.is_none_or(|key| key.at > 0)
        {
            refuse!("`{}` is a summary, not a sample", fields[0]; "remove the summary");
        }
        let (input, output) = match layout.key.map(field) {
            Some(key) if format == TransposedHistogram => (0, self.outputs.parse(key, line)?),
            Some(key) => (self.inputs.symbol(key, line)?, 0.0),
            None => (self.rows as u32, 0.0),
        };
        let mut texts = layout.values.iter().map(|column| field(column));
        for ((head, ended), text) in self.heads.iter().zip(&mut self.ended).zip(&mut texts) {
            let (input, output) = (head.0.unwrap_or(input), head.1.unwrap_or(output));
            match format {
                ColumnPerClass if is_missing(text) => *ended = ended.or(Some(line)),
                ColumnPerClass => {
                    self.gap = self.gap.or(*ended);
                    cells.samples.push(input, self.outputs.parse(text, line)?)?;
                }
                // A pivot table leaves a cell empty where its count is zero.
                _ if text.is_empty() => {}
                _ => cells.add(input, output, self.counts.count(text, line)?, line)?,
            }
        }
        // Values that no heading stands for are the outputs of one sample.
        let vector = texts.map(|text| self.outputs.parse(text, line));
        let vector: Vec<_> = vector.collect::<Result<_, _>>()?;
        match (layout.count.map(field), &vector[..]) {
            (_, []) => {}
            (Some(n), &[output]) => cells.add(input, output, self.counts.count(n, line)?, line)?,
            (_, vector) => cells.samples.push_vector(input, vector)?,
        }
        self.groups.record(fields, self.rows, cells.samples.len())?;
        self.rows += 1;
        limits::check_samples(cells.samples.len() as u64)
    }

    pub fn finish(self, options: &Options, mut dataset: Dataset) -> Result<Dataset, Fault> {
        let (layout, samples) = (self.layout, &self.cells.samples);
        // A heading is an input whatever it looks like.
        let is_headed = matches!(layout.format, TransposedHistogram | ColumnPerClass);
        let labels = (self.inputs).finish(self.rows * u64::from(!is_headed), &mut dataset)?;
        (self.outputs).finish(matches!(self.delimiter, b',' | SPACES), &mut dataset)?;
        if let Some(line) = self.gap {
            let what = format!("missing values inside a column were left out, from line {line}");
            dataset.doubt_if(options.format.is_none(), what, "--format column-per-class");
        }
        if let Some(key) = layout.key.filter(|_| layout.is_guessed) {
            guess::check_inputs(key, layout.values[0], samples, &labels, &mut dataset)?;
        }
        let (names, codes) = self.groups.finish(samples, &mut dataset);
        let is_stated = options.format.is_some() || options.count_column.is_some();
        let parts = self.cells.split(names.len(), &codes, is_stated)?;
        for (at, samples) in parts.into_iter().enumerate() {
            let name = names.get(at).cloned();
            let own = name.as_deref().unwrap_or_default();
            let is_it = |wanted: &str| own == wanted || own.rsplit(" = ").next() == Some(wanted);
            if options.block.as_deref().is_none_or(is_it) {
                let inputs = samples.iter().map(|sample| sample.0);
                let own: HashSet<_> = inputs.take_while(|_| !labels.is_empty()).collect();
                let label = |input| Some((input, labels.get(&input)?.clone()));
                let labels = own.into_iter().filter_map(label).collect();
                dataset.blocks.push(Block {
                    name,
                    samples,
                    labels,
                });
            }
        }
        if let (Some(name), []) = (&options.block, &dataset.blocks[..]) {
            refuse!("there is no block {}", quote(name); "leave out --block, or name a group of rows; there are {}: {}", names.len(), list(&names));
        }
        let output = match (layout.format, &layout.values[..]) {
            (TransposedHistogram, _) => layout.key,
            (_, &[only]) if self.heads.is_empty() => Some(only),
            _ => None,
        };
        let name = output.map(|column| column.name.clone());
        (dataset.format, dataset.output_name) =
            (layout.format, name.filter(|name| !name.is_empty()));
        Ok(dataset)
    }
}
