//! Tells comments from rows whose label starts with `#`.

use super::column::Column;
use super::fields::{Splitter, width};
use crate::read::numbers::{is_missing, number};
use crate::read::{Comments, Dataset};

/// The text of a comment. Spreadsheets head a column with `#`, and have values such as `#N/A`.
pub(super) fn text(line: &str) -> Option<&str> {
    let line = line.trim();
    let text = line.strip_prefix('#').or_else(|| line.strip_prefix("//"))?;
    let first = line.split([',', ';', '\t', '|', ' ']).next()?;
    let is_comment = !text.starts_with([',', ';']) && !is_missing(first);
    is_comment.then(|| text.trim_start_matches(['#', ' ']))
}

pub(super) fn may_be_label(line: &str) -> bool {
    (line.strip_prefix('#')).is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace()))
}

pub(super) struct Sieve<'a> {
    pub columns: &'a [Column],
    pub splitter: Splitter,
    pub choice: Option<Comments>,
    /// Of the comments that could be data, the first that was read and the first that was not.
    pub read: Option<u64>,
    pub skipped: Option<u64>,
}

impl Sieve<'_> {
    /// Whether a line is data. Above the first row, `# seed 5` is a remark whatever its shape.
    pub fn passes(&mut self, line: u64, whole: &str, is_above: bool) -> bool {
        let Some(remark) = text(whole) else {
            return true;
        };
        let (fields, first) = (self.splitter.alone(remark), &self.columns[0]);
        let is_label = may_be_label(whole);
        let fits = |c: &Column| c.is_text() || number(fields[c.at]).is_some();
        let is_row = (width(&fields) == self.columns.len() && (is_label || !is_above))
            && self.columns.iter().skip(usize::from(is_label)).all(fits);
        // Among `a` and `b`, `#c` is a label, but `#a` is a row that someone struck out.
        let is_new = || is_label && first.is_text() && first.cells.iter().all(|c| c != fields[0]);
        // cyclictest counts here what did not fit in its histogram.
        let overflows = remark.strip_prefix("Histogram Overflows:").unwrap_or("");
        let is_data = is_row && self.choice.map_or_else(is_new, |it| it == Comments::Data);
        if is_data {
            self.read.get_or_insert(line);
        } else if is_row || overflows.contains(|c| matches!(c, '1'..='9')) {
            self.skipped.get_or_insert(line);
        }
        is_data
    }

    pub fn finish(self, dataset: &mut Dataset) {
        if let Some(line) = self.read.filter(|_| self.choice.is_none()) {
            let what = format!("lines that start with `#` were read as data, from line {line}");
            dataset.doubt(what, "--comments data");
        } else if let Some(line) = self.skipped {
            let what = format!("comments that seem to hold data were left out, from line {line}");
            dataset.doubt_if(self.choice != Some(Comments::Skip), what, "--comments skip");
        }
    }
}
