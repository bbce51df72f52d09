//! The pairs of input and output, in the order in which they were measured.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::Error;
use crate::outputs::Outputs;

/// Inputs below this are looked up in an array, which is much quicker than hashing.
const SMALL_INPUTS: u32 = 1 << 16;

/// Pairs of input symbol and measured output, at six or ten bytes a pair.
///
/// Inputs are labels: they need not be dense. Outputs are kept exactly. A sample may have a vector
/// of outputs, and whatever gives one output for it then gives their sum.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// For each sample, the index of its input in `inputs`.
    rows: Vec<u16>,
    outputs: Outputs,
    /// Empty unless the samples are vectors.
    columns: Vec<Outputs>,
    /// The different inputs, in order of first appearance.
    inputs: Vec<u32>,
    /// The number of samples of each.
    row_totals: Vec<u32>,
    small_rows: Vec<Option<u16>>,
    large_rows: HashMap<u32, u16>,
    /// Whether some samples came from a histogram.
    unordered: bool,
}

impl Samples {
    /// The most samples that one set can hold.
    pub const MAX_SAMPLES: usize = 1_000_000_000;
    /// The most different inputs that one set can hold.
    pub const MAX_INPUTS: usize = 1 << 16;
    /// The most outputs that one sample can have.
    pub const MAX_WIDTH: usize = 1024;

    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends one sample. A refused sample leaves the set as it was.
    #[inline(always)]
    pub fn push(&mut self, input: u32, output: f64) -> Result<(), Error> {
        self.require_width(1)?;
        self.push_sum(input, output)
    }

    /// Appends one sample that has several outputs, as many as every other sample.
    /// A refused sample leaves the set as it was.
    pub fn push_vector<'a>(
        &mut self,
        input: u32,
        outputs: impl Into<ArrayView1<'a, f64>>,
    ) -> Result<(), Error> {
        let outputs = outputs.into();
        if !(1..=Self::MAX_WIDTH).contains(&outputs.len()) {
            return Err(Error::BadWidth(outputs.len()));
        }
        self.require_width(outputs.len())?;
        // The sum is not finite if any output is not.
        self.push_sum(input, outputs.iter().sum())?;
        if outputs.len() > 1 {
            self.columns.resize_with(outputs.len(), Outputs::default);
            for (column, &output) in self.columns.iter_mut().zip(outputs) {
                column.push(output);
            }
        }
        Ok(())
    }

    /// The samples of an array that has a row of outputs for each input.
    pub fn from_array<'a>(
        inputs: impl Into<ArrayView1<'a, u32>>,
        outputs: impl Into<ArrayView2<'a, f64>>,
    ) -> Result<Self, Error> {
        let (inputs, outputs) = (inputs.into(), outputs.into());
        if inputs.len() != outputs.nrows() {
            let (inputs, rows) = (inputs.len(), outputs.nrows());
            return Err(Error::UnequalRows { inputs, rows });
        }
        let mut samples = Self::new();
        for (&input, row) in inputs.iter().zip(outputs.rows()) {
            samples.push_vector(input, row)?;
        }
        Ok(samples)
    }

    /// The outputs, with a row for each sample.
    pub fn to_array(&self) -> Array2<f64> {
        let columns = self.columns();
        Array2::from_shape_fn((self.len(), self.width()), |(at, column)| {
            columns[column].get(at)
        })
    }

    /// The number of outputs in each sample.
    pub fn width(&self) -> usize {
        self.columns.len().max(1)
    }

    /// One column's samples as `(input, output)`, in their original order. Columns count from 0.
    ///
    /// # Panics
    ///
    /// If `column` is not below the [`width`](Self::width).
    pub fn column(&self, column: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        let outputs = &self.columns()[column];
        let inputs = self.rows.iter().map(|&row| self.inputs[usize::from(row)]);
        inputs.zip((0..self.len()).map(|index| outputs.get(index)))
    }

    #[inline]
    fn require_width(&self, found: usize) -> Result<(), Error> {
        let expected = self.width();
        match found == expected || self.is_empty() {
            true => Ok(()),
            false => Err(Error::UnequalWidths { expected, found }),
        }
    }

    #[inline(always)]
    fn push_sum(&mut self, input: u32, output: f64) -> Result<(), Error> {
        if !output.is_finite() {
            return Err(Error::NonFiniteOutput(output));
        }
        if self.len() == Self::MAX_SAMPLES {
            return Err(Error::TooManySamples(Self::MAX_SAMPLES));
        }
        let row = match self.small_rows.get(input as usize) {
            Some(&Some(row)) => row,
            _ => self.find_or_add_row(input)?,
        };
        self.rows.push(row);
        self.row_totals[usize::from(row)] += 1;
        self.outputs.push(output);
        Ok(())
    }

    /// Appends one cell of a histogram: `count` equal samples.
    ///
    /// From then on the set has no order in time, so it is not searched for runs, groups or memory.
    /// A refused cell leaves the set as it was.
    pub fn push_count(&mut self, input: u32, output: f64, count: u64) -> Result<(), Error> {
        if count > (Self::MAX_SAMPLES - self.len()) as u64 {
            return Err(Error::TooManySamples(Self::MAX_SAMPLES));
        }
        if count > 0 {
            let end = self.len() + count as usize;
            self.push(input, output)?;
            let row = self.rows[self.len() - 1];
            self.rows.resize(end, row);
            self.row_totals[usize::from(row)] += count as u32 - 1;
            match &mut self.outputs {
                Outputs::Narrow(all) => all.resize(end, output as f32),
                Outputs::Wide(all) => all.resize(end, output),
            }
        }
        self.unordered = true;
        Ok(())
    }

    /// The samples of a histogram, from its cells `(input, output, count)`.
    /// See [`push_count`](Self::push_count).
    pub fn from_counts(cells: impl IntoIterator<Item = (u32, f64, u64)>) -> Result<Self, Error> {
        let mut samples = Self::new();
        for (input, output, count) in cells {
            samples.push_count(input, output, count)?;
        }
        Ok(samples)
    }

    /// Whether the samples stand in the order in which they were measured.
    pub fn is_ordered(&self) -> bool {
        !self.unordered
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The samples as `(input, output)`, in their original order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> + '_ {
        let inputs = self.rows.iter().map(|&row| self.inputs[usize::from(row)]);
        inputs.zip((0..self.len()).map(|index| self.output(index)))
    }

    /// The number of different inputs.
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// Each sample's input, renumbered from 0 without gaps.
    pub(crate) fn rows(&self) -> &[u16] {
        &self.rows
    }

    #[inline]
    pub(crate) fn output(&self, index: usize) -> f64 {
        self.outputs.get(index)
    }

    pub(crate) fn inputs(&self) -> &[u32] {
        &self.inputs
    }

    pub(crate) fn row_totals(&self) -> &[u32] {
        &self.row_totals
    }

    pub(crate) fn sums(&self) -> &Outputs {
        &self.outputs
    }

    pub(crate) fn columns_are_constant(&self) -> bool {
        let is_constant =
            |column: &Outputs| (1..self.len()).all(|at| column.get(at) == column.get(0));
        self.columns.iter().all(is_constant)
    }

    /// Samples that derive from another set, and so are within the limits. One whose output has
    /// overflowed is left out.
    pub(crate) fn of_pairs(pairs: impl IntoIterator<Item = (u32, f64)>) -> Self {
        let mut samples = Self::new();
        (pairs.into_iter()).for_each(|(input, output)| _ = samples.push(input, output));
        samples
    }

    /// The samples of some of the inputs.
    pub(crate) fn of_rows(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let places = || (0..self.len()).filter(|&at| keeps(self.rows[at].into()));
        let pair = |at: usize| (self.inputs[usize::from(self.rows[at])], self.output(at));
        let of_column = |column: &Outputs| {
            let mut kept = Outputs::default();
            places().for_each(|at| kept.push(column.get(at)));
            kept
        };
        Self {
            columns: self.columns.iter().map(of_column).collect(),
            unordered: self.unordered,
            ..Self::of_pairs(places().map(pair))
        }
    }

    pub(crate) fn columns(&self) -> &[Outputs] {
        match self.columns.is_empty() {
            true => std::slice::from_ref(&self.outputs),
            false => &self.columns,
        }
    }

    #[inline(never)]
    fn find_or_add_row(&mut self, input: u32) -> Result<u16, Error> {
        if let Some(&row) = self.large_rows.get(&input) {
            return Ok(row);
        }
        let row =
            u16::try_from(self.inputs.len()).map_err(|_| Error::TooManyInputs(Self::MAX_INPUTS))?;
        self.inputs.push(input);
        self.row_totals.push(0);
        if input < SMALL_INPUTS {
            let slot = input as usize;
            self.small_rows
                .resize(self.small_rows.len().max(slot + 1), None);
            self.small_rows[slot] = Some(row);
        } else {
            self.large_rows.insert(input, row);
        }
        Ok(row)
    }
}
