//! The most roundings that one term of a sum passes through. A change to the order in which the
//! sums are added must change these counts.

use tuplewise_core::{Loss, TupleSpace};

use super::{
    bicliques::WINDOW,
    field::DEPOSIT_GRAIN,
    grid::{Grid, STENCIL},
    pair_sums::PairSums,
    payload::VECTOR,
    sorted::STRIDE,
    sweep,
};
use crate::linalg::{LANES, longest_lane};

/// Those that make a term: 9 in the weight of each of its two scores, 24 in the profile, where `exp`
/// and `ln_1p` count 8 each, and up to 22 for its factors, powers and products.
const TERM_STEPS: usize = 64;
/// Those that turn the rows' sums into a mean: a difference, a product, the
/// division by the pairs, and the penalty.
const MEAN_STEPS: usize = 16;

/// Those that row weights add to a term: for each of its rows, a product with the discount and one
/// with the payload or the sum; and the product of a tier's two sides in the mass.
const WEIGHT_STEPS: usize = 5;

impl PairSums {
    /// From a pair to the sum of one of its rows, where no score is over `largest_score` in size.
    pub(crate) fn row_steps(&self, loss: Loss, largest_score: f64) -> usize {
        let rows = self.rows().len();
        let in_a_field = if loss == Loss::Logistic {
            let nodes = Grid::most_nodes(rows, largest_score);
            let depositing = longest_lane(rows, DEPOSIT_GRAIN.max(nodes)) + LANES;
            depositing + Grid::convolving_steps(nodes)
        } else {
            // One running total goes over all the partners.
            rows
        };
        // A row then adds what it reads from each field, and the pairs that are enumerated.
        let most_read = STENCIL + STRIDE;
        let reading = self.bicliques.depth * most_read + rows.min(WINDOW);
        TERM_STEPS + self.weighting_steps() + in_a_field + reading
    }

    /// Every term is divided by the mass, so the mass's roundings count as its own. The two sides of
    /// a tier add up each row at most once, and there are fewer tiers than rows.
    fn weighting_steps(&self) -> usize {
        if self.pairs.is_weighted() {
            WEIGHT_STEPS + self.rows().len() + self.pairs.tiers().len()
        } else {
            0
        }
    }

    /// From a row's sum to the mean over all pairs, where each row carries this many `features`.
    pub(crate) fn total_steps(&self, features: usize) -> usize {
        let all = self.bicliques.windows.len();
        let windows = longest_lane(all, sweep::grain(all, features + VECTOR));
        (windows * WINDOW).min(self.rows().len()) + LANES + MEAN_STEPS
    }
}
