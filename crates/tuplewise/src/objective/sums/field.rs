//! A biclique's sums, as a function of the score at which they are read.
//!
//! On a grid, the rows of one side deposit their payloads at their scores. Deposits add, so lanes
//! make them apart. The total is convolved with the profile, and each row of the other side reads
//! its sum off the result.

use std::ops::Range;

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
    Grid { grid: Grid, values: Vec<Vec<f64>> },
    Sorted(Vec<Sorted>),
    Polynomial(Vec<Polynomial>),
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
            Self::Grid { grid, values } => grid.read(score, &values[part], total),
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

    /// The grid for a biclique's scores, if the loss needs one.
    pub(super) fn grid(&self, biclique: &Biclique) -> Option<Grid> {
        self.grid_over(biclique.positions())
    }

    pub(super) fn grid_over(&self, positions: Range<usize>) -> Option<Grid> {
        let scores = self.scores[positions].iter().copied();
        (self.profile.loss == Loss::Logistic).then(|| Grid::covering(scores))
    }

    /// A biclique's field, given its [`grid`](Self::grid).
    pub(super) fn field(&self, biclique: &Biclique, grid: Option<Grid>) -> Field {
        let sides = self.profile.sides().iter().copied();
        let Some(grid) = grid else {
            let sorted = |side: Side| {
                let partners = self.bicliques.side(biclique, side.other());
                Sorted::new(partners, self.scores, &self.payload, self.profile, side)
            };
            return Field::Sorted(sides.map(sorted).collect());
        };
        let values_for = |side: Side| {
            let deposit = self.deposit(biclique, side.other(), &grid);
            self.convolved(&grid, &deposit, side)
        };
        let values = sides.map(values_for).collect();
        Field::Grid { grid, values }
    }

    /// At each node, the sum of a row on `side` whose partners have made this `deposit`.
    pub(super) fn convolved(&self, grid: &Grid, deposit: &[f64], side: Side) -> Vec<f64> {
        grid.convolve(&self.between_nodes, deposit, side, self.profile.sign(side))
    }

    /// The payloads of one side, spread over the nodes.
    fn deposit(&self, biclique: &Biclique, side: Side, grid: &Grid) -> Vec<f64> {
        let positions = biclique.range(side);
        let width = self.payload.width;
        let grain = DEPOSIT_GRAIN.max(grid.len());
        sum_in_lanes(
            positions.len(),
            grain,
            grid.len() * width,
            |lane, deposit| {
                let lane = positions.start + lane.start..positions.start + lane.end;
                let mut payload = vec![0.0; width];
                vectorized!(
                    for position in self.bicliques.side_within(biclique, side, &lane) {
                        self.payload.write(position, &mut payload);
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
