//! Gives each input its place across a map.

use std::collections::BTreeMap;

use mi_estimator::Samples;
use tpbench_datasets::read::Labels;

/// Past this, a place would be too thin to see, so neighbouring inputs share one.
const MAX_PLACES: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Inputs {
    /// For each place, the label of its first input.
    pub labels: Vec<String>,
    /// For each place, its number of samples.
    pub totals: Vec<usize>,
    pub place_of: BTreeMap<u32, usize>,
    pub per_place: usize,
}

impl Inputs {
    /// `None` without samples.
    pub fn new(samples: &Samples, labels: &Labels) -> Option<Self> {
        if samples.is_empty() {
            return None;
        }
        let mut sizes: BTreeMap<u32, usize> = BTreeMap::new();
        for (input, _) in samples.iter() {
            *sizes.entry(input).or_default() += 1;
        }
        let label = |input: u32| {
            labels
                .get(&input)
                .cloned()
                .unwrap_or_else(|| input.to_string())
        };
        // Numbers stand in their order, and then words in the order of the file.
        let mut inputs: Vec<_> = sizes
            .keys()
            .map(|&input| (label(input).parse().unwrap_or(f64::INFINITY), input))
            .collect();
        inputs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let per_place = inputs.len().div_ceil(MAX_PLACES);
        // Places differ by one input at most: a nearly empty one is noisy, and looks like a leak.
        let count = inputs.len().div_ceil(per_place);
        let edge = |place: usize| place * inputs.len() / count;
        let mut placed = Self {
            per_place,
            ..Self::default()
        };
        for place in 0..count {
            let group = &inputs[edge(place)..edge(place + 1)];
            placed.labels.push(label(group[0].1));
            placed
                .totals
                .push(group.iter().map(|own| sizes[&own.1]).sum());
            placed
                .place_of
                .extend(group.iter().map(|own| (own.1, place)));
        }
        Some(placed)
    }
}
