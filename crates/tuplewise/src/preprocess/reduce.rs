//! Principal components, so that a metric on wide data has few enough entries.

use nalgebra::{DMatrix, DMatrixView};
use tuplewise_core::{DenseRows, Stream};

use crate::{features::gather, numeric::sum_in_lanes};

/// The `wanted` directions of greatest variance, as columns, by subspace iteration. They share one
/// length, at which the coordinates along them have a mean variance of 1.
pub(crate) fn leading_directions(points: &DenseRows<f64>, wanted: usize) -> DMatrix<f64> {
    const ITERATIONS: usize = 30;
    let (n, q) = (points.rows(), points.features());
    let scatter = sum_in_lanes(n, n.div_ceil(4).max(1024), q * q, |lane, sum| {
        let mut sum = nalgebra::DMatrixViewMut::from_slice(sum, q, q);
        for rows in lane.collect::<Vec<_>>().chunks(512) {
            let block = gather(points, rows);
            sum.gemm(1.0, &block, &block.transpose(), 1.0);
        }
    });
    let (scatter, mut stream) = (DMatrixView::from_slice(&scatter, q, q), Stream::new(0));
    let mut basis = DMatrix::from_fn(q, (wanted + 16).min(q), |_, _| stream.unit() - 0.5);
    for _ in 0..ITERATIONS {
        basis = (scatter * basis).qr().q();
    }
    let eigen = (basis.transpose() * scatter * &basis).symmetric_eigen();
    let mut order: Vec<usize> = (0..basis.ncols()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let variance = order[..wanted]
        .iter()
        .map(|&k| eigen.eigenvalues[k])
        .sum::<f64>()
        / (n * wanted) as f64;
    basis * eigen.eigenvectors.select_columns(&order[..wanted]) / variance.sqrt().max(1e-100)
}
