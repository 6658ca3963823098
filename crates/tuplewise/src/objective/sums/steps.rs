//! The most roundings that one term of a sum passes through. A change to the order in which the
//! sums are added must change these counts.

use serde::{Deserialize, Serialize};
use tuplewise_core::Loss;

use super::{
    bicliques::WINDOW,
    field::DEPOSIT_GRAIN,
    grid::{Grid, STENCIL},
    pair_sums::PairSums,
    sorted::STRIDE,
    sweep,
};
use crate::{
    data::Features,
    linalg::{LANES, VECTOR, longest_lane},
};

/// Those that make a term: 9 in the weight of each of its two scores, 24 in the profile, where `exp`
/// and `ln_1p` count 8 each, and up to 22 for its factors, powers and products.
const TERM_STEPS: usize = 64;
/// Those that turn the rows' sums into a mean: a difference, a product, the
/// division by the pairs, and the penalty.
const MEAN_STEPS: usize = 16;

/// Those that row weights add to a term: for each of its rows, a product with the discount and one
/// with the payload or the sum; and the product of a tier's two sides in the mass.
const WEIGHT_STEPS: usize = 5;
/// The most terms that a row reads from one part of a field.
const MOST_READ: usize = STENCIL + STRIDE;

/// The roundings on each stage of a term's way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Steps {
    /// From a pair to the sum of one of its rows.
    pub(crate) row: usize,
    /// From there to the mean loss, to an entry of its gradient, and to one of its Hessian.
    pub(crate) value: usize,
    pub(crate) gradient: usize,
    pub(crate) hessian: usize,
}

/// How a table is cut into shards, whose sums are added up.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub(crate) rows: usize,
    /// The most that one shard has.
    pub(crate) longest: usize,
    /// The most additions between a shard's deposit, or any sum of its, and the total.
    pub(crate) merges: usize,
}

impl Steps {
    /// Those that hold for either of two shards.
    pub(crate) fn most(self, other: Self) -> Self {
        Self {
            row: self.row.max(other.row),
            value: self.value.max(other.value),
            gradient: self.gradient.max(other.gradient),
            hessian: self.hessian.max(other.hessian),
        }
    }

    /// From those within any shard to those of the whole table, where no score is over
    /// `largest_score` in size. A term is of a pair within a shard or across two, and counts as both.
    pub(crate) fn across(self, cut: Cut, largest_score: f64) -> Self {
        let depositing = cut.longest + LANES + cut.merges;
        let convolving = Grid::convolving_steps(Grid::most_nodes(cut.rows, largest_score));
        // The mass is half the sum of the degrees, and each of those adds up the partners' weights.
        let of_the_mass = WEIGHT_STEPS + 3 * cut.longest + 2 * cut.merges;
        let to_the_total = cut.merges + MEAN_STEPS;
        Self {
            row: self.row + depositing + convolving + 2 * MOST_READ + of_the_mass,
            value: self.value + to_the_total,
            gradient: self.gradient + to_the_total,
            hessian: self.hessian + to_the_total,
        }
    }
}

impl PairSums {
    /// Those among its own rows, where no score is over `largest_score` in size.
    pub(crate) fn steps(&self, features: &dyn Features, loss: Loss, largest_score: f64) -> Steps {
        Steps {
            row: self.row_steps(loss, largest_score),
            value: self.total_steps(0),
            gradient: features.combining_steps(self.rows().len()),
            hessian: self.total_steps(features.dimension()),
        }
    }

    fn row_steps(&self, loss: Loss, largest_score: f64) -> usize {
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
        let reading = self.bicliques.depth * MOST_READ + rows.min(WINDOW);
        TERM_STEPS + self.weighting_steps() + in_a_field + reading
    }

    /// Every term is divided by the mass, so the mass's roundings count as its own. The two sides of
    /// a tier add up each row at most once, and there are fewer tiers than rows.
    fn weighting_steps(&self) -> usize {
        if self.weights.is_some() {
            WEIGHT_STEPS + self.rows().len() + self.tiers
        } else {
            0
        }
    }

    /// From a row's sum to the mean over all pairs, where each row carries this many `features`.
    fn total_steps(&self, features: usize) -> usize {
        let all = self.bicliques.windows.len();
        let windows = longest_lane(all, sweep::grain(all, features + VECTOR));
        (windows * WINDOW).min(self.rows().len()) + LANES + MEAN_STEPS
    }
}
