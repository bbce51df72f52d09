//! Remembers a number for each recent value. A timer's outputs repeat, so this spares most searches.

const BITS: u32 = 12;

pub(crate) struct Memo(Box<[(u64, u32); 1 << BITS]>);

impl Memo {
    /// No sum or difference gives these bits.
    const UNUSED: u64 = u64::MAX;

    pub fn new() -> Self {
        Self(Box::new([(Self::UNUSED, 0); 1 << BITS]))
    }

    #[inline(always)]
    pub fn get(&mut self, value: f64, search: impl FnOnce() -> u32) -> u32 {
        let bits = value.to_bits();
        let hash = (bits >> 32 ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let known = &mut self.0[(hash >> (64 - BITS)) as usize];
        if known.0 != bits {
            *known = (bits, search());
        }
        known.1
    }
}
