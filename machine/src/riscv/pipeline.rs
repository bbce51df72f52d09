//! When each instruction issues. CVA6 fetches ahead, issues one instruction a cycle in order, and
//! commits in order. One waits for its operands, and until the last write to its own register has
//! committed.

use crate::cheshire::WriteBuffer;

/// How many instructions the front end may be ahead.
const QUEUE: usize = 8;
/// From a fetch to the earliest issue.
const FRONT_CYCLES: u64 = 3;
/// From an issue to the earliest commit, where the result takes one cycle.
pub(super) const COMMIT_CYCLES: u64 = 2;
const NO_WORD: u64 = u64::MAX;

/// Each time is the earliest cycle at which an instruction that depends on it can issue.
#[derive(Clone)]
pub(super) struct Pipeline {
    readable: [u64; 32],
    writable: [u64; 32],
    /// Of all that has issued.
    pub committed: u64,
    /// Of what the front end has fetched last. It takes four bytes a cycle.
    pub fetched: u64,
    fetched_word: u64,
    issues: [u64; QUEUE],
    oldest: usize,
    /// The L1-D serves one miss at a time.
    pub can_load: u64,
    /// When the write buffer will be empty.
    pub written: u64,
    /// The eight bytes that the last store went to, and when a load may read them.
    stored: (u64, u64),
}

/// By major opcode, the fields of an instruction that name registers.
const REGISTER_FIELDS: [u32; 32] = {
    let (rd, rs1, rs2) = (31 << 7, 31 << 15, 31 << 20);
    let mut fields = [rd | rs1; 32];
    // AUIPC, LUI and JAL; STORE and BRANCH; AMO, OP and OP-32.
    (fields[0x05], fields[0x0d], fields[0x1b]) = (rd, rd, rd);
    (fields[0x08], fields[0x18]) = (rs1 | rs2, rs1 | rs2);
    let all = rd | rs1 | rs2;
    (fields[0x0b], fields[0x0c], fields[0x0e]) = (all, all, all);
    fields
};

impl Pipeline {
    pub fn empty() -> Self {
        Self {
            readable: [0; 32],
            writable: [0; 32],
            committed: 0,
            fetched: 0,
            fetched_word: NO_WORD,
            issues: [0; QUEUE],
            oldest: 0,
            can_load: 0,
            written: 0,
            stored: (NO_WORD, 0),
        }
    }

    pub fn postpone(&mut self, cycles: i64) {
        let registers = self.readable.iter_mut().chain(&mut self.writable);
        let others = [
            &mut self.committed,
            &mut self.fetched,
            &mut self.can_load,
            &mut self.written,
            &mut self.stored.1,
        ];
        for time in registers.chain(&mut self.issues).chain(others) {
            *time = time.saturating_add_signed(cycles);
        }
    }

    /// Fetches two bytes, on which the L1-I spends `miss_cycles`.
    #[inline(always)]
    pub fn fetch(&mut self, address: u64, miss_cycles: u64) {
        if address >> 2 != self.fetched_word {
            let has_room = self.issues[self.oldest % QUEUE] + FRONT_CYCLES;
            self.fetched = (self.fetched + 1).max(has_room) + miss_cycles;
            self.fetched_word = address >> 2;
        }
    }

    /// When the front end would ask for this address, if it went straight on.
    pub fn would_fetch(&self, address: u64) -> u64 {
        self.fetched + (address >> 2).saturating_sub(self.fetched_word)
    }

    /// The front end goes on elsewhere, no sooner than this.
    #[inline(always)]
    pub fn redirect(&mut self, when: u64) {
        (self.fetched, self.fetched_word) = (when, NO_WORD);
    }

    /// Returns the cycle in which it issues, and the register that it writes.
    #[inline(always)]
    pub fn issue(&mut self, bits: u32, earliest: u64) -> (u64, usize) {
        let used = bits & REGISTER_FIELDS[(bits >> 2 & 31) as usize];
        let [rd, rs1, rs2] = [7, 15, 20].map(|at| (used >> at & 31) as usize);
        let operands = self.readable[rs1].max(self.readable[rs2]);
        let cycle = (operands.max(self.writable[rd])).max(earliest.max(self.fetched));
        self.issues[self.oldest % QUEUE] = cycle;
        self.oldest = self.oldest.wrapping_add(1);
        (cycle, rd)
    }

    /// A result is forwarded one cycle before it could commit.
    #[inline(always)]
    pub fn finish(&mut self, rd: usize, when: u64) {
        self.committed = self.committed.max(when);
        (self.readable[rd & 31], self.writable[rd & 31]) = (when - 1, self.committed);
        (self.readable[0], self.writable[0]) = (0, 0);
    }

    /// The cycle in which a load from here can issue.
    #[inline(always)]
    pub fn load(&self, address: u64, now: u64) -> u64 {
        let (word, readable) = self.stored;
        let after_store = if word == address >> 3 { readable } else { 0 };
        now.max(self.can_load).max(after_store)
    }

    /// The cycle in which the write buffer takes a store. It merges those to one word.
    #[inline(always)]
    pub fn store(&mut self, address: u64, now: u64, buffer: &WriteBuffer) -> u64 {
        if self.stored.0 != address >> 3 {
            self.written = self.written.max(now) + u64::from(buffer.word_cycles);
        }
        let room = u64::from(buffer.words) * u64::from(buffer.word_cycles);
        let taken = now.max(self.written.saturating_sub(room));
        self.stored = (address >> 3, taken + u64::from(buffer.reload_cycles));
        taken
    }
}
