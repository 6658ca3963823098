//! Trial runs of a plan, which measure what the limit law leaves out.
//!
//! The law takes every tuple's Hessian for Γ. Under long steps their differences add noise, and the
//! runs end about a fifth further from the minimum than it says.

use tuplewise_core::{Settings, Sgd, replicate};

use super::{analysis::Analysis, outlook::Outlook};
use crate::{error::Error, objective::Objective};

/// The trial runs read about this many numbers in all, which takes a few seconds.
const BUDGET: f64 = 1e10;
/// A tuple's draw and loss cost as much as reading so many numbers.
const TUPLE_OVERHEAD: f64 = 30.0;
/// The exact objective costs as much as drawing so many tuples for each row.
const TUPLES_PER_ROW: f64 = 4.0;
/// These give the mean gap to about a tenth, and a thirtieth.
const FEWEST_RUNS: usize = 12;
const MOST_RUNS: usize = 128;

/// What trial runs of a plan showed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rehearsal {
    /// How many there were.
    pub runs: usize,
    /// The steps of each: those that the law alone asks for.
    pub steps: u64,
    /// What the law's risk is multiplied by: their mean gap plus its standard error, over the
    /// forecast's mean, and at least 1.
    pub inflation: f64,
}

/// A plan's objective, with what is known and forecast of it.
pub(super) struct Stage<'a> {
    pub(super) objective: &'a Objective,
    pub(super) analysis: &'a Analysis,
    pub(super) settings: &'a Settings,
    pub(super) outlook: &'a Outlook,
    pub(super) seed: u64,
}

impl Stage<'_> {
    pub(super) fn rehearse(&self, steps: u64) -> Result<Rehearsal, Error> {
        let runs = self.affordable_runs(steps)?;
        let kernel = self.objective.kernel();
        let problem = self.objective.problem(&*kernel)?;
        let start = self.objective.start();
        let gaps = replicate(runs, self.seed, |stream| {
            let mut sgd = Sgd::new(problem, self.settings, &start, stream)?;
            sgd.run(steps)?;
            Ok::<_, Error>(self.objective.value(&sgd.solution())? - self.analysis.minimum)
        })?;

        let count = runs as f64;
        let mean = gaps.iter().sum::<f64>() / count;
        let squares: f64 = gaps.iter().map(|gap| (gap - mean).powi(2)).sum();
        let standard_error = (squares / (count - 1.0) / count).sqrt();
        let forecast = self.outlook.error(steps)?.excess_risk;
        Ok(Rehearsal {
            runs,
            steps,
            inflation: ((mean + standard_error) / forecast).max(1.0),
        })
    }

    fn affordable_runs(&self, steps: u64) -> Result<usize, Error> {
        let rows = self.objective.data.labels.len() as f64;
        let tuples = steps as f64 * self.settings.batch as f64 + TUPLES_PER_ROW * rows;
        let cost = tuples * (2.0 * self.objective.dimension() as f64 + TUPLE_OVERHEAD);
        match (BUDGET / cost) as usize {
            ..FEWEST_RUNS => Err(Error::Limit(
                "so many steps would take too long, so the confidence rests on the limit law alone"
                    .into(),
            )),
            runs => Ok(runs.min(MOST_RUNS)),
        }
    }
}
