//! Keeps what someone else's run holds from being run, until the user has named the same.

use std::path::Path;

use tpbench_datasets::text_file::stored_path;
use tpbench_datasets::{Error, Results, Settings, Target, TargetFile, text_file};

use crate::plan_flags::PlanFlags;
use crate::sources::sources;

/// The kernel may have moved. Its hash says whether it is still the same.
pub fn follow_kernel(flags: &PlanFlags, settings: &mut Settings) -> Result<(), Error> {
    if let (Some(named), Some(stored)) = (&flags.kernel, &mut settings.kernel) {
        *stored = stored_path(named)?;
    }
    Ok(())
}

/// Takes the user's own paths, since a stranger's could lead anywhere, even by way of a link.
pub fn follow_other_paths(flags: &PlanFlags, settings: &mut Settings) -> Result<(), Error> {
    if let (Some(named), Some(stored)) = (&flags.mastik, &mut settings.mastik) {
        stored.prefix = stored_path(named)?;
    }
    if let (Some(named), Some(stored)) = (&flags.programs, &mut settings.overheads.programs) {
        stored.path = stored_path(named)?;
    }
    Ok(())
}

/// Refuses a `--target` with another name or other code than the stored one.
pub fn check_target(named: &str, stored: &TargetFile, run: &Path) -> Result<(), Error> {
    let named = TargetFile::find(named, &sources())?;
    let what = match stored.code_beyond(&named) {
        _ if named.name != stored.name => "name",
        Some(what) => what,
        None => return Ok(()),
    };
    Err(Error::usage(
        format!(
            "--target differs from the run in {}, in its {what}",
            run.display()
        ),
        "name the target file that the run began with, or start a new run without --resume",
    ))
}

/// For a run that the user did not begin here. Any `--target` has passed [`check_target`].
pub fn check_named(
    flags: &PlanFlags,
    stored: &TargetFile,
    settings: &Settings,
    run: &Path,
) -> Result<(), Error> {
    let built_in = TargetFile::built_in(&sources())?;
    let is_built_in = built_in
        .iter()
        .any(|ours| stored.code_beyond(ours).is_none());
    let programs = settings.overheads.programs.as_ref();
    let named_text = (flags.programs.as_ref())
        .and_then(|path| text_file::read(path, text_file::MOST_TOML_KIB).ok());
    let unnamed = [
        (
            !is_built_in && flags.target.is_none(),
            "commands or code in its target file",
            "--target FILE",
        ),
        (
            settings.kernel.is_some() && flags.kernel.is_none(),
            "a kernel",
            "--kernel PATH",
        ),
        (
            settings.mastik.is_some() && flags.mastik.is_none(),
            "a Mastik library",
            "--mastik PREFIX",
        ),
        (
            programs.is_some_and(|stored| named_text.as_ref() != Some(&stored.text)),
            "a manifest of programs",
            "--programs FILE",
        ),
    ];
    let (what, remedies): (Vec<_>, Vec<_>) = (unnamed.iter().filter(|part| part.0))
        .map(|&(_, what, remedy)| (what, remedy))
        .unzip();
    if what.is_empty() {
        return Ok(());
    }
    Err(Error::usage(
        format!(
            "the run in {} is not one that you began there on this machine, and it would run {}",
            run.display(),
            what.join(" and ")
        ),
        format!(
            "name your own matching copy with {}, or start a new run without --resume",
            remedies.join(" and ")
        ),
    ))
}

/// These stored words go into each job, which a target's commands may hand to a shell. `now` is
/// what the target has just said of itself.
pub fn check_words(results: &Results, now: &Target, run: &Path) -> Result<(), Error> {
    let words = |target: &Target| -> Vec<String> {
        let sizes = target.platform.geometry.keys();
        sizes
            .chain([&target.platform.timer.name])
            .cloned()
            .collect()
    };
    let rows = results.settings.overheads.rows.iter();
    let mut stored = words(&results.target);
    stored.extend(rows.map(|row| row.variant.clone()));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_odd = |word: &&String| !word.chars().all(is_plain) && !words(now).contains(word);
    match stored.iter().find(is_odd) {
        None => Ok(()),
        Some(word) => Err(Error::usage(
            format!(
                "the run in {} is damaged: {word:?} is no name of a size, a timer or a variant",
                run.display()
            ),
            "restore it from a copy, or start a new run without --resume",
        )),
    }
}
