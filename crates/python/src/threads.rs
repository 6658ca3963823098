//! The threads on which the library works.
//!
//! A forked child has its parent's memory and none of its threads, so it would wait on the parent's
//! pool for ever. Each process therefore gets a pool of its own.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::value_error;

/// How often Ctrl-C is looked for.
const SIGNAL_PERIOD: Duration = Duration::from_millis(20);

/// As many as the command allows.
const MOST_THREADS: isize = 1024;

/// Each pool, by the process that made it and its size. They are locked only under the interpreter's
/// own lock, so no fork finds them locked.
static POOLS: Mutex<BTreeMap<(u32, Threads), &'static ThreadPool>> = Mutex::new(BTreeMap::new());

/// The size of a pool. Rayon takes 0 for one thread on each core.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Threads(usize);

impl Threads {
    pub(crate) const ALL: Self = Self(0);

    /// As in scikit-learn, −1 is all the cores, and −2 is all but one.
    pub(crate) fn of_jobs(n_jobs: Option<isize>) -> PyResult<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match n_jobs {
            None | Some(-1) => Ok(Self::ALL),
            Some(jobs @ 1..=MOST_THREADS) => Ok(Self(jobs.unsigned_abs())),
            Some(jobs @ ..-1) => Ok(Self(
                (cores() + 1).saturating_sub(jobs.unsigned_abs()).max(1),
            )),
            Some(jobs) => Err(value_error(format!(
                "n_jobs must be from 1 to {MOST_THREADS}, or negative, but is {jobs}"
            ))),
        }
    }
}

fn pool(_: Python<'_>, threads: Threads) -> PyResult<&'static ThreadPool> {
    let mut known = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = known.get(&key) {
        return Ok(pool);
    }
    let refusal = |error| PyRuntimeError::new_err(format!("cannot start the threads: {error}"));
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.0)
        .build()
        .map_err(refusal)?;
    Ok(known.entry(key).or_insert(Box::leak(Box::new(pool))))
}

/// Runs short `work` with the interpreter released.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    Ok(py.detach(|| pool.install(work)))
}

/// Runs long `work` with the interpreter released. Only the calling thread sees signals, so it waits
/// for them, and raises the flag that `work` is given.
pub(crate) fn run_until_signal<T: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce(&AtomicBool) -> T + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    let is_signalled = &AtomicBool::new(false);
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            // After a signal nobody waits for the result.
            scope.spawn(move |_| drop(sender.send(work(is_signalled))));
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Ok(result) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_signalled.store(true, Relaxed))?,
                    // The scope passes the work's panic on in place of this.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work has panicked"));
                    }
                }
            }
        })
    })
}
