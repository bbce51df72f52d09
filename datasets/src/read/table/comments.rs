//! Tells comments from rows whose label starts with `#`.

use super::column::Column;
use super::fields::{Splitter, width};
use crate::read::Comments;
use crate::read::Dataset;
use crate::read::numbers::{is_missing, number};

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
        let (fields, first, is_label) = (
            self.splitter.alone(remark),
            &self.columns[0],
            may_be_label(whole),
        );
        let fits =
            |c: &Column| c.is_text() || number(fields[c.at]).is_some() || (c.at == 0 && is_label);
        let is_row = width(&fields) == self.columns.len() && self.columns.iter().all(fits);
        // Among `a` and `b`, `#c` is a label, but `#a` is a row that someone struck out.
        let is_new =
            || is_label && first.is_text() && !first.cells.iter().any(|cell| cell == fields[0]);
        // cyclictest counts here what did not fit in its histogram.
        let overflows = remark.strip_prefix("Histogram Overflows:").unwrap_or("");
        if is_row
            && (self.choice).map_or_else(is_new, |choice| choice == Comments::Data && is_label)
        {
            self.read.get_or_insert(line);
            return true;
        } else if (is_row && (is_label || !is_above))
            || overflows.contains(|c| matches!(c, '1'..='9'))
        {
            self.skipped.get_or_insert(line);
        }
        false
    }

    pub fn finish(self, dataset: &mut Dataset) {
        if let Some(line) = self.read.filter(|_| self.choice.is_none()) {
            let what = format!("lines that start with `#` were read as data, from line {line}");
            dataset.doubt(what, "--comments data");
        } else if let Some(line) = self.skipped {
            let what = format!("comments that seem to hold data were left out, from line {line}");
            dataset.doubt_if(self.choice.is_none(), what, "--comments skip");
        }
    }
}
