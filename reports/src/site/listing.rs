//! What a site's folder holds. A site may come from someone else, so no link is followed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tpbench_datasets::Error;

use super::files::cannot;
use tpbench_datasets::ordinary_file::{self, MOST_DATA_MIB};

/// Everything but the folders, by its path within the site, and whether it is an ordinary file.
pub(super) type Listing = BTreeMap<String, bool>;

/// By their paths within the site.
pub(super) type Hashes = BTreeMap<String, String>;

pub(super) fn list(site: &Path) -> Result<Listing, Error> {
    let (mut listing, mut folders) = (Listing::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        let whole = site.join(&folder);
        for entry in fs::read_dir(&whole).map_err(cannot("read", &whole))? {
            let entry = entry.map_err(cannot("read", &whole))?;
            let kind = entry.file_type().map_err(cannot("read", &whole))?;
            let path = folder.join(entry.file_name());
            // Sites are often published from a checkout of their own.
            if path == Path::new(".git") {
                continue;
            }
            if kind.is_dir() {
                folders.push(path);
            } else {
                listing.insert(path.to_string_lossy().into_owned(), kind.is_file());
            }
        }
    }
    Ok(listing)
}

/// `None` unless it is an ordinary file of the site.
pub(super) fn read(site: &Path, listing: &Listing, file: &str) -> Option<Vec<u8>> {
    (listing.get(file) == Some(&true))
        .then(|| ordinary_file::read(&site.join(file), MOST_DATA_MIB).ok())?
}

/// The hash of each path in a file of checksums. A line that is not one of ours gives a path with
/// no hash.
pub(super) fn read_sums(site: &Path, listing: &Listing, file: &str) -> Hashes {
    let bytes = read(site, listing, file).unwrap_or_default();
    let entry = |line: &str| {
        let (hash, path) = line.split_once("  ").unwrap_or(("", line));
        (path.to_owned(), hash.to_owned())
    };
    String::from_utf8_lossy(&bytes).lines().map(entry).collect()
}
