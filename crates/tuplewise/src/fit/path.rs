//! One objective's minimisers along a sequence of penalties, each found from the last.
//!
//! They only choose λ, so they need no certificate. A neighbour's minimiser is so near that a few
//! quasi-Newton steps on the exact sums cost less than one epoch of SGD.

use tuplewise_core::Region;

use super::{ladder::Ladder, options::SolveOptions, run::Monitor, solve::solve_objective};
use crate::{error::Error, objective::Objective};

/// What is carried from one penalty to the next.
#[derive(Clone, Default)]
pub(crate) struct Path {
    /// The last minimiser, where a schedule finds them.
    theta: Option<Vec<f64>>,
    /// Otherwise, the descents so far.
    ladder: Option<Ladder>,
}

impl Path {
    /// The minimiser of `objective`, which differs from the last one in its penalty alone, and
    /// about the objective there.
    pub(crate) fn advance(
        &mut self,
        objective: &Objective,
        options: &SolveOptions,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Vec<f64>, f64), Error> {
        let is_free = matches!(objective.constraint.region(), Region::Everywhere);
        let minimum = match objective.exact() {
            Some(exact) if is_free && options.polynomial.is_none() => {
                let ladder = self.ladder.take().map_or_else(|| Ladder::new(exact), Ok)?;
                let ladder = ladder.descend(exact, options.tolerance, monitor);
                let ladder = self.ladder.insert(ladder);
                (ladder.minimizer(), ladder.station.value(exact))
            }
            // A constraint needs projected steps, and a chosen schedule is part of what is judged.
            _ => {
                let start = self.theta.take().unwrap_or_else(|| objective.start());
                let solved = solve_objective(objective, start, options, monitor)?;
                (
                    self.theta.insert(solved.point.theta).clone(),
                    solved.point.value,
                )
            }
        };
        if monitor.look_up() {
            return Err(Error::Interrupted);
        }
        Ok(minimum)
    }
}
