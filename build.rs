//! Embeds the C sources and the built-in targets, so that an installed binary needs no checkout.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 8] = [
    "arch",
    "harness",
    "kernels",
    "ports",
    "probes",
    "senders",
    "targets",
    "workloads",
];
const EXTENSIONS: [&str; 6] = ["c", "h", "S", "def", "ld", "toml"];

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path
            .extension()
            .is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
        {
            files.push(path);
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        collect(Path::new(folder), &mut files)?;
    }
    files.sort();
    let entry = |path| {
        format!(
            "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
        )
    };
    let entries: String = files.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), format!("&[\n{entries}]"))
}
