//! Quadratic kernels that treat each coordinate apart, and so are cheap in many dimensions.

use tuplewise_core::{Batch, Curvature, Kernel, TupleSpace};

/// One coordinate's part of a tuple's kernel: `curvature`·(θ_k − `centre`)²/2.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    pub(crate) curvature: f64,
    pub(crate) centre: f64,
}

/// A sum of one [`Term`] for each coordinate, from a table of all tuples.
pub(crate) struct Separable {
    dimension: usize,
    /// A tuple's place in the table is its rows, read as digits in this base.
    base: usize,
    terms: Vec<Term>,
}

impl Separable {
    /// `term` takes a tuple and a coordinate.
    pub(crate) fn new(
        space: &dyn TupleSpace,
        dimension: usize,
        mut term: impl FnMut(&[usize], usize) -> Term,
    ) -> Self {
        let base = space.row_bound();
        let mut kernel = Self {
            dimension,
            base,
            terms: vec![Term::default(); base.pow(space.arity() as u32) * dimension],
        };
        space.for_each(&mut |tuple| {
            let first = kernel.place_of(tuple);
            for coordinate in 0..dimension {
                kernel.terms[first + coordinate] = term(tuple, coordinate);
            }
        });
        kernel
    }

    #[inline]
    fn place_of(&self, tuple: &[usize]) -> usize {
        self.dimension * tuple.iter().fold(0, |place, row| place * self.base + row)
    }

    #[inline]
    fn terms_of(&self, tuple: &[usize]) -> &[Term] {
        &self.terms[self.place_of(tuple)..][..self.dimension]
    }

    fn curvatures_of(&self, tuple: &[usize]) -> impl Iterator<Item = f64> {
        self.terms_of(tuple).iter().map(|term| term.curvature)
    }

    #[inline]
    fn add_gradient(&self, theta: &[f64], tuple: &[usize], weight: f64, sum: &mut [f64]) {
        for ((total, at), term) in sum.iter_mut().zip(theta).zip(self.terms_of(tuple)) {
            *total += weight * term.curvature * (at - term.centre);
        }
    }
}

impl Kernel for Separable {
    fn is_proven(&self) -> bool {
        true
    }

    fn dimension(&self) -> usize {
        self.dimension
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        let part = |(at, term): (&f64, &Term)| term.curvature * (at - term.centre).powi(2) / 2.0;
        theta.iter().zip(self.terms_of(tuple)).map(part).sum()
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.add_gradient(theta, tuple, 1.0, gradient);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        for tuple in batch.tuples() {
            self.add_gradient(theta, tuple, weight, sum);
        }
    }
}

impl Curvature for Separable {
    fn hessian(&self, _: &[f64], tuple: &[usize], hessian: &mut [f64]) {
        let diagonal = hessian.iter_mut().step_by(self.dimension + 1);
        for (entry, curvature) in diagonal.zip(self.curvatures_of(tuple)) {
            *entry = curvature;
        }
    }

    fn smoothness(&self, tuple: &[usize]) -> f64 {
        self.curvatures_of(tuple).fold(0.0, f64::max)
    }

    fn convexity(&self, tuple: &[usize]) -> f64 {
        self.curvatures_of(tuple).fold(f64::INFINITY, f64::min)
    }
}
