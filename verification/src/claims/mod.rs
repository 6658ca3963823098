//! The registry. Each claim's file has its statement, hypotheses, experiment and control.

mod averaging;
mod azuma;
mod certificate;
mod covariance;
mod deviation;
mod generalization;
mod intervals;
mod mean_bounds;
mod normality;
mod rate_c1;
mod rate_c2;
mod recursion;
mod risk_law;
mod unbiased;
mod uniform_deviation;
mod variance;

use tuplewise::Error;
use tuplewise_core::Stream;

use crate::{Effort, Outcome, lab::Lab};

/// One statement of the theory, and the experiment that tests it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Claim {
    /// Its name, as in `tuplewise verify --claim`.
    pub id: &'static str,
    /// What it says.
    pub statement: &'static str,
    /// What it assumes. Every built-in problem that it runs on is checked to meet this.
    pub hypotheses: &'static str,
    /// The wrong formula or algorithm that the same test must reject.
    pub control: &'static str,
    experiment: fn(&mut Lab) -> Result<(), Error>,
}

/// Every claim.
pub const CLAIMS: [Claim; 16] = [
    unbiased::CLAIM,
    variance::CLAIM,
    recursion::CLAIM,
    rate_c1::CLAIM,
    rate_c2::CLAIM,
    mean_bounds::CLAIM,
    covariance::CLAIM,
    normality::CLAIM,
    risk_law::CLAIM,
    azuma::CLAIM,
    deviation::CLAIM,
    uniform_deviation::CLAIM,
    generalization::CLAIM,
    averaging::CLAIM,
    certificate::CLAIM,
    intervals::CLAIM,
];

impl Claim {
    /// Runs the experiment. The result depends on the seed alone, not on the other claims or the threads.
    ///
    /// # Errors
    /// If a hypothesis fails on a built-in problem, which means that the library is broken.
    pub fn run(&self, effort: Effort, seed: u64) -> Result<Outcome, Error> {
        let stream = self.id.bytes().fold(0u64, |number, byte| {
            number.wrapping_mul(31).wrapping_add(byte.into())
        });
        let mut lab = Lab::new(effort, Stream::numbered(seed, stream));
        (self.experiment)(&mut lab)?;
        let text = vec![
            self.statement.into(),
            format!("Hypotheses: {} Control: {}", self.hypotheses, self.control),
        ];
        Ok(Outcome::new(self.id, text, lab))
    }
}
