//! What a target file would have run or compiled, beyond tpbench's own sources.

use std::fs;

use super::file::TargetFile;
use crate::{first_that_holds, lab};
use toml::{Table, Value};

impl TargetFile {
    /// The first kind of code in which this file departs from `other`. Budgets, slices and
    /// scenarios' parameters are only numbers, and may differ.
    pub fn code_beyond(&self, other: &Self) -> Option<&'static str> {
        let parts = |file: &Self| {
            let mut table: Table = file.text.parse().unwrap_or_default();
            let mut lab = lab::take(&mut table);
            // One folder has many spellings.
            for (_, keys) in lab.iter_mut() {
                if let Some(Value::String(folder)) = keys.get_mut("directory")
                    && let Ok(real) = fs::canonicalize(&folder)
                {
                    *folder = real.display().to_string();
                }
            }
            let own = table.get("own_channel").and_then(Value::as_array);
            let texts = own
                .into_iter()
                .flatten()
                .map(|own| own.get("text").cloned());
            (table.get("port").cloned(), lab, texts.collect::<Vec<_>>())
        };
        let (own, theirs) = (parts(self), parts(other));
        let is_new = |line: &String| {
            let mut known = other.scenarios.iter();
            !line.is_empty() && known.all(|scenario| scenario.command_line != *line)
        };
        let mut lines = self.scenarios.iter().map(|scenario| &scenario.command_line);
        let differences = [
            ("port", own.0 != theirs.0),
            ("commands, addresses or paths", own.1 != theirs.1),
            ("own channels", own.2 != theirs.2),
            ("kernel command lines", lines.any(is_new)),
        ];
        first_that_holds(differences)
    }
}
