//! Delimited text. The first lines are held back to find the layout, and the rest is streamed.

mod cells;
mod choice;
mod column;
mod comments;
mod fields;
mod groups;
mod guess;
mod head;
mod layout;
mod names;
mod rows;

use super::fault::{CORRECT, Fault, refuse};
use super::limits::{HEAD_LINES, MAX_LINE_BYTES};
use super::lines::Lines;
use super::{Comments, Dataset, Format, Options};
use fields::{Line, Splitter};
use head::{Head, Row};
use rows::Rows;

const HEAD_BYTES: usize = 4 * MAX_LINE_BYTES;

/// `None` for a file with no rows.
pub(super) fn read(lines: &mut Lines, options: &Options) -> Result<Option<Dataset>, Fault> {
    let (held, stated) = hold(lines)?;
    let plain = plain_lines(&held, options);
    let delimiter = match options.delimiter.or(stated) {
        Some(delimiter) if delimiter.is_ascii() => delimiter as u8,
        Some(other) => refuse!("the delimiter `{other}` is not ASCII"; "use a comma"),
        None => fields::detect_delimiter(&plain)?,
    };
    let (mut splitter, mut top, mut numbers) = (Splitter::new(delimiter), Vec::new(), Vec::new());
    let owned = |fields: Vec<&str>| Row::from_iter(fields.into_iter().map(String::from));
    for (line, text) in &plain {
        let row = owned(splitter.split(*line, text)?);
        if !row.is_empty() {
            numbers.push(*line);
            top.push(row);
        }
    }
    let above = held.iter().rfind(|line| Some(&line.0) < numbers.first());
    let above = above.and_then(|line| comments::text(&line.1)).unwrap_or("");
    let left_open = splitter.open;
    let head = Head::new(&top, owned(splitter.alone(above)), options.format);
    let Some(&first_row) = numbers.get(head.start) else {
        return left_open.map(fields::unclosed).map_or(Ok(None), Err);
    };
    let mut dataset = Dataset::default();
    let titles = (0..head.start).filter(|&at| Some(at) != head.header);
    let titles = Vec::from_iter(titles.map(|at| numbers[at].to_string())).join(", ");
    if !titles.is_empty() {
        dataset.notes = vec![format!("these lines were taken as titles: {titles}")];
    }
    let line = numbers[head.header.unwrap_or(head.start)];
    let at_top = |fault: Fault| fault.at(line);
    let layout = layout::decide(&head, options, &mut dataset).map_err(at_top)?;
    let mut rows = Rows::new(&head, &layout, delimiter, line, options).map_err(at_top)?;

    let mut sieve = comments::Sieve {
        columns: &head.columns,
        splitter,
        choice: options.comments,
        read: None,
        skipped: None,
    };
    let mut splitter = Splitter::new(delimiter);
    let (mut footer, mut footer_may_count) = (None, false);
    let last_title = numbers[..head.start].last();
    let mut held = held.iter().filter(|line| Some(&line.0) > last_title);
    loop {
        let (line, text) = match held.next() {
            Some((line, text)) => (*line, text.into()),
            None => {
                if splitter.open.is_none() {
                    lines.take_fast(|batch| rows.take_fast(batch))?;
                }
                lines.records = rows.records();
                let Some(next) = lines.next()? else { break };
                next
            }
        };
        let is_above = line < first_row;
        if is_blank(line, &text)?
            || !(splitter.open.is_some() || sieve.passes(line, &text, is_above))
        {
            continue;
        }
        let fields = splitter.split(line, &text)?;
        // A program that prints a histogram may go on to say what it makes of it.
        let is_remark = layout.format == Format::TransposedHistogram
            && fields.iter().take(2).all(|field| names::is_name(field));
        match footer {
            _ if fields.is_empty() => {}
            _ if is_remark => {
                footer = footer.or(Some(line));
                footer_may_count |= text.contains(|c| matches!(c, '1'..='9'));
            }
            Some(footer) => refuse!("text interrupts the rows"; "{CORRECT}"; at footer),
            None => rows.row(line, &fields).map_err(|fault| fault.at(line))?,
        }
    }
    splitter.open.map(fields::unclosed).map_or(Ok(()), Err)?;
    if let Some(line) = footer {
        let what = format!("the text from line {line} on was left out");
        let is_open = footer_may_count && options.comments != Some(Comments::Skip);
        dataset.doubt_if(is_open, what, "--comments skip");
    }
    sieve.finish(&mut dataset);
    rows.finish(options, dataset).map(Some)
}

/// The first lines, and the delimiter that Excel's `sep=;` line gives.
fn hold(lines: &mut Lines) -> Result<(Vec<Line>, Option<char>), Fault> {
    let (mut held, mut rows, mut bytes, mut stated) = (Vec::new(), 0, 0, None);
    while (rows < HEAD_LINES && bytes < HEAD_BYTES)
        && let Some((line, text)) = lines.next()?
    {
        let text = text.trim_start_matches('\u{feff}');
        let statement = text.trim_matches('"').strip_prefix("sep=");
        if let Some(rest) = statement.filter(|_| rows == 0) {
            stated = rest.chars().next();
        } else if !is_blank(line, text)? {
            rows += usize::from(comments::text(text).is_none());
            bytes += text.len();
            held.push((line, text.to_owned()));
        }
    }
    if rows == 0 && bytes >= HEAD_BYTES && !comments::may_be_label(&held[held.len() - 1].1) {
        refuse!("the first {bytes} bytes are all comments"; "cut out the part that holds the samples");
    }
    Ok((held, stated))
}

/// The lines that are no comments. If none holds data, every label may be one such as `#1`.
fn plain_lines<'a>(held: &'a [Line], options: &Options) -> Vec<&'a Line> {
    let is_plain = |line: &&Line| comments::text(&line.1).is_none();
    let has_digit = |line: &&Line| line.1.contains(|c: char| c.is_ascii_digit());
    let (plain, others): (Vec<_>, Vec<_>) = held.iter().partition(is_plain);
    let are_labels = options.comments != Some(Comments::Skip)
        && !plain.iter().skip(1).any(has_digit)
        && others.into_iter().filter(has_digit).count() >= column::FEW_ROWS;
    let is_row = |line: &&Line| is_plain(line) || (are_labels && comments::may_be_label(&line.1));
    held.iter().filter(is_row).take(HEAD_LINES).collect()
}

/// A spreadsheet saves an empty row as delimiters.
fn is_blank(line: u64, text: &str) -> Result<bool, Fault> {
    if text.contains('\0') {
        refuse!("this holds a NUL byte, so it is binary, UTF-32, or UTF-16 without a byte-order mark";
            "save it as UTF-8 text, plain or compressed once with gzip, xz or zstd"; at line);
    }
    let is_filler = |c: char| ",;|\"\x1a".contains(c) || c.is_whitespace();
    Ok(text.chars().all(is_filler) && text.matches('"').count().is_multiple_of(2))
}
