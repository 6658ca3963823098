//! One shard's part of a concordance, where its one column is a score.
//!
//! Its pairs among its own rows are counted exactly. Of the other shards' scores it knows only the
//! bins. A bin is one score, where a pair is surely a tie, or a range, where it may go either way.

use serde::{Deserialize, Serialize};
use tuplewise_core::TupleSpace;

use super::{
    bands::{Bands, among},
    by_band::{ByBand, Cohorts, Summary},
    shard::Shard,
};
use crate::{error::Error, linalg::add_scaled, metrics::concordance_of};

/// The weight in each bin of the scores. It is empty for no rows.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Histogram(Vec<f64>);

impl Summary for Histogram {
    fn merged(mut self, other: &Self) -> Self {
        self.0.resize(self.0.len().max(other.0.len()), 0.0);
        add_scaled(&mut self.0, 1.0, &other.0);
        self
    }
}

/// Weights of pairs. Those of the shards add up.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Wins {
    pub(super) all: f64,
    /// Those in the right order. A tie counts half, and so does a doubtful pair.
    pub(super) right: f64,
    pub(super) doubtful: f64,
}

impl Wins {
    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            right: self.right + other.right,
            doubtful: self.doubtful + other.doubtful,
        }
    }
}

pub(super) struct Binned<'a> {
    shard: &'a Shard<'a>,
    bands: &'a Bands,
    /// The scores that are a bin each. They increase.
    edges: &'a [f64],
}

impl<'a> Binned<'a> {
    pub(super) fn new(shard: &'a Shard<'a>, bands: &'a Bands, edges: &'a [f64]) -> Self {
        Self {
            shard,
            bands,
            edges,
        }
    }

    /// It is odd at an edge.
    fn bin(&self, row: usize) -> usize {
        among(self.edges, &self.shard.cells()[(row, 0)])
            .iter()
            .sum()
    }

    fn histogram(&self, rows: &[usize]) -> Histogram {
        let mut weights = vec![0.0; 2 * self.edges.len() + 1];
        for &row in rows {
            weights[self.bin(row)] += self.shard.outcomes.weights.of(row);
        }
        Histogram(weights)
    }

    pub(super) fn histograms(&self) -> ByBand<Histogram> {
        let cohorts = Cohorts::of(&self.shard.outcomes, self.bands);
        ByBand::of(&cohorts, self.bands, |rows| self.histogram(rows))
    }

    /// Those of the pairs whose upper row is in this shard.
    pub(super) fn wins(&self, others: &ByBand<Histogram>) -> Result<Wins, Error> {
        let cohorts = Cohorts::of(&self.shard.outcomes, self.bands);
        others.require_apart_from(&cohorts)?;
        let across = |(cohort, rows)| wins_between(&self.histogram(rows), &others.below(cohort));
        Ok(cohorts
            .iter()
            .map(across)
            .fold(self.within()?, Wins::merged))
    }

    fn within(&self) -> Result<Wins, Error> {
        let Some(pairs) = self.shard.pairs()? else {
            return Ok(Wins::default());
        };
        let scores = self.shard.cells().column(0).to_vec();
        Ok(Wins {
            all: pairs.mass(),
            right: pairs.mass() * concordance_of(&self.shard.outcomes, &pairs, &scores),
            doubtful: 0.0,
        })
    }
}

fn wins_between(upper: &Histogram, lower: &Histogram) -> Wins {
    let mut wins = Wins::default();
    let mut passed = 0.0;
    for (bin, (upper, lower)) in upper.0.iter().zip(&lower.0).enumerate() {
        wins.right += upper * (passed + lower / 2.0);
        if bin % 2 == 0 {
            wins.doubtful += upper * lower;
        }
        passed += lower;
    }
    wins.all = upper.0.iter().sum::<f64>() * passed;
    wins
}
