//! Keeps compiled objects between runs, under a hash of everything that went into each.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use sha2::{Digest, Sha256};

/// These add to a compiler's search for headers.
const VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "GCC_EXEC_PREFIX"];
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);
const DIGEST_BYTES: usize = 32;

/// A cache that cannot be read or written only costs time.
pub struct ObjectCache {
    folder: Option<PathBuf>,
    /// What every unit of one build shares.
    common: Sha256,
}

fn folder() -> Option<PathBuf> {
    let set = |name| env::var_os(name).map(PathBuf::from);
    let base = set("XDG_CACHE_HOME").filter(|path| path.is_absolute());
    let base = base.or_else(|| Some(set("HOME")?.join(".cache")));
    let folder = set("TPBENCH_CACHE").or_else(|| Some(base?.join("tpbench")))?;
    folder.is_absolute().then(|| folder.join("objects"))
}

fn add(hash: &mut Sha256, part: impl AsRef<[u8]>) {
    hash.update(part.as_ref().len().to_le_bytes());
    hash.update(part);
}

fn add_tree(hash: &mut Sha256, path: &Path, depth: u32) {
    add(hash, path.as_os_str().as_encoded_bytes());
    add(hash, fs::read(path).unwrap_or_default());
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    // Links may form a loop.
    for path in paths.iter().filter(|_| depth > 0) {
        add_tree(hash, path, depth - 1);
    }
}

impl ObjectCache {
    /// `compiler` tells it from every other. `files` are all that the build has.
    pub fn new(compiler: &str, flags: &[&str], files: &[(&str, &[u8])]) -> Self {
        let mut common = Sha256::new();
        add(&mut common, compiler);
        for value in VARIABLES.map(|name| env::var_os(name).unwrap_or_default()) {
            add(&mut common, value.as_encoded_bytes());
        }
        for path in flags.iter().flat_map(|flag| flag.strip_prefix("-isystem")) {
            add_tree(&mut common, Path::new(path), 8);
        }
        for &(path, bytes) in files {
            if path.ends_with(".h") || path.ends_with(".def") {
                add(&mut common, path);
                add(&mut common, bytes);
            }
        }
        Self {
            folder: folder(),
            common,
        }
    }

    /// Puts the object of this source at `object`, by calling `compile` unless it is kept.
    pub fn provide<E>(
        &self,
        text: &str,
        arguments: &[&str],
        object: &Path,
        compile: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        // What such a unit embeds is not in the hash.
        let Some(folder) = self.folder.as_ref().filter(|_| !text.contains(".incbin")) else {
            return compile();
        };
        let mut hash = self.common.clone();
        arguments
            .iter()
            .chain([&text])
            .for_each(|part| add(&mut hash, part));
        let path = folder.join(format!("{:x}", hash.finalize()));
        // Each file starts with the hash of the rest, so a damaged or half-written one is no hit.
        let kept = fs::read(&path).unwrap_or_default();
        if let Some((digest, bytes)) = kept.split_at_checked(DIGEST_BYTES)
            && *digest == *Sha256::digest(bytes)
            && fs::write(object, bytes).is_ok()
        {
            return Ok(());
        }
        compile()?;
        if let (Ok(bytes), Ok(())) = (fs::read(object), fs::create_dir_all(folder)) {
            let _ = fs::write(path, [&Sha256::digest(&bytes), &*bytes].concat());
        }
        Ok(())
    }

    pub fn forget_old(&self) {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten();
        for entry in entries.flatten() {
            let changed = entry.metadata().and_then(|file| file.modified());
            let age = changed.ok().and_then(|time| time.elapsed().ok());
            let is_ours = entry.file_name().len() == 2 * DIGEST_BYTES;
            if is_ours && age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_change_or_damage_compiles_again() {
        let root = tempfile::tempdir().unwrap();
        let (kept, system, object) = ["kept", "system.h", "a.o"]
            .map(|name| root.path().join(name))
            .into();
        let include = format!("-isystem{}", system.display());
        let compiles = |compiler: &str, header: &str, text: &str, flag: &str| {
            let cache = ObjectCache {
                folder: Some(kept.clone()),
                ..ObjectCache::new(compiler, &[&include], &[("a/b.h", header.as_bytes())])
            };
            let mut compiled = false;
            let _ = fs::remove_file(&object);
            let compile = || {
                compiled = true;
                fs::write(&object, text)
            };
            cache.provide(text, &[flag], &object, compile).unwrap();
            assert_eq!(fs::read_to_string(&object).unwrap(), text);
            compiled
        };
        let same = || compiles("cc", "h", "c", "-O2");
        assert!(same() && !same());
        assert!(compiles("cc 2", "h", "c", "-O2") && compiles("cc", "H", "c", "-O2"));
        assert!(compiles("cc", "h", "C", "-O2") && compiles("cc", "h", "c", "-O1"));
        fs::write(&system, "new").unwrap();
        assert!(same() && !same());
        for entry in fs::read_dir(&kept).unwrap() {
            fs::write(entry.unwrap().path(), [0; 40]).unwrap();
        }
        assert!(same());
    }
}
