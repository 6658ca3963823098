//! Choosing the penalty by the loss on held-out rows.

use super::{run::Run, solve};
use crate::{Error, Objective};

/// The penalties tried are 10^(−k/2) for k from 0 to this.
const STEPS: i32 = 14;
/// The search ends after this many penalties in a row that gain less than the tolerance.
const PATIENCE: usize = 2;

/// One penalty that cross-validation tried.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// λ.
    pub l2: f64,
    /// The mean over the folds of the held-out loss.
    pub loss: f64,
}

/// Goes down from λ = 1, each fold starting from its last solution.
pub(super) fn choose(
    objective: &Objective,
    folds: usize,
    run: &mut Run<'_>,
) -> Result<(f64, Vec<Trial>), Error> {
    let places = objective
        .data
        .labels
        .spread(run.options.seed.wrapping_add(1));
    let fold = |fold: usize| {
        let (held, kept): (Vec<usize>, Vec<usize>) =
            (0..places.len()).partition(|&row| (places[row] * folds as f64) as usize == fold);
        let parts = objective.among(&kept).and_then(|train| {
            Ok((
                train,
                objective.among(&held)?.with_l2(0.0),
                objective.start(),
            ))
        });
        parts.map_err(|_| {
            Error::option(
                "folds",
                format!(
                    "{folds} leaves a fold whose labels form no tuple; use fewer, or a fixed --l2"
                ),
            )
        })
    };
    let mut folds = (0..folds).map(fold).collect::<Result<Vec<_>, _>>()?;
    let (mut trials, mut best) = (Vec::<Trial>::new(), 0);
    for l2 in (0..=STEPS).map(|k| 10f64.powf(-f64::from(k) / 2.0)) {
        let mut loss = 0.0;
        for (train, held, theta) in &mut folds {
            *theta = solve(&train.with_l2(l2), theta.clone(), run)?.point.theta;
            loss += held.value(theta)?;
        }
        if run.interrupted && !trials.is_empty() {
            break;
        }
        trials.push(Trial {
            l2,
            loss: loss / folds.len() as f64,
        });
        if trials[trials.len() - 1].loss < trials[best].loss - run.options.tolerance / 10.0 {
            best = trials.len() - 1;
        }
        if trials.len() > best + PATIENCE {
            break;
        }
    }
    Ok((trials[best].l2, trials))
}
