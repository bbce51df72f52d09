//! A site names each figure's view, and sets no figure against one of another method.

use std::fs;
use std::path::PathBuf;

use mi_estimator::Verdict;
use tpbench_datasets::Results;

use crate::made::{HOSTILE, Lab, judge, results};

fn earlier() -> Results {
    let mut run = results("earlier");
    for result in &mut run.channels {
        result.estimate.paired_mi_bits = None;
    }
    run
}

/// Where `tlb` leaks this much into the next output.
fn late(label: &str, bits: f64) -> Results {
    let mut run = results(label);
    judge(&mut run, 1, Verdict::Leak, [bits - 0.1, bits, bits + 0.1]);
    let estimate = &mut run.channels[1].estimate;
    (estimate.view, estimate.paired_mi_bits) = ("later-1".into(), Some(0.0005));
    estimate.view_description = "the next output".into();
    run
}

#[test]
fn every_format_names_the_view_and_an_earlier_closed_is_not_passed_off_as_todays() {
    let lab = Lab::with_site(&[earlier(), late("today", 2.0)], &[]);
    for file in ["index.html", "tables/verdicts.tex", "tables/verdicts.csv"] {
        let text = lab.read(&format!("site/{file}"));
        for words in [
            "seen in the next output",
            "The bound covers the plain view alone",
        ] {
            assert!(text.contains(words), "no `{words}` in {file}");
        }
    }
    for page in ["maps.html", "runs/1-example/report.html"] {
        let html = lab.read(&format!("site/{page}"));
        assert!(
            html.contains("judged this run by the plain view alone"),
            "{page}"
        );
    }
    assert!(
        !lab.read("site/runs/2-example/report.html")
            .contains("plain view alone")
    );
    let csv = lab.read("site/data/channels.csv");
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].ends_with(",m_bits,m0_bits,view,paired_mi_bits,bound_covers,pair,assumes"));
    assert!(
        lines[2].ends_with(",plain,,the plain view alone,,"),
        "{csv}"
    );
    assert!(lines[4].ends_with(",later-1,0.0005,every view,,"), "{csv}");
}

#[test]
fn a_change_of_method_is_not_marked_and_later_runs_still_make_a_trend() {
    let lab = Lab::with_site(&[earlier(), late("a", 1.0), late("b", 2.0)], &[]);
    let cells = lab.row("verdicts", "tlb, raw");
    assert!(cells[0].ends_with("the plain view alone"), "{cells:?}");
    assert!(cells[1].contains("not compared") && !cells[1].contains("differs"));
    let trend = lab.read("site/trend.html");
    assert!(trend.contains("leaks more") && !trend.contains("differs: "));
}

#[test]
fn each_map_is_of_its_own_view_and_shares_no_axis_with_another() {
    let lab = Lab::with_site(&[results("plain"), late("late", 2.0)], &[]);
    let is_late = |plot: &PathBuf| fs::read_to_string(plot).unwrap().contains("1 sample later");
    let late: Vec<_> = (lab.files("site/plots", "svg").into_iter().filter(is_late)).collect();
    assert!(
        late.len() == 1 && late[0].to_string_lossy().contains("map-tlb-raw-runs-2"),
        "{late:?}"
    );
    let page = lab.read("site/maps.html");
    assert_eq!(
        page.matches("another view, so another output axis").count(),
        1
    );
}

#[test]
fn the_words_of_a_view_stay_text() {
    let mut run = late("today", 2.0);
    judge(&mut run, 0, Verdict::Closed, [0.0, 0.0, 0.004]);
    run.channels[0].estimate.bound_covers = HOSTILE.into();
    let estimate = &mut run.channels[1].estimate;
    (estimate.view, estimate.view_description) = (HOSTILE.into(), HOSTILE.into());
    let lab = Lab::with_site(&[run], &[]);
    for page in ["index.html", "maps.html", "runs/1-example/report.html"] {
        let html = lab.read(&format!("site/{page}"));
        assert!(
            html.contains("=1+1&lt;b&gt;") && !html.contains("<b>"),
            "{page}"
        );
    }
    assert_eq!(
        lab.read("site/data/channels.csv")
            .matches("\"'=1+1")
            .count(),
        2
    );
}
