//! A stride prefetcher that trains on L1-D misses (Cortex-A9 TRM, 7.6.2).
//!
//! Each stream keeps one line ahead, in a buffer of its own. The line enters the L1 only when it is
//! asked for.

use super::search::{bits, matches, matches_among};
use crate::config::Config;
use crate::inspect::{Address, Entry, Half, Structure};

const MAX_STREAMS: usize = 64;
/// The region of a stream that has not started.
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Stream {
    last_line: u32,
    stride: i32,
    /// When the line at `last_line + stride` arrives, if it has been requested.
    ready_at: Option<u64>,
}

/// What the prefetcher makes of a miss.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// When the missing line arrives in the stream's buffer, if it is on its way.
    pub ready_at: Option<u64>,
    /// A stream and the line that it wants next.
    pub fetch: Option<(usize, u32)>,
}

#[derive(Clone)]
pub struct Prefetcher {
    pub enabled: bool,
    streams: [Stream; MAX_STREAMS],
    /// The region of each stream, which it never leaves.
    regions: [u32; MAX_STREAMS],
    capacity: usize,
    next_victim: usize,
    max_stride: u32,
    region_shift: u32,
    line_bytes: u32,
}

impl Prefetcher {
    pub fn new(config: &Config) -> Prefetcher {
        let region_lines = config.prefetcher.boundary_bytes / config.cache.line_bytes;
        Prefetcher {
            enabled: false,
            streams: [Stream::default(); MAX_STREAMS],
            regions: [NOWHERE; MAX_STREAMS],
            capacity: config.prefetcher.streams as usize,
            next_victim: 0,
            max_stride: config.prefetcher.max_stride_lines,
            region_shift: region_lines.trailing_zeros(),
            line_bytes: config.cache.line_bytes,
        }
    }

    #[inline(always)]
    pub fn miss(&mut self, line: u32) -> Advice {
        let region = line >> self.region_shift;
        let in_region = match self.capacity {
            ..=8 => matches_among::<8>(&self.regions.as_chunks().0[0], region),
            _ => matches(&self.regions[..self.capacity], region),
        };
        let mut near = None;
        for index in bits(in_region) {
            let stream = &mut self.streams[index];
            if line.abs_diff(stream.last_line) > self.max_stride {
                continue;
            }
            if stream.stride != 0 && stream.last_line.wrapping_add_signed(stream.stride) == line {
                stream.last_line = line;
                let next = line.wrapping_add_signed(stream.stride);
                return Advice {
                    ready_at: stream.ready_at.take(),
                    fetch: (next >> self.region_shift == region).then_some((index, next)),
                };
            }
            near = near.or(Some(index));
        }
        self.train(near, line);
        Advice::default()
    }

    #[inline(always)]
    fn train(&mut self, near: Option<usize>, line: u32) {
        let stream = Stream {
            last_line: line,
            stride: near.map_or(0, |i| line.wrapping_sub(self.streams[i].last_line) as i32),
            ready_at: None,
        };
        if let Some(index) = near {
            self.streams[index] = stream;
        } else if self.capacity > 0 {
            let index = self.next_victim % MAX_STREAMS;
            self.streams[index] = stream;
            self.regions[index] = line >> self.region_shift;
            self.next_victim = if index + 1 == self.capacity {
                0
            } else {
                index + 1
            };
        }
    }

    pub fn requested(&mut self, stream: usize, ready_at: u64) {
        self.streams[stream].ready_at = Some(ready_at);
    }

    /// Drops the lines fetched ahead. The manual does not say that training is lost, so it stays.
    pub fn stop(&mut self) {
        self.streams[..self.capacity]
            .iter_mut()
            .for_each(|stream| stream.ready_at = None);
    }

    pub fn reset(&mut self) {
        self.regions[..self.capacity].fill(NOWHERE);
        self.next_victim = 0;
    }
}

impl Structure for Prefetcher {
    fn entries(&self, half: Half) -> Vec<Entry> {
        if half == Half::Replacement {
            return vec![Entry::plain(None, self.next_victim as u64)];
        }
        let started = (0..self.capacity).filter(|&index| self.regions[index] != NOWHERE);
        let entry = |index: usize| {
            let stream = self.streams[index];
            let address = u64::from(stream.last_line) * u64::from(self.line_bytes);
            Entry {
                set: None,
                address: Some(Address::Physical(address)),
                value: u64::from(stream.stride as u32) << 8 | index as u64,
            }
        };
        started.map(entry).collect()
    }

    fn copy(&mut self, from: &Self, half: Half) {
        match half {
            Half::Contents => (self.streams, self.regions) = (from.streams, from.regions),
            Half::Replacement => self.next_victim = from.next_victim,
        }
    }
}
