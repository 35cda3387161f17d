//! Ctrl-C, and the other signals that ask the program to stop.

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Exit;

/// The flag that the first signal sets, so that the search stops and reports. A second signal ends
/// the program. While there `is_work_to_save`, only Ctrl-C does: schedulers, `timeout` and a
/// closing terminal all send their signals twice.
pub fn interrupt(is_work_to_save: bool) -> Arc<AtomicBool> {
    static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    let listen = || {
        let is_set = Arc::default();
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            // A signal that cannot be caught ends the program, as it would have.
            if signal == SIGINT || !is_work_to_save {
                let code = Exit::Interrupted as c_int;
                let _ = flag::register_conditional_shutdown(signal, code, Arc::clone(&is_set));
            }
            let _ = flag::register(signal, Arc::clone(&is_set));
        }
        is_set
    };
    Arc::clone(FLAG.get_or_init(listen))
}

/// `SIGHUP`, unless the program was started with it ignored, as `nohup` does.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<c_int> {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
