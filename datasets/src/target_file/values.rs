//! Defaults and checks that several tables share.

use std::collections::BTreeMap;

/// The keys and values of a job.
pub type Params = BTreeMap<String, u64>;

/// The largest budget of samples for one result.
pub const MAX_SAMPLES: u64 = 100_000_000;
/// The most independent runs of one row.
pub const MAX_RUNS: u64 = 1000;
pub const MAX_SLICE_US: u64 = 1_000_000;
pub const DAY_SECONDS: u64 = 86_400;

/// For `#[serde(default = "…")]`, which takes only a function.
pub fn number<T: From<u32>, const N: u32>() -> T {
    N.into()
}

pub fn yes() -> bool {
    true
}

/// Names end up in file names.
pub fn plain_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if (1..=64).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    Err(format!(
        "the name `{name}` must be 1 to 64 letters, digits, `-` or `_`"
    ))
}

pub fn within(key: &str, value: impl Into<Option<u64>>, most: u64) -> Result<(), String> {
    match value.into() {
        Some(value) if !(1..=most).contains(&value) => {
            Err(format!("`{key} = {value}` is not between 1 and {most}"))
        }
        _ => Ok(()),
    }
}

/// Refuses the first key that is not among the `known` words.
pub fn only_keys(what: &str, params: &Params, known: &str) -> Result<(), String> {
    let known: Vec<_> = known.split_whitespace().collect();
    match params.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!("{what} `{key}`, only {}", known.join(", "))),
        None => Ok(()),
    }
}
