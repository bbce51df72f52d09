//! Cuts lines into fields, and finds the delimiter under which they look most like a table.

use std::collections::BTreeMap;

use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::read::fault::{Fault, quote, refuse};
use crate::read::numbers::number;

/// The number and the text of a line.
pub(super) type Line = (u64, String);

/// The delimiter that stands for any run of white space.
pub(super) const SPACES: u8 = b' ';
/// How many lines a quoted field may span.
const MOST_QUOTED_LINES: u64 = 20;

pub(super) struct Splitter {
    delimiter: u8,
    csv: csv_core::Reader,
    /// The first line of a record that has stopped inside quotes.
    pub open: Option<u64>,
    record: String,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            csv: ReaderBuilder::new().delimiter(delimiter).build(),
            open: None,
            record: String::new(),
            unquoted: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// The trimmed fields of the record that this line ends, or none if it goes on.
    pub fn split(&mut self, line: u64, text: &str) -> Result<Vec<&str>, Fault> {
        let (delimiter, record) = (char::from(self.delimiter), &mut self.record);
        match self.open {
            Some(first) if line - first >= MOST_QUOTED_LINES => return Err(unclosed(first)),
            Some(_) => record.truncate(record.len() - 1),
            None => record.clear(),
        }
        // LeakiEst puts each sample in brackets.
        let text = text.trim_matches(' ');
        let inner = text.trim_end_matches(',').strip_prefix('(');
        let inner = inner.and_then(|text| text.strip_suffix(')'));
        let inner = inner.filter(|inner| !inner.contains(['(', ')']));
        record.extend([inner.unwrap_or(text), " \n"]);
        if self.delimiter == SPACES && text.contains('\t') {
            *record = record.replace('\t', " ");
        } else if text.contains('"') && !text.contains(" \"\"") {
            // A quote opens a field only directly after the delimiter.
            *record = record.replace(&format!("{delimiter} \""), &format!("{delimiter}\""));
        }
        let (unquoted, ends) = (&mut self.unquoted, &mut self.ends);
        unquoted.resize(record.len(), 0);
        ends.resize(record.len() + 1, 0);
        self.csv.reset();
        let (result, _, len, count) =
            (self.csv).read_record(record.as_bytes(), unquoted, &mut ends[1..]);
        self.open = (result != ReadRecordResult::Record).then_some(self.open.unwrap_or(line));

        let text = str::from_utf8(&unquoted[..len]).unwrap_or_default();
        let ends = ends[..=count].windows(2).filter(|_| self.open.is_none());
        let fields = ends.map(|ends| text.get(ends[0]..ends[1]).unwrap_or_default().trim());
        // A histogram that was printed for people has a colon after each output.
        let bare = |field| str::strip_suffix(field, ':').filter(|bare| number(bare).is_some());
        Ok(match self.delimiter {
            SPACES => (fields.filter(|field| !field.is_empty()))
                .map(|field| bare(field).unwrap_or(field))
                .collect(),
            _ => fields.collect(),
        })
    }

    /// The fields of a line that stands alone.
    pub fn alone(&mut self, text: &str) -> Vec<&str> {
        self.open = None;
        self.split(0, text).unwrap_or_default()
    }
}

pub(super) fn unclosed(line: u64) -> Fault {
    let (problem, help) = ("a quote is never closed", "close or remove the quote");
    Fault::Content(Some(line), problem.to_owned(), help.to_owned())
}

/// The number of fields, without the empty ones that trailing delimiters leave.
pub(super) fn width(fields: &[impl AsRef<str>]) -> usize {
    let last = fields.iter().rposition(|field| !field.as_ref().is_empty());
    last.map_or(0, |last| last + 1)
}

pub(super) fn detect_delimiter(lines: &[&Line]) -> Result<u8, Fault> {
    let all = b";|\t, ".map(|delimiter| fit(lines, delimiter));
    let [semicolon, bar, tab, comma, spaces] = all;
    let fits = |fit: Fit| fit.rows > 0 && all.iter().all(|other| 2 * fit.rows >= other.rows);
    let occurs = |byte: &u8| lines.iter().any(|line| line.1.as_bytes().contains(byte));
    // Commas and spaces also occur inside numbers and labels, and the other three do not.
    Ok(match lines.last() {
        _ if fits(semicolon) => b';',
        _ if fits(bar) => b'|',
        _ if fits(tab) && (tab.numeric, tab.rows) >= (spaces.numeric, spaces.rows) => b'\t',
        Some((line, text)) if fits(comma) && comma == spaces => {
            refuse!("{} is ambiguous: its columns may be split by the comma or by the space", quote(text);
                "give `--delimiter comma` or `--delimiter space`"; at *line)
        }
        _ if fits(comma) && (comma > spaces || !fits(spaces)) => b',',
        _ if fits(spaces) => SPACES,
        // Nothing fits, and the likeliest delimiter gives the clearest complaint.
        _ => b";\t,".iter().copied().find(occurs).unwrap_or(SPACES),
    })
}

/// How well a delimiter fits the lines that have the commonest number of fields.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Fit {
    has_header: bool,
    /// How many hold nothing but numbers, and how many hold any.
    numeric: usize,
    rows: usize,
}

fn fit(lines: &[&Line], delimiter: u8) -> Fit {
    let (mut splitter, mut by_width) = (None, BTreeMap::<_, Fit>::new());
    let may_split = |line: &&&Line| line.1.contains([char::from(delimiter), '\t']);
    for (_, text) in lines.iter().filter(may_split) {
        let splitter = splitter.get_or_insert_with(|| Splitter::new(delimiter));
        let fields = splitter.alone(text);
        let filled = fields.iter().filter(|field| !field.is_empty()).count();
        let numbers = fields.iter().filter_map(|field| number(field)).count();
        // White space after a comma is padding.
        let is_padded = (fields.iter().rev().skip(1)).any(|field| field.ends_with([',', ';']));
        if filled >= 2 && !(is_padded && delimiter.is_ascii_whitespace()) {
            let fit = by_width.entry(fields.len()).or_default();
            fit.has_header |= numbers == 0 && fit.rows == 0;
            fit.numeric += usize::from(numbers == filled);
            fit.rows += usize::from(numbers > 0);
        }
    }
    (by_width.into_values().max_by_key(|fit| fit.rows)).unwrap_or_default()
}
