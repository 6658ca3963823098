//! Quadratic kernels, on which the moments of SGD have an exact recursion.

use nalgebra::DMatrix;
use tuplewise_core::{Batch, Curvature, Kernel};

/// H = h·(θ − c)ᵀA(θ − c)/2, where the centre c and the factor h depend on the tuple.
pub(crate) struct Quadratic {
    /// A.
    matrix: DMatrix<f64>,
    least_eigenvalue: f64,
    greatest_eigenvalue: f64,
    centre: Centre,
    /// By the tuple's first row, or empty for 1.
    factors: Vec<f64>,
}

/// The given coordinate of a tuple's centre.
type Centre = Box<dyn Fn(&[usize], usize) -> f64 + Send + Sync>;

impl Quadratic {
    pub(crate) fn new(
        matrix: DMatrix<f64>,
        centre: impl Fn(&[usize], usize) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let eigenvalues = matrix.symmetric_eigenvalues();
        Self {
            matrix,
            least_eigenvalue: eigenvalues.min(),
            greatest_eigenvalue: eigenvalues.max(),
            centre: Box::new(centre),
            factors: Vec::new(),
        }
    }

    /// curvature·(θ − x)²/2 on the given points.
    pub(crate) fn scalar(curvature: f64, points: Vec<f64>) -> Self {
        let matrix = DMatrix::from_element(1, 1, curvature);
        Self::new(matrix, move |tuple, _| points[tuple[0]])
    }

    pub(super) fn with_factors(self, factors: Vec<f64>) -> Self {
        Self { factors, ..self }
    }

    /// h.
    fn factor(&self, tuple: &[usize]) -> f64 {
        self.factors.get(tuple[0]).copied().unwrap_or(1.0)
    }

    /// One coordinate of θ − c.
    #[inline]
    fn offset(&self, theta: &[f64], tuple: &[usize], coordinate: usize) -> f64 {
        theta[coordinate] - (self.centre)(tuple, coordinate)
    }

    #[inline]
    fn add_gradient(&self, theta: &[f64], tuple: &[usize], weight: f64, sum: &mut [f64]) {
        let columns = self.matrix.as_slice().chunks_exact(theta.len());
        for (coordinate, column) in columns.enumerate() {
            let pull = weight * self.factor(tuple) * self.offset(theta, tuple, coordinate);
            for (total, entry) in sum.iter_mut().zip(column) {
                *total += pull * entry;
            }
        }
    }
}

impl Kernel for Quadratic {
    fn is_proven(&self) -> bool {
        true
    }

    fn dimension(&self) -> usize {
        self.matrix.nrows()
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        let mut form = 0.0;
        for column in 0..theta.len() {
            for row in 0..theta.len() {
                form += self.matrix[(row, column)]
                    * self.offset(theta, tuple, column)
                    * self.offset(theta, tuple, row);
            }
        }
        0.5 * self.factor(tuple) * form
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

impl Curvature for Quadratic {
    fn hessian(&self, _: &[f64], tuple: &[usize], hessian: &mut [f64]) {
        for (out, entry) in hessian.iter_mut().zip(&self.matrix) {
            *out = self.factor(tuple) * entry;
        }
    }

    fn smoothness(&self, tuple: &[usize]) -> f64 {
        self.factor(tuple) * self.greatest_eigenvalue
    }

    fn convexity(&self, tuple: &[usize]) -> f64 {
        self.factor(tuple) * self.least_eigenvalue
    }
}
