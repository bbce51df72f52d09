//! Tables that look like another layout, in which they would give a wrong verdict.

use crate::tables::{noisy, reading, table};

const CLASSES: &str = "--format column-per-class";

fn joined(len: usize, cell: impl Fn(usize) -> usize) -> String {
    Vec::from_iter((0..len).map(|at| cell(at).to_string())).join(",")
}

#[test]
fn a_row_for_each_class_is_doubted_as_a_histogram() {
    for (corner, first) in [("", 0), ("class", 1), ("secret", 500)] {
        let header = format!("{corner},{}\n", joined(40, |at| first + at));
        let row = |class| {
            format!(
                "{},{}",
                ["hit", "miss"][class],
                joined(40, |at| noisy(at, 30 + class))
            )
        };
        let found = reading(&table(&header, 2, row), "");
        assert!(found.ends_with("/2/1 --format wide-histogram"), "{found}");
    }
    let counts = "input,0,1\n0,5,0\n1,0,7\n";
    assert_eq!(reading(counts, ""), "12/2/1 --format wide-histogram");
    assert_eq!(reading(&counts.replace("t,0,1", "t,7,8"), ""), "12/2/1");
}

#[test]
fn two_classes_are_never_taken_for_samples_in_silence() {
    let timings: fn(usize) -> String = |at| format!("{},{}", noisy(at, 30), noisy(at, 50));
    let coarse: fn(usize) -> String =
        |at| format!("{},{}", 1000 + at % 2 * 25, 1100 + at / 2 % 2 * 25);
    let ticks: fn(usize) -> String = |at| format!("{},{}", at % 2, noisy(at, 40));
    for (header, row, inputs) in [
        ("secret,public\n", timings, 7),
        ("in,out\n", timings, 7),
        ("", coarse, 2),
        ("hit,miss\n", ticks, 2),
        ("# hit,miss\n", ticks, 2),
    ] {
        let expected = format!("300/{inputs}/1 --input-column 1");
        assert_eq!(reading(&table(header, 300, row), ""), expected, "{header}");
    }
    for header in ["secret,time\n", "class,value\n", "# timing,data\n"] {
        assert_eq!(
            reading(&table(header, 300, ticks), ""),
            "300/2/1",
            "{header}"
        );
    }
}

#[test]
fn samples_under_alike_names_are_not_taken_for_classes() {
    let text = table("delay_ms,latency_ms\n", 300, |at| {
        format!("{},{}", at % 4, noisy(at, 90))
    });
    assert!(reading(&text, "").contains("may hold inputs or timings"));
}

#[test]
fn a_timestamp_does_not_cancel_a_group() {
    let stamps: [fn(usize) -> String; 2] = [
        |at| format!("12:{:02}:00", at / 10),
        |at| format!("job-{at}"),
    ];
    for stamp in stamps {
        let row = |at| {
            format!(
                "{},{},{},{}",
                stamp(at),
                ["a", "b"][at / 300],
                at % 2,
                noisy(at, 90)
            )
        };
        let found = reading(&table("when,bench,class,runtime\n", 600, row), "");
        assert_eq!(found, "a: 300/2/1 b: 300/2/1 --group-column 2");
    }
}

#[test]
fn no_class_is_lost_and_no_counter_becomes_one() {
    let with = |name: &str, third: &dyn Fn(usize) -> String| {
        let row = |at| format!("{},{},{}", noisy(at, 30), noisy(at, 31), third(at));
        reading(&table(&format!("a,b,{name}\n"), 400, row), CLASSES)
    };
    let late = |at| if at < 300 { String::new() } else { "50".into() };
    assert_eq!(with("c", &late), "900/3/1");
    assert_eq!(
        with("bad_date", &|at| noisy(at, 50).to_string()),
        "1200/3/1"
    );
    let stuck = |at: usize| ["50", "timeout", "timeout"][at % 3].to_owned();
    assert!(with("c", &stuck).contains("`timeout` is not a finite number"));
    let clock = |at: usize| (1_700_000_000 + 3 * at).to_string();
    assert_eq!(with("when", &clock), "800/2/1 --group-column none");
}

#[test]
fn classes_may_end_without_a_delimiter() {
    let full = table("hit,miss\n", 50, |at| {
        format!("{},{}", noisy(at, 30), noisy(at, 50))
    });
    let text = table(&full, 300, |at| noisy(at, 30).to_string());
    assert_eq!(reading(&text, ""), format!("400/2/1 {CLASSES}"));
}

#[test]
fn a_frequency_in_megahertz_is_no_count() {
    let row = |at| format!("{},{},{}", at % 2, 9000 + at * 37 % 1000, noisy(at, 3000));
    let text = table("class,time,freq\n", 300, row);
    assert!(reading(&text, "").contains("it may hold counts"));
    assert_eq!(
        reading(&text, "--format samples"),
        "300/2/1 --group-column none"
    );
}

#[test]
fn numbered_columns_beside_an_input_are_a_vector() {
    let row = |at| format!("{},{}", at % 2, joined(3, |column| noisy(at, 30 + column)));
    let text = table("secret,0,1,2\n", 300, row);
    assert!(reading(&text, "").contains("its columns are numbered"));
    assert_eq!(
        reading(&text, "--input-column 1 --output-column 2..4"),
        "300/2/3"
    );
}
