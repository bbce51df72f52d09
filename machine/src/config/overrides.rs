//! The configuration as dotted keys: `l1d.ways=8`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{Config, Policy, invalid};
use crate::Error;

impl Config {
    /// The Sabre with `KEY=VALUE` overrides, of which the last for a key wins.
    pub fn sabre_with(overrides: &[String]) -> Result<Config, Error> {
        let config = apply(Config::sabre(), overrides)?;
        config.check()?;
        Ok(config)
    }

    /// Every dotted key with its value, in the form that `sabre_with` reads.
    pub fn flattened(&self) -> BTreeMap<String, String> {
        flatten(self)
    }
}

pub(crate) fn apply<Board>(usual: Board, overrides: &[String]) -> Result<Board, Error>
where
    Board: Serialize + DeserializeOwned,
{
    overrides.iter().try_fold(usual, |config, text| {
        let (key, value) = text
            .split_once('=')
            .ok_or_else(|| invalid(text, "write KEY=VALUE, such as l1d.ways=8"))?;
        let (key, value) = (key.trim(), value.trim());
        let changed = with(Table::try_from(config).unwrap_or_default(), key, value)?;
        (changed.try_into())
            .map_err(|_| invalid(key, format!("{value} is too large; use a smaller value")))
    })
}

pub(crate) fn flatten(config: &impl Serialize) -> BTreeMap<String, String> {
    let mut flat = BTreeMap::new();
    for (name, table) in Table::try_from(config).unwrap_or_default() {
        for (field, value) in table.as_table().into_iter().flatten() {
            let text = value.as_str().map_or(value.to_string(), String::from);
            flat.insert(format!("{name}.{field}"), text);
        }
    }
    flat
}

fn with(mut tables: Table, key: &str, text: &str) -> Result<Table, Error> {
    let (name, field) = key.split_once('.').unwrap_or((key, ""));
    let known = list(&tables);
    let Some(Value::Table(table)) = tables.get_mut(name) else {
        let problem = format!("no such key; keys start with one of {known}");
        return Err(invalid(key, problem));
    };
    let known = list(table);
    let Some(value) = table.get_mut(field) else {
        return Err(invalid(key, format!("no such key; `{name}` has {known}")));
    };
    *value = parse_like(value, text)
        .map_err(|expected| invalid(key, format!("`{text}` is not {expected}")))?;
    Ok(tables)
}

fn list(table: &Table) -> String {
    table.keys().cloned().collect::<Vec<_>>().join(", ")
}

/// Reads `text` as the type of `old`, or says what was expected.
fn parse_like(old: &Value, text: &str) -> Result<Value, &'static str> {
    match old {
        Value::Boolean(_) => text.parse().map(Value::Boolean).or(Err("true or false")),
        Value::Integer(_) => text
            .parse::<Value>()
            .ok()
            .filter(|value| value.as_integer().is_some_and(|number| number >= 0))
            .ok_or("a whole number of 0 or more, with no unit"),
        _ => {
            let value = Value::from(text.trim_matches('"'));
            match value.clone().try_into::<Policy>() {
                Ok(_) => Ok(value),
                Err(_) => Err("random, round-robin or lru"),
            }
        }
    }
}
