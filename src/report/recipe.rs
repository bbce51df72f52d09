//! The command that measures a run again. A run stores its plan and not its flags, so this looks
//! for the fewest flags that the planner turns into that plan.

use tpbench_datasets::lab::WITHHELD;
use tpbench_datasets::{Results, Settings, Transport};
use tpbench_reports::distinct;
use tpbench_reports::site::Recipe;
use tpbench_reports::text::printable;
use tpbench_runners::{Choices, Only, Plan, Scope, TargetFile};

use crate::sources::sources;

pub fn of_run(results: &Results, carried_target: &str) -> Recipe {
    let settings = &results.settings;
    // A built-in file of another release may have had other contents.
    let is_it = |file: &TargetFile| {
        file.name == settings.target
            && Plan::new(file.clone(), &Choices::default())
                .is_ok_and(|plan| plan.settings.target_file == settings.target_file)
    };
    let built_in = TargetFile::built_in(&sources()).is_ok_and(|files| files.iter().any(is_it));
    let (selection, scope, exact) = selection(settings);
    let verb = if settings.image { "image" } else { "run" };
    let target = if built_in {
        &settings.target
    } else {
        carried_target
    };
    let mut words = vec![format!("tpbench {verb}"), flag("target", target)];
    words.extend((scope == Scope::Defences).then(|| "--defences".to_owned()));
    words.extend(flags(results, &selection));

    let mut commands = vec![words.join(" ")];
    commands.extend(
        settings
            .image
            .then(|| "tpbench import LOG --out DIR".to_owned()),
    );
    let notes = [
        (
            !built_in,
            "Give it in the site's folder. Read the target file first, since it can name commands to run.",
        ),
        (
            settings.target_file.contains(&format!("\"{WITHHELD}")),
            "The site leaves out the lab's commands, addresses and paths. Put your own where the target file says `withheld`.",
        ),
        (
            settings.image,
            "Boot the image, and capture its console as LOG.",
        ),
        (
            settings.kernel.is_some(),
            "The site does not carry the kernel. Its SHA-256 is under the settings.",
        ),
        (
            settings.mastik.is_some(),
            "The site does not carry Mastik. Its library's SHA-256 is under the settings.",
        ),
        (
            settings.overheads.programs.is_some(),
            "The site does not carry the programs. results.json holds their manifest.",
        ),
        (
            !settings.budgets.is_empty(),
            "A policy stopped each channel once its budget was decided, so sample counts will differ. results.json holds the budgets.",
        ),
        (
            !exact,
            "No flags select exactly this run's results, so the command may measure more.",
        ),
    ];
    let notes = notes.into_iter().filter(|note| note.0);
    Recipe {
        commands,
        needs_target_file: !built_in,
        notes: notes.map(|note| note.1.to_owned()).collect(),
    }
}

/// The rows to time. The manifest is not at hand, so the user's programs count as any others.
fn rows(settings: &Settings, any_programs: bool) -> Vec<[&str; 3]> {
    distinct(settings.overheads.rows.iter().map(|row| {
        let is_open = any_programs && row.benchmark == "splash";
        [
            &*row.benchmark,
            if is_open { "" } else { &row.variant },
            &row.scenario,
        ]
    }))
}

/// The choices that select a run's results, and whether they select no others.
fn selection(settings: &Settings) -> (Choices, Scope, bool) {
    let (mut cells, timed) = (settings.cells.clone(), &settings.overheads.rows);
    // --mastik adds these by itself.
    cells.retain(|cell| !settings.is_mastik(&cell.scenario));
    let channels = distinct(cells.iter().map(|cell| cell.channel.clone()));
    let benchmarks = distinct(timed.iter().map(|row| row.benchmark.clone()));
    let of_cells = || cells.iter().map(|cell| cell.scenario.clone());
    let scenarios = distinct(of_cells().chain(timed.iter().map(|row| row.scenario.clone())));
    let half = match (cells.is_empty(), timed.is_empty()) {
        (true, _) => Some(Only::Overheads),
        (_, true) => Some(Only::Channels),
        _ => None,
    };
    let base = Choices {
        on: settings.on,
        kernel: settings.kernel.as_ref().map(Into::into),
        ..Choices::default()
    };
    let mut lists = vec![Vec::new(), distinct(of_cells()), scenarios.clone()];
    // A benchmark brings its baseline along, which need not have been named.
    lists.extend((0..scenarios.len()).map(|left_out| {
        let mut fewer = scenarios.clone();
        fewer.remove(left_out);
        fewer
    }));
    let with = |scenarios: &Vec<String>, options: u32| {
        let has = |bit: u32| options >> bit & 1 == 1;
        Choices {
            channels: if has(0) { channels.clone() } else { Vec::new() },
            benchmarks: if has(1) {
                benchmarks.clone()
            } else {
                Vec::new()
            },
            only: half.filter(|_| has(2)),
            ablate: has(3),
            scenarios: scenarios.clone(),
            ..base.clone()
        }
    };
    let file = TargetFile::parse(&settings.target, &settings.target_file);
    let any_programs = settings.overheads.programs.is_some();
    let fits = |(choices, scope): &(Choices, Scope)| {
        let plan = file
            .as_ref()
            .ok()
            .and_then(|file| Plan::scoped(file.clone(), choices, *scope).ok());
        plan.is_some_and(|plan| {
            plan.settings.cells == cells
                && rows(&plan.settings, any_programs) == rows(settings, any_programs)
        })
    };
    let lists = distinct(lists);
    let mut candidates = lists.iter().flat_map(|list| {
        let scoped = move |scope| (0..16).map(move |options| (with(list, options), scope));
        scoped(Scope::Usual).chain(scoped(Scope::Defences))
    });
    match candidates.find(fits) {
        Some((choices, scope)) => (choices, scope, true),
        None => (with(&scenarios, 0b11), Scope::Usual, false),
    }
}

fn flags(results: &Results, selection: &Choices) -> Vec<String> {
    let (settings, usual) = (&results.settings, Choices::default());
    let overheads = &settings.overheads;
    let unusual = |value: f64, usual: f64| (value != usual).then(|| value.to_string());
    let on = settings.on.map(|on| match on {
        Transport::Model => "model",
        Transport::Qemu => "qemu",
        Transport::Board => "board",
    });
    let only = selection.only.map(|only| match only {
        Only::Channels => "channels",
        Only::Overheads => "overheads",
    });
    let valued = [
        ("on", on.map(String::from)),
        ("kernel", settings.kernel.clone()),
        ("mastik", settings.mastik.clone().map(|m| m.prefix)),
        ("only", only.map(String::from)),
        ("channel", Some(selection.channels.join(","))),
        ("scenario", Some(selection.scenarios.join(","))),
        ("benchmark", Some(selection.benchmarks.join(","))),
        (
            "programs",
            overheads
                .programs
                .as_ref()
                .map(|manifest| manifest.path.clone()),
        ),
        ("runs", overheads.runs.map(|runs| runs.to_string())),
        (
            "samples",
            settings.samples.map(|samples| samples.to_string()),
        ),
        ("alpha", unusual(settings.alpha, usual.alpha)),
        (
            "resolution",
            unusual(settings.resolution_bits, usual.resolution_bits),
        ),
        ("shard", settings.shard.map(|shard| shard.to_string())),
        ("seed", Some(results.seed.to_string())),
        ("label", Some(results.target.label.clone())),
    ];
    let valued = valued
        .into_iter()
        .filter_map(|(name, value)| Some(flag(name, &value.filter(|v| !v.is_empty())?)));
    let model = settings.model.iter().map(|change| flag("model", change));
    let switches = [
        ("--ablate", selection.ablate),
        ("--full-size", overheads.full_size),
        ("--all-samples", settings.all_samples && !settings.image),
    ];
    let switches = switches.into_iter().filter(|switch| switch.1);
    valued
        .chain(model)
        .chain(switches.map(|switch| switch.0.to_owned()))
        .collect()
}

fn flag(name: &str, value: &str) -> String {
    // Standing alone, such a value would be taken for a flag.
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    format!("--{name}{joint}{}", quoted(value))
}

/// One word of a shell command, which is safe to show and to paste.
fn quoted(word: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "-_./,:=+".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_bare) {
        return word.to_owned();
    }
    if printable(word) == word {
        return format!("'{}'", word.replace('\'', "'\\''"));
    }
    // Octal escapes have a fixed length, and a shell without $'…' still sees one word.
    let byte = |byte: u8| match char::from(byte) {
        c if is_bare(c) || c == ' ' => c.to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$'{}'", word.bytes().map(byte).collect::<String>())
}
