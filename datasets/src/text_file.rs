//! Small text files that a user writes: target files, policies, manifests and sources.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::Error;

/// Far more than any settings need.
pub const MOST_TOML_KIB: u64 = 1024;

/// Stops at the limit, so that a device or a huge file is refused at once, as
/// [`ErrorKind::FileTooLarge`].
pub fn read(path: &Path, most_kib: u64) -> io::Result<String> {
    let (mut text, most_bytes) = (String::new(), most_kib << 10);
    (File::open(path)?.take(most_bytes + 1)).read_to_string(&mut text)?;
    if text.len() as u64 <= most_bytes {
        return Ok(text);
    }
    let message = match most_kib % 1024 {
        0 => format!("it is larger than {} MiB", most_kib / 1024),
        _ => format!("it is larger than {most_kib} KiB"),
    };
    Err(io::Error::new(ErrorKind::FileTooLarge, message))
}

/// A path as a run stores it, so that it holds wherever the run is resumed from.
pub fn stored_path(path: &Path) -> Result<String, Error> {
    let whole = std::path::absolute(path).unwrap_or(path.to_owned());
    whole.into_os_string().into_string().map_err(|path| {
        let message = format!("the path {} is not UTF-8", path.display());
        Error::usage(message, "rename it")
    })
}

/// Puts `origin:line:` before a message about the byte at `offset`.
pub fn fault_at(origin: &str, text: &str, offset: usize, message: &str) -> String {
    let line = text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
    format!("{origin}:{line}: {message}")
}

/// The parser's complaint on one line, with its place.
pub fn toml_fault(origin: &str, text: &str, error: &toml::de::Error) -> String {
    let offset = error.span().map_or(0, |span| span.start);
    fault_at(origin, text, offset, error.message())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_fill_its_limit_and_no_more() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (most_kib, limit) in [(2, "2 KiB"), (MOST_TOML_KIB, "1 MiB")] {
            let full = "#".repeat(most_kib as usize * 1024);
            std::fs::write(&file, &full).unwrap();
            assert!(read(file.path(), most_kib).unwrap() == full);
            std::fs::write(&file, full + "#").unwrap();
            let error = read(file.path(), most_kib).map(drop).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::FileTooLarge);
            assert_eq!(error.to_string(), format!("it is larger than {limit}"));
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let text = "about = 'µs'\r\n\r\nbatch = lots\r\n";
        let error = text.parse::<toml::Table>().unwrap_err();
        assert!(toml_fault("own.toml", text, &error).starts_with("own.toml:3: "));
    }
}
