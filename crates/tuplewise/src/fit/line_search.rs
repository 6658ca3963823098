//! Armijo's rule: the longest of a step, its half, its quarter, … that gains enough.

use crate::{
    linalg::plus,
    objective::{Objective, Point},
};

/// A step must gain this share of what its slope promises.
const LEAST_GAIN: f64 = 1e-4;
const HALVINGS: i32 = 20;

/// A step from `theta` along a `direction`, where the objective has a negative `slope`.
pub(super) struct Line<'a> {
    pub(super) theta: &'a [f64],
    pub(super) direction: &'a [f64],
    pub(super) slope: f64,
}

impl Line<'_> {
    /// The farthest point that is enough under the `ceiling`, if any is.
    pub(super) fn search(&self, objective: &Objective, ceiling: f64) -> Option<Point> {
        (0..=HALVINGS).find_map(|halvings| {
            let share = 0.5f64.powi(halvings);
            let point = objective.point(plus(self.theta, share, self.direction))?;
            self.gains(share, point.value, ceiling).then_some(point)
        })
    }

    /// Whether the `value` after this `share` of the step is enough under the `ceiling`.
    pub(super) fn gains(&self, share: f64, value: f64, ceiling: f64) -> bool {
        value < ceiling + LEAST_GAIN * share * self.slope
    }
}
