//! Each check of `tpbench port check`, against a port that is broken in that one way.

use crate::lab::{CONSOLE, Lab, PREEMPTIVE, REAL_CLOCK};

const NOW: &str = "return *counter += 1000;";
const WRITE: &str = "if (write(STDOUT_FILENO, line, length) < 0)";
const GIVE: &str = "return memory == MAP_FAILED ? NULL : memory;";
const MEET: &str = "pass_token(port_now());";
const HAND_OVER: &str = "pass_token(left);";
const HARDWARE: [&str; 2] = ["\"model\"", "\"hardware\""];
const PREEMPTS: [&str; 2] = [
    NOW,
    "bool tp_param_is(const char *, const char *);
     static int readings;
     if (tp_param_is(\"part\", \"long-turn\") && !self && ++readings == 200) pass_token(0);
     if (self && tp_param_is(\"part\", \"long-turn\") && ++readings == 3) pass_token(0);
     return *counter += 1000;",
];

#[track_caller]
fn with(from: &str, to: &str) -> Lab {
    Lab::new(&[[from, to]], &[])
}

#[test]
fn a_sound_port_passes_every_check() {
    let findings = Lab::new(&[REAL_CLOCK], &[HARDWARE]).check("my-echo", 0);
    let line = |found: &serde_json::Value| format!("{} {}", found["what"], found["state"]);
    let lines: Vec<_> = findings.iter().map(line).collect();
    assert_eq!(
        lines.join(", ").replace('"', ""),
        "records ok, timer ok, rendezvous ok, turns ok, memory ok, slices ok, \
         capabilities limited, survey limited, planted my-echo ok"
    );
}

#[test]
fn records() {
    let write = |first: &str| with(WRITE, &format!("{first} {WRITE}"));
    write("if (length > 128) { ((char *)line)[127] = 10; length = 128; }")
        .fails("records", "not one whole record");
    write("static int n; if (++n == 3) ((char *)line)[30] ^= 1;").fails("records", "garbled");
    write("static int n; if (++n == 3) return;").fails("records", "lost");
    write("static int n; length -= ++n == 3;").fails("records", "not one whole record");
    write("if (self) return;").fails("records", "the sender printed nothing");
    write("return;").fails("records", "did not finish");
}

#[test]
fn a_job_that_is_cut_short() {
    let cut = "arguments[1][120] = 0; int pipes[2][2];";
    with("int pipes[2][2];", cut).fails("records", "cut short");
}

#[test]
fn a_stale_export() {
    let lab = Lab::new(&[], &[]);
    lab.write("echo.c", &(lab.read("echo.c") + "/* newer */"));
    lab.fails("records", "another export");
    let said = lab.run("run --target t.toml --channel l1d --out run", 4);
    assert!(said.err.contains("tpbench port export"), "{}", said.err);
}

#[test]
fn a_port_that_hangs() {
    let console = r#"console = { command = ["sh", "-c", "for i in $(seq 600); do echo 'me@board:~$'; sleep 0.1; done", "{job}"] }"#;
    let edits = [
        [CONSOLE, console],
        ["stall_seconds = 60", "stall_seconds = 1"],
    ];
    Lab::new(&[], &edits).fails("records", "no record came for 1 s");
}

#[test]
fn timer() {
    with(NOW, "return 7;").fails("timer", "does not advance");
    with(NOW, "return (*counter += 1000) & 0xffffff;").fails("timer", "went back");
    with("timer_hz = 1000000000", "timer_hz = 0").fails("records", "no `timer_hz`");
    let slow = ["timer_hz = 1000000000", "timer_hz = 250000000"];
    Lab::new(&[REAL_CLOCK, slow], &[HARDWARE]).fails("timer", "250000000 Hz");
    for offset in ["self", "!self"] {
        let now = format!("return (*counter += 1000) + {offset} * 50000;");
        with(NOW, &now).fails("rendezvous", "counters differ");
    }
}

#[test]
fn memory() {
    let give = |first: &str| with(GIVE, &format!("{first} {GIVE}"));
    give("if (bytes == 1) memory += 64;").fails("memory", "not page-aligned");
    give("if (bytes % 4096 == 1) memory[bytes - 1] = 1;").fails("memory", "not zeroed");
    give("static char *last; if (bytes == 4096 && last) memory = last; last = memory;")
        .fails("memory", "overlap");
    give("if (bytes > 8192) return NULL;").fails("memory", "refused");
    let pool = [
        "static void pass_token(tp_ticks now);",
        "static char *pool;
         __attribute__((constructor)) static void share_pool(void) {
             pool = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
         }",
    ];
    let shared = [GIVE, &format!("if (bytes == 1) return pool; {GIVE}")];
    Lab::new(&[pool, shared], &[]).fails("memory", "share");
}

#[test]
fn too_much_memory() {
    with("mmap(NULL, bytes,", "mmap(NULL, bytes % (1 << 20),").fails("memory", "granted more");
    let crash = "if (memory == MAP_FAILED) __builtin_trap(); return memory;";
    with(GIVE, crash).fails("memory", "did not finish");
    let spent = "static bool spent; spent |= memory == MAP_FAILED; return spent ? NULL : memory;";
    with(GIVE, spent).fails("memory", "after it had refused");
}

#[test]
fn rendezvous() {
    let hasty = format!("static int calls; if (++calls != 3) {MEET}");
    with(MEET, &hasty).fails("rendezvous", "left before the other had come");
    with("return true;", "return false;").fails("rendezvous", "returned false");
}

#[test]
fn turns() {
    let double = format!("static int calls; if (++calls % 4) {HAND_OVER}");
    with(HAND_OVER, &double).fails("turns", "did not strictly alternate");
    with("{left, port_now()}", "{0, port_now()}").fails("turns", "outside the call");
    with("(uint32_t)sched_getcpu()", "999").fails("turns", "core 999");
}

#[test]
fn slices() {
    with("< slice_ticks)", "< slice_ticks / 2)").fails("slices", "in a slice of 100 µs");
    let long = ["< slice_ticks)", "< slice_ticks * 2)"];
    Lab::new(&[long], &PREEMPTIVE).fails("slices", "in a slice of 100 µs");
    Lab::new(&[], &PREEMPTIVE).fails("slices", "the sender did not run");
    Lab::new(&[PREEMPTS], &[]).fails("slices", "the sender ran");
}

#[test]
fn a_capability_without_its_function() {
    let claim = "uint32_t port_capabilities(void) { return TP_CAN_YIELD; } int main(";
    with("int main(", claim).fails("capabilities", "no port_yield");
}

#[test]
fn planted() {
    // The counted clock sees no cache.
    Lab::new(&[], &[]).fails("planted l1d", "did not show");
    Lab::new(&[], &[["l1d_bytes = 4096,", ""]]).fails("planted l1d", "skipped");
    let findings = Lab::new(&[], &[["\"model\"", "\"untimed\""]]).check("l1d", 0);
    let last = findings.last().unwrap();
    assert_eq!(last["state"], "limited");
    assert!(last["finding"].as_str().unwrap().contains("cannot show"));
}
