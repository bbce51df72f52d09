//! A run on disk: results, raw samples, console log and report.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use mi_estimator::Samples;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::{Error, FORMAT, Results, atomic, read};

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
        let handle = File::open(path).map_err(|source| missing_run(path, path, source))?;
        let run = Self::locked(path, handle)?;
        Ok((run, read_results(path)?))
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
            OpenOptions::new()
                .create(true)
                .append(true)
                .open(self.path.join(CONSOLE))?
                .write_all(bytes)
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
            let compressed = compressed_csv(samples)?;
            let directory = self.path.join(SAMPLES);
            fs::create_dir_all(&directory)?;
            atomic::write(&directory, &name, &compressed)?;
            Ok(format!("{:x}", Sha256::digest(&compressed)))
        })?;
        Ok(StoredSamples { file, sha256 })
    }

    /// Copies in the samples that another run's `results` name, and adds its console log.
    pub fn take_files(&self, other: &Self, results: &Results) -> Result<(), Error> {
        for (file, _) in results.sample_files() {
            let name = file
                .strip_prefix(SAMPLES)
                .and_then(|rest| rest.strip_prefix('/'));
            let name = name
                .filter(|name| !name.contains('/'))
                .ok_or_else(|| Error::BadStem(file.clone()))?;
            let bytes = other.read_file(file)?;
            self.change(file, || {
                fs::create_dir_all(self.path.join(SAMPLES))?;
                atomic::write(&self.path.join(SAMPLES), name, &bytes)
            })?;
        }
        // A log is often left behind to save room.
        other
            .read_file(CONSOLE)
            .map_or(Ok(()), |log| self.append_console(&log))
    }

    /// The bytes of a file in the run.
    pub fn read_file(&self, file: &str) -> Result<Vec<u8>, Error> {
        let path = self.inside(file)?;
        fs::read(&path).map_err(Error::reading(&path))
    }

    /// Reads a `samples_file`.
    pub fn read_samples(&self, file: &str) -> Result<Samples, Error> {
        let options = read::Options {
            format: Some(read::Format::Samples),
            delimiter: Some(','),
            decimal: Some(read::Decimal::Point),
            ..read::Options::default()
        };
        match read::from_path(&self.inside(file)?, &options) {
            // A job whose sender stalled has no samples, and that is a finding.
            Err(Error::NoSamples(_)) => Ok(Samples::new()),
            read => numbered(read?.blocks.swap_remove(0)).ok_or_else(|| Error::Damaged {
                name: file.to_owned(),
                reason: "an input is not a symbol's number".to_owned(),
            }),
        }
    }

    /// Whether a `samples_file` is there and has this hash.
    pub fn is_intact(&self, file: &str, sha256: &str) -> bool {
        let bytes = self.inside(file).ok().and_then(|path| fs::read(path).ok());
        bytes.is_some_and(|bytes| format!("{:x}", Sha256::digest(bytes)) == sha256)
    }

    /// A run may come from someone else, so neither a name nor a link may lead out of it.
    fn inside(&self, file: &str) -> Result<PathBuf, Error> {
        let outside = || Error::Outside {
            run: self.path.clone(),
            file: file.to_owned(),
        };
        if !Path::new(file)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
        {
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
        let lock = self
            .lock
            .as_ref()
            .ok_or_else(|| Error::ReadOnly(self.path.clone()))?;
        let _only_writer = lock.lock().unwrap_or_else(PoisonError::into_inner);
        write().map_err(Error::writing(&self.path.join(file)))
    }
}

/// The reader takes the largest symbols for labels, and a run has no other labels.
fn numbered(block: read::Block) -> Option<Samples> {
    if block.labels.is_empty() {
        return Some(block.samples);
    }
    let mut samples = Samples::new();
    for (input, output) in block.samples.iter() {
        let symbol = block
            .labels
            .get(&input)
            .map_or(Ok(input), |label| label.parse());
        samples.push(symbol.ok()?, output).ok()?;
    }
    Some(samples)
}

fn compressed_csv(samples: &Samples) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let mut csv = BufWriter::new(encoder);
    writeln!(csv, "input,output")?;
    for (input, output) in samples.iter() {
        writeln!(csv, "{input},{output}")?;
    }
    csv.into_inner()?.finish()
}

fn missing_run(run: &Path, read: &Path, source: io::Error) -> Error {
    match source.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Error::NoRun(run.to_owned()),
        _ => Error::reading(read)(source),
    }
}

fn read_results(run: &Path) -> Result<Results, Error> {
    /// Read first and alone, since the rest of a newer file may not parse.
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let path = run.join(RESULTS);
    let json = fs::read(&path).map_err(|source| missing_run(run, &path, source))?;
    let damaged = |error: serde_json::Error| Error::Damaged {
        name: path.display().to_string(),
        reason: error.to_string(),
    };
    let Version { format } = serde_json::from_slice(&json).map_err(damaged)?;
    if format > u64::from(FORMAT) {
        return Err(Error::NewerFormat {
            path,
            found: format,
        });
    }
    serde_json::from_slice(&json).map_err(damaged)
}
