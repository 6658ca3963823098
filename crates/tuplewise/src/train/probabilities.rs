//! The probabilities that go with a score.
//!
//! A score that bends can all but separate its training rows, and probabilities fitted to those are
//! far too sure. So the rows that cross-validation held out take their place, where there are any.
//! On a cluster, so do the rows that stand for all the shards'.

use crate::{
    data::Outcomes,
    inference::{Calibration, Hazard},
};

/// The slope where held-out rows show none. It moves no probability, and keeps the scores' order.
const FAINT_SLOPE: f64 = 1e-6;

/// Some rows' outcomes, with their scores about the mean of their fit's training rows.
pub(crate) struct Scored {
    pub(crate) scores: Vec<f64>,
    pub(crate) outcomes: Outcomes,
}

impl Scored {
    fn flat(&self) -> Vec<f64> {
        vec![0.0; self.scores.len()]
    }
}

pub(super) fn calibration(
    scores: &[f64],
    outcomes: &Outcomes,
    held: Option<&Scored>,
) -> Calibration {
    let Some(held) = held else {
        return Calibration::fit(scores, outcomes);
    };
    let mut line = Calibration::fit(&held.scores, &held.outcomes);
    if line.slope <= 0.0 {
        line = Calibration::fit(&held.flat(), &held.outcomes);
        line.slope = FAINT_SLOPE;
    }
    line
}

/// No training row was followed past `last_time`.
pub(super) fn hazard(
    scores: &[f64],
    outcomes: &Outcomes,
    held: Option<&Scored>,
    last_time: f64,
) -> Hazard {
    let Some(held) = held else {
        return Hazard::fit(scores, outcomes);
    };
    let mut hazard = Hazard::fit(&held.scores, &held.outcomes);
    if hazard.is_reversed() {
        hazard = Hazard::fit(&held.flat(), &held.outcomes);
    }
    hazard.lasting_until(last_time)
}
