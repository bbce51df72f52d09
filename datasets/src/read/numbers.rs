//! Reads a column of numbers, whose decimal mark may be a point or a comma.
//!
//! `1,234` means one thing in London and another in Berlin. It is read as a decimal until another
//! value of its column shows which mark is in use, and refused if none ever does.

use super::Dataset;
use super::fault::{CORRECT, Fault, quote, refuse};
use super::options::Decimal::{self, Comma, Point};

/// Past this, not every whole number has an `f64`.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
/// These stand between thousands whatever the decimal mark.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const SAY_WHICH: &str = "give the file's decimal mark with `--decimal point` or `--decimal comma`";
/// What pandas, R and spreadsheets put in a cell that has no value.
const MISSING: &str = ",nan,na,n/a,<na>,#N/A,#DIV/0!,#VALUE!,#REF!,#NAME?,#NUM!,#NULL!";

pub(super) struct Numbers {
    /// What messages call a value.
    role: &'static str,
    mark: Option<Decimal>,
    /// The first value that could be read in two ways, with its line and the mark that it holds.
    unclear: Option<(String, u64, Decimal)>,
    any_whole: bool,
}

impl Numbers {
    /// Without a stated mark, the first of `examples` that shows one decides.
    pub fn new(role: &'static str, stated: Option<Decimal>, examples: &[&String]) -> Self {
        Self {
            role,
            mark: stated.or_else(|| examples.iter().find_map(|text| shown_mark(text))),
            unclear: None,
            any_whole: false,
        }
    }

    pub fn parse(&mut self, text: &str, line: u64) -> Result<f64, Fault> {
        let mark = self.mark.map_or_else(|| self.detect(text, line), Ok)?;
        let role = self.role;
        match read(text, mark) {
            Some(value) if value.abs() >= EXACT_INTEGERS && is_rounded(text, value) => {
                refuse!("the {role} {} has more digits than can be kept, and rounding could hide a leak", quote(text);
                    "subtract a constant from the column, or correct this line if a counter wrapped"; at line)
            }
            Some(value) => Ok(value),
            None if number(text).is_some() => {
                refuse!("the {role} {} does not use the decimal mark of its column", quote(text);
                    "write every number with the same mark, and check --decimal")
            }
            None if text.is_empty() => refuse!("the {role} is empty"; "{CORRECT}"),
            None => refuse!("the {role} {} is not a finite number", quote(text);
                "{CORRECT}; a number takes no unit"),
        }
    }

    fn detect(&mut self, text: &str, line: u64) -> Result<Decimal, Fault> {
        if !text.contains(['.', ',']) || number(text).is_none() {
            self.any_whole = true;
            return Ok(Point);
        }
        self.mark = shown_mark(text);
        let mark = (self.mark).unwrap_or(if text.contains('.') { Point } else { Comma });
        match &self.unclear {
            Some(unclear) if unclear.2 != mark => self.require_clear()?,
            _ if self.mark.is_some() => self.unclear = None,
            None => self.unclear = Some((text.to_owned(), line, mark)),
            Some(_) => {}
        }
        Ok(mark)
    }

    /// A whole number of samples. Here the two readings differ a thousandfold, so none is assumed.
    pub fn count(&mut self, text: &str, line: u64) -> Result<u64, Fault> {
        let value = self.parse(text, line)?;
        self.require_clear()?;
        if value < 0.0 || value.fract() != 0.0 {
            refuse!("the count {} is not a whole number from 0 up", quote(text);
                "give counts, not shares: the bounds depend on the number of samples");
        }
        Ok(value as u64)
    }

    /// `point_is_usual` where the file's delimiter suggests a program that writes decimal points.
    pub fn finish(&self, point_is_usual: bool, dataset: &mut Dataset) -> Result<(), Fault> {
        match &self.unclear {
            Some((_, _, Point)) if point_is_usual => {}
            // The other reading scales every value alike, which changes no information.
            Some((text, line, _)) if !self.any_whole => dataset.notes.push(format!(
                "outputs such as `{text}` on line {line} were read as decimals; if that mark separates thousands, only their scale is wrong; {SAY_WHICH}"
            )),
            _ => self.require_clear()?,
        }
        Ok(())
    }

    fn require_clear(&self) -> Result<(), Fault> {
        if let Some((text, line, _)) = &self.unclear {
            refuse!("the {} `{text}` is ambiguous: its mark may be a decimal mark or a thousands separator", self.role;
                "{SAY_WHICH}"; at *line);
        }
        Ok(())
    }
}

/// Whether `text` is among `words`, which have commas between them, in any case.
pub(super) fn is_one_of(words: &str, text: &str) -> bool {
    words.split(',').any(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn is_missing(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_digit()) && is_one_of(MISSING, text)
}

/// The value under either mark.
pub(super) fn number(text: &str) -> Option<f64> {
    read(text, Point).or_else(|| read(text, Comma))
}

/// The value, if both marks that allow it agree.
pub(super) fn unambiguous(text: &str) -> Option<f64> {
    number(text).filter(|&value| read(text, Comma).is_none_or(|other| other == value))
}

fn shown_mark(text: &str) -> Option<Decimal> {
    let text = Some(text).filter(|text| text.contains(['.', ',']))?;
    match (read(text, Point), read(text, Comma)) {
        (Some(_), None) => Some(Point),
        (None, Some(_)) => Some(Comma),
        _ => None,
    }
}

fn read(text: &str, mark: Decimal) -> Option<f64> {
    let (decimal, thousands) = match mark {
        Point => ('.', ','),
        Comma => (',', '.'),
    };
    let plain = match mark {
        Point => text.parse::<f64>().ok(),
        Comma if text.contains('.') => None,
        Comma => text.replace(',', ".").parse().ok(),
    };
    if plain.is_some() {
        return plain.filter(|value| value.is_finite());
    }
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups = || whole.split(|c| c == thousands || SPACERS.contains(&c));
    let is_group = |(index, group): (usize, &str)| {
        let fits = group.len() == 3 || (index == 0 && group.len() < 3);
        fits && !whole.starts_with('0') && group.bytes().all(|b| b.is_ascii_digit())
    };
    let is_grouped = groups().count() == 1 || groups().enumerate().all(is_group);
    if !digits.starts_with(|c: char| c.is_ascii_digit()) || !is_grouped {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let plain = String::from_iter(groups().chain([point, fraction]));
    let value: f64 = plain.parse().ok()?;
    value.is_finite().then_some(sign * value)
}

/// Whether `text` is a whole number that is neither `value` nor the usual way to print it.
fn is_rounded(text: &str, value: f64) -> bool {
    (text.parse::<i128>()).is_ok_and(|whole| whole != value as i128) && value.to_string() != text
}
