//! The progress bar, and Ctrl-C.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use tuplewise::{Choice, Progress};
use tuplewise_report::number;

use crate::output::{INTERRUPTED_STATUS, Output, grouped};

/// The positions of the bar, which are more than it can show.
const NOTCHES: f64 = 1000.0;
/// The clock goes on this often, even while a basis is being made.
const TICK: Duration = Duration::from_millis(500);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Shows progress, and ends the fit at the first Ctrl-C. A second ends the program.
pub(super) fn observer(output: Output) -> impl FnMut(&Progress) -> ControlFlow<()> {
    // This fails if the program was started with the signal ignored, which it then stays.
    let _ = ctrlc::try_set_handler(|| {
        if IS_INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
    });
    let bar = output.progress("{bar:20} {elapsed}, {msg}");
    bar.set_length(NOTCHES as u64);
    bar.enable_steady_tick(TICK);
    move |progress| {
        let (share, message) = describe(progress);
        bar.set_position((share * NOTCHES) as u64);
        bar.set_message(message);
        if IS_INTERRUPTED.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// The share of the bar that is filled, and the words beside it.
fn describe(progress: &Progress) -> (f64, String) {
    let objective = progress
        .objective
        .map(|value| format!(", objective {value:.6}"));
    let objective = objective.unwrap_or_default();
    let Some(stage) = progress.stage else {
        let [tuples, budget] = [progress.tuples, progress.budget].map(|count| count as f64);
        let words = format!("{} of at most {} tuples", grouped(tuples), grouped(budget));
        return (tuples / budget, words + &objective);
    };
    let model = format!(
        "the {} basis at λ = {}",
        stage.basis.name(),
        number(stage.l2)
    );
    let words = if stage.is_trial {
        format!("trying {model}")
    } else {
        format!("fitting {model}{objective}")
    };
    (stage.share_done, words)
}
