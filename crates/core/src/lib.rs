//! Stochastic gradient descent on incomplete U-statistics.
//!
//! A [`Problem`] is the mean of a [`Kernel`] over the tuples of a [`TupleSpace`], plus a ridge
//! penalty. [`Sgd`] minimises it with gradients from a [`Sampler`]. The tuples are never stored,
//! so memory is linear in the rows however many tuples they form.
//!
//! ```
//! use tuplewise_core::{
//!     DenseRows, Loss, PairKernel, Problem, Product, Sample, Schedule, Settings, Sgd, Stream,
//! };
//!
//! // Rows 0 and 1 are positive; rows 2 to 4 are negative.
//! let rows = DenseRows::<f64>::from_values(&[2., 0., 1., 1., 0., 1., -1., 0., 0., -1.], 2)?;
//! let pairs = Product::new([Sample::new(0..2, 1), Sample::new(2..5, 1)])?;
//! let kernel = PairKernel::new(&rows, Loss::Logistic);
//! let problem = Problem::new(&pairs, &kernel)?.with_l2(0.1)?;
//!
//! let settings = Settings::new(Schedule::polynomial(1.0, 0.75, 0.0)?);
//! let mut sgd = Sgd::new(problem, &settings, &[0.0, 0.0], Stream::new(0))?;
//! sgd.run(1_000)?;
//! assert!(problem.objective(&sgd.theta())? < 0.5 * problem.objective(&[0.0, 0.0])?);
//! # Ok::<(), tuplewise_core::Error>(())
//! ```

mod constraint;
mod error;
mod kernel;
mod memory;
mod problem;
mod rows;
mod sampler;
mod sgd;
mod space;
mod sparse_rows;
mod stream;
mod symmetric;

pub use constraint::{Constraint, Region};
pub use error::Error;
pub use kernel::{
    Batch, ControlVariate, Coordinates, Curvature, CurvatureCheck, CurvatureFault, GradientCheck,
    Kernel, Loss, NotConvex, PairKernel, Plain, Rounding, SparseKernel, SparsePairKernel,
    TripletKernel, check_convexity, check_curvature, check_gradient,
};
pub use problem::{Estimate, Problem};
pub use rows::{DenseRows, Element};
pub use sampler::{Batches, MAX_BATCH, Sampler};
pub use sgd::{Averaging, Observer, Schedule, Settings, Sgd};
pub use space::{
    ClassTriplets, NeighbourTriplets, Neighbourhood, OrderedPairs, Product, ROW_WEIGHTS, Sample,
    Standing, Subsampling, Tier, TupleSpace,
};
pub use sparse_rows::SparseRows;
pub use stream::{Stream, replicate};
pub use symmetric::{pack_symmetric, symmetric_eigen, unpack_symmetric};
