//! Proposition 1: the exact covariance of each gradient estimator, given the data.

use nalgebra::{DMatrix, DVector};

use crate::error::{Error, at_least_one, in_range, same_size};
use crate::input::Input;

/// The most numbers that a decomposition by enumeration keeps.
const MAX_CELLS: f64 = 1e8;

/// One sample's size n_k, and the d_k rows that a tuple takes from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleShape {
    pub(crate) size: usize,
    pub(crate) degree: usize,
}

impl SampleShape {
    /// A sample of `size` rows and the given `degree`.
    ///
    /// # Errors
    /// Unless 1 ≤ `degree` ≤ `size`.
    pub fn new(size: usize, degree: usize) -> Result<Self, Error> {
        let allowed = (1..=size).contains(&degree);
        in_range(
            "a degree",
            degree as f64,
            "from 1 to the sample's size",
            allowed,
        )?;
        Ok(Self { size, degree })
    }

    /// The weight, in the variance of a complete subsample of m rows, of a Hoeffding term that
    /// depends on c rows of this sample: C(d,c)²·C(n−m,c) / (C(m,c)·C(n−c,c)).
    fn weight(self, subsample: usize, order: usize) -> f64 {
        if order > self.size - subsample {
            return 0.0;
        }
        binomial(self.degree, order).powi(2) * binomial(self.size - subsample, order)
            / (binomial(subsample, order) * binomial(self.size - order, order))
    }
}

/// Hoeffding's decomposition of the N tuple gradients: their mean, plus orthogonal terms that
/// each depend on c_k rows of sample k. The terms' second moments give every estimator's covariance.
///
/// ```
/// use tuplewise_theory::{DVector, Decomposition};
///
/// let gradient = |pair: &[usize]| DVector::from_element(1, (pair[0] + pair[1]) as f64);
/// let terms = Decomposition::crossed(&[50, 50], gradient)?;
/// // At equal cost, 25 sampled pairs beat all pairs of 5 rows by 5.
/// assert!(4.0 * terms.incomplete(25)?.trace() < terms.complete(&[5, 5])?.trace());
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Decomposition {
    samples: Vec<SampleShape>,
    mean: DVector<f64>,
    terms: Vec<(Vec<usize>, DMatrix<f64>)>,
}

impl Decomposition {
    /// From the mean gradient and, for each order (c_1, …, c_K), the mean outer product of the
    /// term of that order. Orders left out count as zero.
    ///
    /// # Errors
    /// If sizes disagree, an order passes its degree, or a number is not finite.
    pub fn new(
        samples: Vec<SampleShape>,
        mean: DVector<f64>,
        terms: Vec<(Vec<usize>, DMatrix<f64>)>,
    ) -> Result<Self, Error> {
        at_least_one("the number of samples", samples.len() as u64)?;
        in_range("the mean gradient", mean.norm(), "finite", true)?;
        for (orders, moment) in &terms {
            same_size(
                "the number of orders in a term",
                orders.len(),
                samples.len(),
            )?;
            same_size("the height of a term", moment.nrows(), mean.len())?;
            same_size("the width of a term", moment.ncols(), mean.len())?;
            in_range("a term", moment.norm(), "finite", true)?;
            at_least_one(
                "the total order of a term",
                orders.iter().any(|&c| c > 0).into(),
            )?;
            for (&order, sample) in orders.iter().zip(&samples) {
                in_range(
                    "an order",
                    order as f64,
                    "at most the degree",
                    order <= sample.degree,
                )?;
            }
        }
        Ok(Self {
            samples,
            mean,
            terms,
        })
    }

    /// By enumeration, for samples of the given `sizes` with one row from each. `gradient` takes
    /// a position in each sample.
    ///
    /// # Errors
    /// If a sample is empty, the gradients differ in length, or the marginal means would hold
    /// over 1e8 numbers.
    pub fn crossed(
        sizes: &[usize],
        gradient: impl Fn(&[usize]) -> DVector<f64>,
    ) -> Result<Self, Error> {
        let samples = sizes
            .iter()
            .map(|&n| SampleShape::new(n, 1))
            .collect::<Result<_, _>>()?;
        at_least_one("the number of samples", sizes.len() as u64)?;
        let origin = gradient(&vec![0; sizes.len()]);
        let (q, count) = (
            origin.len(),
            sizes.iter().map(|&n| n as f64).product::<f64>(),
        );
        let cells =
            (sizes.iter().map(|&n| n as f64 + 1.0).product::<f64>() - count) * q.max(1) as f64;
        in_range(
            "the size of the marginal means",
            cells,
            "at most 1e8",
            cells <= MAX_CELLS,
        )?;

        // A set of samples is a bit mask. Its table sums the gradients over the other samples.
        let all = (1usize << sizes.len()) - 1;
        let members = |set: usize| (0..sizes.len()).filter(move |k| set >> k & 1 == 1);
        let table = |set| DMatrix::zeros(q, members(set).map(|k| sizes[k]).product());
        let mut tables: Vec<DMatrix<f64>> = (0..all).map(table).collect();
        let (mut whole, mut tuple) = (DMatrix::zeros(q, q), vec![0; sizes.len()]);
        loop {
            let value = shifted(gradient(&tuple), &origin)?;
            whole.ger(count.recip(), &value, &value, 1.0);
            for (set, table) in tables.iter_mut().enumerate() {
                let cell = members(set).fold(0, |cell, k| cell * sizes[k] + tuple[k]);
                table.column_mut(cell).axpy(1.0, &value, 1.0);
            }
            let Some(k) = (0..sizes.len()).find(|&k| tuple[k] + 1 < sizes[k]) else {
                break;
            };
            tuple[..k].fill(0);
            tuple[k] += 1;
        }

        // The second moment of a set's marginal mean is the sum of the terms of its subsets.
        let moment = |t: &DMatrix<f64>| t * t.transpose() * (t.ncols() as f64 / (count * count));
        let mut moments: Vec<_> = tables.iter().map(moment).chain([whole]).collect();
        for k in 0..sizes.len() {
            for set in (0..=all).filter(|set| set >> k & 1 == 1) {
                moments[set] = &moments[set] - &moments[set - (1 << k)];
            }
        }
        let orders = |set: usize| (0..sizes.len()).map(|k| set >> k & 1).collect();
        let terms = moments
            .into_iter()
            .enumerate()
            .skip(1)
            .map(|(set, m)| (orders(set), m));
        Self::new(
            samples,
            origin + tables[0].column(0) / count,
            terms.collect(),
        )
    }

    /// By enumeration, for the pairs i < j of one sample of `size` rows.
    ///
    /// # Errors
    /// If `size` is under 4, the gradients differ in length, or the rows' means would hold over
    /// 1e8 numbers.
    pub fn pairs(size: usize, gradient: impl Fn(&[usize]) -> DVector<f64>) -> Result<Self, Error> {
        let n = in_range("the sample's size", size as f64, "at least 4", size >= 4)?;
        let origin = gradient(&[0, 1]);
        let (q, count) = (origin.len(), binomial(size, 2));
        let cells = n * q as f64;
        in_range(
            "the size of the marginal means",
            cells,
            "at most 1e8",
            cells <= MAX_CELLS,
        )?;
        let (mut sums, mut whole) = (DMatrix::zeros(q, size), DMatrix::zeros(q, q));
        for j in 1..size {
            for i in 0..j {
                let value = shifted(gradient(&[i, j]), &origin)?;
                whole.ger(count.recip(), &value, &value, 1.0);
                sums.column_mut(i).axpy(1.0, &value, 1.0);
                sums.column_mut(j).axpy(1.0, &value, 1.0);
            }
        }
        let mean = sums.column_mean() / (n - 1.0);
        let effects = sums.map_with_location(|k, _, sum| (sum - (n - 1.0) * mean[k]) / (n - 2.0));
        let first = &effects * effects.transpose() / n;
        let second = whole - &mean * mean.transpose() - &first * (2.0 * (n - 2.0) / (n - 1.0));
        let samples = vec![SampleShape::new(size, 2)?];
        Self::new(
            samples,
            origin + mean,
            vec![(vec![1], first), (vec![2], second)],
        )
    }

    /// The number of tuples, N.
    pub fn tuples(&self) -> f64 {
        self.samples
            .iter()
            .map(|sample| binomial(sample.size, sample.degree))
            .product()
    }

    /// The number of tuples within subsamples of these sizes.
    pub(crate) fn tuples_within(&self, subsamples: &[usize]) -> f64 {
        let choices = |(sample, &size): (&SampleShape, &usize)| binomial(size, sample.degree);
        self.samples.iter().zip(subsamples).map(choices).product()
    }

    /// f̄, the mean gradient.
    pub fn mean(&self) -> &DVector<f64> {
        &self.mean
    }

    /// The covariance of the mean over all tuples of subsamples of the given sizes, drawn without
    /// replacement. It falls like 1/m in the subsample size m, not in the number of tuples.
    ///
    /// # Errors
    /// Unless there is one size for each sample, from its degree to its size.
    pub fn complete(&self, subsamples: &[usize]) -> Result<DMatrix<f64>, Error> {
        same_size(
            "the number of subsamples",
            subsamples.len(),
            self.samples.len(),
        )?;
        for (&m, sample) in subsamples.iter().zip(&self.samples) {
            let allowed = (sample.degree..=sample.size).contains(&m);
            in_range(
                "a subsample",
                m as f64,
                "from the degree to the sample's size",
                allowed,
            )?;
        }
        let zero = DMatrix::zeros(self.mean.len(), self.mean.len());
        Ok(self.terms.iter().fold(zero, |sum, (orders, moment)| {
            let weights = self.samples.iter().zip(subsamples).zip(orders);
            sum + moment
                * weights
                    .map(|((sample, &m), &c)| sample.weight(m, c))
                    .product::<f64>()
        }))
    }

    /// Σ₁/B: the covariance of the mean of B tuples drawn with replacement.
    ///
    /// # Errors
    /// If `batch` is 0.
    pub fn incomplete(&self, batch: u64) -> Result<DMatrix<f64>, Error> {
        // A subsample of d_k rows from each sample is one uniform tuple.
        let degrees: Vec<usize> = self.samples.iter().map(|sample| sample.degree).collect();
        Ok(self.complete(&degrees)? / at_least_one(Input::Batch.name(), batch)?)
    }

    /// (Σ₁/B)·(N−B)/(N−1): the covariance of the mean of B distinct tuples.
    ///
    /// # Errors
    /// Unless 1 ≤ B ≤ N.
    pub fn without_replacement(&self, batch: u64) -> Result<DMatrix<f64>, Error> {
        let left = self.tuples() - self.distinct(batch)?;
        Ok(self.incomplete(batch)? * (left / (self.tuples() - 1.0).max(1.0)))
    }

    /// (1 − B/N)·(Σ₁ + f̄f̄ᵀ)/B: the covariance of a Bernoulli sample's sum over B.
    ///
    /// # Errors
    /// Unless 1 ≤ B ≤ N.
    pub fn bernoulli(&self, batch: u64) -> Result<DMatrix<f64>, Error> {
        let size = self.distinct(batch)?;
        let moment = self.incomplete(batch)? + &self.mean * self.mean.transpose() / size;
        Ok(moment * (1.0 - size / self.tuples()))
    }

    fn distinct(&self, batch: u64) -> Result<f64, Error> {
        let allowed = (1.0..=self.tuples()).contains(&(batch as f64));
        in_range(
            Input::Batch.name(),
            batch as f64,
            "from 1 to the number of tuples",
            allowed,
        )
    }
}

/// Moments are taken about one of the gradients, so that a large mean does not swamp them.
fn shifted(value: DVector<f64>, origin: &DVector<f64>) -> Result<DVector<f64>, Error> {
    same_size("the length of a gradient", value.len(), origin.len())?;
    Ok(value - origin)
}

fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |count, i| count * (n - i) as f64 / (i + 1) as f64)
}
