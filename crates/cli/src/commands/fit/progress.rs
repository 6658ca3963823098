//! The progress bar, and Ctrl-C.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use tuplewise::Progress;

use crate::output::{INTERRUPTED_STATUS, Output};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Shows progress, and ends the fit at the first Ctrl-C. A second ends the program.
pub(super) fn observer(output: Output) -> impl FnMut(&Progress) -> ControlFlow<()> {
    // This fails if the program was started with the signal ignored, which it then stays.
    let _ = ctrlc::try_set_handler(|| {
        if IS_INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
    });
    let bar = output.progress("{bar:20} {human_pos} of at most {human_len} tuples, {elapsed}{msg}");
    move |progress| {
        bar.set_length(progress.budget);
        if progress.budget == 0 {
            bar.set_message(", choosing λ");
        }
        bar.set_position(progress.tuples);
        if let Some(value) = progress.objective {
            bar.set_message(format!(", objective {value:.6}"));
        }
        if IS_INTERRUPTED.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
