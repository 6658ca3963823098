//! Inverses of positive definite matrices.

use faer::{
    MatMut, Par, Side,
    linalg::{
        solvers::{DenseSolveCore, Llt, Solve},
        triangular_solve::solve_upper_triangular_in_place,
    },
};

use super::dense::{DMatrix, owned, view, view_mut};

/// The shares of its diagonal that are added to a singular matrix, each a hundred times the last.
/// The first is far under the error of any computed Hessian.
const FIRST_LIFT: f64 = 1e-11;
const LIFTS: usize = 8;

/// The most roundings in an entry of a factor or of its inverse, beside one for each of its terms.
/// The library multiplies by a pivot's reciprocal, and may scale a term by it before the sum.
pub(crate) const FACTORING_STEPS: usize = 6;

/// A lower triangular W with WᵀW = M⁻¹, so that ‖Wv‖² = vᵀM⁻¹v. `None` unless M is positive definite.
///
/// Certificates rely on how it rounds: M is factored as LLᵀ by Cholesky's method, and each *row* of
/// W is found by substitution, so that WL − I is at most γ(q + [`FACTORING_STEPS`])·|W||L|.
pub(crate) fn inverse_root(matrix: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let factor = factor_of(matrix)?;
    let mut transposed = DMatrix::identity(matrix.nrows(), matrix.nrows());
    solve_upper_triangular_in_place(factor.L().transpose(), view_mut(&mut transposed), Par::Seq);
    Some(transposed.transpose())
}

pub(crate) fn is_positive_definite(matrix: &DMatrix<f64>) -> bool {
    factor_of(matrix).is_some()
}

fn factor_of(matrix: &DMatrix<f64>) -> Option<Llt<f64>> {
    view(matrix).llt(Side::Lower).ok()
}

/// The inverse of a positive semi-definite matrix, whose diagonal is lifted until it has one.
/// It serves for steps and estimates, and never to prove a bound.
pub(crate) fn regular_inverse(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let identity = || DMatrix::identity(matrix.nrows(), matrix.ncols());
    regular_factor(matrix, 0.0).map_or_else(identity, |factor| owned(factor.inverse().as_ref()))
}

/// That of the matrix with `addition` on its diagonal.
fn regular_factor(matrix: &DMatrix<f64>, addition: f64) -> Option<Llt<f64>> {
    let diagonal = matrix.diagonal().add_scalar(addition);
    let mut lifted = matrix.clone();
    let factor_after = |lift: f64| {
        let raised = |entry: f64| entry + lift * if entry > 0.0 { entry } else { 1.0 };
        lifted.set_diagonal(&diagonal.map(raised));
        factor_of(&lifted)
    };
    std::iter::successors(Some(FIRST_LIFT), |lift| Some(lift * 100.0))
        .take(LIFTS)
        .find_map(factor_after)
}

/// A positive definite matrix, in a form that solves equations. It too serves only to choose a step.
pub(crate) enum Factor {
    Triangular(Llt<f64>),
    Diagonal(Vec<f64>),
}

impl Factor {
    /// That of a positive semi-definite matrix with `lift` added to its diagonal.
    pub(crate) fn of_lifted(matrix: &DMatrix<f64>, lift: f64) -> Self {
        let diagonal = || Self::of_diagonal(matrix.diagonal().as_slice(), lift);
        regular_factor(matrix, lift).map_or_else(diagonal, Self::Triangular)
    }

    /// The same for a diagonal one. Where nothing curves an entry, as in a feature that is always 0,
    /// nothing slopes it either, and 1 will do.
    pub(crate) fn of_diagonal(entries: &[f64], lift: f64) -> Self {
        let lifted = entries.iter().map(|entry| entry + lift);
        Self::Diagonal(
            lifted
                .map(|entry| if entry > 0.0 { entry } else { 1.0 })
                .collect(),
        )
    }

    /// M⁻¹v.
    pub(crate) fn solve(&self, vector: &[f64]) -> Vec<f64> {
        match self {
            Self::Triangular(factor) => {
                let mut solution = vector.to_vec();
                let column = MatMut::from_column_major_slice_mut(&mut solution, vector.len(), 1);
                factor.solve_in_place(column);
                solution
            }
            Self::Diagonal(entries) => vector.iter().zip(entries).map(|(x, d)| x / d).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use f256::f256;
    use tuplewise_core::Stream;

    use super::*;
    use crate::linalg::{rounding, symmetric_product};

    /// Entry (i, j) of AB − C in 237 bits, as a share of that of |A||B|.
    fn worst_residual(a: &DMatrix<f64>, b: &DMatrix<f64>, c: &DMatrix<f64>) -> f64 {
        let sizes = a.abs() * b.abs();
        let is_within = |share: f64| {
            (0..c.nrows()).all(|i| {
                (0..=i).all(|j| {
                    let term = |k: usize| f256::from(a[(i, k)]) * f256::from(b[(k, j)]);
                    let residual =
                        (0..a.ncols()).fold(-f256::from(c[(i, j)]), |sum, k| sum + term(k));
                    residual.abs() <= f256::from(share * sizes[(i, j)])
                })
            })
        };
        let mut shares = (0..20).map(|doublings| rounding(1 << doublings));
        shares.find(|&share| is_within(share)).unwrap_or(1.0)
    }

    /// The proofs assume this of the library's blocked methods, however ill-conditioned the matrix.
    #[test]
    fn the_factor_and_its_inverse_round_as_the_proofs_assume() {
        let mut stream = Stream::new(0);
        for side in [2, 3, 4, 9, 70, 150] {
            let fading = |column: usize| 1e-6f64.powf(column as f64 / side as f64);
            let root = DMatrix::from_fn(side, 2 * side, |_, k| (stream.unit() - 0.5) * fading(k));
            let matrix = symmetric_product(&root, &root);
            let lower = owned(factor_of(&matrix).unwrap().L());
            let inverse = inverse_root(&matrix).unwrap();
            assert_eq!(inverse, inverse.lower_triangle());

            let allowed = rounding(side + FACTORING_STEPS);
            assert!(worst_residual(&lower, &lower.transpose(), &matrix) <= allowed);
            assert!(worst_residual(&inverse, &lower, &DMatrix::identity(side, side)) <= allowed);
        }
    }

    #[test]
    fn a_matrix_that_is_not_positive_definite_has_no_root() {
        for corner in [1.0, 0.5, f64::NAN, f64::INFINITY] {
            let matrix = DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 1.0, corner]);
            assert_eq!(inverse_root(&matrix), None);
        }
    }
}
