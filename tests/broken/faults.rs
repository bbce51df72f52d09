//! Small faults in the reference kernel, each of which opens a channel in `protected-reset`.

pub struct Fault {
    pub name: &'static str,
    /// The channel that must show it.
    pub channel: &'static str,
    /// The state that carries it.
    pub cause: &'static str,
    /// Under `kernels/sabre/`.
    pub file: &'static str,
    pub from: &'static str,
    pub to: &'static str,
}

/// The L1-D's flush by set and way, with this operation and for the lines that meet the condition.
macro_rules! flush_lines {
    ($operation:literal, $condition:literal) => {
        concat!(
            "for (uint32_t way = 0; way < 4; way++) for (uint32_t set = 0; set < 256; set++) if (",
            $condition,
            ") __asm__ volatile(\"mcr p15, 0, %0, c7, ",
            $operation,
            ", 2\" : : \"r\"(way << 30 | set << 5)); dsb();"
        )
    };
}

/// Takes a frame in the other domain's colours where the condition holds, and else from `pool`.
macro_rules! miscoloured {
    ($declaration:literal, $pool:literal, $condition:literal) => {
        concat!(
            "struct pool *from = ", $pool, ";",
            $declaration, " = ", $condition,
            " ? __builtin_memset(take_last_frame(from, from->first_colour ? 5 : 13), 0, PAGE_BYTES)",
            " : take_frame(from);"
        )
    };
}

const FLUSH: &str = "defences/flush.c";
const L1D: &str = "clean_and_invalidate_l1d();";
const PAD: &str = "defences/pad.c";
const PAGE: &str =
    "return map_new_page(thread, address, kind == PAGE_KIND_CODE ? MAP_CODE : MAP_DATA);";

/// A domain's buffers begin at 0x32000000.
pub const FAULTS: &[Fault] = &[
    Fault {
        name: "one way of the L1-D is not flushed",
        channel: "l1d",
        cause: "l1d.contents",
        file: FLUSH,
        from: L1D,
        to: flush_lines!("c14", "way != 2"),
    },
    Fault {
        name: "one set of the L1-D is not flushed",
        channel: "l1d",
        cause: "l1d.contents",
        file: FLUSH,
        from: L1D,
        to: flush_lines!("c14", "set != 77"),
    },
    Fault {
        name: "one line of the L1-D is not flushed",
        channel: "l1d",
        cause: "l1d.contents",
        file: FLUSH,
        from: L1D,
        to: flush_lines!("c14", "set != 200 || way != 1"),
    },
    Fault {
        name: "the L1-D is cleaned and not invalidated",
        channel: "l1d",
        cause: "l1d.contents",
        file: FLUSH,
        from: L1D,
        to: flush_lines!("c10", "1"),
    },
    Fault {
        name: "one switch in 101 leaves the L1-D",
        channel: "l1d",
        cause: "l1d.contents",
        file: FLUSH,
        from: L1D,
        to: "static uint32_t count; if (++count % 101) clean_and_invalidate_l1d();",
    },
    Fault {
        name: "the L1-I is left",
        channel: "l1i",
        cause: "l1i.contents",
        file: FLUSH,
        from: "write_iciallu(0);",
        to: "",
    },
    Fault {
        name: "the TLBs are left",
        channel: "tlb",
        cause: "main_tlb.contents",
        file: FLUSH,
        from: "write_tlbiall(0);",
        to: "",
    },
    Fault {
        name: "only the new domain's TLB entries are flushed",
        channel: "tlb",
        cause: "main_tlb.contents",
        file: FLUSH,
        from: "write_tlbiall(0);",
        to: "write_tlbiasid(read_contextidr());",
    },
    Fault {
        name: "the branch predictor is left",
        channel: "btb",
        cause: "btb.contents",
        file: FLUSH,
        from: "write_bpiall(0);",
        to: "",
    },
    Fault {
        name: "the FPU stays with its last user",
        channel: "fpu",
        cause: "fpu",
        file: FLUSH,
        from: "release_fpu();",
        to: "",
    },
    Fault {
        name: "both domains have one colour",
        channel: "l2",
        cause: "l2.contents",
        file: "defences/colour.c",
        from: ".colours = has_the_rest ? all - first : first",
        to: ".colours = has_the_rest ? all - first : first + 1",
    },
    Fault {
        name: "one page of the sender has the wrong colour",
        channel: "l2",
        cause: "l2.contents",
        file: "memory.c",
        from: PAGE,
        to: concat!(
            miscoloured!(
                "void *frame",
                "&thread->domain->pool",
                "thread->domain->index && address == 0x32009000"
            ),
            "return map_page(thread, address, (uintptr_t)frame, MAP_CODE);"
        ),
    },
    Fault {
        name: "one page of the probe has the wrong colour",
        channel: "l2",
        cause: "l2.contents",
        file: "memory.c",
        from: PAGE,
        to: concat!(
            miscoloured!(
                "void *frame",
                "&thread->domain->pool",
                "!thread->domain->index && address == 0x32009000"
            ),
            "return map_page(thread, address, (uintptr_t)frame, MAP_CODE);"
        ),
    },
    Fault {
        name: "one page table has the wrong colour",
        channel: "l2",
        cause: "l2.contents",
        file: "paging.c",
        from: "uint32_t *tables = take_frame(&thread->domain->pool);",
        to: miscoloured!(
            "uint32_t *tables",
            "&thread->domain->pool",
            "thread->domain->index && address == 0x32000000"
        ),
    },
    Fault {
        name: "the clones share one page of text",
        channel: "kernel",
        cause: "l2.contents",
        file: "defences/clone.c",
        from: "(uintptr_t)*frame, MAP_CLONE",
        to: "page == ((uintptr_t)&signal & -PAGE_BYTES) ? page : (uintptr_t)*frame, MAP_CLONE",
    },
    Fault {
        name: "the pad is a few cycles short",
        channel: "flush-offline",
        cause: "switch-time",
        file: PAD,
        from: "wait_exactly(began + settings.pad_ticks);",
        to: "wait_exactly(began + shared.switches[SWITCH_LONGEST_TICKS] - SETTLING_TICKS - 8);",
    },
    Fault {
        name: "the pad ends with a plain polling loop",
        channel: "flush-offline",
        cause: "switch-time",
        file: PAD,
        from: "if (settings.cycle_counter_counts)",
        to: "if (0)",
    },
    Fault {
        name: "the pad starts at the kernel's entry, and not at the deadline",
        channel: "flush-offline",
        cause: "switch-time",
        file: "schedule.c",
        from: "after(thread->domain), core->deadline);",
        to: "after(thread->domain), clock_now());",
    },
    Fault {
        name: "the sender's interrupt stays unmasked",
        channel: "interrupt",
        cause: "interrupt",
        file: "defences/irq.c",
        from: "disable_irq(thread->domain->irq);",
        to: "if (!thread->domain->index) disable_irq(thread->domain->irq);",
    },
];
