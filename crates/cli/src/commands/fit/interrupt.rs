//! Ctrl-C. The first ends the fit and keeps its model, and a second ends the program.

use std::{
    ops::ControlFlow,
    process,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, WeakProgressBar};
use tuplewise::{Error, Progress};

use crate::output::{INTERRUPTED_STATUS, warn};

/// How long work that has no model yet is given to notice, before the program ends without it.
const GRACE: Duration = Duration::from_secs(1);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// Whether there may be a model to keep.
static IS_WORTH_WAITING: AtomicBool = AtomicBool::new(false);

/// It is dropped when the fit has ended.
pub(super) struct CtrlC;

impl CtrlC {
    pub(super) fn listen(bar: &ProgressBar) -> Self {
        let bar = bar.downgrade();
        // This fails if the program was started with the signal ignored, which it then stays.
        let _ = ctrlc::try_set_handler(move || on_signal(&bar));
        Self
    }

    pub(super) fn look(&self, progress: &Progress) -> ControlFlow<()> {
        let may_have_a_model = match progress.stage {
            Some(stage) => !stage.is_trial,
            None => progress.objective.is_some(),
        };
        if may_have_a_model {
            IS_WORTH_WAITING.store(true, Relaxed);
        }
        if IS_INTERRUPTED.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl Drop for CtrlC {
    fn drop(&mut self) {
        IS_WORTH_WAITING.store(true, Relaxed);
    }
}

fn on_signal(bar: &WeakProgressBar) {
    if IS_INTERRUPTED.load(Relaxed) {
        process::exit(INTERRUPTED_STATUS.into());
    }
    if let Some(bar) = bar.upgrade() {
        bar.finish_and_clear();
    }
    warn(
        "note",
        "stopping; press Ctrl-C again to quit at once, with no model",
    );
    IS_INTERRUPTED.store(true, Relaxed);
    // Without this thread the fit still ends, only later.
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(GRACE);
        if !IS_WORTH_WAITING.load(Relaxed) {
            warn("error", &Error::Interrupted.to_string());
            process::exit(INTERRUPTED_STATUS.into());
        }
    });
}
