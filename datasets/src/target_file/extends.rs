//! Lays a target file over the built-in one that it `extends`.

use toml::{Table, Value};

use super::file::TargetFile;
use crate::Error;

/// The text of a file that stands alone, or `None` if this one does already. A run stores that,
/// and so resumes as it began even after the built-in target has changed.
pub fn flatten(text: &str, built_in: &[TargetFile]) -> Result<Option<String>, Error> {
    // Whatever is malformed is reported when the file itself is parsed.
    let mut own: Table = text.parse().unwrap_or_default();
    let Some(Value::String(name)) = own.remove("extends") else {
        return Ok(None);
    };
    let Some(base) = built_in.iter().find(|target| target.name == name) else {
        let names = built_in.iter().map(|target| &*target.name);
        return Err(Error::unknown("target to extend called", &name, names));
    };
    let mut table: Table = base.text.parse().unwrap_or_default();
    // An own channel may have the name of a built-in one, whose settings are not its.
    if let Some(Value::Table(channels)) = table.get_mut("channel")
        && let Some(Value::Array(declared)) = own.get("own_channel")
    {
        channels.retain(|name, _| {
            declared
                .iter()
                .all(|one| one.get("name").and_then(Value::as_str) != Some(name))
        });
    }
    if let Some(Value::Array(scenarios)) = table.get_mut("scenario")
        && let Some(Value::Array(added)) = own.get_mut("scenario")
    {
        let mut inherited = vec![true; scenarios.len()];
        for scenario in added.drain(..) {
            let same = |other: &Value| other.get("name") == scenario.get("name");
            // A name that the file gives twice stays twice, and is refused later.
            match scenarios.iter().position(same) {
                Some(at) if inherited.get(at) == Some(&true) => {
                    (scenarios[at], inherited[at]) = (scenario, false);
                }
                _ => scenarios.push(scenario),
            }
        }
        own.remove("scenario");
    }
    overlay(&mut table, own);
    Ok(Some(table.to_string()))
}

fn overlay(base: &mut Table, own: Table) {
    for (key, value) in own {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(own)) => overlay(base, own),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
