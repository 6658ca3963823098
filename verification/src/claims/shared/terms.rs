//! Proposition 1 for a built-in problem, by enumeration.

use nalgebra::DMatrix;
use tuplewise::{Error, Sampler};
use tuplewise_core::Batches;
use tuplewise_theory::Decomposition;

use super::gradient::tuple_gradient;
use crate::problems::BuiltIn;

/// Hoeffding's decomposition of a problem's gradients at θ*.
pub(crate) struct Terms<'a> {
    pub(crate) problem: &'a BuiltIn,
    samples: usize,
    pub(crate) decomposition: Decomposition,
}

impl<'a> Terms<'a> {
    /// `sizes` are the rows in each sample. A single one has degree 2, and each of several degree 1.
    pub(crate) fn new(problem: &'a BuiltIn, sizes: &[usize]) -> Result<Self, Error> {
        let kernel = problem.problem()?.kernel();
        let gradient = |tuple: &[usize]| tuple_gradient(kernel, &problem.analysis.minimizer, tuple);
        let decomposition = match sizes {
            &[size] => Decomposition::pairs(size, gradient)?,
            _ => Decomposition::crossed(sizes, |positions| gradient(&rows_at(positions, sizes)))?,
        };
        Ok(Self {
            problem,
            samples: sizes.len(),
            decomposition,
        })
    }

    /// Σ, for a sampler with a budget of `batch` tuples.
    pub(crate) fn covariance(&self, sampler: Sampler, batch: usize) -> Result<DMatrix<f64>, Error> {
        let terms = &self.decomposition;
        let batches = Batches::new(self.problem.problem()?.space(), sampler, batch)?;
        Ok(match (sampler, batches.subsample_size()) {
            (_, Some(size)) => terms.complete(&vec![size; self.samples])?,
            (Sampler::WithoutReplacement, _) => terms.without_replacement(batch as u64)?,
            (Sampler::Bernoulli, _) => terms.bernoulli(batch as u64)?,
            _ => terms.incomplete(batch as u64)?,
        })
    }
}

/// The rows at these positions within consecutive samples.
fn rows_at(positions: &[usize], sizes: &[usize]) -> Vec<usize> {
    let mut rows = Vec::with_capacity(positions.len());
    let mut first_row = 0;
    for (position, size) in positions.iter().zip(sizes) {
        rows.push(first_row + position);
        first_row += size;
    }
    rows
}
