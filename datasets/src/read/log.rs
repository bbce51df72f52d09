//! Console logs of channel-bench: blocks of `input output` lines, amid whatever else was printed.

use mi_estimator::Samples;

use super::fault::{Fault, list, quote, refuse};
use super::inputs::Inputs;
use super::limits::{self, MAX_BLOCKS};
use super::lines::Lines;
use super::numbers::Numbers;
use super::{Block, Dataset, Format, Options, fast};

const TIMES: [&str; 3] = ["probing time", "online time", "offline time"];
const MOST_BANNER_ROWS: u64 = 20;
const COUNTER: &str = "pmu counter ";

pub(super) fn read(lines: &mut Lines, options: &Options) -> Result<Dataset, Fault> {
    // A banner may pass for a few rows of a table, but not for many.
    let mut stray = (lines.records > MOST_BANNER_ROWS).then_some(1);
    let mut dataset = Dataset::default();
    // The kind and the name of every block so far, and the first line of one that is passed over.
    let (mut seen, mut skipped) = (Vec::<(String, String)>::new(), None);
    let wanted = options.block.as_deref();
    lines.stop = None;
    while let Some((line, text)) = lines.next()? {
        let text = plain(&text);
        let Some((kind, is_start)) = marker(&text).map(|found| (found.0.to_owned(), found.1))
        else {
            stray = stray.or(pair(&text).filter(|_| skipped.is_none()).map(|_| line));
            lines.records += u64::from(skipped.is_some() && pair(&text).is_some());
            continue;
        };
        if seen.len().max(dataset.notes.len()) >= MAX_BLOCKS + usize::from(!is_start) {
            refuse!("there are more than {MAX_BLOCKS} blocks"; "split the log"; at line);
        }
        let is_whole = !is_start && seen.last().is_some_and(|last| last.0 == kind);
        match skipped.take() {
            Some(first) if !is_whole => dataset
                .notes
                .push(format!("the block on line {first} is truncated")),
            None if !is_start && wanted.is_none() => {
                refuse!("the block `{kind}` ends without having started";
                    "capture the log from its start, restore the `start` line, or choose a whole block with --block"; at line)
            }
            None if !is_start => dataset
                .notes
                .push(format!("the block on line {line} has no start")),
            _ => {}
        }
        if is_start {
            let name = match seen.iter().filter(|seen| seen.0 == kind).count() {
                0 => kind.clone(),
                earlier => format!("{kind} #{}", earlier + 1),
            };
            match wanted.is_none_or(|wanted| key(wanted) == key(&name)) {
                true => dataset.blocks.push(block(lines, line, &kind, &name)?),
                false => skipped = Some(line),
            }
            seen.push((kind, name));
        }
    }
    let wanted = wanted.unwrap_or_default();
    if seen.is_empty() {
        refuse!("no block of a channel-bench log starts in it";
            "check that it has a line such as `probing time start`, or leave out --format and --block");
    } else if dataset.blocks.is_empty() {
        refuse!("there is no block {}", quote(wanted);
            "give --block one of {}", list(seen.iter().map(|seen| &seen.1)));
    }
    dataset
        .notes
        .extend(skipped.map(|first| format!("the block on line {first} is truncated")));
    if let Some((_, name)) = seen
        .iter()
        .filter(|seen| key(&seen.0) == key(wanted))
        .nth(1)
    {
        dataset.notes.push(format!(
            "this is the first such block; the log also has `{name}`"
        ));
    }
    if let Some(line) = stray {
        let what = format!("samples outside every block were left out, from line {line}");
        let is_open = options.format.is_none() && options.block.is_none();
        dataset.doubt_if(is_open, what, "--format channel-bench");
    }
    dataset.format = Format::ChannelBench;
    Ok(dataset)
}

/// Reads up to the end of a block. Without that end its last line may be cut, so none is used.
fn block(lines: &mut Lines, first_line: u64, kind: &str, name: &str) -> Result<Block, Fault> {
    let (mut samples, mut inputs) = (Samples::new(), Inputs::default());
    let mut outputs = Numbers::new("output", None, &[]);
    let why = loop {
        lines.records +=
            1 + lines.take_fast(|batch| fast::take_pairs(batch, b' ', &mut samples))?;
        limits::check_samples(lines.records - 1)?;
        let Some((line, text)) = lines.next()? else {
            break "the log stops first".to_owned();
        };
        let text = plain(&text);
        match (marker(&text), pair(&text)) {
            (Some((ended, false, "")), _) if ended == kind => {
                let labels = inputs.finish(0, &mut Dataset::default())?;
                let name = Some(name.to_owned());
                return Ok(Block {
                    name,
                    samples,
                    labels,
                });
            }
            (Some((_, true, _) | (_, _, "")), _) => break format!("line {line} marks another"),
            (_, Some((input, output))) => {
                let (input, output) = (inputs.symbol(input, line)?, outputs.parse(output, line)?);
                (samples.push(input, output)).map_err(|error| Fault::from(error).at(line))?;
            }
            _ if text.is_empty() => lines.records -= 1,
            _ => refuse!("{} in the block `{name}` is not two whole numbers", quote(&text);
                "correct or remove this line; another message may have cut into it"; at line),
        }
    };
    refuse!("the block `{name}` is truncated: it starts here and has no end, as {why}";
        "capture the log again, choose a whole block with --block, or put `{kind} end` after its last whole line"; at first_line)
}

fn pair(text: &str) -> Option<(&str, &str)> {
    let (input, output) = text.split_once([' ', '\t'])?;
    let is_whole = |field: &str| field.parse::<i128>().is_ok();
    Some((input, output.trim_start())).filter(|pair| is_whole(pair.0) && is_whole(pair.1))
}

pub(super) fn is_marker(line: &str) -> bool {
    line.contains(['t', 'd']) && marker(&plain(line)).is_some()
}

/// The kind of block that this line marks, whether it starts it, and what precedes the marker:
/// earlier output may lack its line feed.
fn marker(text: &str) -> Option<(&str, bool, &str)> {
    if let Some(noise) = text.strip_suffix("Probing end") {
        return Some((TIMES[0], false, noise));
    }
    let (rest, edge) = text.rsplit_once(' ')?;
    if !matches!(edge, "start" | "end") || text.starts_with('#') {
        return None;
    }
    let counter = (rest.rsplit_once(COUNTER)).filter(|split| split.1.parse::<u32>().is_ok());
    let noise = TIMES.iter().find_map(|kind| rest.strip_suffix(kind));
    let noise = noise.or(counter.map(|split| split.0))?;
    Some((&rest[noise.len()..], edge == "start", noise))
}

/// What tells a block's name from the others, so that `pmu-0` finds `pmu counter 0`.
fn key(name: &str) -> String {
    let name = (name.to_lowercase().replace("time", " ")).replace("counter", " ");
    let name = name.replace("pmu", "pmu ");
    let words = name.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// Drops a terminal's colour codes, the NULs of a serial line, and a logger's time in brackets.
fn plain(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    text.extend(pieces.filter_map(|piece| Some(piece.split_once(|c| matches!(c, '@'..='~'))?.1)));
    text.retain(|c| c != '\0');
    let stamped = (text.trim().strip_prefix('[')).and_then(|rest| rest.split_once(']'));
    match stamped {
        Some((stamp, rest)) if stamp.contains([':', '.']) => rest.trim().to_owned(),
        _ => text.trim().to_owned(),
    }
}
