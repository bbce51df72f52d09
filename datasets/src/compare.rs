//! Whether two runs measured on the same terms.

use crate::Results;

/// Counters that are calibrated afresh in each run agree far better than this.
const RATE_TOLERANCE: f64 = 0.02;

/// What a target file says of how to measure, without what only names or reaches the target.
fn terms(results: &Results) -> toml::Table {
    let mut file: toml::Table = results.settings.target_file.parse().unwrap_or_default();
    for key in [
        "name",
        "about",
        "board",
        "device",
        "stall_seconds",
        "samples",
        "runs",
    ] {
        file.remove(key);
    }
    let scenarios = file.get_mut("scenario").and_then(toml::Value::as_array_mut);
    for scenario in scenarios
        .into_iter()
        .flatten()
        .filter_map(toml::Value::as_table_mut)
    {
        scenario.remove("about");
    }
    file
}

impl Results {
    /// The first thing, other than the kernel, in which the hardware or the target's settings differ.
    pub fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let (own, theirs) = (&self.target.platform, &other.target.platform);
        // The other sizes are measured, and vary a little.
        let caches = |platform: &crate::Platform| {
            let mut sizes = platform.geometry.clone();
            sizes.retain(|key, _| key.ends_with("_bytes") || key.ends_with("_ways"));
            sizes
        };
        let rates = own.timer.hz as f64 / theirs.timer.hz as f64;
        let differences = [
            ("timing source", self.target.timing != other.target.timing),
            (
                "CPU",
                (&own.cpu, &own.architecture, &own.board)
                    != (&theirs.cpu, &theirs.architecture, &theirs.board),
            ),
            (
                "virtualisation",
                own.virtualisation != theirs.virtualisation,
            ),
            ("model settings", own.model != theirs.model),
            ("caches", caches(own) != caches(theirs)),
            (
                "timer",
                own.timer.name != theirs.timer.name || (rates - 1.0).abs() > RATE_TOLERANCE,
            ),
            ("target file", terms(self) != terms(other)),
        ];
        differences
            .iter()
            .find(|(_, differs)| *differs)
            .map(|(what, _)| *what)
    }
}
