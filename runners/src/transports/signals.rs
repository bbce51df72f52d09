//! Puts off the signals that would end tpbench, until a board has been released or a search has stopped.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};
use std::{mem, ptr};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{flag, low_level};
use tpbench_datasets::Error;

use super::console::Fault;

struct State {
    /// Whether a signal takes effect at once.
    immediate: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
    /// How many deferrals live. They may overlap in any order.
    deferrals: Mutex<usize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let state = State {
        immediate: Arc::new(AtomicBool::new(true)),
        pending: Arc::default(),
        deferrals: Mutex::default(),
    };
    for signal in [SIGINT, SIGQUIT, SIGTERM, SIGHUP] {
        // Under nohup, a hang-up must stay harmless.
        if signal == SIGHUP && is_ignored(signal) {
            continue;
        }
        flag::register_conditional_default(signal, state.immediate.clone())
            .and_then(|_| flag::register_usize(signal, state.pending.clone(), signal as usize))
            .expect("these signals can be caught");
    }
    state
});

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Dropping the last one lets a signal that came meanwhile end the process.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Self {
        let mut deferrals = STATE.deferrals.lock().expect("no holder panics");
        *deferrals += 1;
        STATE.immediate.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = STATE.deferrals.lock().expect("no holder panics");
        *deferrals -= 1;
        STATE.immediate.store(*deferrals == 0, SeqCst);
        if *deferrals == 0 && is_pending() {
            let _ = low_level::emulate_default_handler(STATE.pending.load(SeqCst) as i32);
        }
    }
}

/// While it lives, a signal only asks the work to stop. Any but Ctrl-C then ends the process.
pub struct Interrupt {
    _deferral: Deferral,
}

impl Interrupt {
    pub fn catch() -> Self {
        let _deferral = Deferral::begin();
        Self { _deferral }
    }

    pub fn has_come(&self) -> bool {
        is_pending()
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        let _ = (STATE.pending).compare_exchange(SIGINT as usize, 0, SeqCst, SeqCst);
    }
}

fn is_pending() -> bool {
    STATE.pending.load(SeqCst) != 0
}

pub fn check_signals() -> Result<(), Fault> {
    match is_pending() {
        true => Err("interrupted".to_owned()),
        false => Ok(()),
    }
}

/// An interrupt is an error, so that it is never retried, and unwinds to the release.
pub fn check_interrupt() -> Result<(), Error> {
    check_signals().map_err(|why| Error::target(why, "finished results are kept for --resume"))
}
