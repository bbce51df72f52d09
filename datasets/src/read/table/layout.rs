//! Decides what each column of a table is, or says why that cannot be told.

use super::column::{Column, Columns, FEW_ROWS, Spread, all_differ, titles};
use super::head::Head;
use super::names::{self, Role};
use super::{choice, guess};
use crate::read::Dataset;
use crate::read::Format::{self, ColumnPerClass, CountMatrix, LongHistogram, Samples};
use crate::read::Options;
use crate::read::fault::{Fault, refuse};
use crate::read::numbers::is_one_of;

pub(super) struct Layout<'a> {
    pub format: Format,
    /// The column of inputs. In a transposed histogram it holds the outputs.
    pub key: Option<&'a Column>,
    /// The columns of outputs. In a matrix they hold counts.
    pub values: Columns<'a>,
    /// The counts of a long histogram.
    pub count: Option<&'a Column>,
    /// The columns that `--group-column` names or, without it, those that are left over.
    pub spare: Columns<'a>,
    /// Whether the key is the input by a guess, which its values may yet put in doubt.
    pub is_guessed: bool,
}

pub(super) fn decide<'a>(
    head: &'a Head,
    options: &Options,
    dataset: &mut Dataset,
) -> Result<Layout<'a>, Fault> {
    let groups = (options.group_column.as_deref()).filter(|&choice| choice != "none");
    let groups = choice::parse(&head.columns, groups)?;
    let inputs = choice::parse(&head.columns, options.input_column.as_deref())?;
    let outputs = choice::parse(&head.columns, options.output_column.as_deref())?;
    let counts = choice::parse(&head.columns, options.count_column.as_deref())?;
    let chosen = [&inputs[..], &outputs, &counts, &groups].concat();
    let suits = match options.format {
        Some(Format::TransposedHistogram) => inputs.len() + outputs.len() == 0,
        Some(Format::WideHistogram | CountMatrix) => !options.chooses_columns(),
        Some(ColumnPerClass) => inputs.len() + counts.len() == 0,
        format => inputs.len() <= 1 && counts.len() <= usize::from(format != Some(Samples)),
    };
    if !all_differ(chosen.iter().map(|column| column.at)) {
        refuse!("one column is chosen twice"; "choose a different column for each purpose");
    } else if !suits {
        refuse!("the format has no place for the columns that were chosen"; "correct --format or the column options");
    }
    let mut free = head.used();
    free.retain(|column| chosen.iter().all(|chosen| chosen.at != column.at));
    let mut layout = Layout {
        format: options.format.unwrap_or(Samples),
        key: inputs.first().copied(),
        values: outputs,
        count: None,
        spare: Vec::new(),
        is_guessed: false,
    };
    if options.is_open() {
        layout.format =
            guess::matrix(&mut free, head.header.is_some(), dataset)?.unwrap_or(Samples);
    }
    if layout.format.is_matrix() {
        layout.key = (layout.format != CountMatrix && !free.is_empty()).then(|| free.remove(0));
        layout.values = if counts.is_empty() { free } else { counts };
    } else {
        let can_spare = free.len() + chosen.len() > 2 + usize::from(layout.format == LongHistogram);
        let first = head.used().first().map(|column| column.at);
        let index = take(&mut free, |c| {
            can_spare && Some(c.at) == first && is_index(c, head)
        });
        (layout.count, layout.spare) = (counts.first().copied(), free);
        if options.is_open() && guess::is_column_per_class(&layout.spare, dataset)? {
            layout.format = ColumnPerClass;
        }
        if layout.format != ColumnPerClass {
            layout.find_roles(index, options, dataset)?;
        } else if layout.values.is_empty() {
            layout.values = guess::take_classes(&mut layout.spare);
            if options.format.is_some() && layout.values.len() + layout.spare.len() > 2 {
                (dataset.notes).push(format!("the inputs are {}", titles(&layout.values)));
            }
        }
        // Unless pandas or R wrote it, an index may yet start again, and so prove to be something else.
        let is_own = |c: &&Column| {
            c.name.starts_with("Unnamed") || (c.name.is_empty() && head.header.is_some())
        };
        layout.spare.extend(index.filter(|index| !is_own(index)));
    }
    if layout.values.is_empty() {
        refuse!("no column holds outputs or counts"; "check --format and --delimiter");
    } else if options.group_column.is_some() {
        layout.spare = groups;
    }
    Ok(layout)
}

/// Whether a first column numbers the rows.
fn is_index(column: &Column, head: &Head) -> bool {
    match &column.name[..] {
        "" if head.header.is_none() => {
            column.cells.len() >= FEW_ROWS && column.steps(|step| step > 0.0)
        }
        name if name.is_empty() || name.starts_with("Unnamed") => all_differ(&column.cells),
        _ => (column.is(Role::Index) || column.is(Role::Count)) && column.steps(|step| step == 1.0),
    }
}

impl Layout<'_> {
    /// Takes from the spare columns those of a sample, or of a histogram's cell, on each line.
    fn find_roles(
        &mut self,
        index: Option<&Column>,
        options: &Options,
        dataset: &mut Dataset,
    ) -> Result<(), Fault> {
        let (key, values) = (&mut self.key, &mut self.values);
        let (count, free) = (&mut self.count, &mut self.spare);
        let (all, place) = (free.clone(), |c: &Column| names::vector_index(&c.name));
        if values.is_empty() {
            values.extend(free.extract_if(.., |column| place(column).is_some()));
            values.sort_by_key(|column| place(column));
        }
        let missing = usize::from(key.is_none()) + usize::from(values.is_empty());
        let can_spare = free.len() > missing;
        if count.is_none() && can_spare && options.format != Some(Samples) && values.len() <= 1 {
            *count = take(free, |c| c.is(Role::Count) && !is_schedule(c));
        }
        let may_time = |c: &Column| !c.is_text() && matches!(c.role(), None | Some(Role::Output));
        let is_clock =
            |c: &Column| c.is_clock() && c.role().is_some() && names::stated(&c.name).is_none();
        let has_other = count.is_none() && free.iter().any(|c| may_time(c) && !c.is_clock());
        let clock = take(free, |c| {
            can_spare && has_other && is_clock(c) && !c.is(Role::Input) && !c.is(Role::Group)
        });
        for rule in [names::stated, names::role] {
            *key = key.or_else(|| take(free, |column| rule(&column.name) == Some(Role::Input)));
            if values.is_empty() {
                values.extend(take(free, |c| rule(&c.name) == Some(Role::Output)));
            }
        }

        // The rest go by their order, if that leaves no choice. Text can only be the input.
        let texts =
            Vec::from_iter(free.extract_if(.., |c| key.is_some() && c.is_text() && can_spare));
        let wants_count = self.format == LongHistogram && count.is_none();
        let wanted = [key.is_none(), values.is_empty(), wants_count];
        let is_placed = key.is_none() && options.is_open();
        if free.len() == wanted.iter().filter(|is_wanted| **is_wanted).count() {
            *key = key.or_else(|| Some(free.remove(0)));
            *count = count.or_else(|| free.pop_if(|_| wants_count));
            values.append(free);
        }
        let is_complete = count.is_some() || !wants_count;
        let (Some(key), Some(output), true) = (*key, values.first(), is_complete) else {
            if all.len() < missing {
                refuse!("expected 2 columns, found {}", all.len() + 2 - missing;
                    "give an input and an output on each line, as in `3,1250`, or check --delimiter");
            }
            refuse!("the columns {} are ambiguous: no header settles what they hold", titles(&all); "{}", guess::CHOOSE);
        };

        let is_damaged = output.name.starts_with(char::is_numeric) && output.role().is_none();
        if options.is_open() && is_damaged {
            refuse!("the output {} is not a finite number", titles(values);
                "correct this line, or give --output-column if it is a header");
        }
        // Numbers that were taken for an index may be a histogram's outputs, or timings.
        let is_odd = |index: &Column| key.name.is_empty() || index.numbers.first() > Some(&1.0);
        let is_unsure =
            is_placed && (index.is_some_and(is_odd) || (output.at < key.at && !key.is_text()));
        let is_unsure = is_unsure || clock.is_some() || (output.is_clock() && count.is_none());
        let is_named = names::stated(&key.name).is_some() && output.is(Role::Output);
        self.is_guessed = options.is_open() && !is_named;
        if options.is_open() && is_unsure && names::stated(&output.name).is_none() {
            let (input, output) = (titles(&[key]), titles(values));
            let what = format!("{input} was taken as the input, and {output} as the output");
            let (input, output) = (key.at + 1, choice::of(values));
            let flags = format!("--input-column {input} --output-column {output}");
            dataset.doubt(what, &flags);
            self.is_guessed = false;
        }
        if let Some(count) = count {
            (self.format, self.is_guessed) = (LongHistogram, false);
            let is_plain = is_one_of("count,counts,freq,frequency", &count.name);
            let is_guess = options.format.is_none() && options.count_column.is_none();
            // A processor's `freq` lies in a narrow band, beside outputs that seldom come twice.
            let may_measure = count.numbers.len() >= FEW_ROWS
                && Spread::of(&count.numbers).is_offset()
                && !Spread::of(&output.numbers).recurs;
            if values.len() > 1 {
                refuse!("a histogram has only one output"; "leave out --count-column and --format");
            } else if is_guess && may_measure && names::stated(&output.name).is_none() {
                return Err(may_count(count));
            } else if is_guess && !is_plain {
                let what = format!("{} was taken as counts", titles(&[count]));
                dataset.doubt(what, &format!("--count-column {}", count.at + 1));
            }
        } else if options.format.is_none() && missing > 0 {
            let are_cells = output.is_whole() && all_differ(key.cells.iter().zip(&output.cells));
            let is_loose = |c: &Column| !c.is_clock() && !Spread::of(&c.numbers).looks_chosen();
            let is_unnamed_count =
                |c: &Column| are_cells && c.role().is_none() && c.is_whole() && is_loose(c);
            if let Some(column) = take(free, |column| column.is(Role::Share)) {
                refuse!("the column {} holds shares, not counts", titles(&[column]);
                    "give counts, since the bounds depend on their number, or `--format samples` if each line is one sample");
            } else if let Some(column) = take(free, is_unnamed_count) {
                return Err(may_count(column));
            }
        }
        free.extend(texts.into_iter().chain(clock));
        Ok(())
    }
}

fn may_count(column: &Column) -> Fault {
    let (title, number) = (titles(&[column]), column.at + 1);
    let problem = format!("the column {title} is ambiguous: it may hold counts");
    let help =
        format!("give `--count-column {number}` if it does, and otherwise `--format samples`");
    Fault::Content(None, problem, help)
}

/// Whether a column rises evenly or stays level, as a benchmark's number of iterations does.
fn is_schedule(column: &Column) -> bool {
    let is_even = |three: &[f64]| three[1] > 1.0 && three[0] + three[2] == 2.0 * three[1];
    (column.numbers.get(..10)).is_some_and(|first| first.windows(3).all(is_even))
}

/// Removes the one column that passes `test`, if there is exactly one.
fn take<'a>(free: &mut Columns<'a>, test: impl Fn(&Column) -> bool) -> Option<&'a Column> {
    let passing: Vec<_> = (0..free.len()).filter(|&at| test(free[at])).collect();
    (passing.len() == 1).then(|| free.remove(passing[0]))
}
