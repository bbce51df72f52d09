//! No file of `runners/`, `reports/` or `datasets/` imports itself by way of others, and the layers
//! of `runners/` use only those below them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// From the top. `lib.rs`, which is the registry, stands above them all.
const LAYERS: [&[&str]; 7] = [
    &["commands"],
    &["search"],
    &["measure"],
    &["causes"],
    &["kernels"],
    &["transports"],
    &["boards", "toolchain", "records"],
];

type Name = Vec<String>;
type Graph = BTreeMap<Name, BTreeSet<Name>>;

/// The code of each module's file, as words and marks, without comments, strings and unit tests.
#[derive(Default)]
struct Crate(BTreeMap<Name, Vec<String>>);

fn tokens(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code
        .replace("'\"'", "")
        .replace("\\\\", "")
        .replace("\\\"", "");
    let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n");
    let mut spaced = String::new();
    for c in code.split('"').step_by(2).flat_map(str::chars) {
        match c.is_alphanumeric() || "_:".contains(c) {
            true => spaced.push(c),
            false => spaced.extend([' ', c, ' ']),
        }
    }
    let spaced = spaced.replace("::", " § ").replace(':', " : ");
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Takes one path from the front. With braces it stands for several.
fn take_paths(tokens: &mut &[String], mut path: Name, found: &mut Vec<Name>) {
    while let Some((token, rest)) = tokens.split_first() {
        *tokens = rest;
        if token == "{" {
            while tokens[0] != "}" {
                take_paths(tokens, path.clone(), found);
                *tokens = &tokens[usize::from(tokens[0] == ",")..];
            }
            return;
        }
        path.extend((token != "self").then(|| token.clone()));
        match tokens.first().map(String::as_str) {
            Some("§") => *tokens = &tokens[1..],
            Some("as") => {
                *tokens = &tokens[2..];
                break;
            }
            _ => break,
        }
    }
    found.push(path);
}

impl Crate {
    fn read(&mut self, folder: &Path, module: &Name) {
        for entry in fs::read_dir(folder).unwrap().flatten() {
            let (path, mut name) = (entry.path(), module.clone());
            let stem = path.file_stem().unwrap().to_str().unwrap();
            name.extend((!["lib", "mod"].contains(&stem)).then(|| stem.to_owned()));
            if path.is_dir() {
                self.0.entry(name.clone()).or_default();
                self.read(&path, &name);
            } else if path.extension().unwrap() == "rs" && stem != "tests" {
                (self.0).insert(name, tokens(&fs::read_to_string(path).unwrap()));
            }
        }
    }

    /// Each path of several parts in a file, or only those of its `use` lines.
    fn paths(&self, module: &Name, only_uses: bool) -> Vec<Name> {
        let (mut rest, mut found, mut previous) = (&self.0[module][..], Vec::new(), "");
        while let [token, next, ..] = rest {
            if next == "§" && (previous == "use" || !only_uses) {
                take_paths(&mut rest, Vec::new(), &mut found);
            } else {
                rest = &rest[1..];
            }
            previous = token;
        }
        found
    }

    fn defines(&self, module: &Name, item: &str) -> bool {
        let kinds = ["struct", "enum", "trait", "type", "fn", "const", "static"];
        (self.0[module].windows(2)).any(|pair| pair[1] == item && kinds.contains(&&*pair[0]))
    }

    /// The file that defines what this path names, through any re-exports.
    fn resolve(&self, from: &Name, path: &[String]) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else {
            return Some(from.clone());
        };
        let child = [&from[..], std::slice::from_ref(first)].concat();
        match &**first {
            "crate" => self.resolve(&Vec::new(), rest),
            "super" => self.resolve(&from[..from.len() - 1].to_vec(), rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ if first == "*" || self.defines(from, first) => Some(from.clone()),
            _ => self.paths(from, true).into_iter().find_map(|mut used| {
                let last = used.pop_if(|last| last == "*" || last == first)?;
                let is_ours = |part: &String| {
                    ["crate", "super"].contains(&&**part)
                        || self
                            .0
                            .contains_key(&[&from[..], std::slice::from_ref(part)].concat())
                };
                used.first().filter(|part| is_ours(part))?;
                match &*last {
                    "*" => (self.resolve(from, &used)).filter(|found| self.defines(found, first)),
                    _ => self.resolve(from, &[&used, path].concat()),
                }
            }),
        }
    }

    fn graph(&self) -> Graph {
        let imports = |module: &Name| {
            let paths = self.paths(module, false);
            let files = paths.iter().filter_map(|path| self.resolve(module, path));
            (module.clone(), files.filter(|to| to != module).collect())
        };
        self.0.keys().map(imports).collect()
    }
}

fn graph_of(name: &str) -> Graph {
    let (mut files, root) = (Crate::default(), Path::new(env!("CARGO_MANIFEST_DIR")));
    files.read(&root.join(name).join("src"), &Vec::new());
    files.graph()
}

/// The imports that lie on a circle.
fn circles(graph: &Graph) -> Vec<String> {
    let reaches = |from: &Name, goal: &Name| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(next) = open.pop() {
            open.extend(graph[next].iter().filter(|to| seen.insert(*to)));
        }
        seen.contains(goal)
    };
    let edges = (graph.iter()).flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let named = |(from, to): (&Name, &Name)| format!("{} -> {}", from.join("/"), to.join("/"));
    let circular = edges.filter(|(from, to)| reaches(to, from));
    circular.map(named).collect()
}

#[test]
fn no_file_is_in_an_import_circle() {
    let found = ["datasets", "reports", "runners"].map(|name| {
        let graph = graph_of(name);
        assert!(graph.values().map(BTreeSet::len).sum::<usize>() > graph.len());
        (name, circles(&graph))
    });
    assert!(found.iter().all(|one| one.1.is_empty()), "{found:#?}");
}

#[test]
fn each_layer_of_runners_uses_only_those_below_it() {
    let depth = |name: &Name| {
        let top = name.first()?;
        let depth = LAYERS.iter().position(|layer| layer.contains(&&**top));
        Some(depth.unwrap_or_else(|| panic!("{top} is in no layer")))
    };
    for (from, imports) in graph_of("runners") {
        for to in imports {
            assert!(depth(&from) <= depth(&to), "{from:?} uses {to:?}");
        }
    }
}

#[test]
fn a_circle_is_found_through_a_re_export_and_an_inline_path() {
    let files = [
        ("", "pub use one::*; pub use two::{Two};"),
        ("one", "use crate::{Two, other}; pub struct One;"),
        ("two", "pub struct Two(Box<crate::One>);"),
        (
            "other",
            "/// See `crate::One`.\nconst A: &str = \"crate::Two\";",
        ),
    ];
    let name = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    let files = Crate(files.map(|(path, text)| (name(path), tokens(text))).into());
    assert_eq!(circles(&files.graph()), ["one -> two", "two -> one"]);
}
