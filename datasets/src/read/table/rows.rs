//! Reads the rows of a table whose layout is known.

use mi_estimator::Samples;

use super::cells::Cells;
use super::column::{Column, FEW_ROWS, Spread};
use super::fields::{self, SPACES};
use super::groups::Groups;
use super::head::Head;
use super::layout::Layout;
use crate::read::Format::{self, ColumnPerClass, CountMatrix, TransposedHistogram, WideHistogram};
use crate::read::fault::{Fault, Notes, list, quote, refuse};
use crate::read::inputs::Inputs;
use crate::read::numbers::{Numbers, is_missing, number};
use crate::read::{Block, Dataset, Labels, Options, fast, limits};

/// About so many samples show how the inputs are distributed.
const EXAMINED_SAMPLES: u64 = 1000;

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
        let (mut inputs, mut heads) = (Inputs::default(), Vec::new());
        for Column { at, name, .. } in &layout.values {
            // Two columns are two inputs, even under one heading.
            let is_unique = layout.values.iter().filter(|c| c.name == *name).count() == 1;
            let label = if is_unique
                && !is_missing(name)
                && (number(name).is_none() || name.parse::<u32>().is_ok())
            {
                name
            } else {
                &format!("{name} (column {})", at + 1)
            };
            heads.push(match format {
                WideHistogram if name.is_empty() => {
                    refuse!("a {format} needs a header"; "add one, or give `--format count-matrix` for counts alone")
                }
                WideHistogram => (None, Some(outputs.parse(name, line)?)),
                CountMatrix => (None, Some(*at as f64)),
                TransposedHistogram | ColumnPerClass => (Some(inputs.symbol(label.trim(), line)?), None),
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
        let Layout {
            format,
            key,
            values,
            spare,
            ..
        } = self.layout;
        let (samples, delimiter, width) =
            (&mut self.cells.samples, self.delimiter, self.columns.len());
        let is_plain = *format == Format::Samples && spare.is_empty() && self.unused.is_empty();
        let taken = match key.filter(|_| is_plain).map(|key| key.at) {
            Some(0) if width == 2 => fast::take_pairs(batch, delimiter, samples),
            Some(key) => {
                let mut vector = vec![0.0; values.len()];
                fast::take(batch, delimiter, &mut vec![0; width], |row| {
                    (vector.iter_mut().zip(values))
                        .for_each(|(x, column)| *x = row[column.at].into());
                    samples.push_vector(row[key], &vector).is_ok()
                })
            }
            None => 0,
        };
        self.rows += taken;
        taken
    }

    /// How many outputs and cells have been read.
    pub fn records(&self) -> u64 {
        self.rows * self.layout.values.len() as u64
    }

    pub fn row(&mut self, line: u64, fields: &[&str]) -> Result<(), Fault> {
        let Layout {
            format,
            key,
            values,
            count,
            ..
        } = self.layout;
        let (width, cells) = (self.columns.len(), &mut self.cells);
        let field = |column: &Column| fields.get(column.at).copied().unwrap_or("");
        // Spaces do not show which of the columns has ended.
        let is_short =
            fields.len() < width && (*format != ColumnPerClass || self.delimiter == SPACES);
        let has_slipped = (self.unused.iter()).any(|&at| !field(&self.columns[at]).is_empty());
        if is_short || has_slipped || fields::width(fields) > width {
            let found = Vec::from_iter(fields.iter().filter(|field| !field.is_empty()));
            refuse!("expected {} columns, found {}: {}", width - self.unused.len(), found.len(), list(&found);
                "correct or remove this line; quote a field that holds the delimiter");
        } else if self.columns.iter().all(|c| field(c) == c.name) {
            refuse!("the header comes again"; "remove this line if two files were joined on purpose");
        }
        let (input, output) = match key.map(field) {
            Some(key) if *format == TransposedHistogram => (0, self.outputs.parse(key, line)?),
            Some(key) => (self.inputs.symbol(key, line)?, 0.0),
            None => (self.rows as u32, 0.0),
        };
        let mut texts = values.iter().map(|column| field(column));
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
        match (
            count.map(field),
            &vector.collect::<Result<Vec<_>, _>>()?[..],
        ) {
            (_, []) => {}
            (Some(n), &[output]) => cells.add(input, output, self.counts.count(n, line)?, line)?,
            (_, vector) => cells.samples.push_vector(input, vector)?,
        }
        self.groups.record(fields, self.rows, cells.samples.len())?;
        self.rows += 1;
        limits::check_samples(cells.samples.len() as u64)
    }

    pub fn finish(self, options: &Options, mut notes: Notes) -> Result<Dataset, Fault> {
        let (layout, samples) = (self.layout, &self.cells.samples);
        // A heading is an input whatever it looks like.
        let is_headed = matches!(layout.format, TransposedHistogram | ColumnPerClass);
        let labels = (self.inputs).finish(self.rows * u64::from(!is_headed), &mut notes)?;
        (self.outputs).finish(matches!(self.delimiter, b',' | SPACES), &mut notes)?;
        if let Some(line) = self.gap {
            let what = format!("missing values inside a column were left out, from line {line}");
            notes.doubt_if(options.format.is_none(), what, "--format column-per-class");
        }
        if let Some(key) = layout
            .key
            .filter(|key| layout.is_placed && are_odd(key, layout, samples, &labels))
        {
            let (input, other) = (key.at + 1, layout.values[0].at + 1);
            let what = format!(
                "the inputs look like measurements: give `--format column-per-class` if each column holds the outputs of one input, or `--input-column {other}` if the columns are swapped. Column {input} was taken as the input"
            );
            notes.doubt(what, &format!("--input-column {input}"));
        }
        let (names, codes) = self.groups.finish(samples, &mut notes);
        let is_stated = options.format.is_some() || options.count_column.is_some();
        let parts = self.cells.split(names.len(), &codes, is_stated)?;
        let mut blocks = Vec::new();
        for (at, samples) in parts.into_iter().enumerate() {
            let (name, labels) = (names.get(at).cloned(), labels.clone());
            let own = name.as_deref().unwrap_or_default();
            let is_it = |wanted: &str| own == wanted || own.rsplit(" = ").next() == Some(wanted);
            if options.block.as_deref().is_none_or(is_it) {
                blocks.push(Block {
                    name,
                    samples,
                    labels,
                });
            }
        }
        match options
            .block
            .as_deref()
            .filter(|_| blocks.is_empty())
            .map(quote)
        {
            Some(name) if names.is_empty() => {
                refuse!("there is no block {name}"; "leave out --block, or give --group-column")
            }
            Some(name) => {
                refuse!("there is no block {name}"; "give --block one of {}", list(names))
            }
            None => {}
        }
        let output = match (layout.format, &layout.values[..]) {
            (TransposedHistogram, _) => layout.key,
            (_, &[only]) if self.heads.is_empty() => Some(only),
            _ => None,
        };
        let name = output.map(|column| column.name.clone());
        Ok(notes.attach(layout.format, blocks, name.filter(|name| !name.is_empty())))
    }
}

/// Whether a column that is the input only by its place may be something else.
fn are_odd(key: &Column, layout: &Layout, samples: &Samples, labels: &Labels) -> bool {
    // A multiplicative hash picks from the whole file, and falls in step with no cycle of inputs.
    let share = (u64::MAX / samples.len().max(1) as u64).saturating_mul(EXAMINED_SAMPLES);
    let is_picked = |&(at, _): &(u64, _)| at.wrapping_mul(0x9e37_79b9_7f4a_7c15) <= share;
    // A label such as `001` is no measurement.
    let parse = |label: &String| number(label).filter(|&x| x < 1.0 || !label.starts_with('0'));
    let value = |input| labels.get(&input).map_or(Some(input.into()), parse);
    let picked = (0..).zip(samples.iter()).filter(is_picked);
    let pairs = picked.map(|(_, (input, output))| Some((value(input)?, output)));
    let (inputs, outputs): (Vec<_>, Vec<_>) = Option::from_iter(pairs).unwrap_or_default();
    let (len, inputs, outputs) = (inputs.len(), Spread::of(&inputs), Spread::of(&outputs));
    let is_swapped = outputs.looks_chosen() && outputs.least <= 1.0 && !inputs.looks_chosen();
    // Two unknown names may well be those of classes, so one sign is enough.
    let needed = 1 + usize::from(key.name.is_empty() || layout.values[0].role().is_some());
    let never_recur = samples.len() > 1 && samples.input_count() == samples.len();
    never_recur || (len >= FEW_ROWS && (is_swapped || inputs.signs_of_timing(&outputs) >= needed))
}
