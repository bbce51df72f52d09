//! Manifests of the user's programs.

use std::fs;
use std::path::Path;

use tpbench_datasets::{Error, Manifest, ProgramManifest, Stdin};

const HEAD: &str = "suite = 'Mine'\n[[program]]\nname = 'one'\nexecutable = 'one'\n";

fn parse_in(folder: &Path, text: &str) -> Result<Manifest, Error> {
    Manifest::parse(&ProgramManifest {
        path: folder.join("m.toml").display().to_string(),
        text: text.to_owned(),
    })
}

#[track_caller]
fn assert_refused(text: &str, wanted: &str) {
    let message = parse_in(Path::new("/"), text).unwrap_err().to_string();
    assert!(message.contains(wanted), "{message}");
}

#[test]
fn the_example_names_the_papers_eleven_programs() {
    let text = include_str!("../../examples/programs/splash3.toml");
    let manifest = parse_in(Path::new("/"), text).unwrap();
    assert_eq!(manifest.programs.len(), 11);
    assert!(manifest.programs.iter().all(|one| !one.expect.is_empty()));
}

#[test]
fn a_fault_in_the_manifest_is_named_with_its_line() {
    for (more, wanted) in [
        ("arg = []", "m.toml:5: unknown field `arg`"),
        ("args = '-n 1'", "m.toml:5: invalid type"),
        ("args = [\"\\u0000\"]", "m.toml:2: `args` holds a NUL"),
        ("heap_mib = 4096", "not between 1 and 200"),
        ("limit_seconds = 0", "not between 1 and"),
        ("stdin = 'a'\nstdin_text = 'b'", "not both"),
        ("[[program]]\nname = 'two'", "m.toml:5: `two` needs"),
        ("[[program]]\nname = '../two'", "must be 1 to 64 letters"),
        ("[[program]]\nname = 'geomean'", "names the suite's mean"),
        ("[[program]]\nname = 'one'\nobjects = ['a']", "two programs"),
        (&format!("expect = '{}'", "x".repeat(257)), "longer than"),
    ] {
        assert_refused(&format!("{HEAD}{more}"), wanted);
    }
    assert_refused("suite = 'Mine'", "no [[program]]");
    assert_refused(&HEAD.replace("Mine", " "), "one line");
    assert_refused(&HEAD.replace("Mine", "splash-2-style"), "built-in");
}

#[test]
fn an_endless_manifest_is_refused() {
    let error = Manifest::read(Path::new("/dev/zero")).unwrap_err();
    assert!(error.to_string().contains("larger than 1 MiB"), "{error}");
}

#[test]
fn the_full_size_replaces_only_what_it_names() {
    let text = format!("{HEAD}args = ['a']\nheap_mib = 3\nfull_stdin = 'big'\ndirectory = 'd'");
    let program = &parse_in(Path::new("/top"), &text).unwrap().programs[0];
    let full = program.size(true);
    assert_eq!((&full.args[..], full.heap_mib), (&["a".to_owned()][..], 3));
    assert!(matches!(&full.stdin, Stdin::File(path) if path == Path::new("/top/d/big")));
    assert!(matches!(&program.size(false).stdin, Stdin::Text(text) if text.is_empty()));
}

#[test]
fn the_digest_follows_the_contents_and_not_the_place() {
    let digest = |input: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("one"), "code").unwrap();
        fs::write(folder.path().join("input"), input).unwrap();
        let text = format!("{HEAD}files = ['input']\nobjects = ['unbuilt.o']");
        let manifest = parse_in(folder.path(), &text).unwrap();
        manifest.programs[0].sha256().unwrap()
    };
    assert_eq!(digest("1"), digest("1"));
    assert_ne!(digest("1"), digest("2"));
}
