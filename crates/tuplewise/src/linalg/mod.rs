//! Vectors, dense matrices and parallel sums. No other layer names the matrix library.

mod dense;
mod lanes;
mod nearest;
mod rounding;
mod vector;

pub(crate) use dense::{
    DMatrix, DVector, Eigen, Factor, add_outer_products, eigenvalues, gather, inverse_root,
    orthonormal_columns, quadratic_form, regular_inverse, without_negative_part,
};
pub(crate) use lanes::{LANES, in_lanes, longest_lane, sum_in_lanes};
pub(crate) use nearest::{Nearest, search};
pub(crate) use rounding::{
    LEAST_SIZE, Rounded, at_least, at_most, dot_of_sizes, norm_at_most, rounding,
};
pub(crate) use vector::{add_scaled, dispatch, dot, minus, norm, plus, prefetch_row, vectorized};
