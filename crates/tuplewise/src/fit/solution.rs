//! What a run gives.

use tuplewise_core::Settings;

use super::{
    driver::{Ending, Stop},
    landscape::Derivatives,
    run::{Checkpoint, Run},
};
use crate::{
    certificate::Certificate,
    objective::{Objective, Point},
};

/// Where a run ended, how good that is, and why it stopped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The point that was found.
    pub theta: Vec<f64>,
    /// The objective there.
    pub objective: f64,
    /// Whether that is a sum over all tuples, and not an estimate.
    pub objective_is_exact: bool,
    /// How far the objective is from its minimum, at most.
    pub certificate: Certificate,
    /// Why the run stopped.
    pub ending: Ending,
    /// The SGD steps taken.
    pub steps: u64,
    /// The tuples that they drew.
    pub tuples_drawn: u64,
    /// The learning curve.
    pub curve: Vec<Checkpoint>,
    /// The settings of the polynomial schedule, if that ran.
    pub settings: Option<Settings>,
}

/// A solution, with what else a model needs of its run.
pub(crate) struct Solved {
    pub(crate) solution: Solution,
    pub(crate) point: Point,
    /// Those at the point, if a Hessian was formed there.
    pub(crate) derivatives: Option<Derivatives>,
    /// The tuples that the run could have drawn.
    pub(crate) budget: u64,
    /// Whether each step visited all the tuples.
    pub(crate) took_whole_steps: bool,
    pub(crate) within: Option<Within>,
}

/// The same fit within a subspace, where a Hessian may have been affordable.
pub(crate) struct Within {
    pub(crate) objective: Objective,
    pub(crate) point: Point,
    pub(crate) derivatives: Option<Derivatives>,
}

impl Solved {
    pub(super) fn new(stop: Stop, run: Run<'_, '_>, objective_is_exact: bool) -> Self {
        let Stop {
            position,
            certificate,
            ending,
        } = stop;
        let point = position.point;
        let curve = run.curve(&point, certificate.gap_bound);
        let solution = Solution {
            theta: point.theta.clone(),
            objective: point.value,
            objective_is_exact,
            certificate,
            ending,
            steps: run.steps,
            tuples_drawn: run.tuples,
            curve,
            settings: position.settings,
        };
        Self {
            solution,
            point,
            derivatives: position.derivatives,
            budget: run.budget,
            took_whole_steps: run.whole_step.is_some(),
            within: None,
        }
    }
}
