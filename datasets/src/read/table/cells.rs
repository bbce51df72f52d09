//! Collects the samples of a table. A histogram is checked whole before it takes any memory.

use std::cmp::Ordering;

use mi_estimator::Samples;

use crate::read::fault::{Fault, refuse};
use crate::read::limits::{self, MAX_CELLS};

#[derive(Default)]
pub(super) struct Cells {
    /// The samples themselves, or one for each cell of a histogram.
    pub samples: Samples,
    /// The line and the count of each cell.
    counts: Vec<(u64, u64)>,
    total: u64,
}

impl Cells {
    pub fn add(&mut self, input: u32, output: f64, count: u64, line: u64) -> Result<(), Fault> {
        self.total = self.total.saturating_add(count);
        limits::check_samples(self.total)?;
        if self.counts.len() == MAX_CELLS {
            refuse!("there are more than {MAX_CELLS} cells"; "give the samples themselves");
        } else if count > 0 {
            self.samples.push(input, output)?;
            self.counts.push((line, count));
        }
        Ok(())
    }

    /// The samples of each of `groups`, given the group of each. A cell that comes twice suggests
    /// that this is no histogram, unless the user said that it is.
    pub fn split(self, groups: usize, codes: &[u16], stated: bool) -> Result<Vec<Samples>, Fault> {
        let Self {
            samples, counts, ..
        } = self;
        let mut parts = vec![Samples::new(); groups.max(1)];
        let group = |at: usize| codes.get(at).map_or(0, |&code| usize::from(code));
        if counts.is_empty() && groups == 0 {
            parts[0] = samples;
        } else if counts.is_empty() {
            let outputs = samples.to_array();
            for (at, (input, _)) in samples.iter().enumerate() {
                parts[group(at)].push_vector(input, outputs.row(at))?;
            }
        } else {
            // Sorting also makes every form of one histogram give the same estimate.
            let mut cells = Vec::from_iter((0..).map(group).zip(samples.iter()).zip(counts));
            cells.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
            if let Some([a, b]) = cells
                .windows(2)
                .find(|pair| !stated && pair[0].0 == pair[1].0)
            {
                refuse!("the table is ambiguous: it looks like a histogram, but repeats an input and output of line {}", a.1.0;
                    "name the histogram's form with --format to add such counts up, or give `--format samples`"; at b.1.0);
            }
            for ((group, (input, output)), (_, count)) in cells {
                parts[group].push_count(input, output, count)?;
            }
        }
        Ok(parts)
    }
}
