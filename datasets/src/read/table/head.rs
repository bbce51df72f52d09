//! Splits the first lines of a table into titles, a header and columns of data.

use std::cmp::Reverse;

use super::column::{Column, Columns, FEW_ROWS, all_differ};
use super::fields::width;
use super::names::{self, Role, is_name};
use crate::read::Format;
use crate::read::numbers::number;

/// How many lines of titles may come before the header.
const MOST_TITLES: usize = 100;

pub(super) type Row = Vec<String>;

pub(super) struct Head {
    pub columns: Vec<Column>,
    /// The indices of the row of names and of the first row of data.
    pub header: Option<usize>,
    pub start: usize,
}

struct Scan<'a> {
    rows: &'a [Row],
    format: Option<Format>,
    /// The commonest number of fields, with and without empty ones at the end.
    raw_width: usize,
    width: usize,
    /// Whether the first column could hold row names.
    keys_differ: bool,
}

impl Head {
    /// `comment` is the last one before `rows`, where NumPy and gnuplot keep the header.
    pub fn new(rows: &[Row], comment: Row, format: Option<Format>) -> Self {
        let numeric: Vec<_> = rows.iter().filter(|row| has_number(row)).collect();
        let alike = |len| numeric.iter().filter(move |row| row.len() == len);
        let lengths = numeric.iter().map(|row| row.len());
        let commonest = lengths.min_by_key(|&len| Reverse(alike(len).count()));
        // A column for each class gives shorter rows as the classes end.
        let only_shrinks = numeric.is_sorted_by(|a, b| a.len() >= b.len());
        let longest = numeric
            .get(FEW_ROWS)
            .filter(|_| only_shrinks)
            .map(|row| row.len());
        let raw_width = longest
            .or(commonest)
            .unwrap_or(rows.last().map_or(2, Vec::len).max(2));
        let scan = Scan {
            rows,
            format,
            raw_width,
            width: (alike(raw_width).map(|row| width(row)).max()).unwrap_or(raw_width),
            keys_differ: all_differ(alike(raw_width).map(|row| &row[0])),
        };
        let (header, start) = scan.header();
        // In a remark such as `timing data`, only some words would name a column.
        let has_role = |name: &String| names::role(name).is_some();
        let is_header = comment.iter().all(has_role)
            || comment.iter().all(|name| is_name(name) && !has_role(name));
        let mut names = match header {
            Some(at) if !scan.is_numbered(at) => rows[at].clone(),
            None if is_header && comment.len() == scan.width => comment,
            _ => Row::new(),
        };
        // R leaves out the name of its column of row names.
        if scan.keys_differ && names.len() + 1 == raw_width && width(&names) < scan.width {
            names.insert(0, String::new());
        }
        names.resize(scan.width.max(width(&names)), String::new());
        let fits = |row: &&Row| row.len() >= scan.width && width(row) <= names.len();
        let data: Vec<_> = rows[start..].iter().filter(fits).collect();
        let column = |(at, name): (usize, &String)| {
            let cells = data.iter().map(|row| row.get(at).cloned());
            Column::new(
                at,
                name.clone(),
                cells.map(Option::unwrap_or_default).collect(),
            )
        };
        let columns = names.iter().enumerate().map(column).collect();
        Self {
            columns,
            header,
            start,
        }
    }

    /// The columns that have a name or a value.
    pub fn used(&self) -> Columns<'_> {
        let is_blank =
            |c: &Column| c.name.is_empty() && !c.cells.is_empty() && width(&c.cells) == 0;
        self.columns.iter().filter(|c| !is_blank(c)).collect()
    }
}

fn has_number(row: &Row) -> bool {
    row.iter().any(|field| number(field).is_some())
}

/// Whether this is `secret,0,1,2`, as pandas heads an array with a column added.
fn heads_vector(row: &Row) -> bool {
    let (names, numbers): (Vec<_>, Vec<_>) = row.iter().partition(|field| is_name(field));
    (names.iter()).any(|name| names::role(name) == Some(Role::Input))
        && numbers.len() >= 2
        && (0..)
            .zip(numbers)
            .all(|(at, head)| *head == format!("{at}"))
}

impl Scan<'_> {
    /// The row of names, and the first row of data. A row of units may lie between them.
    fn header(&self) -> (Option<usize>, usize) {
        let (mut header, mut start, mut is_known) = (None, None, false);
        for (at, row) in self.rows.iter().enumerate().take(MOST_TITLES) {
            let may_head = header.is_none() || (!is_known && is_name(&row[0]));
            let is_head = self.heads_matrix(at) || self.is_numbered(at) || heads_vector(row);
            if may_head && is_head && !self.recurs(at) {
                return (Some(at), at + 1);
            } else if !is_name(&row[0]) || self.recurs(at) || (is_known && self.is_data(row)) {
                return (header, start.unwrap_or(at));
            } else if self.fits(row) && row.iter().all(|field| is_name(field)) {
                let has_input = (row.iter()).any(|name| names::role(name) == Some(Role::Input));
                let is_units = row.iter().all(|name| names::is_unit(name));
                if header.is_none() || has_input || !(is_known || is_units) {
                    header = Some(at);
                }
                (start, is_known) = (Some(at + 1), is_known || has_input);
            } else if self.is_data(row) {
                start.get_or_insert(at);
            }
        }
        // Where every line could be a title, the first is the one to complain of.
        (header, start.unwrap_or(0))
    }

    fn fits(&self, names: &Row) -> bool {
        let widths = self.width - usize::from(self.keys_differ)..=self.raw_width;
        width(names) >= 2 && (widths.contains(&width(names)) || names.len() == self.raw_width)
    }

    /// Whether this is `,0,1` or `0,1`, as pandas heads columns that have no names.
    fn is_numbered(&self, at: usize) -> bool {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let (index, len) = (usize::from(row[0].is_empty()), width(row));
        // A first sample of `0,1` is followed by other small outputs.
        let is_small = |cell: &String| cell.parse().is_ok_and(|value: usize| value <= 4 * len);
        let has_small = || {
            below
                .iter()
                .filter_map(|row| row.get(len - 1))
                .any(is_small)
        };
        (len >= index + 2 && below.len() >= FEW_ROWS && !self.format.is_some_and(Format::is_matrix))
            && (index..len).all(|at| row[at] == (at - index).to_string())
            && [!has_small(), below[0][0] == "0"][index]
    }

    /// Whether this is a corner followed by the numbers that head the columns of a histogram.
    fn heads_matrix(&self, at: usize) -> bool {
        let (row, corner) = (&self.rows[at], &self.rows[at][0]);
        let heads = Vec::from_iter(row.iter().take(width(row)).skip(1).map(|head| number(head)));
        let key = |at: usize| self.rows.get(at).and_then(|row| number(&row[0]));
        let step = |at: usize| Some(key(at + 1)? - key(at)?);
        let is_corner = corner.is_empty() || names::role(corner).is_some();
        match self.format {
            _ if !self.fits(row) || heads.contains(&None) => false,
            Some(Format::WideHistogram) => true,
            Some(Format::CountMatrix) => false,
            // Without a header, the first output leads on to the next.
            Some(Format::TransposedHistogram) if !is_name(corner) => {
                corner == "0" && heads.is_sorted_by(|a, b| a < b) && step(at) != step(at + 1)
            }
            Some(Format::TransposedHistogram) => true,
            _ if heads.len() < 2 || !is_name(corner) || !self.keys_differ => false,
            _ => is_corner || key(at + 1).is_some(),
        }
    }

    fn is_data(&self, row: &Row) -> bool {
        row.len() >= self.width && width(row) <= self.width && has_number(row)
    }

    /// Whether a later row of data has one of this row's labels, which makes this one data too.
    fn recurs(&self, at: usize) -> bool {
        let is_shared = |(a, b): (&String, &String)| a == b && !a.is_empty() && is_name(a);
        let shares = |later: &Row| self.rows[at].iter().zip(later).take(3).any(is_shared);
        (self.rows[at + 1..].iter()).any(|later| shares(later) && self.is_data(later))
    }
}
