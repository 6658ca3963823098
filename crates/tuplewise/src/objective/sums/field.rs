//! A biclique's sums, as a function of the score at which they are read.
//!
//! On a grid, the rows of one side deposit their payloads at their scores. Deposits add, so lanes
//! make them apart. The total is convolved with the profile, and each row of the other side reads
//! its sum off the result.

use std::ops::Range;

use rayon::prelude::*;
use tuplewise_core::Loss;

use super::{
    bicliques::{Biclique, Bicliques, Side, WINDOW},
    grid::{Grid, NodeProfile},
    payload::Payload,
    profile::Profile,
    sorted::{Polynomial, Sorted},
};
use crate::linalg::{sum_in_lanes, vectorized};

/// The fewest rows that are worth a deposit of their own.
pub(super) const DEPOSIT_GRAIN: usize = 8 * WINDOW;
/// Wide rows are worth one in fewer: they need this many numbers, and this many rows for each node.
const NUMBERS_PER_DEPOSIT: usize = 1 << 19;
const ROWS_PER_NODE: usize = 6;

/// What is summed for each row: over its partners, the profile of the margin times their payloads.
pub(super) struct Summand<'a> {
    pub(super) bicliques: &'a Bicliques,
    pub(super) scores: &'a [f64],
    pub(super) profile: Profile,
    pub(super) payload: Payload<'a>,
    between_nodes: NodeProfile,
}

/// One part for each of the profile's [`sides`](Profile::sides).
pub(super) enum Field {
    Grid(Vec<AtNodes>),
    Sorted(Vec<Sorted>),
    Polynomial(Vec<Polynomial>),
}

/// The sum that a row of one side would have at each node of that side's grid.
pub(super) struct AtNodes {
    grid: Grid,
    sums: Vec<f64>,
}

/// Each side has a grid of its own, so that sides whose scores lie apart have few nodes in reach.
pub(super) struct Grids {
    upper: Grid,
    lower: Grid,
}

impl Grids {
    fn of(&self, side: Side) -> &Grid {
        match side {
            Side::Upper => &self.upper,
            Side::Lower => &self.lower,
        }
    }

    pub(super) fn node_pairs(&self) -> usize {
        self.upper.node_pairs(&self.lower)
    }
}

impl Field {
    /// Adds to `total` the sum that a row with this `score` has in one `part`.
    #[inline(always)]
    pub(super) fn read(
        &self,
        part: usize,
        score: f64,
        payload: &Payload<'_>,
        scratch: &mut [f64],
        total: &mut [f64],
    ) {
        match self {
            Self::Grid(parts) => parts[part].grid.read(score, &parts[part].sums, total),
            Self::Sorted(parts) => parts[part].read(score, payload, scratch, total),
            Self::Polynomial(parts) => parts[part].read(score, 0, total),
        }
    }
}

impl<'a> Summand<'a> {
    pub(super) fn new(
        bicliques: &'a Bicliques,
        scores: &'a [f64],
        profile: Profile,
        payload: Payload<'a>,
    ) -> Self {
        Self {
            bicliques,
            scores,
            profile,
            payload,
            between_nodes: NodeProfile::new(profile),
        }
    }

    /// The grids for a biclique's scores, if the loss needs them.
    pub(super) fn grids(&self, biclique: &Biclique) -> Option<Grids> {
        Some(Grids {
            upper: self.grid_over(biclique.upper.clone())?,
            lower: self.grid_over(biclique.lower.clone())?,
        })
    }

    pub(super) fn grid_over(&self, positions: Range<usize>) -> Option<Grid> {
        let scores = self.scores[positions].iter().copied();
        (self.profile.loss == Loss::Logistic).then(|| Grid::covering(scores))
    }

    /// A biclique's field, given its [`grids`](Self::grids).
    pub(super) fn field(&self, biclique: &Biclique, grids: Option<Grids>) -> Field {
        let sides = self.profile.sides().par_iter().copied();
        let Some(grids) = grids else {
            let sorted = |side: Side| {
                let partners = self.bicliques.side(biclique, side.other());
                Sorted::new(partners, self.scores, &self.payload, self.profile, side)
            };
            return Field::Sorted(sides.map(sorted).collect());
        };
        let part = |side: Side| {
            let partners = grids.of(side.other());
            let deposit = self.deposit(biclique, side.other(), partners);
            self.convolved(grids.of(side), partners, &deposit, side)
        };
        Field::Grid(sides.map(part).collect())
    }

    /// For rows on `side`, on their `grid`, whose `partners` have made this `deposit` on theirs.
    pub(super) fn convolved(
        &self,
        grid: &Grid,
        partners: &Grid,
        deposit: &[f64],
        side: Side,
    ) -> AtNodes {
        let sign = self.profile.sign(side);
        AtNodes {
            sums: grid.convolve(&self.between_nodes, partners, deposit, side, sign),
            grid: grid.clone(),
        }
    }

    /// The payloads of one side, spread over the nodes.
    fn deposit(&self, biclique: &Biclique, side: Side, grid: &Grid) -> Vec<f64> {
        let positions = biclique.range(side);
        let width = self.payload.width;
        let worthwhile = (NUMBERS_PER_DEPOSIT / width).max(ROWS_PER_NODE * grid.len());
        let grain = DEPOSIT_GRAIN.min(worthwhile).max(grid.len());
        sum_in_lanes(
            positions.len(),
            grain,
            grid.len() * width,
            |lane, deposit| {
                let lane = positions.start + lane.start..positions.start + lane.end;
                let mut payload = vec![0.0; width];
                vectorized!(
                    for position in self.bicliques.side_within(biclique, side, &lane) {
                        self.payload.write_in_turn(position, &mut payload);
                        grid.deposit(self.scores[position], &payload, deposit);
                    }
                );
            },
        )
    }

    /// Adds to `totals` the sum that each row of `window` has within a biclique.
    pub(super) fn read(
        &self,
        biclique: &Biclique,
        field: &Field,
        window: &Range<usize>,
        totals: &mut [f64],
    ) {
        let width = self.payload.width;
        let mut scratch = vec![0.0; width];
        for (part, &side) in self.profile.sides().iter().enumerate() {
            vectorized!(
                for position in self.bicliques.side_within(biclique, side, window) {
                    let score = self.scores[position];
                    let total = &mut totals[(position - window.start) * width..][..width];
                    field.read(part, score, &self.payload, &mut scratch, total);
                }
            );
        }
    }
}
