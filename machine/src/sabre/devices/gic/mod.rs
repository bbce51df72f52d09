//! The interrupt controller's state, and each core's interface to it. Everything is an IRQ.

mod distributor;

use super::MAX_CORES;
use super::counter::NEVER;

const IRQS: usize = 160;
const SGIS: usize = 16;
/// Interrupts below this are private to each core.
const BANKED: usize = 32;
const WORDS: usize = MAX_CORES + (IRQS - BANKED) / 32;
const SPURIOUS: u32 = 1023;
const PRIORITY_BITS: u8 = 0xf8;
const IDLE_PRIORITY: u8 = 0xff;

const CONTROL: u32 = 0x00;
const PRIORITY_MASK: u32 = 0x04;
const BINARY_POINT: u32 = 0x08;
const ACKNOWLEDGE: u32 = 0x0c;
const END: u32 = 0x10;
const RUNNING_PRIORITY: u32 = 0x14;
const HIGHEST_PENDING: u32 = 0x18;

/// Where the state of `irq` is kept, as `core` sees it.
fn slot(core: usize, irq: usize) -> usize {
    irq + BANKED * if irq < BANKED { core } else { MAX_CORES - 1 }
}

/// A bit for each slot.
#[derive(Clone, Copy, Default)]
struct Bits([u32; WORDS]);

impl Bits {
    fn get(&self, slot: usize) -> bool {
        self.0[slot / 32] >> (slot % 32) & 1 != 0
    }

    fn set(&mut self, slot: usize, on: bool) {
        let word = &mut self.0[slot / 32];
        *word = *word & !(1 << (slot % 32)) | u32::from(on) << (slot % 32);
    }
}

#[derive(Clone, Default)]
struct Interface {
    control: u32,
    priority_mask: u8,
    binary_point: u32,
    /// The interrupts being handled and their priorities, innermost last.
    running: Vec<(usize, u8)>,
    /// For each SGI, the cores from which it is pending.
    sgi_sources: [u8; SGIS],
}

#[derive(Clone)]
pub struct Gic {
    cores: usize,
    forwarding: bool,
    enabled: Bits,
    /// Pending by an edge or by software, until acknowledged.
    latched: Bits,
    /// Pending for as long as a level-sensitive line is high.
    high: Bits,
    active: Bits,
    edge_triggered: Bits,
    group: Bits,
    priority: [u8; WORDS * 32],
    targets: [u8; IRQS],
    /// The cycle of the edge last latched, since each core samples the same edge in its turn.
    last_edge: [u64; WORDS * 32],
    interfaces: [Interface; MAX_CORES],
}

impl Gic {
    pub fn new(cores: u32) -> Gic {
        let (mut enabled, mut edge_triggered) = (Bits::default(), Bits::default());
        enabled.0[..MAX_CORES].fill(0xffff);
        // SGIs and the cores' timers are edge-triggered, as the board's device tree has it.
        edge_triggered.0[..MAX_CORES].fill(0x6800_ffff);
        Gic {
            cores: cores as usize,
            forwarding: false,
            enabled,
            latched: Bits::default(),
            high: Bits::default(),
            active: Bits::default(),
            edge_triggered,
            group: Bits::default(),
            priority: [0; WORDS * 32],
            targets: [0; IRQS],
            last_edge: [NEVER; WORDS * 32],
            interfaces: Default::default(),
        }
    }

    /// Looks at a line that is high from `rises_at` on.
    pub fn sample(&mut self, core: usize, irq: usize, rises_at: u64, now: u64) {
        let slot = slot(core, irq);
        let (high, edge) = (rises_at <= now, self.edge_triggered.get(slot));
        self.high.set(slot, high && !edge);
        if rises_at == NEVER {
            self.last_edge[slot] = NEVER;
        } else if high && edge && self.last_edge[slot] != rises_at {
            self.last_edge[slot] = rises_at;
            self.latched.set(slot, true);
        }
    }

    pub fn asserts_irq(&self, core: usize) -> bool {
        self.signalled(core).is_some()
    }

    fn pending(&self, word: usize) -> u32 {
        self.latched.0[word] | self.high.0[word]
    }

    /// The most urgent interrupt that waits for `core`; of equals, the lowest number.
    fn highest_pending(&self, core: usize) -> Option<(u8, usize)> {
        let mut best = None;
        for first in (0..IRQS).step_by(32) {
            let word = slot(core, first) / 32;
            let mut waiting = self.pending(word) & self.enabled.0[word] & !self.active.0[word];
            while waiting != 0 {
                let irq = first + waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let candidate = (self.priority[slot(core, irq)], irq);
                if irq < BANKED || self.cores == 1 || self.targets[irq] >> core & 1 != 0 {
                    best = Some(candidate.min(best.unwrap_or(candidate)));
                }
            }
        }
        best.filter(|_| self.forwarding)
    }

    fn signalled(&self, core: usize) -> Option<(u8, usize)> {
        let interface = &self.interfaces[core];
        let group = |priority: u8| u32::from(priority) >> (interface.binary_point + 1);
        self.highest_pending(core).filter(|&(priority, _)| {
            let innermost = interface.running.last();
            let preempts = innermost.is_none_or(|&(_, running)| group(priority) < group(running));
            interface.control & 1 != 0 && priority < interface.priority_mask && preempts
        })
    }

    /// The number of an interrupt, with the sending core if it is an SGI.
    fn id(&self, core: usize, found: Option<(u8, usize)>) -> u32 {
        found.map_or(SPURIOUS, |(_, irq)| {
            let sources = self.interfaces[core].sgi_sources.get(irq);
            irq as u32 | sources.map_or(0, |sources| sources.trailing_zeros() << 10)
        })
    }

    fn acknowledge(&mut self, core: usize) -> u32 {
        let found = self.signalled(core);
        let id = self.id(core, found);
        if let Some((priority, irq)) = found {
            let interface = &mut self.interfaces[core];
            let more_sources = interface.sgi_sources.get_mut(irq).is_some_and(|sources| {
                *sources &= sources.wrapping_sub(1);
                *sources != 0
            });
            interface.running.push((irq, priority));
            self.latched.set(slot(core, irq), more_sources);
            self.active.set(slot(core, irq), true);
        }
        id
    }

    pub fn read_interface(&mut self, core: usize, offset: u32) -> Option<u32> {
        let interface = &self.interfaces[core];
        Some(match offset {
            CONTROL => interface.control,
            PRIORITY_MASK => interface.priority_mask.into(),
            BINARY_POINT => interface.binary_point,
            ACKNOWLEDGE => self.acknowledge(core),
            RUNNING_PRIORITY => interface
                .running
                .last()
                .map_or(IDLE_PRIORITY, |irq| irq.1)
                .into(),
            HIGHEST_PENDING => self.id(core, self.highest_pending(core)),
            _ => return None,
        })
    }

    pub fn write_interface(&mut self, core: usize, offset: u32, value: u32) -> Option<()> {
        const FIQ_ENABLE: u32 = 1 << 3;
        let interface = &mut self.interfaces[core];
        match offset {
            CONTROL if value & FIQ_ENABLE == 0 => interface.control = value & 0x1f,
            PRIORITY_MASK => interface.priority_mask = value as u8 & PRIORITY_BITS,
            BINARY_POINT => interface.binary_point = value & 7,
            END => {
                let irq = value as usize & 0x3ff;
                if let Some(index) = interface.running.iter().rposition(|&(held, _)| held == irq) {
                    interface.running.remove(index);
                    self.active.set(slot(core, irq), false);
                }
            }
            _ => return None,
        }
        Some(())
    }
}
