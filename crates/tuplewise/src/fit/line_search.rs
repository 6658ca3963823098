//! Searches along a line by the objective's values alone.

use std::iter::successors;

use crate::{
    linalg::plus,
    objective::{Objective, Point},
};

/// A step must gain this share of what its slope promises.
const LEAST_GAIN: f64 = 1e-4;
/// One that gains over this share has not yet met the curvature that stopped a longer one (Goldstein).
const MOST_GAIN: f64 = 0.9;
/// They find a kink to a millionth of the step.
const BISECTIONS: usize = 20;

/// A step from `theta` along a `direction`, where the objective has a negative `slope`.
pub(super) struct Line<'a> {
    pub(super) theta: &'a [f64],
    pub(super) direction: &'a [f64],
    pub(super) slope: f64,
}

/// Where some `share` of a step ends.
pub(super) struct Trial {
    share: f64,
    pub(super) point: Point,
}

impl Line<'_> {
    /// Armijo's rule: the longest of the step, its half, its quarter, … that ends enough under the
    /// `ceiling`, if any does.
    pub(super) fn search(&self, objective: &Objective, ceiling: f64) -> Option<Trial> {
        let can_show = |share: &f64| -share * self.slope > f64::EPSILON * ceiling.abs();
        let mut shares = successors(Some(1.0), |share| Some(share / 2.0).filter(can_show));
        shares.find_map(|share| self.trial(objective, share, ceiling))
    }

    /// The same from a start of this `value`, but a step that was cut goes on until it has met the
    /// cause. Halving alone stops short of a hinge's kink each time, so no Hessian would learn of it.
    pub(super) fn search_past_kinks(&self, objective: &Objective, value: f64) -> Option<Point> {
        let mut best = self.search(objective, value)?;
        let mut too_long = 2.0 * best.share;
        for _ in 0..BISECTIONS {
            let is_straight = best.point.value < value + MOST_GAIN * best.share * self.slope;
            if best.share == 1.0 || !is_straight {
                break;
            }
            let share = best.share.midpoint(too_long);
            match self.trial(objective, share, value) {
                Some(longer) => best = longer,
                None => too_long = share,
            }
        }
        Some(best.point)
    }

    /// `None` unless it gains.
    fn trial(&self, objective: &Objective, share: f64, ceiling: f64) -> Option<Trial> {
        let point = objective.point(plus(self.theta, share, self.direction))?;
        self.gains(share, point.value, ceiling)
            .then_some(Trial { share, point })
    }

    /// Whether the `value` after this `share` of the step is enough under the `ceiling`.
    pub(super) fn gains(&self, share: f64, value: f64, ceiling: f64) -> bool {
        value < ceiling + LEAST_GAIN * share * self.slope
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dataset, Labels, Loss, ObjectiveOptions, Scale};

    /// The one pair has the margin θ, so its loss begins under θ = 1.
    #[test]
    fn a_step_that_a_kink_cuts_short_ends_past_it() {
        const L2: f64 = 1e-6;
        const START: f64 = 1.01;
        const FAR_TOO_LONG: f64 = -1e7;
        let data = Dataset::from_rows(&[0.0, 1.0], 1, Labels::binary([false, true])).unwrap();
        let options = ObjectiveOptions::default()
            .with_loss(Loss::SquaredHinge)
            .with_scale(Scale::None)
            .with_l2(L2);
        let objective = Objective::new(data, &options).unwrap();
        let value = objective.value(&[START]).unwrap();
        let line = Line {
            theta: &[START],
            direction: &[FAR_TOO_LONG],
            slope: L2 * START * FAR_TOO_LONG,
        };

        let halved = line.search(&objective, value).unwrap().point;
        let past = line.search_past_kinks(&objective, value).unwrap();
        assert!(halved.theta[0] > 1.0 && past.theta[0] < 1.0);
        assert!(past.value < value);
    }
}
