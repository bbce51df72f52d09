//! The files that `estimate` writes. None of them may be the file that it reads, or part of a run.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use tpbench_datasets::Error;

use crate::output_file::{self, holds_other_than, is_stored, resolve};

/// Refuses a destination before any work is done. `source` is `None` for standard input.
pub fn check(
    source: Option<&Path>,
    heat_map: Option<&Path>,
    report: Option<&Path>,
) -> Result<(), Error> {
    let input = match source {
        Some(path) => fs::metadata(path),
        None => io::stdin()
            .as_fd()
            .try_clone_to_owned()
            .and_then(|fd| File::from(fd).metadata()),
    };
    let mut places = Vec::new();
    for (flag, path) in [("--heat-map", heat_map), ("--report", report)] {
        let Some(path) = path else { continue };
        let refuse = |why: &str| {
            Error::usage(
                format!("{flag} {} {why}", path.display()),
                format!("give {flag} another file name"),
            )
        };
        if path.as_os_str() == "-" {
            return Err(refuse("is not a file: standard output is for the result"));
        }
        let existing = fs::metadata(path).ok();
        match (&existing, &input) {
            (Some(file), _) if file.is_dir() => return Err(refuse("is a directory")),
            (Some(file), Ok(input)) if is_same(file, input) => {
                return Err(refuse("would overwrite the input file"));
            }
            // Nothing tells which file feeds a pipe, so only an earlier picture or page is replaced.
            (_, Ok(input)) if !input.is_file() && holds_other_than(b"<", path) => {
                return Err(refuse(
                    "would overwrite a file that may be feeding the pipe",
                ));
            }
            _ if is_stored(path) => return Err(refuse("is part of a run or a site")),
            _ => {}
        }
        let place = resolve(path).map_err(|error| cannot_write(path, error))?;
        if places.contains(&place) {
            return Err(refuse("is also the heat map's file"));
        }
        places.push(place);
    }
    Ok(())
}

pub fn write(path: &Path, contents: &str) -> Result<(), Error> {
    output_file::write(path, contents).map_err(|error| cannot_write(path, error))
}

/// By inode, which sees through links and other spellings of a path.
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::usage(
        format!("cannot write {}: {error}", path.display()),
        "check that its directory exists, and the permissions and free space there",
    )
}
