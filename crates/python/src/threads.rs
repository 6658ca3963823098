//! The threads on which the library works.
//!
//! A forked child has its parent's memory and none of its threads, so it would wait on the parent's
//! pool for ever. Each process therefore gets a pool of its own.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyRuntimeError},
    prelude::*,
};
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
    Ok(known
        .entry(key)
        .or_insert(Box::leak(Box::new(new_pool(threads)?))))
}

fn new_pool(threads: Threads) -> PyResult<ThreadPool> {
    let refusal = |error| PyRuntimeError::new_err(format!("cannot start the threads: {error}"));
    let builder = ThreadPoolBuilder::new().num_threads(threads.0);
    builder.build().map_err(refusal)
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
    serve(py, pool(py, threads)?, |caller| work(caller.is_signalled))
}

/// The same for work that waits on Python. That may need the shared threads, so it has its own.
pub(crate) fn run_with_calls<T: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce(&Caller<'_>) -> T + Send,
) -> PyResult<T> {
    serve(py, &new_pool(threads)?, work)
}

type Call = Box<dyn FnOnce(Python<'_>) + Send>;

/// The thread that has asked for some work, as the work sees it.
pub(crate) struct Caller<'a> {
    is_signalled: &'a AtomicBool,
    calls: mpsc::Sender<Call>,
}

impl Caller<'_> {
    pub(crate) fn is_signalled(&self) -> &AtomicBool {
        self.is_signalled
    }

    /// Runs some Python there.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, receiver) = mpsc::channel();
        // After a signal the call is dropped, and with it the sender.
        drop(
            self.calls
                .send(Box::new(move |py| drop(sender.send(code(py))))),
        );
        (receiver.recv()).unwrap_or_else(|_| Err(PyKeyboardInterrupt::new_err(())))
    }
}

/// What a fit's observer says once this flag is raised.
pub(crate) fn break_on(is_signalled: &AtomicBool) -> ControlFlow<()> {
    if is_signalled.load(Relaxed) {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

/// Makes the calls of some `work`, and looks for signals, until that has ended.
fn serve<T: Send>(
    py: Python<'_>,
    pool: &ThreadPool,
    work: impl FnOnce(&Caller<'_>) -> T + Send,
) -> PyResult<T> {
    let is_signalled = &AtomicBool::new(false);
    let mut result = None;
    let slot = &mut result;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (calls, receiver) = mpsc::channel();
            scope.spawn(move |_| {
                *slot = Some(work(&Caller {
                    is_signalled,
                    calls,
                }))
            });
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Ok(call) => Python::attach(call),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_signalled.store(true, Relaxed))?,
                    Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
                }
            }
        })
    })?;
    Ok(result.expect("the scope passes on a panic of the work"))
}
