//! Choosing the penalty by the loss on held-out rows.

use std::ops::Range;

use super::{
    folds::{Fits, Folds},
    options::FitOptions,
};
use crate::{
    error::Error,
    fit::{Monitor, Stage},
    objective::Penalty,
    preprocess::Basis,
};

/// The penalties are 10^(k/2), for k up to this far from the first. Any farther, the penalty or the
/// loss is lost in the other's rounding.
const FARTHEST_STEP: i32 = 28;
/// A penalty is better only if it gains this share of the tolerance. Less is the fits' own error.
const LEAST_GAIN: f64 = 0.1;
/// A higher penalty must leave the fit this many tolerances to gain. Past that, θ = 0 would soon be
/// certified, and would order no rows.
const LEAST_TRAINING_GAIN: f64 = 10.0;
/// The first penalty must leave an objective of this many tolerances. Under that the training rows
/// are separated, and the held-out loss shows where each fit stopped, and not which way to go.
const LEAST_FIRST_VALUE: f64 = 10.0;
/// The search ends after this many penalties in a row that are no better.
const PATIENCE: usize = 2;
/// A search is guessed to be half done after this many penalties.
const HALF_WAY: f64 = 8.0;

/// One penalty that cross-validation tried.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// λ.
    pub l2: f64,
    /// The mean over the folds of the held-out loss.
    pub loss: f64,
    /// The same of the concordance, for a score.
    pub concordance: Option<f64>,
}

pub(super) struct Search {
    pub(super) best: Fits,
    /// The highest penalty first. It is empty if the penalty was given.
    pub(super) trials: Vec<Trial>,
}

/// Goes down from the first penalty while that gains. If nothing under it did, goes up while the fits
/// have something left to gain. Each fold starts from its last solution.
///
/// `progress` is the part of all the trials that this search is.
pub(super) fn search(
    mut folds: Folds<'_>,
    options: &FitOptions,
    progress: Range<f64>,
    monitor: &mut Monitor<'_>,
) -> Result<Search, Error> {
    let mut tried = 0.0;
    let mut fit = |l2: f64| {
        let share = 1.0 - 0.5f64.powf(tried / HALF_WAY);
        tried += 1.0;
        monitor.stage = Some(Stage {
            basis: options.objective.basis,
            l2,
            is_trial: true,
            share_done: progress.start + share * (progress.end - progress.start),
        });
        folds.fit(l2, monitor)
    };
    let mut trials = Vec::new();
    if let Penalty::Fixed(l2) = options.objective.l2 {
        return Ok(Search {
            best: fit(l2)?,
            trials,
        });
    }

    let mut trial = |step: i32| fit(10f64.powf(f64::from(step) / 2.0));
    let (start, first) = first_trial(
        &mut trial,
        usual_step(options.objective.basis),
        LEAST_FIRST_VALUE * options.tolerance,
    )?;
    trials.push(Trial::of(&first));
    let least_gain = LEAST_GAIN * options.tolerance;
    let lower = |step: i32| trial(start - step).map(Some);
    let mut best = walk(&first, least_gain, lower, &mut trials)?;
    if best.l2 == first.l2 {
        let higher = |step: i32| {
            let next = trial(start + step)?;
            Ok((next.training_gain > LEAST_TRAINING_GAIN * options.tolerance).then_some(next))
        };
        best = walk(&first, least_gain, higher, &mut trials)?;
    }
    trials.sort_by(|a, b| b.l2.total_cmp(&a.l2));
    Ok(Search { best, trials })
}

impl Trial {
    fn of(fits: &Fits) -> Self {
        Self {
            l2: fits.l2,
            loss: fits.loss,
            concordance: fits.concordance(),
        }
    }
}

/// Where a search starts: at λ = 1 or, for the radial basis's small features, at 0.01.
fn usual_step(basis: Basis) -> i32 {
    if basis == Basis::Radial { -4 } else { 0 }
}

/// The step and the fits of the least penalty from the `usual` one up whose objective is over
/// `least_value`. If there is none, those of the usual one.
fn first_trial(
    mut trial: impl FnMut(i32) -> Result<Fits, Error>,
    usual: i32,
    least_value: f64,
) -> Result<(i32, Fits), Error> {
    let at_the_usual = trial(usual)?;
    if at_the_usual.training_value <= least_value {
        for step in usual + 1..=usual + FARTHEST_STEP {
            let fits = trial(step)?;
            if fits.training_value > least_value {
                return Ok((step, fits));
            }
        }
    }
    Ok((usual, at_the_usual))
}

/// The best of `first` and the penalties 1, 2, … steps from it, each of which is added to `trials`.
/// There are no more once `trial` gives none.
fn walk(
    first: &Fits,
    least_gain: f64,
    mut trial: impl FnMut(i32) -> Result<Option<Fits>, Error>,
    trials: &mut Vec<Trial>,
) -> Result<Fits, Error> {
    let mut best = first.clone();
    let mut last_loss = first.loss;
    let mut last_gain = 0.0;
    let mut failures = 0;
    for step in 1..=FARTHEST_STEP {
        let Some(next) = trial(step)? else {
            break;
        };
        trials.push(Trial::of(&next));
        let gain = std::mem::replace(&mut last_loss, next.loss) - next.loss;
        // Far from the best penalty the loss is nearly flat, but each step gains more than the last.
        let is_leaving_a_plateau = best.l2 == first.l2 && last_gain >= 0.0 && gain > last_gain;
        if next.loss < best.loss - least_gain {
            best = next;
            failures = 0;
        } else if !is_leaving_a_plateau {
            failures += 1;
        }
        if failures == PATIENCE {
            break;
        }
        last_gain = gain;
    }
    Ok(best)
}
