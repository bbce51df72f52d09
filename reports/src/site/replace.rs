//! Puts a new site in the place of an old one, so that a failure or a kill can be undone.
//!
//! The new files are first written whole, beside the site. Renames then move the old files out and
//! the new ones in, and the last rename lets the old ones go.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tpbench_datasets::{Error, sha256};

use super::Files;
use super::files::cannot;
use super::listing::{list, read, read_sums};

const WORK: &str = ".tpbench-partial";
const NEW: &str = ".tpbench-partial/new";
/// While it exists, the site is the one whose files it holds.
const OLD: &str = ".tpbench-partial/old";
const DISCARDED: &str = ".tpbench-partial/discarded";
/// The checksums of the new files. They move into `OLD` once those may be in the site.
const TO_ADD: &str = ".tpbench-partial/to-add";
const ADDED: &str = ".tpbench-partial/old/.added";

/// A site's folder, locked against other writers.
pub(super) struct Folder<'a> {
    path: &'a Path,
    _lock: File,
}

/// Undoes a rewriting of this site that was cut short. It comes before runs are read from the site.
pub fn restore(site: &Path) -> Result<(), Error> {
    match site.join(WORK).exists() {
        true => Folder::lock(site).map(drop),
        false => Ok(()),
    }
}

impl<'a> Folder<'a> {
    /// Also undoes what an earlier writer left unfinished.
    pub fn lock(path: &'a Path) -> Result<Self, Error> {
        let lock = File::open(path).map_err(cannot("open", path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::usage(
                format!("another tpbench is writing to {}", path.display()),
                "wait for it to end, or give --out a new folder",
            ),
            TryLockError::Error(error) => cannot("lock", path)(error),
        })?;
        let folder = Self { path, _lock: lock };
        folder.undo()?;
        Ok(folder)
    }

    /// `old` are the files that go.
    pub fn replace(&self, old: &[&String], new: &Files) -> Result<(), Error> {
        let steps = renames(old, new);
        let outcome = (self.stage(new)).and_then(|()| {
            steps
                .iter()
                .try_for_each(|(from, to)| self.rename(from, to))
        });
        // After the last rename, this only tidies up.
        outcome.and(self.undo())
    }

    fn stage(&self, new: &Files) -> Result<(), Error> {
        // It fails on a link of that name.
        let work = self.path.join(WORK);
        fs::create_dir(&work).map_err(cannot("create", &work))?;
        let sums = new.sums();
        let staged = (new.0.iter()).map(|(file, bytes)| (Path::new(NEW).join(file), &**bytes));
        for (file, bytes) in staged.chain([(TO_ADD.into(), sums.as_bytes())]) {
            let path = self.path.join(file);
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(self.path))?;
                let mut file = File::create_new(&path)?;
                file.write_all(bytes).and_then(|()| file.sync_all())
            };
            write().map_err(cannot("write", &path))?;
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<(), Error> {
        let (from, to) = (self.path.join(from), self.path.join(to));
        fs::create_dir_all(to.parent().unwrap_or(self.path))
            .and_then(|()| fs::rename(&from, &to))
            .map_err(cannot("write", &to))?;
        self.prune(&from);
        Ok(())
    }

    /// Removes the folders above this path that are now empty.
    fn prune(&self, path: &Path) {
        let folders = path.ancestors().skip(1);
        let mut inner = folders.take_while(|folder| *folder != self.path);
        let _: io::Result<()> = inner.try_for_each(fs::remove_dir);
    }

    /// It may be cut short too, and done again.
    fn undo(&self) -> Result<(), Error> {
        let work = self.path.join(WORK);
        // A run's partial file has the same name, and is no folder.
        if !fs::symlink_metadata(&work).is_ok_and(|found| found.is_dir()) {
            return Ok(());
        }
        let listing = list(self.path)?;
        // No file of a site is hidden, and a stranger's could be a hook in `.git`.
        let hidden = format!("{OLD}/.");
        if let Some(file) =
            (listing.keys()).find(|file| file.starts_with(&hidden) && *file != ADDED)
        {
            return Err(Error::usage(
                format!("{file} in {} was never part of a site", self.path.display()),
                format!("delete {WORK} there, or give --out a new folder"),
            ));
        }
        let added = read_sums(self.path, &listing, ADDED).into_iter();
        let is_there = |(file, hash): &(String, String)| {
            read(self.path, &listing, file).is_some_and(|bytes| sha256(&bytes) == *hash)
        };
        let journal = listing.contains_key(ADDED).then(|| ADDED.to_owned());
        for file in added.filter(is_there).map(|(file, _)| file).chain(journal) {
            let path = self.path.join(file);
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
            self.prune(&path);
        }
        let listing = list(self.path)?;
        for kept in listing.keys().map(Path::new) {
            let Ok(file) = kept.strip_prefix(OLD) else {
                continue;
            };
            if let Some(other) = listing.keys().find(|other| file.starts_with(other)) {
                return Err(Error::usage(
                    format!(
                        "{other} in {} is in the way of the site that was being replaced",
                        self.path.display()
                    ),
                    "move it away, and give the command again",
                ));
            }
            self.rename(kept, file)?;
        }
        match fs::remove_dir_all(&work) {
            Err(error) if work.exists() => Err(cannot("remove", &work)(error)),
            _ => Ok(()),
        }
    }
}

fn renames(old: &[&String], new: &Files) -> Vec<(PathBuf, PathBuf)> {
    let out = (old.iter()).map(|file| (file.into(), Path::new(OLD).join(file)));
    let into = (new.0.keys()).map(|file| (Path::new(NEW).join(file), file.into()));
    (out.chain([(TO_ADD.into(), ADDED.into())]))
        .chain(into)
        .chain([(OLD.into(), DISCARDED.into())])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(texts: &[(&str, &str)]) -> Files {
        let mut files = Files::default();
        texts.iter().for_each(|(path, text)| files.put(path, *text));
        files
    }

    fn found(site: &Path) -> Files {
        let whole = |file: String| (file.clone(), fs::read(site.join(file)).unwrap());
        Files(list(site).unwrap().into_keys().map(whole).collect())
    }

    #[test]
    fn nothing_is_restored_into_a_checkouts_own_folder() {
        let site = tempfile::tempdir().unwrap();
        let planted = site.path().join(OLD).join(".git/hooks");
        fs::create_dir_all(&planted).unwrap();
        fs::write(planted.join("pre-commit"), "").unwrap();
        assert!(restore(site.path()).is_err());
        assert!(!site.path().join(".git").exists());
    }

    #[test]
    fn a_kill_after_any_rename_leaves_the_old_site_or_the_new() {
        let old = files(&[("runs/1/a", "a"), ("runs/2/b", "b"), ("same", "same")]);
        let new = files(&[("runs/1/a", "b"), ("runs/3/b", "a"), ("same", "same")]);
        let steps = renames(&old.0.keys().collect::<Vec<_>>(), &new);
        for done in 0..=steps.len() {
            let site = tempfile::tempdir().unwrap();
            let folder = Folder::lock(site.path()).unwrap();
            folder.replace(&[], &old).unwrap();
            folder.stage(&new).unwrap();
            for (from, to) in &steps[..done] {
                folder.rename(from, to).unwrap();
            }
            drop(folder);
            restore(site.path()).unwrap();
            let expected = if done == steps.len() { &new } else { &old };
            assert_eq!(found(site.path()).0, expected.0, "after {done} renames");
        }
    }
}
