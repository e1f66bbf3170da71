//! The frame around every routine: threads, interrupts, progress, and failures as values.

use crate::from_r::Arg;
use crate::jumps::{self, interrupted};
use crate::to_r::{named, Fields, ToR};
use closedform_core::limits::Limit;
use closedform_core::runtime::Host;
use closedform_core::{Error, Result, Runtime};
use extendr_api::prelude::*;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// Runs `body`. An error or a panic comes back as a list of class `closedform_failure`, which R
/// words and raises. `settings` holds the number of threads, whether to show progress, and R's cap
/// on memory.
pub fn guarded(settings: &Robj, body: &dyn Fn(&Runtime) -> Result<Robj>) -> Robj {
    static SILENCE_PANICS: Once = Once::new();
    SILENCE_PANICS.call_once(|| panic::set_hook(Box::new(|_| ())));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(&runtime(settings)?)));
    let failure = match outcome {
        // However the routine ended, a jump that was held up must go on.
        _ if jumps::is_held() => {
            drop(outcome);
            evidence(Error::Interrupted)
        }
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => evidence(error),
        Err(payload) => match payload.downcast::<Error>() {
            Ok(error) => evidence(*error),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied());
                named! { cause: "Panic", text: text.unwrap_or("no message") }
            }
        },
    };
    failure.to_r().set_class(["closedform_failure"]).expect("a list takes a class").clone()
}

fn runtime(settings: &Robj) -> Result<Runtime> {
    let settings = Arg::new(settings).read::<&[f64]>()?;
    jumps::begin_call(settings[2].is_finite());
    let report: fn(&str) = match settings[1] != 0.0 {
        true => |line| {
            reprintln!("{line}");
        },
        false => |_| (),
    };
    Ok(Runtime::new(settings[0] as usize, Host { interrupted, report }))
}

fn evidence(error: Error) -> Fields {
    match error {
        Error::Refused { cause, variables } => {
            named! { cause: format!("{cause:?}"), variables: variables }
        }
        Error::TooFewRows { set, rows, needed } => {
            let (rows, needed) = (rows as f64, needed as f64);
            named! { cause: "TooFewRows", variables: set, rows: rows, needed: needed }
        }
        Error::Constant { variable, set, rows } => {
            named! { cause: "Constant", variables: variable, set: set, rows: (rows as f64) }
        }
        Error::Collinear { variables, rows } => {
            named! { cause: "Collinear", variables: variables, rows: (rows as f64) }
        }
        Error::TooLarge { limit: Limit { name, most }, size, variables } => {
            named! { cause: "TooLarge", variables: variables, limit: name, most: most, size: size }
        }
        Error::OutOfMemory { bytes } => named! { cause: "OutOfMemory", size: bytes },
        Error::Malformed(fault) => named! { cause: "Malformed", text: fault },
        Error::Interrupted => named! { cause: "Interrupted" },
    }
}
