//! One output for each sample.

/// Cycle counts nearly always fit in half the space.
#[derive(Clone, Debug)]
pub(crate) enum Outputs {
    Narrow(Vec<f32>),
    Wide(Vec<f64>),
}

impl Default for Outputs {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Outputs {
    #[inline(always)]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Narrow(all) => f64::from(all[index]),
            Self::Wide(all) => all[index],
        }
    }

    #[cold]
    fn widened(all: &[f32], next: f64) -> Self {
        Self::Wide(
            all.iter()
                .map(|&known| f64::from(known))
                .chain([next])
                .collect(),
        )
    }

    #[inline(always)]
    pub fn push(&mut self, output: f64) {
        match self {
            Self::Narrow(all) if f64::from(output as f32) == output => all.push(output as f32),
            Self::Narrow(all) => *self = Self::widened(all, output),
            Self::Wide(all) => all.push(output),
        }
    }
}
