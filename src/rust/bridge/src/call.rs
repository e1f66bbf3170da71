//! The frame around every routine: threads, interrupts, progress, and failures as values.

use crate::convert::{named, FromR};
use closedform_core::runtime::Host;
use closedform_core::{Error, Result, Runtime};
use extendr_api::prelude::*;
use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

extern "C" {
    fn R_CheckUserInterrupt();
    fn R_ToplevelExec(run: unsafe extern "C" fn(*mut c_void), data: *mut c_void) -> c_int;
}

/// Runs `body`. An error or a panic comes back as a list of class `closedform_failure`, which R
/// raises. `settings` holds the number of threads, and whether to show progress.
pub fn guarded(settings: &Robj, body: impl FnOnce(&Runtime) -> Result<Robj>) -> Robj {
    static SILENCE_PANICS: Once = Once::new();
    SILENCE_PANICS.call_once(|| panic::set_hook(Box::new(|_| ())));
    match panic::catch_unwind(AssertUnwindSafe(|| body(&runtime(settings)?))) {
        Ok(Ok(value)) => value,
        Ok(Err(error)) => failure(error.kind(), &error.to_string()),
        Err(payload) => {
            if let Some(error) = payload.downcast_ref::<Error>() {
                return failure(error.kind(), &error.to_string());
            }
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
            failure("internal", &format!("Internal error: {text}. Unless an object was edited by hand, this is a bug in closedform."))
        }
    }
}

fn runtime(settings: &Robj) -> Result<Runtime> {
    let settings = <&[f64]>::from_r(settings)?;
    let report: fn(&str) = match settings[1] != 0.0 {
        true => |line| {
            reprintln!("{line}");
        },
        false => |_| (),
    };
    Ok(Runtime::new(settings[0] as usize, Host { interrupted, report }))
}

/// Consumes a pending interrupt, which R then signals again.
fn interrupted() -> bool {
    unsafe extern "C" fn check(_: *mut c_void) {
        R_CheckUserInterrupt();
    }
    // SAFETY: the runtime calls this on R's thread only, and R_ToplevelExec stops R's long jump
    // before it reaches a Rust frame with anything to drop.
    unsafe { R_ToplevelExec(check, std::ptr::null_mut()) == 0 }
}

fn failure(kind: &str, message: &str) -> Robj {
    let mut failure = named! { kind: kind, message: message };
    failure.set_class(["closedform_failure"]).expect("a list takes a class");
    failure
}
