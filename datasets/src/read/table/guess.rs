//! Tells what kind of table this is, where no option says so.

use mi_estimator::Samples;

use super::choice;
use super::column::{Column, Columns, FEW_ROWS, Spread, all_differ, titles};
use super::names::{self, Role};
use crate::read::Dataset;
use crate::read::Format::{self, TransposedHistogram, WideHistogram};
use crate::read::Labels;
use crate::read::fault::{Fault, refuse};
use crate::read::limits::HEAD_LINES;
use crate::read::numbers::{is_missing, number};

/// About so many samples show how the inputs are distributed.
const EXAMINED_SAMPLES: u64 = 1000;

pub(super) const CHOOSE: &str = "for a sample on each line, give --input-column and --output-column; \
    for a column of outputs for each input, give `--format column-per-class`, and --output-column to leave \
    some out; for a row of outputs for each input, transpose the table first; for counts, give --format \
    long-histogram, wide-histogram, transposed-histogram or count-matrix";

/// The format of a histogram with a column for each input or output. A column of sums is removed.
pub(super) fn matrix(
    columns: &mut Columns,
    has_header: bool,
    dataset: &mut Dataset,
) -> Result<Option<Format>, Fault> {
    let [corner, rest @ ..] = &columns[..] else {
        return Ok(None);
    };
    let (rows, rises) = (corner.cells.len(), corner.steps(|step| step > 0.0));
    let are_heights = rises && rest.iter().all(|column| column.is_heights());
    let is_bare = rest.iter().all(|column| column.name.is_empty());
    if let [only] = rest
        && ((corner.is(Role::Output) && only.is(Role::Count))
            || (is_bare && are_heights && rows >= FEW_ROWS))
    {
        refuse!("these are counts of outputs, with no inputs";
            "add a column of counts for each input, or give `--input-column 1` if that is the input");
    } else if rest.len() < 2 {
        return Ok(None);
    } else if rest.iter().all(|column| number(&column.name).is_some())
        || (has_header && is_bare && are_heights)
    {
        if corner.is(Role::Output) {
            return Ok(Some(TransposedHistogram));
        }
        check_wide(corner, rest, dataset)?;
        return Ok(Some(WideHistogram));
    }

    let is_stated = corner.name.eq_ignore_ascii_case("output") && all_differ(&corner.cells);
    let is_corner = match corner.role() {
        Some(Role::Output) if !corner.name.to_lowercase().starts_with("time") => rises,
        role => are_heights && matches!(role, None | Some(Role::Output)),
    };
    let are_counts =
        |c: &&Column| c.role() == rest[0].role() && (c.is_whole() || c.cells.concat().is_empty());
    if !(is_stated || is_corner) || !rest.iter().all(are_counts) {
        return Ok(None);
    }
    // `cyclictest -H` adds a column with the sum of the others.
    let totals = Vec::from_iter(rest.iter().map(|column| column.numbers.iter().sum::<f64>()));
    let mut flags = format!("--format {TransposedHistogram}");
    let last = totals[rest.len() - 1];
    if is_bare && rest.len() > 2 && last > 0.0 && 2.0 * last == totals.iter().sum::<f64>() {
        columns.pop();
        flags += &format!(" --count-column {}", choice::of(&columns[1..]));
    }
    if !is_stated {
        let (outputs, counts) = (titles(&columns[..1]), titles(&columns[1..]));
        let what = format!("{counts} were taken as each input's counts of {outputs}");
        dataset.doubt(what, &flags);
    }
    Ok(Some(TransposedHistogram))
}

/// Numbers in a header may be outputs, but pandas also numbers the columns of measurements.
fn check_wide(corner: &Column, rest: &[&Column], dataset: &mut Dataset) -> Result<(), Fault> {
    let counts_from = |first| (first..).zip(rest).all(|(at, c)| c.name == format!("{at}"));
    let is_numbered = counts_from(0) || counts_from(1);
    let first_row = Vec::from_iter(rest.iter().filter_map(|c| number(c.cells.first()?)));
    let has_no_tails = first_row.len() >= FEW_ROWS && Spread::of(&first_row).is_offset();
    let (rows, is_unnamed) = (
        corner.cells.len(),
        !corner.is(Role::Input) && !corner.is_text(),
    );
    if is_unnamed && (rest.len() <= rows || rows >= HEAD_LINES / 2) {
        refuse!("the table is ambiguous: its header holds numbers, and its first cell does not say what the rows are"; "{CHOOSE}");
    } else if is_numbered && !all_differ(&corner.cells) {
        refuse!("the table is ambiguous: its columns are numbered, and its inputs come more than once";
            "for a vector on each line, give `--input-column {} --output-column {}`; for counts, give `--format wide-histogram`",
            corner.at + 1, choice::of(rest));
    } else if is_unnamed || is_numbered || has_no_tails {
        let what = "a row of measurements for each input would need transposing, but the rows were taken as counts of the outputs in the header";
        dataset.doubt(what.to_owned(), "--format wide-histogram");
    }
    Ok(())
}

/// Whether each column of numbers holds the outputs of one input.
pub(super) fn is_column_per_class(
    columns: &[&Column],
    dataset: &mut Dataset,
) -> Result<bool, Fault> {
    let mut others = columns.to_vec();
    let classes = take_classes(&mut others);
    // A column of text is more likely the input, unless its name or its one value says otherwise.
    let is_aside = |column: &&Column| match column.role() {
        None => !column.name.is_empty() && column.cells.windows(2).all(|pair| pair[0] == pair[1]),
        Some(role) => matches!(role, Role::Group | Role::Clock),
    };
    let is_vector = |column: &&Column| names::vector_index(&column.name).is_some();
    if classes.len() < 2 || classes.iter().any(is_vector) || !others.iter().all(is_aside) {
        return Ok(false);
    }
    let [first, second] = [0, 1].map(|at| Spread::of(&classes[at].numbers));
    let (signs, is_pair) = (first.signs_of_timing(&second), classes.len() == 2);
    let (is_bare, is_sorted) = (
        classes[0].name.is_empty(),
        classes[0].steps(|step| step >= 0.0),
    );
    let is_timing = signs >= 2 + usize::from(is_pair && is_bare) && !is_sorted;
    let is_timing = is_timing
        && classes[0].numbers.len() >= FEW_ROWS
        && !(second.looks_chosen() && second.least <= 1.0);
    // `secret` names a role, but `fuzzed secret` may name a class, and so do `class0` and `class1`.
    let shares_role = classes.iter().all(|c| c.role() == classes[0].role());
    let are_named_alike = shares_role && classes[0].role().is_some();
    let may_be_ticks = first.is_offset() || (first.looks_chosen() && first.range < 4.0);
    let is_word = |c: &&Column| c.role().is_some() && c.name.chars().all(char::is_alphabetic);
    if classes.iter().any(is_word) || (is_pair && !shares_role && classes[1].is(Role::Output)) {
        return Ok(false);
    } else if is_timing || (are_named_alike && !first.looks_chosen()) {
        let what = format!("{} were taken as one input each", titles(&classes));
        dataset.doubt(what, "--format column-per-class");
        return Ok(true);
    } else if are_named_alike
        || (shares_role && !is_bare && may_be_ticks && signs > 2 * usize::from(is_sorted))
    {
        refuse!("the columns {} are ambiguous: the first may hold inputs or timings", titles(&classes); "{CHOOSE}");
    }
    Ok(false)
}

/// Doubts a column that is the input by a guess, if its values suggest something else.
pub(super) fn check_inputs(
    key: &Column,
    output: &Column,
    samples: &Samples,
    labels: &Labels,
    dataset: &mut Dataset,
) -> Result<(), Fault> {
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
    // Two unknown names may well be those of classes, so less is enough.
    let (signs, are_unknown) = (
        inputs.signs_of_timing(&outputs),
        !key.name.is_empty() && output.role().is_none(),
    );
    // A coarse timer gives a fast class 0 or 1 ticks, about equally often.
    let may_be_ticks = key.role().is_none() && inputs.range <= 1.0;
    let is_timing = signs >= 2
        || (are_unknown && (signs > 0 || inputs.is_offset() || may_be_ticks))
        || inputs.shares_coarse_timer(&outputs);
    let (title, other) = (titles(&[key]), output.at + 1);
    let never_recurs = samples.len() >= FEW_ROWS && samples.input_count() == samples.len();
    if never_recurs && !key.is(Role::Input) {
        refuse!("no value of {title} comes twice, so it cannot be the input"; "{CHOOSE}");
    } else if len >= FEW_ROWS && (is_swapped || is_timing) {
        let what = format!(
            "{title} may hold measurements, which would need `--format column-per-class`, or `--input-column {other}` if the columns are swapped, but it was taken as the input"
        );
        dataset.doubt(what, &format!("--input-column {}", key.at + 1));
    }
    Ok(())
}

/// Removes the columns that may each hold the outputs of one input. One may begin empty.
pub(super) fn take_classes<'a>(columns: &mut Columns<'a>) -> Columns<'a> {
    let may_time = |c: &Column| {
        let has_number = c.cells.iter().any(|cell| number(cell).is_some());
        let is_clock = c.is(Role::Clock) && (c.is_text() || c.steps(|step| step >= 0.0));
        (has_number || c.cells.iter().all(|cell| is_missing(cell))) && !is_clock
    };
    // Beside two classes, a column that only rises is a clock or counts the rows.
    let rises = |c: &Column| c.numbers.len() >= FEW_ROWS && c.steps(|step| step > 0.0);
    let is_sure = |c: &&&Column| may_time(c) && !c.is_text() && !c.steps(|step| step >= 0.0);
    let can_spare = columns.iter().filter(is_sure).count() >= 2;
    (columns.extract_if(.., |c| may_time(c) && !(can_spare && rises(c)))).collect()
}
