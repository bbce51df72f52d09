//! The costs that DKMM, STEALTHMEM and Apparition report. Only the model's timing is ever asserted.

mod common;

use common::host::tpbench_in;
use common::{costs, row, sources, sources_with, try_run};
use tpbench_datasets::{Choices, Error, Plan, Results, RunDir, Sources, TargetFile};

const REF: &str = include_str!("../targets/ref-sabre.toml");

/// With only these variants of a benchmark, and one timing of each.
fn narrowed(benchmark: &str, variants: &[&str]) -> String {
    let name = format!("name = \"{benchmark}\"\n");
    REF.replace(
        &name,
        &format!("{name}variants = {variants:?}\ntimings = 1\n"),
    )
}

fn run(target: &str, benchmarks: &str, scenarios: &str) -> Results {
    let results = try_run(target, &costs(benchmarks, scenarios), &sources()).unwrap();
    assert_eq!(results.skipped, []);
    results
}

/// Each row costs at least this factor more than the one before.
#[track_caller]
fn assert_rising(results: &Results, factor: f64, names: &[&str]) {
    let medians: Vec<_> = names.iter().map(|name| row(results, name).median).collect();
    assert!(
        medians.windows(2).all(|pair| pair[1] > factor * pair[0]),
        "{names:?}: {medians:?}"
    );
}

#[track_caller]
fn assert_alike(results: &Results, names: [&str; 2]) {
    let [first, second] = names.map(|name| row(results, name).median);
    assert!((first / second - 1.0).abs() < 0.02, "{first}, {second}");
}

#[test]
fn a_request_costs_by_its_size_and_most_in_a_protected_server() {
    let results = run(
        &narrowed("requests", &["1k", "10k"]),
        "requests",
        "dkmm,dkmm-ordinary",
    );
    // Less than ten times, since each also pays for its messages and for opening the file.
    assert_rising(
        &results,
        3.0,
        &["requests 1k in raw", "requests 10k in raw"],
    );
    assert_rising(
        &results,
        1.1,
        &[
            "requests 1k in raw",
            "requests 1k in dkmm-ordinary",
            "requests 1k in dkmm",
        ],
    );
}

#[test]
fn stealth_tables_are_as_fast_as_ordinary_ones_and_uncached_ones_are_not() {
    let results = run(REF, "cipher", "");
    let ordinary = "cipher ordinary in raw";
    assert_alike(&results, [ordinary, "cipher stealth in stealth"]);
    assert_rising(&results, 5.0, &[ordinary, "cipher uncached in raw"]);
}

#[test]
fn a_cipher_that_is_not_aes_is_an_error() {
    let sources = sources_with("workloads/cipher.c", "^ 0x63", "^ 0x62");
    let error = try_run(REF, &costs("cipher", "raw"), &sources).unwrap_err();
    assert!(error.to_string().contains("FIPS 197"), "{error}");
}

#[test]
fn an_array_is_slow_once_it_outgrows_its_share_of_the_cache() {
    let target = narrowed("working-set", &["96k", "256k"]);
    let results = run(&target, "working-set", "coloured");
    assert_alike(
        &results,
        ["working-set 96k in raw", "working-set 96k in coloured"],
    );
    assert_rising(
        &results,
        2.0,
        &["working-set 256k in raw", "working-set 256k in coloured"],
    );

    let target = narrowed("random-access", &["256k", "768k"]);
    let results = run(&target, "random-access", "shielded");
    assert_alike(
        &results,
        [
            "random-access 256k in raw",
            "random-access 256k in shielded",
        ],
    );
    assert_rising(
        &results,
        2.0,
        &[
            "random-access 768k in raw",
            "random-access 768k in shielded",
        ],
    );
}

#[test]
fn a_sweep_sets_its_defence_and_leaves_the_baseline_alone() {
    let results = run(&narrowed("ways", &["2", "10"]), "ways", "shielded");
    assert_alike(&results, ["ways 2 in raw", "ways 10 in raw"]);
    assert_rising(
        &results,
        1.2,
        &[
            "ways 10 in raw",
            "ways 10 in shielded",
            "ways 2 in shielded",
        ],
    );

    let results = run(&narrowed("domains", &["7"]), "domains", "coloured");
    assert_rising(
        &results,
        2.5,
        &["domains 7 in raw", "domains 7 in coloured"],
    );

    let results = run(&narrowed("stealth-pages", &["1", "8"]), "stealth-pages", "");
    assert_rising(
        &results,
        1.01,
        &["stealth-pages 1 in stealth", "stealth-pages 8 in stealth"],
    );
}

#[test]
fn a_sweep_refuses_a_variant_that_is_no_number_in_its_range() {
    for (benchmark, variant) in [
        ("ways", "0"),
        ("ways", "04"),
        ("domains", "1"),
        ("working-set", "64"),
        ("requests", "99999999999k"),
    ] {
        let file = TargetFile::parse("test", &narrowed(benchmark, &[variant]));
        let plan = file.and_then(|file| Plan::new(file, &costs(benchmark, "")));
        let Err(error @ Error::Usage { .. }) = plan else {
            panic!("{benchmark} took {variant}");
        };
        assert!(error.to_string().contains("has no variant"), "{error}");
    }
}

#[test]
fn counts_may_be_zero_and_pass_verify_and_the_gate() {
    let folder = tempfile::tempdir().unwrap();
    let tpbench = |arguments: &str| {
        let output = tpbench_in(&folder, arguments).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(
            output.status.success() && !text.contains("NaN"),
            "{output:?}"
        );
    };
    for name in ["earlier", "run"] {
        tpbench(&format!(
            "run --target ref-sabre --benchmark memory --scenario raw,stealth --out {name}"
        ));
    }
    tpbench("verify run");
    let policy =
        "require_timing = ['model']\n[[overhead]]\nbenchmark = 'memory'\nmax_regression = 0.1\n";
    std::fs::write(folder.path().join("policy.toml"), policy).unwrap();
    tpbench("gate run --policy policy.toml --baseline earlier");

    let (_, results) = RunDir::load(folder.path().join("run")).unwrap();
    assert_eq!(row(&results, "memory frames in raw").median, 0.0);
    // Two of the sixteen colours are reserved, and every large page holds them.
    assert_eq!(row(&results, "memory frames in stealth").median, 12.5);
    assert_eq!(row(&results, "memory large-pages in stealth").median, 100.0);
    assert!(results.overheads.iter().all(|row| row.slowdown.is_none()));
}

fn k_lru(variants: &[&str], model: &[&str], sources: &Sources) -> Results {
    let choices = Choices {
        model: model.iter().map(|&setting| setting.to_owned()).collect(),
        ..costs("k-lru", "")
    };
    try_run(&narrowed("k-lru", variants), &choices, sources).unwrap()
}

/// The two levels have different policies, so that a count of the wrong cache shows.
#[test]
fn only_lru_keeps_a_line_for_as_long_as_its_set_has_room() {
    for (model, expected) in [
        (["l1d.policy=lru", "l2.policy=round-robin"], [3.0, 0.0]),
        (["l1d.policy=random", "l2.policy=lru"], [0.0, 15.0]),
        (["l1d.policy=round-robin", "l2.policy=random"], [0.0, 0.0]),
    ] {
        let results = k_lru(&["l1d", "l2"], &model, &sources());
        let found = ["k-lru l1d in raw", "k-lru l2 in raw"].map(|name| row(&results, name).median);
        assert_eq!(found, expected, "{model:?}");
    }
}

#[test]
fn k_lru_skips_where_its_lines_are_of_two_sets() {
    let halved = ".row_bytes = own.row_bytes / 2,";
    let sources = sources_with(
        "workloads/cache_set.c",
        ".row_bytes = own.row_bytes,",
        halved,
    );
    let results = k_lru(&["l1d"], &["l1d.policy=lru"], &sources);
    assert!(results.overheads.is_empty());
    assert!(
        results.skipped[0].reason.contains("one set"),
        "{results:#?}"
    );
}

#[test]
fn qemu_runs_each_workload_and_finds_no_k() {
    let benchmarks = "requests,cipher,random-access,memory,k-lru";
    let choices = Choices {
        on: Some("qemu".to_owned()),
        ..costs(benchmarks, "raw")
    };
    let results = try_run(&narrowed("random-access", &["256k"]), &choices, &sources()).unwrap();
    row(&results, "cipher uncached in raw");
    let skipped: Vec<_> = results.skipped.iter().map(|row| &*row.what).collect();
    assert_eq!(skipped, ["k-lru"; 2]);
}
