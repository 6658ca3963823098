//! The progress bar.

use std::{ops::ControlFlow, time::Duration};

use tuplewise::{Choice, Progress};
use tuplewise_report::number;

use super::interrupt::CtrlC;
use crate::output::{Output, grouped};

/// The positions of the bar, which are more than it can show.
const NOTCHES: f64 = 1000.0;
/// The clock goes on this often, even while a basis is being made.
const TICK: Duration = Duration::from_millis(500);

/// Shows progress, and ends the fit at Ctrl-C.
pub(super) fn observer(output: Output) -> impl FnMut(&Progress) -> ControlFlow<()> {
    let bar = output.progress("{bar:20} {elapsed}, {msg}");
    bar.set_length(NOTCHES as u64);
    bar.enable_steady_tick(TICK);
    let ctrl_c = CtrlC::listen(&bar);
    move |progress| {
        let (share, message) = describe(progress);
        bar.set_position((share * NOTCHES) as u64);
        bar.set_message(message);
        ctrl_c.look(progress)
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
