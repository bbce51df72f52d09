//! Figures that papers have published, to show beside ours. `published.json` holds only what a
//! paper prints, under our names for its channels, benchmarks and scenarios.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Timing;

/// One paper, and whom to credit for its figures.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paper {
    pub title: String,
    pub authors: String,
    pub venue: String,
    pub doi: String,
    pub platforms: Vec<Platform>,
}

/// What a paper measured on one machine.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platform {
    /// As in [`crate::Platform::board`].
    pub board: String,
    /// The kernel and the machine, in words.
    pub system: String,
    pub timing: Timing,
    pub pad: Option<Pad>,
    pub figures: Vec<Figure>,
    pub costs: Vec<Cost>,
    pub bounds: Vec<Bound>,
}

/// One variant of one benchmark in one scenario. Beside our own variants there are those that a
/// table derives: `l1-total` and `full-total` of `flush`, and `max` and `min` of `splash`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    pub benchmark: String,
    pub variant: String,
    pub scenario: String,
    pub value: Option<f64>,
    /// Of `value`, as in [`crate::Overhead::unit`].
    #[serde(default)]
    pub unit: String,
    pub slowdown_percent: Option<f64>,
    /// The program behind a `max` or `min`, or a system other than the platform's.
    pub of: Option<String>,
    /// The table or section that prints it.
    pub source: String,
}

/// A limit that a paper's text sets on costs that it only plots.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    pub benchmark: String,
    pub text: String,
    pub source: String,
}

/// The time to which the paper padded a domain switch.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    pub us: f64,
    pub source: String,
}

/// One channel in one scenario, in millibits a sample.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub channel: String,
    pub scenario: String,
    pub m_mb: f64,
    /// The 95% bound on M for a channel that carries nothing, where the paper gives it.
    pub m0_mb: Option<f64>,
    /// The table or section that prints it.
    pub source: String,
}

static PAPERS: LazyLock<Vec<Paper>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("published.json")).expect("the tests parse this file")
});

/// Every paper's measurements on this board.
pub fn on_board(board: &str) -> impl Iterator<Item = (&'static Paper, &'static Platform)> {
    PAPERS
        .iter()
        .flat_map(|paper| {
            paper
                .platforms
                .iter()
                .map(move |platform| (paper, platform))
        })
        .filter(move |(_, platform)| platform.board == board)
}

impl Platform {
    pub fn cost(&self, benchmark: &str, variant: &str, scenario: &str) -> Option<&Cost> {
        self.costs.iter().find(|cost| {
            cost.benchmark == benchmark && cost.variant == variant && cost.scenario == scenario
        })
    }

    pub fn figure(&self, channel: &str, scenario: &str) -> Option<&Figure> {
        self.figures
            .iter()
            .find(|figure| figure.channel == channel && figure.scenario == scenario)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_figure_stands_once_and_names_its_source() {
        for platform in PAPERS.iter().flat_map(|paper| &paper.platforms) {
            for figure in &platform.figures {
                let first = platform.figure(&figure.channel, &figure.scenario).unwrap();
                assert!(std::ptr::eq(first, figure), "{figure:?}");
                assert!(!figure.source.is_empty(), "{figure:?}");
            }
        }
    }

    #[test]
    fn every_cost_stands_once_and_the_flush_totals_add_up() {
        for platform in PAPERS.iter().flat_map(|paper| &paper.platforms) {
            for cost in &platform.costs {
                let first = platform.cost(&cost.benchmark, &cost.variant, &cost.scenario);
                assert!(std::ptr::eq(first.unwrap(), cost), "{cost:?}");
                assert!(!cost.source.is_empty(), "{cost:?}");
                assert_eq!(cost.value.is_none(), cost.unit.is_empty(), "{cost:?}");
                assert!(cost.value.or(cost.slowdown_percent).is_some(), "{cost:?}");
            }
            for cache in ["l1", "full"] {
                let [direct, indirect, total] = ["direct", "indirect", "total"].map(|part| {
                    let cost = platform.cost("flush", &format!("{cache}-{part}"), "raw");
                    cost.unwrap().value.unwrap()
                });
                assert_eq!(direct + indirect, total);
            }
        }
    }

    #[test]
    fn the_sabre_has_none_of_the_figures_that_were_measured_only_on_x86() {
        let (_, sabre) = on_board("sabre").next().unwrap();
        assert_eq!(sabre.figure("kernel", "coloured").unwrap().m_mb, 20.0);
        for channel in ["l2", "llc", "interrupt"] {
            assert!(sabre.figures.iter().all(|figure| figure.channel != channel));
        }
        assert!(on_board("").next().is_none());
    }
}
