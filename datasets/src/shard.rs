//! One machine's part of a plan.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cell, Row, Settings};

/// Part `index` of `count`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// Each deal starts one shard later, or three shards would get a scenario each.
    fn has(self, place: usize) -> bool {
        let count = self.count.max(1) as usize;
        (place + place / count) % count + 1 == self.index as usize
    }
}

impl Settings {
    /// The cells that this run measures: all, or its shard's.
    pub fn own_cells(&self) -> impl Iterator<Item = &Cell> {
        let cells = self.cells.iter().enumerate();
        cells
            .filter(|(place, _)| self.shard.is_none_or(|shard| shard.has(*place)))
            .map(|(_, cell)| cell)
    }

    /// As `own_cells`. A benchmark stays whole, since its rows are set against each other.
    pub fn own_rows(&self) -> impl Iterator<Item = &Row> {
        let benchmarks = self
            .overheads
            .rows
            .chunk_by(|one, other| one.benchmark == other.benchmark);
        let placed = (self.cells.len()..).zip(benchmarks);
        placed
            .filter(|(place, _)| self.shard.is_none_or(|shard| shard.has(*place)))
            .flat_map(|(_, rows)| rows)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("give I/N, where I counts from 1 to N, as in 2/3"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
