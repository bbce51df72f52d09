//! The files that flags name for output. None of them may be part of a run or of a site.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tpbench_datasets::RunDir;
use tpbench_reports::site;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The one name of a file that may not exist yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

/// Whether writing there would change a run or a site.
pub fn is_stored(path: &Path) -> bool {
    resolve(path).is_ok_and(|real| RunDir::is_part_of_a_run(&real) || site::is_part(&real))
}

/// By inode, which sees through links. A device such as /dev/null may be named twice.
pub fn same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some((file.dev(), file.ino()))
    };
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

/// Whether this is a file that holds something, and does not start with `magic`.
pub fn holds_other_than(magic: &[u8], path: &Path) -> bool {
    let mut first = Vec::new();
    let read = |file: File| file.take(magic.len() as u64).read_to_end(&mut first);
    path.is_file() && !(File::open(path).and_then(read)).is_ok_and(|n| n == 0 || first == magic)
}

/// In place, since a runner may have mounted or opened the file already. A file with a hard link is
/// replaced instead, since its other name may be in a run.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.is_file() && file.nlink() > 1) {
        fs::remove_file(resolve(path)?)?;
    }
    fs::write(path, contents)
}
