//! The kernels of the built-in problems. Each owns its data.

use nalgebra::DMatrix;
use tuplewise_core::{Batch, Curvature, DenseRows, Kernel, Loss, PairKernel, TripletKernel};

/// H = h·(θ − c)ᵀA(θ − c)/2, where the centre c and the factor h depend on the tuple.
pub(crate) struct Quadratic {
    matrix: DMatrix<f64>,
    /// A's least and greatest eigenvalues.
    ends: [f64; 2],
    centre: Centre,
    /// By the tuple's first row, or empty for 1.
    factors: Vec<f64>,
}

/// Coordinate k of a tuple's centre.
type Centre = Box<dyn Fn(&[usize], usize) -> f64 + Send + Sync>;

impl Quadratic {
    pub(crate) fn new(
        matrix: DMatrix<f64>,
        centre: impl Fn(&[usize], usize) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let values = matrix.symmetric_eigenvalues();
        Self {
            ends: [values.min(), values.max()],
            matrix,
            centre: Box::new(centre),
            factors: Vec::new(),
        }
    }

    /// curvature·(θ − x)²/2 on the given points.
    pub(crate) fn scalar(curvature: f64, points: Vec<f64>) -> Self {
        Self::new(DMatrix::from_element(1, 1, curvature), move |tuple, _| {
            points[tuple[0]]
        })
    }

    pub(crate) fn with_factors(self, factors: Vec<f64>) -> Self {
        Self { factors, ..self }
    }

    fn factor(&self, tuple: &[usize]) -> f64 {
        self.factors.get(tuple[0]).copied().unwrap_or(1.0)
    }

    #[inline]
    fn add_gradient(&self, theta: &[f64], tuple: &[usize], weight: f64, sum: &mut [f64]) {
        for (k, column) in self.matrix.as_slice().chunks_exact(theta.len()).enumerate() {
            let pull = weight * self.factor(tuple) * (theta[k] - (self.centre)(tuple, k));
            sum.iter_mut()
                .zip(column)
                .for_each(|(out, entry)| *out += pull * entry);
        }
    }
}

impl Kernel for Quadratic {
    fn dimension(&self) -> usize {
        self.matrix.nrows()
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        let offset = |k: usize| theta[k] - (self.centre)(tuple, k);
        let terms = self
            .matrix
            .iter()
            .enumerate()
            .map(|(at, entry)| entry * offset(at / theta.len()) * offset(at % theta.len()));
        0.5 * self.factor(tuple) * terms.sum::<f64>()
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.add_gradient(theta, tuple, 1.0, gradient);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        batch
            .tuples()
            .for_each(|tuple| self.add_gradient(theta, tuple, weight, sum));
    }
}

impl Curvature for Quadratic {
    fn hessian(&self, _: &[f64], tuple: &[usize], hessian: &mut [f64]) {
        hessian
            .iter_mut()
            .zip(self.matrix.iter())
            .for_each(|(out, entry)| *out = self.factor(tuple) * entry);
    }

    fn smoothness(&self, tuple: &[usize]) -> f64 {
        self.factor(tuple) * self.ends[1]
    }

    fn convexity(&self, tuple: &[usize]) -> f64 {
        self.factor(tuple) * self.ends[0]
    }
}

/// The production kernels with the logistic loss.
pub(crate) enum Logistic {
    /// The pair loss, summed over each two neighbouring rows of a tuple.
    Chain(DenseRows<f64>),
    Triplets(DenseRows<f64>),
}

impl Logistic {
    /// Adds up `part` over the production kernel's tuples within `tuple`.
    fn sum(&self, tuple: &[usize], mut part: impl FnMut(&dyn Curvature, &[usize]) -> f64) -> f64 {
        match self {
            Self::Chain(rows) => tuple
                .windows(2)
                .map(|pair| part(&PairKernel::new(rows, Loss::Logistic), pair))
                .sum(),
            Self::Triplets(rows) => part(&TripletKernel::new(rows, Loss::Logistic), tuple),
        }
    }

    fn add_up(
        &self,
        tuple: &[usize],
        out: &mut [f64],
        write: impl Fn(&dyn Curvature, &[usize], &mut [f64]),
    ) {
        let mut one = vec![0.0; out.len()];
        self.sum(tuple, |kernel, part| {
            write(kernel, part, &mut one);
            out.iter_mut()
                .zip(&mut one)
                .for_each(|(out, term)| *out += std::mem::take(term));
            0.0
        });
    }
}

impl Kernel for Logistic {
    fn dimension(&self) -> usize {
        match self {
            Self::Chain(rows) => rows.features(),
            Self::Triplets(rows) => TripletKernel::new(rows, Loss::Logistic).dimension(),
        }
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        self.sum(tuple, |kernel, part| kernel.value(theta, part))
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.add_up(tuple, gradient, |kernel, part, out| {
            kernel.gradient(theta, part, out)
        });
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        match self {
            Self::Triplets(rows) => {
                TripletKernel::new(rows, Loss::Logistic).add_gradients(theta, batch, weight, sum)
            }
            Self::Chain(rows) if batch.tuples().all(|tuple| tuple.len() == 2) => {
                PairKernel::new(rows, Loss::Logistic).add_gradients(theta, batch, weight, sum);
            }
            Self::Chain(rows) => {
                let pairs: Vec<usize> = batch
                    .tuples()
                    .flat_map(|tuple| tuple.windows(2).flatten())
                    .copied()
                    .collect();
                PairKernel::new(rows, Loss::Logistic).add_gradients(
                    theta,
                    &mut Batch::new(&pairs, 2, &mut Vec::new()),
                    weight,
                    sum,
                );
            }
        }
    }
}

impl Curvature for Logistic {
    fn hessian(&self, theta: &[f64], tuple: &[usize], hessian: &mut [f64]) {
        self.add_up(tuple, hessian, |kernel, part, out| {
            kernel.hessian(theta, part, out)
        });
    }

    fn smoothness(&self, tuple: &[usize]) -> f64 {
        self.sum(tuple, |kernel, part| kernel.smoothness(part))
    }
}
