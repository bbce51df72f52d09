//! Reading a file of a run or a site, which may come from someone else.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Take};
use std::path::Path;

/// Far more than the largest run needs for `results.json` or a page.
pub const MOST_TEXT_MIB: u64 = 64;
/// The most samples that a run can take for one result fill less than this.
pub const MOST_DATA_MIB: u64 = 1024;

/// Refuses a pipe, a device and a huge file at once, and reads no further than the file's size.
pub fn open(path: &Path, most_mib: u64) -> io::Result<Take<File>> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    if bytes > most_mib << 20 {
        let message = format!("it is larger than {most_mib} MiB");
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(file.take(bytes))
}

/// All that [`open`] gives.
pub fn read(path: &Path, most_mib: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, most_mib)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
