//! Shows what the reader makes of a file as one line of text.

use tpbench_datasets::read::{self, Options};

/// The samples as `label=output`, then any notes; or the error and its remedy.
pub fn outcome(text: impl AsRef<[u8]>, options: &Options) -> String {
    let dataset = match read::from_reader(text.as_ref(), "f", options) {
        Ok(dataset) => dataset,
        Err(error) => return format!("{error}; {}", error.help()),
    };
    let mut words = Vec::new();
    for block in &dataset.blocks {
        words.extend(block.name.as_ref().map(|name| format!("[{name}]")));
        words.extend(
            block
                .samples
                .iter()
                .map(|(input, output)| match block.labels.get(&input) {
                    Some(label) => format!("{label}={output}"),
                    None => format!("{input}={output}"),
                }),
        );
    }
    words.extend(dataset.notes.iter().map(|note| format!("! {note}")));
    words.join(" ")
}

/// `…` in an expectation stands for any text.
pub fn check(options: &Options, cases: &[(&str, &str)]) {
    let matches = |found: &str, expected: &str| {
        let mut parts = expected.split('…');
        let rest = found.strip_prefix(parts.next()?)?;
        let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))?;
        (rest.is_empty() || expected.ends_with('…')).then_some(())
    };
    let found = cases
        .iter()
        .map(|(text, expected)| (text, expected, outcome(text, options)));
    let wrong: Vec<_> = found
        .filter(|(_, expected, found)| matches(found, expected).is_none())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

pub fn detected(cases: &[(&str, &str)]) {
    check(&Options::default(), cases);
}
