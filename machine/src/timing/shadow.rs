//! Which bytes of each copy of a line are out of date, for `check.stale_data`.
//!
//! A store makes its bytes stale in every other copy, and a fill or a write-back carries staleness
//! with it. Whether a cache holds a line at all is for its tags to say, so what is recorded for an
//! absent line means nothing, and an invalidation needs no record.

use std::collections::HashMap;
use std::fmt;

/// As many as a mask has bits.
const MAX_CHUNK_BYTES: u32 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Dram,
    L2,
    L1d {
        core: usize,
    },
    /// Virtual aliases put a line in more than one set.
    L1i {
        core: usize,
        set: usize,
    },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::Dram => write!(f, "DRAM"),
            Place::L2 => write!(f, "the L2"),
            Place::L1d { core } => write!(f, "core {core}'s L1-D"),
            Place::L1i { core, .. } => write!(f, "core {core}'s L1-I"),
        }
    }
}

/// A point at which a board would have gone wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hazard {
    pub address: u32,
    pub problem: String,
}

#[derive(Clone, Default)]
struct Chunk {
    /// The bytes ever written, which are stale in any copy that is not listed.
    written: u64,
    stale: Vec<(Place, u64)>,
}

impl Chunk {
    fn get(&self, place: Place) -> u64 {
        let listed = self.stale.iter().find(|copy| copy.0 == place);
        listed.map_or(self.written, |copy| copy.1)
    }

    fn set(&mut self, place: Place, stale: u64) {
        self.stale.retain(|copy| copy.0 != place);
        if stale != self.written {
            self.stale.reserve_exact(1);
            self.stale.push((place, stale));
        }
    }
}

#[derive(Clone)]
pub struct Shadow {
    /// By first address. Memory that was never written is up to date everywhere.
    chunks: HashMap<u32, Chunk>,
    chunk_bytes: u32,
    line_bytes: u32,
    /// The first one since it was last taken.
    pub hazard: Option<Hazard>,
}

impl Shadow {
    pub fn new(line_bytes: u32) -> Shadow {
        Shadow {
            chunks: HashMap::new(),
            chunk_bytes: line_bytes.min(MAX_CHUNK_BYTES),
            line_bytes,
            hazard: None,
        }
    }

    /// The chunk and the mask of bytes that lie within one.
    fn locate(&self, address: u32, bytes: u32) -> (u32, u64) {
        let offset = address & (self.chunk_bytes - 1);
        (address - offset, ((1 << bytes) - 1) << offset)
    }

    pub fn is_stale(&self, place: Place, address: u32, bytes: u32) -> bool {
        let (first, mask) = self.locate(address, bytes);
        let chunk = self.chunks.get(&first);
        chunk.is_some_and(|chunk| chunk.get(place) & mask != 0)
    }

    pub fn store(&mut self, place: Place, address: u32, bytes: u32) {
        let (first, mask) = self.locate(address, bytes);
        let chunk = self.chunks.entry(first).or_default();
        chunk.written |= mask;
        chunk.stale.iter_mut().for_each(|copy| copy.1 |= mask);
        chunk.set(place, chunk.get(place) & !mask);
    }

    #[cold]
    pub fn fill(&mut self, line: u32, from: Place, to: Place) {
        self.copy(line, from, to);
    }

    #[cold]
    pub fn write_back(&mut self, line: u32, from: Place, to: Place) {
        if let Some(address) = self.copy(line, from, to) {
            let problem = format!(
                "a write-back from {from} overwrites newer data in {to}; \
                 invalidate a line before writing around its cache"
            );
            self.report(address, problem);
        }
    }

    /// Returns an address whose data was up to date at `to`, and no longer is.
    fn copy(&mut self, line: u32, from: Place, to: Place) -> Option<u32> {
        let mut buried = None;
        for offset in (0..self.line_bytes).step_by(self.chunk_bytes as usize) {
            let first = line * self.line_bytes + offset;
            if let Some(chunk) = self.chunks.get_mut(&first) {
                let lost = chunk.get(from) & !chunk.get(to);
                buried = buried.or((lost != 0).then(|| first + lost.trailing_zeros()));
                chunk.set(to, chunk.get(from));
            }
        }
        buried
    }

    pub fn report(&mut self, address: u32, problem: String) {
        self.hazard.get_or_insert(Hazard { address, problem });
    }
}
