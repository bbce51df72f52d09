//! Which runs this user began on this machine. A run may come from anyone, so it cannot hold the
//! record itself.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tpbench_datasets::{Results, sha256};

use crate::output;

/// The file that stands for the run in this directory.
fn record(run: &Path) -> io::Result<PathBuf> {
    let named = env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let usual = env::home_dir().map(|home| home.join(".local/state"));
    let state = named
        .into_iter()
        .chain(usual)
        .find(|path| path.is_absolute());
    let state = state.ok_or_else(|| io::Error::other("neither XDG_STATE_HOME nor HOME is set"))?;
    // Machines may share a home directory.
    let mut name = fs::read("/etc/machine-id").unwrap_or_default();
    name.extend(run.canonicalize()?.as_os_str().as_encoded_bytes());
    Ok(state.join("tpbench/runs").join(sha256(name)))
}

/// Of the run's start, and of everything that it has or names to run.
fn fingerprint(results: &Results) -> String {
    let settings = &results.settings;
    let parts = serde_json::json!([
        results.started,
        settings.target_file,
        settings.kernel,
        settings.mastik,
        settings.overheads.programs,
    ]);
    sha256(parts.to_string()) + "\n"
}

/// A run is worth having without its record, so a failure only draws a warning.
pub fn remember(run: &Path, results: &Results) {
    let written = record(run).and_then(|record| {
        fs::create_dir_all(record.parent().unwrap_or(&record))?;
        fs::write(record, fingerprint(results))
    });
    if let Err(error) = written {
        output::warn(&format!(
            "cannot record that you began this run ({error}), so --resume will need --out and \
             --target; set XDG_STATE_HOME to a folder that you can write to"
        ));
    }
}

/// Whether the user began some run in this directory.
pub fn any_in(run: &Path) -> bool {
    record(run).is_ok_and(|record| record.exists())
}

/// Whether the user began this run in this directory, with the code that it now holds.
pub fn is_own(run: &Path, results: &Results) -> bool {
    (record(run).and_then(fs::read_to_string)).is_ok_and(|kept| kept == fingerprint(results))
}
