//! Dense matrices. They are nalgebra's, as in the interfaces, and faer works on views of them.

use faer::{MatMut, MatRef};
pub(crate) use nalgebra::{DMatrix, DVector};
use tuplewise_core::DenseRows;

use crate::error::has_room;

pub(super) fn view(matrix: &DMatrix<f64>) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

pub(super) fn view_mut(matrix: &mut DMatrix<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

pub(super) fn owned(matrix: MatRef<'_, f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
}

/// The given rows, as the columns of a matrix.
pub(crate) fn gather(points: &DenseRows<f64>, rows: &[usize]) -> DMatrix<f64> {
    let mut cells = Vec::with_capacity(points.features() * rows.len());
    for &row in rows {
        cells.extend_from_slice(points.row(row));
    }
    DMatrix::from_vec(points.features(), rows.len(), cells)
}

/// vᵀMv.
pub(crate) fn quadratic_form(matrix: &DMatrix<f64>, vector: &[f64]) -> f64 {
    let vector = DVector::from_column_slice(vector);
    vector.dot(&(matrix * &vector))
}

/// A tall matrix as the product of orthonormal `axes`, and its columns' `coordinates` along them.
pub(crate) struct Factored {
    pub(crate) axes: DMatrix<f64>,
    pub(crate) coordinates: DMatrix<f64>,
}

impl Factored {
    /// Whether the memory can be had for one of this shape.
    pub(crate) fn fits(rows: usize, columns: usize) -> bool {
        /// The matrix, its reflections, and the axes in both libraries' forms.
        const COPIES: usize = 5;
        has_room(COPIES * rows * columns * size_of::<f64>())
    }

    pub(crate) fn of(matrix: &DMatrix<f64>) -> Self {
        let factors = view(matrix).qr();
        Self {
            axes: owned(factors.compute_thin_Q().as_ref()),
            coordinates: owned(factors.thin_R()),
        }
    }
}
