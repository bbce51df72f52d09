//! The first files of a port or a channel.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tpbench_datasets::{Channel, Error, Sources, check_channel_name};

use crate::toolchain::export;

/// A C file, and a target file that uses it.
pub struct Skeleton([(String, String); 2]);

fn template(sources: &Sources, name: &str) -> String {
    let path = format!("ports/skeleton/{name}");
    sources.under(&path).map(|(_, text)| text).collect()
}

impl Skeleton {
    pub fn of_port(sources: &Sources, isa: &str) -> Result<Self, Error> {
        export::check_isa(isa, sources)?;
        Ok(Self(["port.c", "target.toml"].map(|name| {
            let text = template(sources, name).replace("\"ISA\"", &format!("{isa:?}"));
            (name.to_owned(), text)
        })))
    }

    pub fn of_channel(sources: &Sources, name: &str) -> Result<Self, Error> {
        let checked = match Channel::named(name) {
            Ok(_) => Err(format!("the name `{name}` is taken by a built-in channel")),
            Err(_) => check_channel_name(name),
        };
        checked.map_err(|why| Error::usage(why, "choose another name"))?;
        let symbol = format!("_{} =", name.replace('-', "_"));
        Ok(Self(["c", "toml"].map(|extension| {
            let text = template(sources, &format!("channel.{extension}"));
            let pieces = text.split("_example =");
            let pieces: Vec<_> = pieces.map(|text| text.replace("example", name)).collect();
            (format!("{name}.{extension}"), pieces.join(&symbol))
        })))
    }

    /// Writes neither file if one is there. Returns their paths, the C file's first.
    pub fn write(&self, folder: &Path) -> Result<[PathBuf; 2], Error> {
        let paths = self.0.each_ref().map(|(name, _)| folder.join(name));
        if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::usage(
                format!("{} exists, so nothing was written", path.display()),
                "name another folder",
            ));
        }
        for (path, (_, text)) in paths.iter().zip(&self.0) {
            fs::create_dir_all(folder)
                .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
                .map_err(|error| {
                    Error::usage(
                        format!("cannot write {}: {error}", path.display()),
                        "name a folder that you may write to",
                    )
                })?;
        }
        Ok(paths)
    }
}
