//! R leaves a call by a long jump on an interrupt, a time limit or a failed allocation, which would
//! skip Rust's destructors. The jump is held up until the routine has returned, and then resumed.

use closedform_core::{memory, Error};
use extendr_api::prelude::*;
use std::cell::Cell;
use std::ffi::{c_int, c_void};

type Sexp = *mut c_void;

extern "C" {
    static R_NilValue: Sexp;
    fn R_CheckUserInterrupt();
    fn closedform_attempt(run: unsafe extern "C" fn(*mut c_void) -> Sexp, data: Sexp) -> c_int;
    fn closedform_resume();
}

thread_local! {
    static IS_HELD: Cell<bool> = const { Cell::new(false) };
    /// The objects that this call has made, counted only if R's memory has a cap.
    static MADE: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn begin_call(is_capped: bool) {
    IS_HELD.set(false);
    MADE.set(is_capped.then_some(0));
}

pub fn is_held() -> bool {
    IS_HELD.get()
}

pub fn resume() {
    if IS_HELD.replace(false) {
        // SAFETY: the jump's target is a frame of R that is still running.
        unsafe { closedform_resume() }
    }
}

/// The value of `call`, or `None` if R jumped out of it. `call` must own nothing and never panic.
fn attempt<T>(call: impl Fn() -> T) -> Option<T> {
    unsafe extern "C" fn run(data: *mut c_void) -> Sexp {
        (*data.cast::<&mut dyn FnMut()>())();
        R_NilValue
    }
    // Another attempt would forget where the held jump was going.
    if is_held() {
        return Some(call());
    }
    let mut value = None;
    let mut task: &mut dyn FnMut() = &mut || value = Some(call());
    // SAFETY: `task` outlives the call, which is on R's thread.
    IS_HELD.set(unsafe { closedform_attempt(run, (&raw mut task).cast()) } == 0);
    value
}

/// Lets R act on an interrupt or a time limit.
pub fn interrupted() -> bool {
    // SAFETY: the runtime calls this on R's thread only.
    is_held() || attempt(|| unsafe { R_CheckUserInterrupt() }).is_none()
}

/// The value of `call`, which may ask R for memory. A refusal unwinds to `guarded`.
pub fn in_r<T>(call: impl Fn() -> T) -> T {
    attempt(call).unwrap_or_else(|| unwind(Error::Interrupted))
}

/// The R object that `make` makes, with `count` values of type `Value`.
pub fn allocate<Value, T: Into<Robj>>(count: usize, make: impl Fn() -> T) -> Robj {
    memory::afford::<Value>(count).unwrap_or_else(|error| unwind(error));
    if let Some(made) = MADE.get() {
        MADE.set(Some(made + 1));
        // extendr would deadlock if its own list of objects could not grow, so meet the cap first.
        if made % 4096 == 4095 {
            in_r(|| Raw::new((4 << 20) + 32 * made));
        }
    }
    in_r(make).into()
}

fn unwind(error: Error) -> ! {
    std::panic::resume_unwind(Box::new(error))
}
