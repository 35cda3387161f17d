//! Ctrl-C, and the other signals that ask the program to stop.

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Exit;

#[cfg(unix)]
const STOPPING: &[c_int] = &[SIGINT, SIGTERM, libc::SIGHUP];
#[cfg(not(unix))]
const STOPPING: &[c_int] = &[SIGINT, SIGTERM];

/// The flag that the first signal sets, so that the search stops and reports. A second signal ends
/// the program. While there `is_work_to_save`, only Ctrl-C does: schedulers, `timeout` and a
/// closing terminal all send their signals twice.
pub fn interrupt(is_work_to_save: bool) -> Arc<AtomicBool> {
    static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    let listen = || {
        let is_set = Arc::default();
        for &signal in STOPPING.iter().filter(|&&it| !is_ignored(it)) {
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

/// Makes a write past `ulimit -f` fail as one to a full disk does, where it would end the program.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(libc::SIGXFSZ, Arc::default());
}

/// Whether the program was started with the signal ignored, as `nohup` and a script's `&` do.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action
    };
    action.sa_sigaction == libc::SIG_IGN
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
