//! All that the sums of other rows need to know of some rows. Its size does not grow with them.

use serde::{Deserialize, Serialize};
use tuplewise_core::Loss;

use super::{grid::Grid, payload::Payload};
use crate::{
    data::{Features, Weights},
    linalg::{add_scaled, sum_in_lanes, vectorized},
};

/// The fewest rows that are worth a thread.
const GRAIN: usize = 1 << 13;
/// A squared loss is a polynomial in a partner's score, with this many terms.
pub(super) const POWERS: usize = 3;

/// The weighted payloads of some rows, spread over places by their scores. Deposits add.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Deposit {
    pub(crate) rows: usize,
    pub(crate) weight: f64,
    /// For the logistic loss, the places are its nodes. Otherwise they are the score's powers.
    pub(super) grid: Option<Grid>,
    /// A payload for each place in turn.
    values: Vec<f64>,
    /// The payloads' width, and the place of the weight in each.
    width: usize,
    unit: usize,
}

/// The rows that make deposits.
pub(crate) struct Depositors<'a> {
    pub(crate) loss: Loss,
    /// By row, as the weights are.
    pub(crate) scores: &'a [f64],
    pub(crate) weights: &'a Weights,
    /// A Hessian and the rows' influences need these to be carried along. A gradient does not.
    pub(crate) features: Option<&'a dyn Features>,
}

impl Depositors<'_> {
    /// That of some `rows`, of which there must be one.
    pub(crate) fn deposit(&self, rows: &[usize]) -> Deposit {
        let weights = Vec::from_iter(rows.iter().map(|&row| self.weights.of(row)));
        let payload = match self.features {
            Some(features) => Payload::of_features(rows, features, Some(&weights)),
            None => Payload::of_factors(Some(&weights)),
        };
        let scores = rows.iter().map(|&row| self.scores[row]);
        let grid = (self.loss == Loss::Logistic).then(|| Grid::covering(scores));
        let places = grid.as_ref().map_or(POWERS, Grid::len);
        let length = places * payload.width;
        let values = sum_in_lanes(rows.len(), GRAIN.max(places), length, |lane, values| {
            let mut own = vec![0.0; payload.width];
            vectorized!(for position in lane {
                payload.write_in_turn(position, &mut own);
                let score = self.scores[rows[position]];
                match &grid {
                    Some(grid) => grid.deposit(score, &own, values),
                    None => add_powers(score, &own, values),
                }
            });
        });
        Deposit {
            rows: rows.len(),
            weight: weights.iter().sum(),
            grid,
            values,
            width: payload.width,
            unit: payload.unit,
        }
    }
}

/// Adds a payload times each power of `x` to the `totals`, as far as they go.
#[inline(always)]
pub(super) fn add_powers(x: f64, payload: &[f64], totals: &mut [f64]) {
    for (total, power) in totals.chunks_exact_mut(payload.len()).zip([1.0, x, x * x]) {
        add_scaled(total, power, payload);
    }
}

impl Deposit {
    pub(crate) fn merged(mut self, other: &Self) -> Self {
        if self.rows == 0 {
            return other.clone();
        }
        if let (Some(own), Some(others)) = (&self.grid, &other.grid) {
            let joint = own.joined(others);
            self.values = self.values_on(Some(&joint), self.width);
            self.grid = Some(joint);
        }
        let more = other.values_on(self.grid.as_ref(), self.width);
        add_scaled(&mut self.values, 1.0, &more);
        self.rows += other.rows;
        self.weight += other.weight;
        self
    }

    /// Its payloads at the nodes of a `grid` that has all its own, or else at the powers. Of a
    /// `width` of 1, they are the weights alone.
    pub(super) fn values_on(&self, grid: Option<&Grid>, width: usize) -> Vec<f64> {
        let mut values = vec![0.0; grid.map_or(POWERS, Grid::len) * width];
        if self.rows == 0 {
            return values;
        }
        let places = match (grid, &self.grid) {
            (Some(grid), Some(own)) => grid.places_of(own),
            _ => Vec::from_iter(0..POWERS),
        };
        let first = if width == self.width { 0 } else { self.unit };
        for (place, payload) in places.into_iter().zip(self.values.chunks_exact(self.width)) {
            values[place * width..][..width].copy_from_slice(&payload[first..][..width]);
        }
        values
    }
}
