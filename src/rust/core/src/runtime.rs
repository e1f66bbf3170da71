//! Threads, interrupts and progress for one call.

use crate::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Instant;

/// Elementary operations below which waking a thread costs more than it saves.
const PARALLEL_WORK: f64 = 4e5;
const POLL_MILLIS: u64 = 50;
const REPORT_MILLIS: u64 = 2000;

/// The program that called us. Its functions run only on the thread that made the [`Runtime`].
#[derive(Clone, Copy)]
pub struct Host {
    pub interrupted: fn() -> bool,
    pub report: fn(&str),
}

pub struct Runtime {
    threads: usize,
    host: Host,
    owner: ThreadId,
    started: Instant,
    last_poll: AtomicU64,
    last_report: AtomicU64,
    stopped: AtomicBool,
    busy: AtomicBool,
    /// Built per call and on first need: rayon's global pool hangs in a forked child.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Runtime {
    pub fn new(threads: usize, host: Host) -> Self {
        Self {
            threads,
            host,
            owner: thread::current().id(),
            started: Instant::now(),
            last_poll: AtomicU64::new(0),
            last_report: AtomicU64::new(0),
            stopped: AtomicBool::new(false),
            busy: AtomicBool::new(false),
            pool: OnceLock::new(),
        }
    }

    /// A runtime that is never interrupted and reports nothing.
    pub fn detached(threads: usize) -> Self {
        let host = Host { interrupted: || false, report: |_| () };
        Self::new(threads, host)
    }

    /// Fails once the user has interrupted. Any thread may ask, at a cost of about 50 ns.
    pub fn check(&self) -> Result<()> {
        if self.is_due(&self.last_poll, POLL_MILLIS) && (self.host.interrupted)() {
            self.stopped.store(true, Relaxed);
        }
        if self.stopped.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Shows a line of progress every few seconds, and checks for an interrupt.
    pub fn progress(&self, line: impl FnOnce() -> String) -> Result<()> {
        if self.is_due(&self.last_report, REPORT_MILLIS) {
            (self.host.report)(&line());
        }
        self.check()
    }

    fn is_due(&self, last: &AtomicU64, interval: u64) -> bool {
        let now = self.started.elapsed().as_millis() as u64;
        let due = now >= last.load(Relaxed) + interval && thread::current().id() == self.owner;
        if due {
            last.store(now, Relaxed);
        }
        due
    }

    /// Runs `task` on each item, on several threads if `work` (a rough count of operations in
    /// all) is large. Results, and the first error, come in the items' order, so nothing depends
    /// on the number of threads.
    pub fn map<I, T>(
        &self,
        items: I,
        work: f64,
        task: impl Fn(I::Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>>
    where
        I: IntoIterator<IntoIter: ExactSizeIterator + Send>,
        T: Send,
    {
        let items = items.into_iter();
        let run = |item: I::Item| self.check().and_then(|()| task(item));
        let worthwhile = self.threads > 1 && items.len() > 1 && work >= PARALLEL_WORK;
        let pool = worthwhile.then(|| self.pool()).flatten();
        // A task that maps in its turn does so on its own thread.
        let Some(pool) = pool.filter(|_| !self.busy.swap(true, Relaxed)) else {
            return items.map(run).collect();
        };
        let queue = Mutex::new(items.enumerate());
        let finished: Mutex<Vec<(usize, Result<T>)>> = Mutex::new(Vec::new());
        let drain = || {
            let next = || queue.lock().ok()?.next();
            let results: Vec<_> = std::iter::from_fn(next).map(|(i, x)| (i, run(x))).collect();
            finished.lock().expect("no task runs here").extend(results);
        };
        // The calling thread takes tasks too, as it alone can see an interrupt.
        pool.in_place_scope(|scope| {
            (1..self.threads).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
        self.busy.store(false, Relaxed);
        let mut finished = finished.into_inner().expect("the scope ended normally");
        finished.sort_unstable_by_key(|&(index, _)| index);
        finished.into_iter().map(|(_, result)| result).collect()
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let build = || ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        self.pool.get_or_init(build).as_ref()
    }
}

/// Cuts `range` into chunks of `size`, the last of which may be shorter.
pub fn chunks(range: Range<usize>, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let (end, size) = (range.end, size.max(1));
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// For each chunk of `size` rows, its part of every column, so that tasks can fill them in place.
pub fn row_chunks<'a, T>(
    columns: impl Iterator<Item = &'a mut [T]>,
    size: usize,
) -> Vec<Vec<&'a mut [T]>> {
    let mut chunks: Vec<Vec<&mut [T]>> = Vec::new();
    for column in columns {
        chunks.resize_with(column.len().div_ceil(size), Vec::new);
        chunks.iter_mut().zip(column.chunks_mut(size)).for_each(|(chunk, part)| chunk.push(part));
    }
    chunks
}
