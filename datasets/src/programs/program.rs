//! The user's own ready-built programs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Error;

const PATHS_HELP: &str = "build the program, or mend the manifest: `executable`, `objects` and \
                          `directory` are relative to it, and the inputs to `directory`";

#[derive(Clone, Debug)]
pub struct Program {
    pub name: String,
    /// How long one run of it may take.
    pub limit_seconds: u32,
    pub executable: Option<PathBuf>,
    /// Object files, or folders of them.
    pub objects: Vec<PathBuf>,
    pub directory: PathBuf,
    pub expect: String,
    pub small: ProgramSize,
    pub full: ProgramSize,
}

/// What `--full-size` changes.
#[derive(Clone, Debug)]
pub struct ProgramSize {
    pub args: Vec<String>,
    pub stdin: Stdin,
    /// As the program spells them when it opens them.
    pub files: Vec<String>,
    pub heap_mib: u32,
}

#[derive(Clone, Debug)]
pub enum Stdin {
    File(PathBuf),
    Text(String),
}

impl Program {
    /// What follows the job in the probe's arguments, in the order that `ports/linux/program.c`
    /// takes them, or the reason to skip the program.
    pub fn linux_arguments(&self, full_size: bool) -> Result<Result<Vec<OsString>, String>, Error> {
        let Some(executable) = &self.executable else {
            return Ok(Err("the manifest gives it no `executable`".to_owned()));
        };
        if self.regular(executable)?.permissions().mode() & 0o111 == 0 {
            let message = format!("{}: {} is not executable", self.name, executable.display());
            return Err(Error::usage(
                message,
                "use `chmod +x`, or name another file",
            ));
        }
        fs::read_dir(&self.directory).map_err(|error| self.unreadable(&self.directory, error))?;
        let size = self.size(full_size);
        for file in &size.files {
            self.regular(&self.directory.join(file))?;
        }
        let (kind, stdin) = match &size.stdin {
            Stdin::File(path) => self.regular(path).map(|_| ("file", path.into()))?,
            Stdin::Text(text) => ("text", text.into()),
        };
        let mut arguments: Vec<OsString> = vec![
            (&self.directory).into(),
            kind.into(),
            stdin,
            (&self.expect).into(),
            executable.into(),
        ];
        arguments.extend(size.args.iter().map(OsString::from));
        Ok(Ok(arguments))
    }

    /// Of those of its executable, objects and inputs that exist, wherever they are kept.
    pub fn sha256(&self) -> Result<String, Error> {
        let mut paths: Vec<_> = self.executable.iter().cloned().collect();
        paths.extend(self.object_files().unwrap_or_default());
        for size in [&self.small, &self.full] {
            paths.extend(size.files.iter().map(|file| self.directory.join(file)));
            if let Stdin::File(path) = &size.stdin {
                paths.push(path.clone());
            }
        }
        let mut whole = Sha256::new();
        for path in paths.iter().filter(|path| path.is_file()) {
            let mut one = Sha256::new();
            File::open(path)
                .and_then(|mut file| io::copy(&mut file, &mut one))
                .map_err(|error| self.unreadable(path, error))?;
            whole.update(one.finalize());
        }
        Ok(format!("{:x}", whole.finalize()))
    }

    pub fn size(&self, full_size: bool) -> &ProgramSize {
        if full_size { &self.full } else { &self.small }
    }

    /// Opening a pipe could wait for ever, and a device would not read the same twice.
    pub fn regular(&self, path: &Path) -> Result<fs::Metadata, Error> {
        match fs::metadata(path) {
            Ok(found) if found.is_file() => Ok(found),
            Ok(_) => Err(self.unreadable(path, "it is not a regular file")),
            Err(error) => Err(self.unreadable(path, error)),
        }
    }

    pub fn unreadable(&self, path: &Path, why: impl std::fmt::Display) -> Error {
        let message = format!("{}: cannot read {}: {why}", self.name, path.display());
        Error::usage(message, PATHS_HELP)
    }

    /// A folder stands for its `*.o`, sorted so that every host lays the program out alike.
    pub fn object_files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        for path in &self.objects {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let mut found: Vec<_> = fs::read_dir(path)
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
                .map_err(|error| self.unreadable(path, error))?;
            found.retain(|file| file.extension().is_some_and(|extension| extension == "o"));
            if found.is_empty() {
                return Err(self.unreadable(path, "the folder holds no `.o` file"));
            }
            found.sort();
            files.extend(found);
        }
        Ok(files)
    }
}
