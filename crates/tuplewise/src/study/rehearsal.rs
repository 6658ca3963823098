//! Trial runs of a plan, which measure what the limit law leaves out.
//!
//! The law takes every tuple's Hessian for Γ. Their differences add noise, often a fifth of the risk,
//! and long first steps can throw a run to where the law says nothing. So a few trial runs check the
//! forecast for the mean, and more go on from a quantile's steps until they bear that plan out.

use rayon::prelude::*;
use tuplewise_core::{Problem, Settings, Sgd, Stream};

use super::{analysis::Analysis, outlook::Outlook, search::bisect};
use crate::{error::Error, objective::Objective};

/// Trial runs of the law's steps read about this many numbers in all, which takes a second or two.
const BUDGET: f64 = 6e9;
/// They go on for at most this many budgets.
const MOST_BUDGETS: f64 = 4.0;
/// A tuple's draw and loss cost as much as reading so many numbers.
const TUPLE_OVERHEAD: f64 = 30.0;
/// The exact objective costs as much as drawing so many tuples for each row.
const TUPLES_PER_ROW: f64 = 4.0;
/// These give the mean gap to about a tenth, and a thirtieth.
const FEWEST_RUNS: usize = 12;
const MOST_RUNS: usize = 128;
/// The runs are extended by at least 1/this of their steps, and at most doubled.
const LEAST_EXTENSION: u64 = 16;
/// The share of the runs that are within the tolerance may fall short by so many standard errors.
const SHORTFALL: f64 = 2.0;

/// What the trial runs of a plan showed at its steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rehearsal {
    /// How many there were.
    pub runs: usize,
    /// How many of them were within the tolerance. They chose the steps, so that flatters a little.
    pub within: usize,
    /// What the law's risk is multiplied by: their mean gap plus its standard error, over the
    /// forecast's mean, and at least 1.
    pub inflation: f64,
}

/// A plan's objective, with what is known, forecast and asked of it.
pub(super) struct Stage<'a> {
    pub(super) objective: &'a Objective,
    pub(super) problem: Problem<'a>,
    pub(super) analysis: &'a Analysis,
    pub(super) settings: &'a Settings,
    pub(super) outlook: &'a Outlook,
    pub(super) tolerance: f64,
    pub(super) seed: u64,
}

impl Stage<'_> {
    /// How many trial runs of these steps can be afforded, if enough can.
    pub(super) fn affordable_runs(&self, steps: u64) -> Option<usize> {
        let runs = (BUDGET / self.cost(steps)) as usize;
        (runs >= FEWEST_RUNS).then_some(runs.min(MOST_RUNS))
    }

    /// The mean gap of the fewest trial runs after these steps, if they can be afforded.
    pub(super) fn mean_gap(&self, steps: u64) -> Result<Option<f64>, Error> {
        if self.affordable_runs(steps).is_none() {
            return Ok(None);
        }
        let mut trials = self.begin(FEWEST_RUNS)?;
        let gaps = self.gaps_after(steps, &mut trials)?;
        Ok(Some(gaps.iter().sum::<f64>() / gaps.len() as f64))
    }

    /// The first steps, from those `by_law` on, at which the trial runs bear out a plan for a share
    /// `level` of runs.
    pub(super) fn rehearse(
        &self,
        runs: usize,
        by_law: u64,
        level: f64,
    ) -> Result<(u64, Rehearsal), Error> {
        let mut trials = self.begin(runs)?;
        let mut steps = by_law;
        loop {
            let rehearsal = self.judge(&self.gaps_after(steps, &mut trials)?, steps)?;
            let needed = self.steps_needed(rehearsal.inflation, steps, level);
            if needed == steps && is_met_often_enough(rehearsal, level) {
                return Ok((steps, rehearsal));
            }
            let next = needed.max(steps + steps.div_ceil(LEAST_EXTENSION));
            if runs as f64 * self.cost(next) > MOST_BUDGETS * BUDGET {
                return Err(Error::Limit(format!(
                    "the limit law asks for {by_law} steps, but after {steps} only {} of {runs} \
                     trial runs are within the tolerance, and longer ones would take too long",
                    rehearsal.within
                )));
            }
            steps = next;
        }
    }

    fn begin(&self, runs: usize) -> Result<Vec<Sgd<'_>>, Error> {
        let start = self.objective.start();
        let begin = |run| {
            let stream = Stream::numbered(self.seed, run);
            Ok(Sgd::new(self.problem, self.settings, &start, stream)?)
        };
        (0..runs as u64).map(begin).collect()
    }

    /// The numbers that one run reads.
    fn cost(&self, steps: u64) -> f64 {
        let rows = self.objective.data.labels.len() as f64;
        let tuples = steps as f64 * self.settings.batch as f64 + TUPLES_PER_ROW * rows;
        tuples * (2.0 * self.objective.dimension() as f64 + TUPLE_OVERHEAD)
    }

    fn gaps_after(&self, steps: u64, trials: &mut [Sgd<'_>]) -> Result<Vec<f64>, Error> {
        let gap_of = |sgd: &mut Sgd<'_>| {
            sgd.run(steps - sgd.steps())?;
            Ok(self.objective.value(&sgd.solution())? - self.analysis.minimum)
        };
        trials.par_iter_mut().map(gap_of).collect()
    }

    fn judge(&self, gaps: &[f64], steps: u64) -> Result<Rehearsal, Error> {
        let count = gaps.len() as f64;
        let mean = gaps.iter().sum::<f64>() / count;
        let squares: f64 = gaps.iter().map(|gap| (gap - mean).powi(2)).sum();
        let standard_error = (squares / (count - 1.0) / count).sqrt();
        let forecast = self.outlook.error(steps)?.excess_risk;
        Ok(Rehearsal {
            runs: gaps.len(),
            within: gaps.iter().filter(|&&gap| gap <= self.tolerance).count(),
            inflation: ((mean + standard_error) / forecast).max(1.0),
        })
    }

    /// The steps that the law asks for if its risk is so inflated, from `steps` to twice as many.
    fn steps_needed(&self, inflation: f64, steps: u64, level: f64) -> u64 {
        let is_enough = |steps| {
            self.outlook
                .is_within(self.tolerance / inflation, steps, level)
        };
        if is_enough(steps) {
            steps
        } else if is_enough(2 * steps) {
            bisect(steps, 2 * steps, is_enough)
        } else {
            2 * steps
        }
    }
}

fn is_met_often_enough(rehearsal: Rehearsal, level: f64) -> bool {
    let expected = level * rehearsal.runs as f64;
    let standard_error = (expected * (1.0 - level)).sqrt();
    rehearsal.within as f64 >= expected - SHORTFALL * standard_error
}
