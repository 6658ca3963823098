//! The memory that grows with the square of the width. A matrix that cannot be allocated would abort
//! the program, so the fit is refused before it begins.

use super::function::Prepared;
use crate::{
    error::{Error, has_room},
    linalg::LANES,
    task::Design,
};

/// The most matrices of a Hessian's size that a fit holds at once, with its proof or its standard
/// errors.
const HESSIANS: usize = 12;
/// Each lane of a sum has one more, and a lane has at least this many rows.
const ROWS_PER_LANE: usize = 1024;
/// The most numbers in all the lanes' matrices.
const MOST_IN_LANES: usize = 1 << 25;
/// The most matrices of a metric's own size, and the most copies of its points.
const METRICS: usize = 24;
const COPIES_OF_POINTS: usize = 3;

impl Prepared {
    pub(super) fn require_room(&self) -> Result<(), Error> {
        let dimension = self.design.dimension();
        let square = if self.has_hessian() {
            dimension.pow(2)
        } else {
            0
        };
        let lanes = LANES.min(self.labels.len().div_ceil(ROWS_PER_LANE));
        let of_hessians = HESSIANS * square + MOST_IN_LANES.min(lanes * square);
        let (what, numbers) = match &self.design {
            Design::Score(_) => (format!("the Hessian of {dimension} features"), of_hessians),
            Design::Transform(points) => {
                let side = points.features();
                let own = METRICS * side * side + COPIES_OF_POINTS * points.rows() * side;
                (format!("a metric on {side} features"), own + of_hessians)
            }
        };
        let bytes = numbers * size_of::<f64>();
        if has_room(bytes) {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "{what} does not fit in memory: the fit needs about {} MB more",
            bytes.div_ceil(1_000_000)
        )))
    }
}
