//! A run on disk: results, raw samples, console log and report.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use mi_estimator::Samples;

use crate::ordinary_file::{self, MOST_DATA_MIB, MOST_TEXT_MIB};
use crate::{Error, Results, atomic, sample_file, sha256};

/// The file that makes a directory a run.
pub const RESULTS: &str = "results.json";
const REPORT: &str = "report.html";
const CONSOLE: &str = "console.log";
const SAMPLES: &str = "samples";

/// A run directory. One from [`create`](Self::create) or [`open`](Self::open) is locked
/// against other writers until it is dropped or the process dies.
#[derive(Debug)]
pub struct RunDir {
    path: PathBuf,
    /// The locked directory, absent for a reader. The mutex orders this process's own threads.
    lock: Option<Mutex<File>>,
}

/// Where samples were stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSamples {
    /// Relative to the run directory.
    pub file: String,
    /// Of the compressed file, as `sha256sum` prints it.
    pub sha256: String,
}

impl RunDir {
    /// Starts a run in a new or empty directory.
    pub fn create(path: impl AsRef<Path>, results: &Results) -> Result<Self, Error> {
        let path = path.as_ref();
        let failed = |source| Error::Create {
            path: path.to_owned(),
            source,
        };
        fs::create_dir_all(path).map_err(failed)?;
        // Looking only under the lock stops two runs from both finding the directory empty.
        let run = Self::locked(path, File::open(path).map_err(failed)?)?;
        if path.join(RESULTS).exists() {
            return Err(Error::RunExists(path.to_owned()));
        }
        for entry in fs::read_dir(path).map_err(failed)? {
            if entry.map_err(failed)?.file_name() != atomic::PARTIAL {
                return Err(Error::NotEmpty(path.to_owned()));
            }
        }
        match run.save(results) {
            Err(Error::Write { source, .. }) => Err(failed(source)),
            saved => saved.map(|()| run),
        }
    }

    /// Opens an existing run to go on with it.
    pub fn open(path: impl AsRef<Path>) -> Result<(Self, Results), Error> {
        let path = path.as_ref();
        // The dot opens only a directory, and never waits on a pipe.
        let handle = File::open(path.join("."));
        let handle = handle.map_err(|source| missing_run(path, path, source))?;
        let run = Self::locked(path, handle)?;
        let results = read_results(path)?;
        run.prepare_for_writing()?;
        Ok((run, results))
    }

    /// Opens a run for reading only. It may be in progress, or on read-only storage.
    pub fn load(path: impl AsRef<Path>) -> Result<(Self, Results), Error> {
        let path = path.as_ref().to_owned();
        let results = read_results(&path)?;
        Ok((Self { path, lock: None }, results))
    }

    fn locked(path: &Path, handle: File) -> Result<Self, Error> {
        match handle.try_lock() {
            Ok(()) => Ok(Self {
                path: path.to_owned(),
                lock: Some(Mutex::new(handle)),
            }),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(path.to_owned())),
            Err(TryLockError::Error(source)) => Err(Error::writing(path)(source)),
        }
    }

    /// Every other file is replaced by its name, which follows no link. These two are written into.
    fn prepare_for_writing(&self) -> Result<(), Error> {
        let (samples, console) = (self.path.join(SAMPLES), self.path.join(CONSOLE));
        if fs::symlink_metadata(&samples).is_ok_and(|found| !found.is_dir()) {
            return Err(Error::NotOrdinary(samples));
        }
        match fs::symlink_metadata(&console) {
            Ok(found) if !found.is_file() => Err(Error::NotOrdinary(console)),
            // A copy of its own spares the file's other names.
            Ok(found) if found.nlink() > 1 => {
                let log = self.read_file(CONSOLE)?;
                self.change(CONSOLE, || atomic::write(&self.path, CONSOLE, &log))
            }
            _ => Ok(()),
        }
    }

    /// Whether this path, with no link in it, is where a run keeps one of its files.
    pub fn is_part_of_a_run(path: &Path) -> bool {
        let is_run = |folder: &Path| match read_results(folder) {
            Ok(_) | Err(Error::NewerFormat { .. }) => true,
            Err(Error::NoRun(_)) => false,
            // Other tools call their files results.json too, and a damaged run may be mended.
            Err(_) => folder.join(SAMPLES).is_dir() && folder.join(REPORT).exists(),
        };
        path.ancestors().take(2).enumerate().any(|(up, part)| {
            let names: &[&str] = match up {
                0 => &[RESULTS, REPORT, CONSOLE, SAMPLES, atomic::PARTIAL],
                _ => &[SAMPLES],
            };
            names.iter().any(|name| part.ends_with(name)) && part.parent().is_some_and(is_run)
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where [`write_report`](Self::write_report) puts the page.
    pub fn report_path(&self) -> PathBuf {
        self.path.join(REPORT)
    }

    /// Replaces `results.json` atomically.
    pub fn save(&self, results: &Results) -> Result<(), Error> {
        self.change(RESULTS, || {
            let mut json = serde_json::to_vec_pretty(results)?;
            json.push(b'\n');
            atomic::write(&self.path, RESULTS, &json)
        })
    }

    /// Replaces `report.html` atomically.
    pub fn write_report(&self, html: &str) -> Result<(), Error> {
        self.change(REPORT, || {
            atomic::write(&self.path, REPORT, html.as_bytes())
        })
    }

    /// Adds to `console.log`.
    pub fn append_console(&self, bytes: &[u8]) -> Result<(), Error> {
        self.change(CONSOLE, || {
            let path = self.path.join(CONSOLE);
            let log = OpenOptions::new().create(true).append(true).open(path);
            log?.write_all(bytes)
        })
    }

    /// Writes `samples/<stem>.csv.zst` atomically.
    pub fn write_samples(&self, stem: &str, samples: &Samples) -> Result<StoredSamples, Error> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if stem.is_empty() || !stem.chars().all(allowed) {
            return Err(Error::BadStem(stem.to_owned()));
        }
        let name = format!("{stem}.csv.zst");
        let file = format!("{SAMPLES}/{name}");
        let sha256 = self.change(&file, || {
            let compressed = sample_file::compressed_csv(samples)?;
            self.put_samples(&name, &compressed)?;
            Ok(sha256(&compressed))
        })?;
        Ok(StoredSamples { file, sha256 })
    }

    fn put_samples(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.path.join(SAMPLES))?;
        atomic::write(&self.path.join(SAMPLES), name, bytes)
    }

    /// Copies in the samples that another run's `results` name, and adds its console log.
    pub fn take_files(&self, other: &Self, results: &Results) -> Result<(), Error> {
        for (file, _) in results.sample_files() {
            let name = (file
                .strip_prefix("samples/")
                .filter(|name| !name.contains('/')))
            .ok_or_else(|| Error::BadStem(file.clone()))?;
            let bytes = other.read_file(file)?;
            self.change(file, || self.put_samples(name, &bytes))?;
        }
        // A log is often left behind to save room.
        other
            .read_file(CONSOLE)
            .map_or(Ok(()), |log| self.append_console(&log))
    }

    /// The bytes of a file in the run.
    pub fn read_file(&self, file: &str) -> Result<Vec<u8>, Error> {
        let path = self.inside(file)?;
        ordinary_file::read(&path, MOST_DATA_MIB).map_err(Error::reading(&path))
    }

    /// Reads a `samples_file`.
    pub fn read_samples(&self, file: &str) -> Result<Samples, Error> {
        sample_file::read(&self.inside(file)?)
    }

    /// Whether a `samples_file` is there and has this hash.
    pub fn is_intact(&self, file: &str, hash: &str) -> bool {
        let bytes = self.read_file(file);
        bytes.is_ok_and(|bytes| sha256(bytes) == hash)
    }

    /// A run may come from someone else, so neither a name nor a link may lead out of it.
    fn inside(&self, file: &str) -> Result<PathBuf, Error> {
        let outside = || Error::Outside {
            run: self.path.clone(),
            file: file.to_owned(),
        };
        let mut parts = Path::new(file).components();
        if !parts.all(|part| matches!(part, Component::Normal(_))) {
            return Err(outside());
        }
        let resolve = |path: &Path| path.canonicalize().map_err(Error::reading(path));
        let path = self.path.join(file);
        if !resolve(&path)?.starts_with(resolve(&self.path)?) {
            return Err(outside());
        }
        Ok(path)
    }

    fn change<T>(&self, file: &str, write: impl FnOnce() -> io::Result<T>) -> Result<T, Error> {
        let lock = (self.lock.as_ref()).ok_or_else(|| Error::ReadOnly(self.path.clone()))?;
        let _only_writer = lock.lock().unwrap_or_else(PoisonError::into_inner);
        write().map_err(Error::writing(&self.path.join(file)))
    }
}

fn missing_run(run: &Path, read: &Path, source: io::Error) -> Error {
    match source.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Error::NoRun(run.to_owned()),
        _ => Error::reading(read)(source),
    }
}

fn read_results(run: &Path) -> Result<Results, Error> {
    let path = run.join(RESULTS);
    let json = ordinary_file::read(&path, MOST_TEXT_MIB);
    let json = json.map_err(|source| missing_run(run, &path, source))?;
    Results::from_json(&json, &path)
}
