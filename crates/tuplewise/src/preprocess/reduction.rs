//! The pipeline's optional last step: principal components, so that a metric on wide data has few
//! enough entries.

use tuplewise_core::{DenseRows, Stream};

use crate::{
    data::ROWS_PER_CALL,
    error::Error,
    linalg::{DMatrix, Eigen, Factored, SymmetricSum, gather, in_lanes},
};

/// The rounds of subspace iteration, and the spare directions that speed it up.
const ITERATIONS: usize = 30;
const SPARE_DIRECTIONS: usize = 16;
/// Each lane has a whole scatter matrix, so there are few, of at least this many rows.
const LANES: usize = 4;
const GRAIN: usize = 1024;
/// The rows in one matrix product.
const BLOCK: usize = 512;
/// Keeps the directions finite where all features are constant.
const LEAST_DEVIATION: f64 = 1e-100;

#[derive(Clone, Debug)]
pub(super) struct Reduction {
    /// The directions of greatest variance, as columns. They share one length, at which the
    /// coordinates along them have a mean variance of 1.
    pub(super) directions: DMatrix<f64>,
}

impl Reduction {
    /// The `wanted` leading directions of centred `points`, by subspace iteration.
    pub(super) fn fit(points: &DenseRows<f64>, wanted: usize) -> Self {
        let scatter = scatter(points);
        let mut stream = Stream::new(0);
        let tracked = (wanted + SPARE_DIRECTIONS).min(points.features());
        let mut basis = DMatrix::from_fn(points.features(), tracked, |_, _| stream.unit() - 0.5);
        for _ in 0..ITERATIONS {
            basis = Factored::of(&(&scatter * basis)).axes;
        }

        let eigen = Eigen::of(&(basis.transpose() * &scatter * &basis));
        let leading = &eigen.descending()[..wanted];
        let kept_scatter: f64 = leading.iter().map(|&k| eigen.values[k]).sum();
        let variance = kept_scatter / (points.rows() * wanted) as f64;
        let deviation = variance.sqrt().max(LEAST_DEVIATION);
        Self {
            directions: basis * eigen.vectors.select_columns(leading) / deviation,
        }
    }

    /// Each point's coordinates along the directions.
    pub(super) fn apply(&self, points: &DenseRows<f64>) -> Result<DenseRows<f64>, Error> {
        let projection = self.directions.transpose();
        let mut images = DenseRows::zeros(points.rows(), projection.nrows())?;
        let all: Vec<usize> = (0..points.rows()).collect();
        for rows in all.chunks(ROWS_PER_CALL) {
            let block = &projection * gather(points, rows);
            let columns = block.as_slice().chunks_exact(projection.nrows());
            for (out, image) in images.iter_mut_from(rows[0]).zip(columns) {
                out.copy_from_slice(image);
            }
        }
        Ok(images)
    }
}

/// Σ xxᵀ.
fn scatter(points: &DenseRows<f64>) -> DMatrix<f64> {
    let side = points.features();
    let grain = points.rows().div_ceil(LANES).max(GRAIN);
    let lanes = in_lanes(points.rows(), grain, |lane| {
        let mut sum = SymmetricSum::zero(side);
        for rows in Vec::from_iter(lane).chunks(BLOCK) {
            let block = gather(points, rows);
            sum.add(block.as_slice(), block.as_slice());
        }
        sum
    });
    SymmetricSum::total(lanes)
}
