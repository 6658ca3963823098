//! The pairwise loss of a linear score.

use super::{Batch, Curvature, Kernel, Loss, Rounding, accepts_rows, pair_simd};
use crate::{DenseRows, Element, Error, TupleSpace, rows::widest_vectors};

/// H((i, j); θ) = ℓ(θᵀ(x_i − x_j)): row i should score above row j.
///
/// Its batches run on the widest of AVX-512, AVX2, NEON and scalar code that the processor has.
#[derive(Clone, Copy, Debug)]
pub struct PairKernel<'a, T = f64> {
    rows: &'a DenseRows<T>,
    loss: Loss,
    arch: pulp::Arch,
}

impl<'a, T: Element> PairKernel<'a, T> {
    /// The given loss on pairs of `rows`.
    pub fn new(rows: &'a DenseRows<T>, loss: Loss) -> Self {
        Self {
            rows,
            loss,
            arch: widest_vectors(rows.stride()),
        }
    }

    /// z = x_i − x_j.
    fn difference(&self, pair: &[usize]) -> impl Iterator<Item = f64> + Clone + 'a {
        let (upper, lower) = (self.rows.row(pair[0]), self.rows.row(pair[1]));
        upper.iter().zip(lower).map(|(&a, &b)| a.into() - b.into())
    }

    fn margin(&self, theta: &[f64], pair: &[usize]) -> f64 {
        self.difference(pair)
            .zip(theta)
            .map(|(z, weight)| z * weight)
            .sum()
    }
}

impl<T: Element> Kernel for PairKernel<'_, T> {
    fn dimension(&self) -> usize {
        self.rows.features()
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        self.loss.value(self.margin(theta, pair))
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        let slope = self.loss.slope(self.margin(theta, pair));
        gradient
            .iter_mut()
            .zip(self.difference(pair))
            .for_each(|(out, z)| *out = slope * z);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        let (rows, loss) = (self.rows, self.loss);
        self.arch.dispatch(pair_simd::AddGradients {
            rows,
            loss,
            theta,
            batch,
            weight,
            sum,
        });
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        accepts_rows(space, 2, self.rows.rows())
    }

    fn rounding(&self, theta: &[f64]) -> Rounding {
        let longest = 2.0 * self.rows.longest();
        Rounding::of_margin(self.loss, theta, self.dimension(), longest)
    }

    fn is_proven(&self) -> bool {
        true
    }
}

impl<T: Element> Curvature for PairKernel<'_, T> {
    fn hessian(&self, theta: &[f64], pair: &[usize], hessian: &mut [f64]) {
        let curvature = self.loss.curvature(self.margin(theta, pair));
        let difference = self.difference(pair);
        for (row, a) in hessian
            .chunks_exact_mut(self.dimension())
            .zip(difference.clone())
        {
            row.iter_mut()
                .zip(difference.clone())
                .for_each(|(out, b)| *out = curvature * a * b);
        }
    }

    fn smoothness(&self, pair: &[usize]) -> f64 {
        self.loss.max_curvature() * self.difference(pair).map(|z| z * z).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::{Plain, Stream};

    /// The integration tests reach only the instruction set of the machine that runs them.
    #[test]
    fn the_scalar_fallback_matches_the_plain_path() {
        let mut stream = Stream::new(0);
        let values: Vec<f64> = (0..70).map(|_| 8.0 * stream.unit() - 4.0).collect();
        let rows = DenseRows::<f64>::from_values(&values, 7).unwrap();
        let pairs: Vec<usize> = (0..42).map(|_| stream.below(10) as usize).collect();
        for loss in [Loss::Logistic, Loss::Squared, Loss::SquaredHinge] {
            let scalar = PairKernel {
                rows: &rows,
                loss,
                arch: pulp::Arch::Scalar,
            };
            let [tuned, plain] = [&scalar as &dyn Kernel, &Plain(scalar)].map(|kernel| {
                let (mut sum, mut scratch) = ([0.0; 7], Vec::new());
                let mut batch = Batch::new(&pairs, 2, &mut scratch);
                kernel.add_gradients(&values[..7], &mut batch, 0.5, &mut sum);
                sum
            });
            assert_relative_eq!(&tuned[..], &plain[..], max_relative = 1e-12);
        }
    }
}
