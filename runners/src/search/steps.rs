//! A sender and a probe as lists of steps. `harness/steps.h` says what each does.

pub const MOST_STEPS: usize = 3;
pub const PAGE_BYTES: u64 = 4096;

/// In the order of `enum tp_action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Read,
    Write,
    Jump,
    BranchTaken,
    BranchNotTaken,
    Call,
    Return,
    UseFpu,
    SystemCall,
    SetTimer,
    Wait,
    TimeAway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    pub count: u64,
    pub stride: u64,
    pub offset: u64,
    pub repeats: u64,
    pub backwards: bool,
    pub primes: bool,
}

/// The sender takes its steps for the symbol 1, and idles for 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Steps {
    pub probe: Vec<Step>,
    pub sender: Vec<Step>,
}

impl Action {
    pub fn is_data(self) -> bool {
        self <= Self::Write
    }

    pub fn is_code(self) -> bool {
        (Self::Jump..=Self::BranchNotTaken).contains(&self)
    }

    /// Its name in C, and in the plural.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Read => ("TP_READ", "reads"),
            Self::Write => ("TP_WRITE", "writes"),
            Self::Jump => ("TP_JUMP", "jumps"),
            Self::BranchTaken => ("TP_BRANCH_TAKEN", "taken branches"),
            Self::BranchNotTaken => ("TP_BRANCH_NOT_TAKEN", "branches not taken"),
            Self::Call => ("TP_CALL", "calls"),
            Self::Return => ("TP_RETURN", "returns"),
            Self::UseFpu => ("TP_USE_FPU", "floating point"),
            Self::SystemCall => ("TP_SYSTEM_CALL", "system calls"),
            Self::SetTimer => ("TP_SET_TIMER", "timers"),
            Self::Wait => ("TP_WAIT", "waits"),
            Self::TimeAway => ("TP_TIME_AWAY", "the time away"),
        }
    }
}

impl Step {
    pub fn of(action: Action) -> Self {
        Self {
            action,
            count: 0,
            stride: 0,
            offset: 0,
            repeats: 0,
            backwards: false,
            primes: false,
        }
    }

    /// As `tp_step_bytes`.
    pub fn bytes(&self) -> u64 {
        (self.offset + self.count * self.stride + PAGE_BYTES).next_multiple_of(PAGE_BYTES)
    }

    /// How many places it visits in a turn.
    pub fn work(&self) -> u64 {
        self.count * (1 + self.repeats) * (1 + u64::from(self.primes))
    }

    /// Each field with its width in a packed step.
    fn fields(&self) -> [(u64, u32); 7] {
        [
            (self.action as u64 + 1, 4),
            (self.count, 16),
            (self.stride, 20),
            (self.offset, 20),
            (self.repeats, 2),
            (self.backwards.into(), 1),
            (self.primes.into(), 1),
        ]
    }

    pub fn can_be_packed(&self) -> bool {
        self.fields().iter().all(|(value, bits)| value >> bits == 0)
    }

    /// As `load` in `pair.c` reads it.
    fn packed(&self) -> u64 {
        let fields = self.fields().into_iter().rev();
        fields.fold(0, |word, (value, bits)| word << bits | value)
    }
}

impl Steps {
    /// In the order of `enum tp_domain`.
    pub fn ends(&self) -> [&Vec<Step>; 2] {
        [&self.probe, &self.sender]
    }

    pub fn end_mut(&mut self, domain: usize) -> &mut Vec<Step> {
        if domain == 0 {
            &mut self.probe
        } else {
            &mut self.sender
        }
    }

    pub fn packed(&self) -> [[u64; MOST_STEPS]; 2] {
        (self.ends()).map(|end| std::array::from_fn(|at| end.get(at).map_or(0, Step::packed)))
    }

    /// The same, so much further into the buffers and the code.
    pub fn moved(&self, bytes: u64) -> Self {
        let mut moved = self.clone();
        let all = moved.probe.iter_mut().chain(&mut moved.sender);
        all.filter(|step| step.stride > 0)
            .for_each(|step| step.offset += bytes);
        moved
    }

    /// Fewer steps come first, and then less work.
    pub fn size(&self) -> (usize, u64) {
        let all = self.probe.iter().chain(&self.sender);
        (all.clone().count(), all.map(Step::work).sum())
    }
}
