//! Quasi-Newton descents down a sequence of penalties, each from the end of the last.

use super::{
    quasi_newton::{Descent, Memory, Station},
    run::Monitor,
};
use crate::{error::Error, linalg::minus, objective::Exact};

/// A step whose estimated gain is under this share of the tolerance is the last, and is taken
/// unchecked. It leaves about a hundredth of the tolerance, as a certified fit does.
const LAST_GAIN: f64 = 0.3;
/// The same where a diagonal stands in for the Hessian, so that a step gains far less of the gap.
const LAST_GAIN_BY_DIAGONAL: f64 = 0.01;
const MOST_STEPS: usize = 200;

/// What is carried from one penalty to the next.
#[derive(Clone)]
pub(super) struct Ladder {
    /// Where the last checked step ended.
    pub(super) station: Station,
    pub(super) memory: Memory,
    /// What the unchecked step after it takes off θ.
    last_step: Option<Vec<f64>>,
    pub(super) steps: u64,
    /// The most steps that all the descents may take.
    pub(super) budget: u64,
}

impl Ladder {
    pub(super) fn new(exact: Exact<'_>) -> Result<Self, Error> {
        let start = exact.objective.first_point(exact.objective.start())?;
        Ok(Self {
            station: Station::at(exact, &start),
            memory: Memory::at(exact, &start),
            last_step: None,
            steps: 0,
            budget: u64::MAX,
        })
    }

    /// Goes to the minimiser of an objective that differs from the last in its penalty alone.
    pub(super) fn descend(
        self,
        exact: Exact<'_>,
        tolerance: f64,
        monitor: &mut Monitor<'_>,
    ) -> Self {
        let mut descent = Descent::new(exact, self.station, self.memory);
        let mut steps = self.steps;
        let mut last_step = None;
        for _ in 0..MOST_STEPS {
            let step = descent.next_step();
            let last_gain = if descent.memory.is_diagonal() {
                LAST_GAIN_BY_DIAGONAL
            } else {
                LAST_GAIN
            };
            if step.promise <= last_gain * tolerance {
                last_step = Some(step.vector);
                break;
            }
            if steps >= self.budget || monitor.look_up() || descent.take(&step).is_none() {
                break;
            }
            steps += 1;
        }
        Self {
            station: descent.station,
            memory: descent.memory,
            last_step,
            steps,
            budget: self.budget,
        }
    }

    pub(super) fn minimizer(&self) -> Vec<f64> {
        match &self.last_step {
            Some(step) => minus(&self.station.theta, step),
            None => self.station.theta.clone(),
        }
    }
}
