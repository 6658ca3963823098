//! Vectors, dense matrices and parallel sums. No other layer names a matrix library.

mod cholesky;
mod dense;
mod eigen;
mod lanes;
mod nearest;
mod products;
mod rounding;
mod simd;
mod total;
mod vector;

pub(crate) use cholesky::{
    FACTORING_STEPS, Factor, inverse_root, is_positive_definite, regular_inverse,
};
pub(crate) use dense::{DMatrix, DVector, Factored, gather, quadratic_form};
pub(crate) use eigen::{Eigen, least_in_a_ball, positive_root, without_negative_part};
pub(crate) use lanes::{LANES, in_lanes, longest_lane, sum_in_lanes};
pub(crate) use nearest::{Nearest, search};
pub(crate) use products::{
    SymmetricSum, product, symmetric_product, transposed_product, triangular_product,
};
pub(crate) use rounding::{
    LEAST_SIZE, Rounded, at_least, at_most, dot_of_sizes, norm_at_most, rounding,
};
pub(crate) use simd::{VECTOR, add_combination, add_multiples, add_to_each, wide_dot, write_dots};
pub(crate) use total::Total;
pub(crate) use vector::{add_scaled, dispatch, dot, minus, norm, plus, prefetch_row, vectorized};
