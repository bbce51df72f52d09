//! The kernel's files about itself and its machine, as `ports/linux/describe.c` prints them.

use std::collections::BTreeMap;

use tpbench_datasets::Error;

use crate::records::lines::{contains, unseal};
use crate::records::tail::with_last_words;
use crate::transports::console::{Console, ConsoleEvent};

/// The argument with which the probe program prints its description.
pub const DESCRIBE: &str = "--describe";

const MARK: &str = "@tpd ";
const MAX_BYTES: usize = 16 << 20;

/// Each file's text by its path. `release`, `version`, `allowed`, `usable` and `emulated` are no files.
#[derive(Clone, Debug, Default)]
pub struct Description(BTreeMap<String, String>);

/// Whether a list such as `0-3,8` has this CPU.
pub fn lists(list: &str, cpu: u32) -> bool {
    list.split(',').any(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        matches!((first.parse(), last.parse()), (Ok(first), Ok(last)) if (first..=last).contains(&cpu))
    })
}

impl Description {
    /// Listens to the program that was started with [`DESCRIBE`].
    pub fn from_console(console: &mut dyn Console) -> Result<Self, Error> {
        let mut printed = Vec::new();
        let why = loop {
            let unfinished = printed.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
            match console.listen()? {
                ConsoleEvent::Bytes(bytes) => printed.extend(bytes),
                ConsoleEvent::Stopped(why) => break with_last_words(why, &printed),
            }
            let ends = contains(&printed[unfinished..], "@tpd end ");
            match ends.then(|| Self::parse(&printed)).flatten() {
                Some(Ok(description)) => return Ok(description),
                Some(Err(why)) => break why,
                None if printed.len() > MAX_BYTES => break "it never ended".to_owned(),
                None => {}
            }
        };
        Err(Error::target(
            format!("the probe program did not describe the machine: {why}"),
            "check that it is built for this machine, and that the console loses nothing",
        ))
    }

    /// `None` until the last line has come. Other text on the console is ignored.
    pub fn parse(printed: &[u8]) -> Option<Result<Self, String>> {
        let entries = unseal(printed, MARK).filter_map(|entry| entry.split_once(' '));
        let mut files = BTreeMap::<String, String>::new();
        for (count, (name, text)) in entries.enumerate() {
            if name == "end" {
                return Some(match text.parse() == Ok(count) {
                    true => Ok(Self(files)),
                    false => Err("some of its lines were lost or garbled".to_owned()),
                });
            }
            let file = files.entry(name.to_owned()).or_default();
            file.extend([text.trim(), "\n"]);
        }
        None
    }

    /// A file's text, trimmed.
    pub fn read(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(|text| text.trim())
    }

    /// A file under the core's folder in sysfs.
    pub fn of_core(&self, core: u32, file: &str) -> Option<&str> {
        self.read(&format!("/sys/devices/system/cpu/cpu{core}/{file}"))
    }

    /// The name and text of each file in a folder, whose path ends in a slash.
    pub fn under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let files = self.0.iter();
        files.filter_map(move |(path, text)| Some((path.strip_prefix(folder)?, text.trim())))
    }

    /// The `allowed` or the `usable` cores.
    pub fn cores(&self, which: &str) -> Vec<u32> {
        let lines = self.read(which).unwrap_or_default().lines();
        lines.filter_map(|line| line.parse().ok()).collect()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    fn printed(files: &[(&str, &str)]) -> Vec<String> {
        let mut lines: Vec<_> = files
            .iter()
            .flat_map(|(name, text)| text.lines().map(move |line| format!("{name} {line}")))
            .collect();
        lines.push(format!("end {}", lines.len()));
        let seal = |line| {
            let body = format!("{MARK}{line}");
            format!("[ 1.5] {body}~{:08x}\r\n", crc32fast::hash(body.as_bytes()))
        };
        lines.iter().map(seal).collect()
    }

    pub fn described(files: &[(&str, &str)]) -> Description {
        let parsed = Description::parse(printed(files).concat().as_bytes());
        parsed.unwrap().unwrap()
    }

    #[test]
    fn a_garbled_line_voids_the_description() {
        let files = [("usable", "0\n1"), ("release", "6.1")];
        assert_eq!(described(&files).cores("usable"), [0, 1]);
        let lines = printed(&files);
        assert!(Description::parse(lines[..3].concat().as_bytes()).is_none());
        let garbled = lines.concat().replace("6.1", "6.2");
        assert!(Description::parse(garbled.as_bytes()).unwrap().is_err());
    }
}
