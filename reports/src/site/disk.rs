//! Writes a site, and checks one. A site may come from someone else, so no name in it and no
//! link may lead out of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::files::{is_plain, sha256};
use super::{Error, FORMAT, Files, MANIFEST, Manifest, PAPER, Recipes, SUMS};

/// Everything but the folders, by its path within the site, and whether it is an ordinary file.
type Listing = BTreeMap<String, bool>;

fn list(site: &Path) -> Result<Listing, Error> {
    let (mut listing, mut folders) = (Listing::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        let whole = site.join(&folder);
        for entry in fs::read_dir(&whole).map_err(Error::io("read", &whole))? {
            let entry = entry.map_err(Error::io("read", &whole))?;
            let kind = entry.file_type().map_err(Error::io("read", &whole))?;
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
fn read(site: &Path, listing: &Listing, file: &str) -> Option<Vec<u8>> {
    (listing.get(file) == Some(&true)).then(|| fs::read(site.join(file)).ok())?
}

/// The hash of each path. A line that is not one of ours gives a path with no hash.
fn read_sums(site: &Path, listing: &Listing) -> BTreeMap<String, String> {
    let bytes = read(site, listing, SUMS).unwrap_or_default();
    let entry = |line: &str| {
        let (hash, path) = line.split_once("  ").unwrap_or(("", line));
        (path.to_owned(), hash.to_owned())
    };
    String::from_utf8_lossy(&bytes).lines().map(entry).collect()
}

fn read_manifest(site: &Path, listing: &Listing) -> Result<Manifest, Error> {
    let refuse = |why: String| {
        Error::refused(
            format!("{} is not a site of this tpbench: {why}", site.display()),
            "give a folder that `tpbench report` wrote, and use the version that wrote it",
        )
    };
    let json =
        read(site, listing, MANIFEST).ok_or_else(|| refuse(format!("it has no {MANIFEST}")))?;
    let manifest: Manifest =
        serde_json::from_slice(&json).map_err(|error| refuse(format!("{MANIFEST}: {error}")))?;
    if manifest.format != FORMAT {
        return Err(refuse(format!("it has format {}", manifest.format)));
    }
    let is_sound =
        |key: &&String| key.starts_with(PAPER) || key.strip_prefix("runs/").is_some_and(is_plain);
    match manifest.columns.iter().find(|key| !is_sound(key)) {
        Some(key) => Err(refuse(format!("the column `{key}` is not runs/NAME"))),
        None if manifest.columns.is_empty() => Err(refuse("it has no columns".to_owned())),
        None => Ok(manifest),
    }
}

/// Opens a site whose runs can be read without leaving it.
fn open(site: &Path) -> Result<(Listing, Manifest), Error> {
    let listing = list(site)?;
    let manifest = read_manifest(site, &listing)?;
    let is_odd =
        |(path, ordinary): &(&String, &bool)| !**ordinary && Path::new(path).starts_with("runs");
    match listing.iter().find(is_odd) {
        Some((path, _)) => Err(Error::refused(
            format!("{path} in {} is a link or a special file", site.display()),
            "a site holds only ordinary files; fetch it again",
        )),
        None => Ok((listing, manifest)),
    }
}

/// The run directories that a site carries, in the order of its columns.
pub fn runs(site: &Path) -> Result<Vec<PathBuf>, Error> {
    let keys = open(site)?.1.columns.into_iter();
    let keys = keys.filter(|key| !key.starts_with(PAPER));
    Ok(keys.map(|key| site.join(key)).collect())
}

/// Builds the site again in memory, and says what is wrong with the one on disk.
pub fn check(site: &Path, recipes: Recipes) -> Result<Vec<String>, Error> {
    let (listing, manifest) = open(site)?;
    let mut faults = Vec::new();
    for (path, hash) in read_sums(site, &listing) {
        match read(site, &listing, &path) {
            Some(bytes) if sha256(&bytes) == hash => {}
            Some(_) => faults.push(format!("{path}: does not match its checksum")),
            None => faults.push(format!("{path}: is missing")),
        }
    }
    // The dot keeps a site in a folder called `paper:…` from naming datasets.
    let source = |key: &String| match key.starts_with(PAPER) {
        true => PathBuf::from(key),
        false => Path::new(".").join(site).join(key),
    };
    let sources: Vec<_> = manifest.columns.iter().map(source).collect();
    let files = match super::build_as(&sources, &manifest.tool_version, recipes) {
        Ok(files) => files.0,
        Err(error) => {
            faults.push(format!("the site cannot be rebuilt: {error}"));
            return Ok(faults);
        }
    };
    for (path, expected) in &files {
        match read(site, &listing, path) {
            Some(bytes) if bytes == *expected => {}
            Some(_) => faults.push(format!("{path}: differs from what the carried runs give")),
            None => faults.push(format!("{path}: is missing")),
        }
    }
    let extra = listing.keys().filter(|path| !files.contains_key(*path));
    faults.extend(extra.map(|path| format!("{path}: is extra, and no part of the site")));
    faults.sort();
    faults.dedup();
    if !faults.is_empty() && manifest.tool_version != env!("CARGO_PKG_VERSION") {
        let version = manifest.tool_version;
        faults.push(format!(
            "tpbench {version} built the site, so check it with that version"
        ));
    }
    Ok(faults)
}

/// Writes into a folder that is new, empty or an earlier site. Returns the files in it that are
/// no part of the site, which it leaves alone.
pub fn write(files: &Files, out: &Path) -> Result<Vec<String>, Error> {
    fs::create_dir_all(out).map_err(Error::io("create", out))?;
    let listing = list(out)?;
    if !listing.is_empty() && read_manifest(out, &listing).is_err() {
        let message = format!("{} is neither empty nor an earlier site", out.display());
        return Err(Error::refused(message, "give --out a new folder"));
    }
    // A file is ours to replace only while it is exactly as we wrote it.
    let sums = read_sums(out, &listing);
    let is_ours = |path: &&String| {
        read(out, &listing, path).is_some_and(|bytes| {
            *path == SUMS
                || sums.get(*path) == Some(&sha256(&bytes))
                || files.0.get(*path) == Some(&bytes)
        })
    };
    let (ours, others): (Vec<_>, Vec<_>) = listing.keys().partition(is_ours);
    let is_in_the_way = |other: &&&String| {
        files
            .0
            .keys()
            .any(|path| Path::new(path).starts_with(other))
    };
    if let Some(path) = others.iter().find(is_in_the_way) {
        return Err(Error::refused(
            format!(
                "{path} in {} was changed or added, and would be lost",
                out.display()
            ),
            "move it away, or give --out a new folder",
        ));
    }
    for stale in ours.iter().filter(|path| !files.0.contains_key(**path)) {
        let path = out.join(stale);
        fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        // Only folders that are now empty go.
        let folders = path.ancestors().skip(1).take_while(|folder| *folder != out);
        let _ = folders.into_iter().try_for_each(fs::remove_dir);
    }
    // The manifest goes first and the checksums last, so that an interrupted write can be repeated.
    let mut ordered: Vec<_> = files.0.iter().collect();
    ordered.sort_by_key(|(path, _)| (*path != MANIFEST, *path == SUMS));
    for (file, bytes) in ordered {
        let path = out.join(file);
        let folder = path.parent().unwrap_or(out);
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        // Writing in place would also change any hard link to the file.
        let _ = fs::remove_file(&path);
        fs::write(&path, bytes).map_err(Error::io("write", &path))?;
    }
    Ok(others.into_iter().cloned().collect())
}
