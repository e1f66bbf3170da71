use closedform_core::memory::afford_growth;
use closedform_core::runtime::Host;
use closedform_core::{Cause, Error, Runtime};
use std::thread;

#[test]
fn results_and_the_first_error_keep_their_order() {
    let runtime = Runtime::detached(3);
    let squares = runtime.map(0..500_usize, 1e9, |i| Ok(i * i)).unwrap();
    assert!(squares.iter().enumerate().all(|(i, &x)| x == i * i));
    let fail_late = |i| match i {
        0..100 => Ok(()),
        _ => Err(Cause::Infinite.of([i])),
    };
    let first = runtime.map(0..500_usize, 1e9, fail_late).unwrap_err();
    assert_eq!(first, Cause::Infinite.of([100]));
}

#[test]
fn an_interrupt_stops_every_thread() {
    let host = Host { interrupted: || true, report: |_| () };
    let runtime = Runtime::new(2, host);
    let nap = |_| {
        thread::sleep(std::time::Duration::from_millis(1));
        Ok(())
    };
    assert_eq!(runtime.map(0..100_000_usize, 1e9, nap), Err(Error::Interrupted));
}

#[test]
fn growth_is_checked_when_it_doubles() {
    let vast = usize::MAX / 4;
    assert!(matches!(afford_growth::<u8>(vast, vast + 1), Err(Error::OutOfMemory { .. })));
    assert_eq!(afford_growth::<u8>(vast + 1, vast + 2), Ok(()));
    assert_eq!(afford_growth::<u8>(0, 1000), Ok(()));
}
