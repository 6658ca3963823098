//! Σ, the covariance at θ* of a step's gradient, for each sampler.

use tuplewise_core::{Batch, Batches, Problem, Sampler, Stream};
use tuplewise_theory::{Decomposition, SampleShape};

use super::analysis::Analysis;
use crate::{
    error::Error,
    linalg::{DMatrix, DVector, without_negative_part},
};

/// An estimate takes about this many multiplications, within these counts of batches.
const BUDGET: f64 = 5e8;
const FEWEST_BATCHES: f64 = 30.0;
const MOST_BATCHES: f64 = 65_536.0;

/// The noise in one sampler's gradient at θ*.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepNoise {
    /// Σ.
    pub covariance: DMatrix<f64>,
    /// The tuples in a step, on average.
    pub tuples: f64,
    /// `None` if Σ is exact. If it is estimated from batches, the standard error of its trace, as a
    /// share of it.
    pub standard_error: Option<f64>,
    /// Whether every gradient is a plain mean of some tuples' gradients, as the bounds need.
    pub is_plain_mean: bool,
}

impl StepNoise {
    fn exact(covariance: DMatrix<f64>, tuples: f64, is_plain_mean: bool) -> Self {
        Self {
            covariance,
            tuples,
            standard_error: None,
            is_plain_mean,
        }
    }
}

impl Analysis {
    /// The noise of a `sampler` with a budget of `batch` tuples, on the `problem` that was analysed.
    ///
    /// It is exact, except for the complete sampler on triplets or on a kernel of your own.
    ///
    /// # Errors
    /// If the problem's tuples cannot be drawn in this way.
    pub fn step_noise(
        &self,
        problem: &Problem<'_>,
        sampler: Sampler,
        batch: usize,
    ) -> Result<StepNoise, Error> {
        let space = problem.space();
        let batches = Batches::new(space, sampler, batch)?;
        let whole_tuples = || self.tuples_as_a_sample(space.count());
        let (covariance, is_plain_mean) = match sampler {
            Sampler::Incomplete => return Ok(self.incomplete_noise(batch)),
            Sampler::WithoutReplacement => {
                (whole_tuples()?.without_replacement(batch as u64)?, true)
            }
            Sampler::Bernoulli => (whole_tuples()?.bernoulli(batch as u64)?, false),
            Sampler::Complete => return self.complete_noise(problem, batches),
            _ => return Ok(self.estimate(problem, batches, false)),
        };
        Ok(StepNoise::exact(covariance, batch as f64, is_plain_mean))
    }

    fn complete_noise(
        &self,
        problem: &Problem<'_>,
        batches: Batches<'_>,
    ) -> Result<StepNoise, Error> {
        let subsampling = problem.space().subsampling()?;
        let is_plain_mean = subsampling.has_fixed_count();
        let (Some(terms), Some(size)) = (&self.pair_terms, batches.subsample_size()) else {
            return Ok(self.estimate(problem, batches, is_plain_mean));
        };
        let sizes = vec![size; subsampling.sample_sizes().len()];
        let covariance = without_negative_part(&terms.complete(&sizes)?);
        Ok(StepNoise::exact(
            covariance,
            batches.divisor(),
            is_plain_mean,
        ))
    }

    pub(super) fn incomplete_noise(&self, batch: usize) -> StepNoise {
        StepNoise::exact(&self.noise / batch as f64, batch as f64, true)
    }

    /// A sampler that draws whole tuples sees them as one sample of degree 1.
    fn tuples_as_a_sample(&self, count: u128) -> Result<Decomposition, Error> {
        let sample = SampleShape::new(count.try_into().unwrap_or(usize::MAX), 1)?;
        let terms = vec![(vec![1], self.noise.clone())];
        Ok(Decomposition::new(
            vec![sample],
            self.mean_gradient.clone(),
            terms,
        )?)
    }

    /// The mean outer product of the centred gradients of many batches, always the same ones.
    fn estimate(
        &self,
        problem: &Problem<'_>,
        mut batches: Batches<'_>,
        is_plain_mean: bool,
    ) -> StepNoise {
        let theta = &self.minimizer;
        let side = theta.len();
        let arity = problem.space().arity();
        let cost = (batches.divisor() * arity as f64 + side as f64) * side as f64;
        let draws = (BUDGET / cost).clamp(FEWEST_BATCHES, MOST_BATCHES).floor();

        let mut stream = Stream::new(0);
        let mut rows = Vec::new();
        let mut scratch = Vec::new();
        let mut covariance = DMatrix::zeros(side, side);
        let mut mean_fourth_power = 0.0;
        for _ in 0..draws as usize {
            rows.clear();
            batches.append(&mut stream, &mut rows);
            let mut batch = Batch::new(&rows, arity, &mut scratch);
            let mut centred: DVector<f64> = -&self.mean_gradient;
            let weight = batches.divisor().recip();
            problem
                .kernel()
                .add_gradients(theta, &mut batch, weight, centred.as_mut_slice());
            covariance.ger(draws.recip(), &centred, &centred, 1.0);
            mean_fourth_power += centred.norm_squared().powi(2) / draws;
        }
        // Without noise this is 0/0, and `max` leaves 0.
        let spread = (mean_fourth_power / covariance.trace().powi(2) - 1.0).max(0.0);
        StepNoise {
            covariance,
            tuples: batches.divisor(),
            standard_error: Some((spread / draws).sqrt()),
            is_plain_mean,
        }
    }
}
