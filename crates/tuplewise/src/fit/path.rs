//! One objective's minimisers along a sequence of penalties, each found from the last.
//!
//! They only choose λ, so they need no certificate. A neighbour's minimiser is so near that a few
//! quasi-Newton steps on the exact sums cost less than one epoch of SGD.

use std::sync::Arc;

use tuplewise_core::Region;

use super::{ladder::Ladder, options::SolveOptions, run::Monitor, scheduling::solve_objective};
use crate::{
    error::Error,
    objective::{Objective, Subspace},
};

/// What is carried from one penalty to the next.
#[derive(Clone, Default)]
pub(crate) struct Path {
    /// The last minimiser, where a schedule finds them.
    theta: Option<Vec<f64>>,
    /// Otherwise, the descents so far.
    ladder: Option<Ladder>,
    /// That in which they are made, if any.
    subspace: Option<Arc<Subspace>>,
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
        let minimum = if is_free && objective.is_exact() && options.polynomial.is_none() {
            self.by_descent(objective, options.tolerance, monitor)?
        } else {
            // A constraint needs projected steps, and a chosen schedule is part of what is judged.
            let start = self.theta.take().unwrap_or_else(|| objective.start());
            let point = solve_objective(objective, start, options, monitor)?.point;
            (self.theta.insert(point.theta).clone(), point.value)
        };
        if monitor.look_up() {
            return Err(Error::Interrupted);
        }
        Ok(minimum)
    }

    fn by_descent(
        &mut self,
        objective: &Objective,
        tolerance: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Vec<f64>, f64), Error> {
        if self.ladder.is_none() {
            self.subspace = Subspace::of(objective).map(Arc::new);
        }
        let subspace = self.subspace.as_deref();
        let within = subspace.map(|subspace| subspace.objective.with_l2(objective.penalty));
        let exact = within.as_ref().unwrap_or(objective).require_exact()?;

        let ladder = self.ladder.take().map_or_else(|| Ladder::new(exact), Ok)?;
        let ladder = self
            .ladder
            .insert(ladder.descend(exact, tolerance, monitor));
        let theta = match subspace {
            Some(subspace) => subspace.theta(&ladder.minimizer()),
            None => ladder.minimizer(),
        };
        Ok((theta, ladder.station.value(exact)))
    }
}
