//! What one tuple costs at θ.

mod check;
mod control_variate;
mod loss;
mod pair;
mod pair_simd;
mod rounding;
mod sparse;
mod triplet;

pub use check::{
    CurvatureCheck, CurvatureFault, GradientCheck, NotConvex, check_convexity, check_curvature,
    check_gradient,
};
pub use control_variate::ControlVariate;
pub use loss::Loss;
pub use pair::PairKernel;
pub use rounding::Rounding;
pub use sparse::{Coordinates, SparseKernel, SparsePairKernel};
pub use triplet::TripletKernel;

use crate::{Error, TupleSpace, error::same_size};

/// The loss H(tuple; θ) of one tuple of row numbers. The kernel holds the data that they index.
///
/// Three methods make a kernel; [`check_gradient`] tests that they agree.
///
/// ```
/// use tuplewise_core::Kernel;
///
/// /// Minimised at the sample variance.
/// struct Variance(Vec<f64>);
///
/// impl Kernel for Variance {
///     fn dimension(&self) -> usize {
///         1
///     }
///     fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
///         (theta[0] - (self.0[pair[0]] - self.0[pair[1]]).powi(2) / 2.0).powi(2) / 2.0
///     }
///     fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
///         gradient[0] = theta[0] - (self.0[pair[0]] - self.0[pair[1]]).powi(2) / 2.0;
///     }
/// }
/// ```
pub trait Kernel: Sync {
    /// The length of θ.
    fn dimension(&self) -> usize;

    /// H(tuple; θ).
    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64;

    /// Writes ∇H(tuple; θ) into `gradient`, which arrives filled with zeros.
    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]);

    /// Adds `weight` times the gradient of each tuple of the batch to `sum`.
    ///
    /// This is what SGD calls. Override it for speed, and test it against [`Plain`].
    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        for tuple in batch.tuples() {
            let one = batch.scratch(sum.len());
            one.fill(0.0);
            self.gradient(theta, tuple, one);
            sum.iter_mut()
                .zip(one)
                .for_each(|(total, term)| *total += weight * *term);
        }
    }

    /// Writes the value of each tuple in `rows`, which holds them one after another.
    ///
    /// This is what sums over many tuples call. Override it if a call is dear and a tuple cheap.
    fn each_value(&self, theta: &[f64], rows: &[usize], arity: usize, values: &mut [f64]) {
        for (tuple, value) in rows.chunks_exact(arity).zip(values) {
            *value = self.value(theta, tuple);
        }
    }

    /// The same for the gradients, one after another. They arrive filled with zeros.
    fn each_gradient(&self, theta: &[f64], rows: &[usize], arity: usize, gradients: &mut [f64]) {
        let gradients = gradients.chunks_exact_mut(theta.len());
        for (tuple, gradient) in rows.chunks_exact(arity).zip(gradients) {
            self.gradient(theta, tuple, gradient);
        }
    }

    /// This kernel's sparse form, which SGD prefers unless it must precondition or project on
    /// the cone. The default has none.
    fn sparse(&self) -> Option<&dyn SparseKernel> {
        None
    }

    /// Checks, once, that this kernel can read every tuple of `space`.
    ///
    /// # Errors
    /// The mismatch. The default accepts any space.
    fn accepts(&self, _space: &dyn TupleSpace) -> Result<(), Error> {
        Ok(())
    }

    /// How far any tuple's value and gradient at `theta` can be from the true ones. The default
    /// takes them as exact.
    fn rounding(&self, _theta: &[f64]) -> Rounding {
        Rounding::default()
    }

    /// Whether there is a proof that this kernel is convex, and that its derivatives and its bounds
    /// are right. Otherwise they are probed, and what rests on them is marked as assumed.
    fn is_proven(&self) -> bool {
        false
    }
}

/// [`Kernel::accepts`] for a kernel that reads `arity` rows of a table of `rows`.
fn accepts_rows(space: &dyn TupleSpace, arity: usize, rows: usize) -> Result<(), Error> {
    same_size("the number of rows in a tuple", space.arity(), arity)?;
    if space.row_bound() > rows {
        return Err(Error::RowOutOfRange {
            row: space.row_bound() - 1,
            rows,
        });
    }
    Ok(())
}

/// A kernel's second derivatives, which the theory needs and SGD does not.
///
/// [`check_curvature`] tests all three methods.
pub trait Curvature: Kernel {
    /// Writes ∇²H(tuple; θ), row by row, into `hessian`, which arrives filled with zeros.
    fn hessian(&self, theta: &[f64], tuple: &[usize], hessian: &mut [f64]);

    /// A bound, over all θ, on the largest eigenvalue of this tuple's Hessian.
    /// Its maximum over the tuples is the paper's l.
    fn smoothness(&self, tuple: &[usize]) -> f64;

    /// A lower bound, over all θ, on the least eigenvalue of this tuple's Hessian.
    /// Its minimum over the tuples is μ. The default, 0, says that the kernel is convex.
    fn convexity(&self, _tuple: &[usize]) -> f64 {
        0.0
    }
}

/// The tuples of one step, a view of those that follow, and working memory.
#[derive(Debug)]
pub struct Batch<'a> {
    /// This batch's rows, then the rows of later batches.
    rows: &'a [usize],
    length: usize,
    arity: usize,
    scratch: &'a mut Vec<f64>,
}

impl<'a> Batch<'a> {
    /// A batch of the whole tuples in `rows`, with `arity` rows in each.
    pub fn new(rows: &'a [usize], arity: usize, scratch: &'a mut Vec<f64>) -> Self {
        let arity = arity.max(1);
        Self::with_upcoming(rows, rows.len() - rows.len() % arity, arity, scratch)
    }

    pub(crate) fn with_upcoming(
        rows: &'a [usize],
        length: usize,
        arity: usize,
        scratch: &'a mut Vec<f64>,
    ) -> Self {
        Self {
            rows,
            length,
            arity,
            scratch,
        }
    }

    /// The tuples.
    pub fn tuples(&self) -> std::slice::ChunksExact<'a, usize> {
        self.rows().chunks_exact(self.arity)
    }

    /// The rows of the tuples, one tuple after another.
    pub fn rows(&self) -> &'a [usize] {
        &self.rows[..self.length]
    }

    /// The rows of this batch, followed by some that later steps will read, for prefetching.
    pub fn rows_and_upcoming(&self) -> &'a [usize] {
        self.rows
    }

    /// Working memory of arbitrary content. It is kept between steps, so only growth allocates.
    pub fn scratch(&mut self, length: usize) -> &mut [f64] {
        if self.scratch.len() < length {
            self.scratch.resize(length, 0.0);
        }
        &mut self.scratch[..length]
    }
}

/// A kernel taken one tuple at a time: the reference for a tuned [`Kernel::add_gradients`].
#[derive(Clone, Copy, Debug)]
pub struct Plain<K>(pub K);

impl<K: Kernel> Kernel for Plain<K> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        self.0.value(theta, tuple)
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.0.gradient(theta, tuple, gradient);
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        self.0.accepts(space)
    }

    fn rounding(&self, theta: &[f64]) -> Rounding {
        self.0.rounding(theta)
    }

    fn is_proven(&self) -> bool {
        self.0.is_proven()
    }
}
