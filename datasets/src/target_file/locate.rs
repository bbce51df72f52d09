//! Makes a target file independent of where it lies, since a run stores only its text.

use std::io;
use std::path::{self, Path};

use super::file::TargetFile;
use super::own_channel::file_name;
use crate::{Error, text_file};
use toml::{Table, Value};

const MOST_SOURCE_KIB: u64 = 256;

fn read_source(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    text_file::read(path, MOST_SOURCE_KIB)
}

/// The file's text with that of its own channels, and with its commands' folder made absolute.
pub(super) fn located(file: &TargetFile, origin: &str) -> Result<String, Error> {
    let directories = [
        file.outside
            .as_ref()
            .map(|port| ("outside", &port.directory)),
        (file.simulator.as_ref()).map(|table| ("simulator", &table.directory)),
    ];
    if directories.iter().all(Option::is_none) && file.own_channels.is_empty() {
        return Ok(file.text.clone());
    }
    let folder = Path::new(origin).parent().unwrap_or(Path::new(""));
    let mut table: Table = file.text.parse().unwrap_or_default();
    for (name, directory) in directories.into_iter().flatten() {
        let Some(Value::Table(stored)) = table.get_mut(name) else {
            continue;
        };
        let path = Path::new(".").join(folder).join(directory);
        let absolute = path::absolute(&path).ok().filter(|path| path.is_dir());
        let text = absolute.as_deref().and_then(Path::to_str).ok_or_else(|| {
            Error::usage(
                format!("{origin}: {} is not a folder", path.display()),
                "`directory` starts from the target file's folder, and must be UTF-8",
            )
        })?;
        stored.insert("directory".to_owned(), text.into());
    }
    let stored = table.get_mut("own_channel").and_then(Value::as_array_mut);
    let stored = stored.into_iter().flatten().filter_map(Value::as_table_mut);
    for (own, stored) in file.own_channels.iter().zip(stored) {
        let mut texts = Table::new();
        for name in &own.files {
            let path = folder.join(name);
            let text = read_source(&path).map_err(|error| {
                Error::usage(
                    format!("{origin}: cannot read {}: {error}", path.display()),
                    "`files` start from the target file's folder",
                )
            })?;
            texts.insert(file_name(name).to_owned(), text.into());
        }
        if !texts.is_empty() {
            stored.insert("text".to_owned(), texts.into());
        }
    }
    Ok(table.to_string())
}
