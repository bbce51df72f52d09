//! The layouts that other tools write. Each guess is a doubt, and its remedy reads the same samples.

mod lookalikes;
mod tables;

use tables::{noisy, reading, table};
use tpbench_datasets::read::{self, Options};

#[test]
fn plain_samples_leave_no_doubt() {
    for header in ["", "input,output\n", "key,ns\n", "# seed 5\n"] {
        for (step, least) in [(1, 0), (1, 1), (64, 64)] {
            let row = |at| format!("{},{}", least + at % 4 * step, noisy(at, 200));
            assert_eq!(reading(&table(header, 600, row), ""), "600/4/1", "{header}");
        }
    }
    let sorted = table("", 900, |at| {
        format!("{} {}", 64 << (at / 300), noisy(at, 90))
    });
    assert_eq!(reading(&sorted, ""), "900/3/1");
    let bracketed = table("", 40, |at| format!("({}, 0.0{at})", ["yes", "no"][at % 2]));
    assert_eq!(reading(&bracketed, ""), "40/2/1");
    let bits = table("", 600, |at| format!("{},5", ["1", "01", "001"][at % 3]));
    assert_eq!(reading(&bits, ""), "600/3/1");
}

#[test]
fn a_column_for_each_class_is_read_row_by_row() {
    let row = |at| format!("{},{}", noisy(at, 30), noisy(at, 50));
    for header in [
        "fixed,random\n",
        "class0,class1\n",
        "fuzzed secret,1 byte\n",
        "0,1\n",
        "",
    ] {
        let found = reading(&table(header, 300, row), "");
        assert_eq!(found, "600/2/1 --format column-per-class", "{header}");
    }
    let indexed = table(",a,b,c\n", 300, |at| {
        format!("{at},{},{}e-4", row(at), noisy(at, 9))
    });
    assert_eq!(reading(&indexed, ""), "900/3/1 --format column-per-class");

    let ragged = table("hit,miss\n", 300, row) + "31,\n32\n33,NA\n";
    assert_eq!(reading(&ragged, ""), "603/2/1 --format column-per-class");
    let dataset = read::from_reader((ragged + "34,55\n").as_bytes(), "f", &Options::default());
    let dataset = dataset.unwrap();
    assert!(dataset.doubts[1].contains("left out, from line 302"));
    let block = &dataset.blocks[0];
    let names = block.samples.iter().map(|sample| &block.labels[&sample.0]);
    assert!(names.take(4).eq(["hit", "miss", "hit", "miss"]));
}

#[test]
fn inputs_that_look_measured_are_doubted() {
    let far = table("", 300, |at| {
        format!("{},{}", noisy(at, 30), noisy(at, 5000))
    });
    assert_eq!(reading(&far, ""), "300/7/1 --input-column 1");
    let swapped = table("", 300, |at| format!("{},{}", 9000 + at % 3, at % 2));
    assert_eq!(reading(&swapped, ""), "300/3/1 --input-column 1");
    let coarse = |at: usize| format!("{},{}", 26 << (at % 2), 78 + noisy(at, 0) / 4 * 26);
    let found = reading(&table("fixed,random\n", 300, coarse), "");
    assert_eq!(found, "300/2/1 --input-column 1");
    let ticks = table("fixed,random\n", 300, |at| {
        format!("{},{}", 1 + at % 2, 3 + at / 2 % 2)
    });
    assert!(reading(&ticks, "").contains("may hold inputs or timings"));
    let sweep = table("", 300, |at| format!("key{at},{}", noisy(at, 30)));
    assert!(reading(&sweep, "").contains("comes twice"));
}

#[test]
fn a_further_column_groups_the_rows() {
    let row = |at: usize| format!("{},{},{}", ["a", "b"][at / 400], at % 2, noisy(at, 90));
    let benches = table("benchname,class,runtime\n", 800, row);
    let found = reading(&benches, "--input-column class --output-column runtime");
    assert_eq!(found, "a: 400/2/1 b: 400/2/1 --group-column 1");
    assert_eq!(reading(&benches, ""), found);
    assert_eq!(reading(&benches, "--group-column none"), "800/2/1");
    assert_eq!(
        reading(&benches, "--group-column 1 --block b"),
        "b: 400/2/1"
    );

    let lines = table("", 800, |at| {
        format!("{},{},{}", at % 4, at / 4 % 2, noisy(at, 30))
    });
    assert_eq!(
        reading(&lines, "--input-column 1 --output-column 3"),
        "column 2 = 0: 400/4/1 column 2 = 1: 400/4/1 --group-column 2"
    );
}

#[test]
fn a_column_that_is_left_out_is_a_doubt_unless_it_says_nothing_new() {
    let with = |third: &dyn Fn(usize) -> usize| {
        let row = |at| format!("{},{},{}", at % 2, noisy(at, 90), third(at));
        reading(&table("input,output,other\n", 600, row), "")
    };
    assert_eq!(with(&|_| 7), "600/2/1");
    assert_eq!(with(&|at| at), "600/2/1");
    assert_eq!(with(&|at| 500 + at % 2 * 9), "600/2/1 --group-column none");
    assert_eq!(with(&|at| at % 300), "600/2/1 --group-column none");
    assert_eq!(with(&|at| noisy(at, 40)), "600/2/1 --group-column none");
}

#[test]
fn a_number_of_iterations_is_no_count() {
    for name in ["iteration_count", "count"] {
        let row = |at: usize| format!("g,f{},,{at}.5,{}", at / 30, 50 * (1 + at % 30));
        let text = table(&format!("group,function,value,t,{name}\n"), 60, row);
        let found = reading(&text, "--input-column function --output-column t");
        assert_eq!(found, "60/2/1 --group-column none", "{name}");
    }
}

#[test]
fn an_index_or_a_clock_is_not_taken_for_data() {
    let remedy = "300/2/1 --input-column 2 --output-column 3";
    for header in ["", ",0,1\n"] {
        let text = table(header, 300, |at| {
            format!("{at},{},{}", at % 2, noisy(at, 90))
        });
        assert_eq!(reading(&text, ""), remedy);
    }
    let row = |at| format!("{},{},{}", at % 280, at % 2, noisy(at, 90));
    let wrapping = table("i,input,output\n", 300, row);
    assert_eq!(reading(&wrapping, ""), "300/2/1 --group-column none");
    let row = |at| format!("{},{},{}", 1_700_000_000 + at / 100, at % 2, noisy(at, 90));
    let found = reading(&table("time,secret,value\n", 300, row), "");
    assert_eq!(found, format!("{remedy} --group-column none"));
    let row = |at| format!("12:00:0{},{},{}", at / 100, at % 2, noisy(at, 90));
    assert_eq!(reading(&table("time,secret,value\n", 300, row), ""), found);
}

#[test]
fn several_outputs_are_a_vector() {
    let row = |at| {
        format!(
            "{},{},{},{}",
            at % 2,
            noisy(at, 90),
            noisy(at, 10),
            noisy(at, 50)
        )
    };
    let named = table("input,output_0,output_1,output_2\n", 600, row);
    assert_eq!(reading(&named, ""), "600/2/3");
    let own = table("input,a,b,c\n", 600, row);
    assert_eq!(reading(&own, "--output-column a..c"), "600/2/3");
    assert_eq!(
        reading(&own, "--output-column c,2"),
        "600/2/2 --group-column none"
    );
    assert!(reading(&own, "--output-column c..a").contains("runs backwards"));

    let dataset = read::from_reader(named.as_bytes(), "f", &Options::default()).unwrap();
    let second = dataset.blocks[0].samples.column(1).map(|sample| sample.1);
    assert!(second.eq((0..600).map(|at| noisy(at, 10) as f64)));
    let wide = table("", 2, |_| "1,".repeat(1025) + "1");
    assert!(reading(&wide, "--output-column 2..1026").contains("1025"));
}

#[test]
fn a_printed_histogram_gives_its_counts() {
    let height = |at: usize, peak: usize| 9usize.saturating_sub(at.abs_diff(peak)).pow(2);
    let counts = |at| (height(at, 10), height(at, 20));
    let remedy = "978/2/1 --format transposed-histogram";
    let padded = table("# Histogram\n", 40, |at| {
        format!("{at:06} {:06}\t{:06}", counts(at).0, counts(at).1)
    });
    assert_eq!(reading(&padded, ""), remedy);
    let cut = padded + "# Histogram Overflows: 00000 00003\n";
    assert_eq!(reading(&cut, ""), format!("{remedy} --comments skip"));
    let colons = table(".\n", 40, |at| {
        format!("{at:3}: {:9} {:9}", counts(at).0, counts(at).1)
    });
    assert_eq!(reading(&(colons.clone() + "All done\n"), ""), remedy);
    let found = reading(&(colons + "overflow count 0 24000\n"), "");
    assert_eq!(found, format!("{remedy} --comments skip"));
    let summed = table("", 40, |at| {
        let (a, b) = counts(at);
        format!("{at} {a} {b} {}", a + b)
    });
    assert_eq!(
        reading(&summed, ""),
        format!("{remedy} --count-column 2..3")
    );
    let single = table("", 40, |at| format!("{at} {}", counts(at).0));
    assert!(reading(&single, "").contains("with no inputs"));

    let twice = ",L,L,S\nCycles,near,far,near\n5,1,2,3\n";
    assert_eq!(reading(twice, "--format transposed-histogram"), "6/3/1");
    let shares = "input,output,probability\n0,5,0.9\n0,6,0.1\n1,5,0.1\n";
    assert!(reading(shares, "").contains("shares, not counts"));
}

#[test]
fn a_label_may_start_as_a_comment_does() {
    let with = |labels: [&str; 2]| {
        let row = |at: usize| format!("{},{}", labels[at % 2], noisy(at, 90));
        reading(&table("input,output\n", 100, row), "")
    };
    assert_eq!(with(["#a", "b"]), "100/2/1 --comments data");
    assert_eq!(with(["#1", "#2"]), "100/2/1 --comments data");
    assert_eq!(with(["#b", "b"]), "50/1/1 --comments skip");
    assert_eq!(with(["# 1", "2"]), "50/1/1 --comments skip");
}

#[test]
fn samples_outside_the_blocks_of_a_log_are_a_doubt() {
    let log = "online time start\n0 5\n1 6\nonline time end\n1 7\n";
    assert_eq!(
        reading(log, ""),
        "online time: 2/2/1 --format channel-bench"
    );
    let early = "0 5\n".repeat(100) + log.trim_end_matches("1 7\n");
    assert_eq!(reading(&early, ""), reading(log, ""));
}

#[test]
fn the_remedies_of_a_refusal_read_the_file() {
    let ticks = table("a,b\n", 300, |at| format!("{},{}", 40 + at % 3, 900 + at));
    let cells = "input,output,hits\n0,5,3\n1,5,9\n";
    let short = ",0,1\n0,3,1250\n1,2,1260\n2,3,1255\n";
    for (text, flags, expected) in [
        (&ticks[..], "--format column-per-class", "600/2/1"),
        (&ticks, "--input-column 1 --output-column 2", "300/3/1"),
        (cells, "--count-column 3", "12/2/1"),
        (cells, "--format samples", "2/2/1 --group-column none"),
        (short, "--input-column 2 --output-column 3", "3/2/1"),
        (short, "--format column-per-class", "6/2/1"),
    ] {
        let error = read::from_reader(text.as_bytes(), "f", &Options::default()).unwrap_err();
        let flag = flags.split(' ').next().unwrap();
        assert!(error.help().contains(flag), "{error}");
        assert_eq!(reading(text, flags), expected);
    }
}
