//! One shard's part of the sums over all pairs, at one θ.
//!
//! Its pairs among its own rows are summed as on one machine, and the other shards' deposits are one
//! more field of the same sums.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tuplewise_core::{Loss, TupleSpace};

use super::{
    bands::Bands,
    by_band::{ByBand, Cohorts, Summary},
    closing::{Closing, Wanted},
    condensing::Condenser,
    shard::Shard,
};
use crate::{
    choice,
    data::{Features, Outcomes, SizeTotals},
    error::Error,
    fit::LossCurvature,
    inference::Influences,
    linalg::add_scaled,
    objective::{
        Deposit, Depositors, MAX_HESSIAN, MAX_SCORE, PairSums, Partners, Profile, Steps, Term,
        largest_score,
    },
    preprocess::Pipeline,
};

impl Summary for Deposit {
    fn merged(self, other: &Self) -> Self {
        Deposit::merged(self, other)
    }
}

/// A score, and its loss.
#[derive(Serialize, Deserialize)]
pub(super) struct Score {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) theta: Vec<f64>,
    #[serde(with = "choice")]
    pub(super) loss: Loss,
}

/// A shard's rows, with their features and their scores.
pub(super) struct Rows<'a> {
    shard: &'a Shard<'a>,
    bands: &'a Bands,
    cohorts: Cohorts,
    loss: Loss,
    features: Arc<dyn Features>,
    /// By row.
    scores: Vec<f64>,
}

/// Totals over the pairs. Those of the shards add up to the table's.
#[derive(Serialize, Deserialize)]
pub(super) struct Sums {
    pub(super) loss: f64,
    pub(super) gradient: Vec<f64>,
    pub(super) curvature: LossCurvature,
    pub(super) pairs: f64,
    /// It counts each pair's weight from both of its rows.
    pub(super) degrees: f64,
    pub(super) sizes: SizeTotals,
    pub(super) steps: Steps,
    pub(super) largest_score: f64,
}

impl Sums {
    pub(super) fn merged(mut self, other: Self) -> Self {
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        Self {
            loss: self.loss + other.loss,
            gradient: self.gradient,
            curvature: self.curvature.plus(&other.curvature),
            pairs: self.pairs + other.pairs,
            degrees: self.degrees + other.degrees,
            sizes: self.sizes.merged(other.sizes),
            steps: self.steps.most(other.steps),
            largest_score: self.largest_score.max(other.largest_score),
        }
    }
}

/// Passes are so dear that it is formed even for sparse rows.
pub(super) fn takes_a_hessian(dimension: usize) -> bool {
    dimension <= MAX_HESSIAN
}

impl<'a> Rows<'a> {
    /// `None` if a score is out of range.
    pub(super) fn new(
        shard: &'a Shard<'a>,
        bands: &'a Bands,
        score: &Score,
    ) -> Result<Option<Self>, Error> {
        let features = score.pipeline.features_of_cells(shard.cells())?;
        let scores = features.scores(&score.theta, &Vec::from_iter(0..shard.outcomes.len()));
        let is_in_range = scores.iter().all(|score| score.abs() <= MAX_SCORE);
        Ok(is_in_range.then(|| Self {
            shard,
            bands,
            cohorts: Cohorts::of(&shard.outcomes, bands),
            loss: score.loss,
            features,
            scores,
        }))
    }

    fn outcomes(&self) -> &Outcomes {
        &self.shard.outcomes
    }

    pub(super) fn deposits(&self) -> ByBand<Deposit> {
        let depositors = Depositors {
            loss: self.loss,
            scores: &self.scores,
            weights: &self.outcomes().weights,
            features: takes_a_hessian(self.features.dimension()).then_some(&*self.features),
        };
        ByBand::of(&self.cohorts, self.bands, |rows| depositors.deposit(rows))
    }

    /// Their sums, and the number of the pairs in which one of them is the upper row.
    fn pair_sums(&self, others: &ByBand<Deposit>) -> Result<(PairSums, f64), Error> {
        others.require_apart_from(&self.cohorts)?;
        let own_pairs = self.shard.pairs()?;
        let mut pairs = own_pairs.as_ref().map_or(0.0, |own| own.count() as f64);
        let mut partners = Vec::new();
        for (cohort, rows) in self.cohorts.iter() {
            let below = others.below(cohort);
            pairs += rows.len() as f64 * below.rows as f64;
            let above = others.above(cohort);
            partners.push(Partners { below, above });
        }
        let weights = &self.outcomes().weights;
        let cohorts = self.cohorts.places();
        let sums = PairSums::of_a_shard(own_pairs.as_ref(), weights, &cohorts, partners);
        Ok((sums, pairs))
    }

    fn scores_by_position(&self, sums: &PairSums) -> Vec<f64> {
        sums.rows().iter().map(|&row| self.scores[row]).collect()
    }

    pub(super) fn sums(&self, others: &ByBand<Deposit>) -> Result<Sums, Error> {
        let (sums, pairs) = self.pair_sums(others)?;
        let scores = self.scores_by_position(&sums);
        let features = &*self.features;
        let largest_score = largest_score(&scores);
        Ok(Sums {
            loss: sums.loss(&scores, self.loss),
            gradient: features.combine(sums.rows(), &sums.slopes(&scores, self.loss)),
            curvature: self.curvature(&sums, &scores),
            pairs,
            degrees: sums.degrees().iter().sum(),
            sizes: features.sizes(sums.rows(), sums.degrees()),
            steps: sums.steps(features, self.loss, largest_score),
            largest_score,
        })
    }

    fn curvature(&self, sums: &PairSums, scores: &[f64]) -> LossCurvature {
        let features = &*self.features;
        if !takes_a_hessian(features.dimension()) {
            let curvatures = sums.row_curvatures(scores, self.loss);
            return LossCurvature::Diagonal(sums.diagonal(features, &curvatures));
        }
        let profile = Profile {
            loss: self.loss,
            term: Term::Curvature,
        };
        LossCurvature::Whole(sums.moment(features, scores, profile, None))
    }

    pub(super) fn closing(
        &self,
        wanted: Wanted,
        others: &ByBand<Deposit>,
    ) -> Result<Closing, Error> {
        let (sums, _) = self.pair_sums(others)?;
        let scores = self.scores_by_position(&sums);
        let features = &*self.features;
        let influences =
            |background| Influences::measure(background, &sums, features, self.outcomes(), &scores);
        let condensed = |condenser: Condenser| condenser.condense(&self.scores, self.outcomes());
        Ok(Closing {
            leverages: wanted.gauge.map(|gauge| gauge.leverages(features, &sums)),
            influences: wanted.background.map(influences),
            condensed: wanted.condenser.map(condensed),
        })
    }
}
