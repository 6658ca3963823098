//! The rows in bands of their score, for a table of gains and for survival by risk.

use serde::Serialize;

use super::kaplan_meier::KaplanMeier;
use crate::{
    data::{Outcomes, effective_count},
    inference::{Calibration, Hazard, wilson_interval},
};

const DECILES: usize = 10;
/// More curves than this cannot be told apart in a plot.
const RISK_GROUPS: usize = 4;
/// A curve is given at the ends of this many equal steps of time.
const TIME_STEPS: u32 = 200;

/// About a tenth of the rows, by score. Rows of one score stay together, so there may be fewer
/// than ten. Shares and means count each row by its weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decile {
    /// Its rows.
    pub rows: usize,
    /// Their least and their greatest score.
    pub scores: [f64; 2],
    /// The share of all the rows that is in it or above it.
    pub cumulative_share: f64,
    /// Its share of positives, or its mean grade.
    pub mean_outcome: f64,
    /// For two classes, Wilson's 95% interval for that share.
    pub interval: Option<[f64; 2]>,
    /// The mean of the model's probabilities, if it has any.
    pub mean_probability: Option<f64>,
    /// The share of all positives, or of all the grades' sum, that is in it or above it. There is
    /// none if a grade is negative.
    pub cumulative_gain: Option<f64>,
    /// Its mean outcome over that of all the rows, where there is a gain.
    pub lift: Option<f64>,
}

/// About a quarter of the rows, by risk score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RiskGroup {
    /// Its rows.
    pub rows: usize,
    /// Those of them that ended in the event.
    pub events: usize,
    /// Their least and their greatest score.
    pub scores: [f64; 2],
    /// Kaplan and Meier's curve, as (time, share surviving) at even steps up to the last time.
    pub observed: Vec<[f64; 2]>,
    /// The mean of the model's curves at the same times, as far as it has them.
    pub predicted: Vec<[f64; 2]>,
}

/// Some rows, the highest score first.
struct Band<'a> {
    rows: Vec<usize>,
    outcomes: &'a Outcomes,
    scores: &'a [f64],
}

impl<'a> Band<'a> {
    /// Up to `count` of about equal weight, the highest first. A tie is where its middle falls.
    fn cut(outcomes: &'a Outcomes, scores: &'a [f64], count: usize) -> Vec<Self> {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let total = outcomes.weights.total(scores.len());
        let mut members = vec![Vec::new(); count];
        let mut above = 0.0;
        for tie in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
            let weight: f64 = tie.iter().map(|&row| outcomes.weights.of(row)).sum();
            let band = count as f64 * (above + weight / 2.0) / total;
            members[(band as usize).min(count - 1)].extend(tie);
            above += weight;
        }
        members.retain(|rows| !rows.is_empty());
        members
            .into_iter()
            .map(|rows| Self {
                rows,
                outcomes,
                scores,
            })
            .collect()
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        self.rows.iter().map(|&row| self.outcomes.weights.of(row))
    }

    fn sum(&self, of_row: impl Fn(usize) -> f64) -> f64 {
        let terms = self.rows.iter().zip(self.weights());
        terms.map(|(&row, weight)| weight * of_row(row)).sum()
    }

    fn mean(&self, of_row: impl Fn(usize) -> f64) -> f64 {
        self.sum(of_row) / self.weights().sum::<f64>()
    }

    fn score_range(&self) -> [f64; 2] {
        [self.rows[self.rows.len() - 1], self.rows[0]].map(|row| self.scores[row])
    }
}

/// For classes or grades, the highest scores first.
pub(crate) fn deciles(
    outcomes: &Outcomes,
    scores: &[f64],
    is_binary: bool,
    calibration: Option<Calibration>,
) -> Vec<Decile> {
    let bands = Band::cut(outcomes, scores, DECILES);
    let outcome = |row: usize| outcomes.values[row];
    let total_weight: f64 = bands.iter().map(|band| band.sum(|_| 1.0)).sum();
    let total_outcome: f64 = bands.iter().map(|band| band.sum(outcome)).sum();
    let has_gains = outcomes.values.iter().all(|&value| value >= 0.0);

    let mut weight_so_far = 0.0;
    let mut outcome_so_far = 0.0;
    let decile = |band: &Band<'_>| {
        weight_so_far += band.sum(|_| 1.0);
        outcome_so_far += band.sum(outcome);
        let mean_outcome = band.mean(outcome);
        Decile {
            rows: band.rows.len(),
            scores: band.score_range(),
            cumulative_share: weight_so_far / total_weight,
            mean_outcome,
            interval: is_binary
                .then(|| wilson_interval(mean_outcome, effective_count(band.weights()))),
            mean_probability: calibration
                .map(|line| band.mean(|row| line.probability(scores[row]))),
            cumulative_gain: has_gains.then(|| outcome_so_far / total_outcome),
            lift: has_gains.then(|| mean_outcome * total_weight / total_outcome),
        }
    };
    bands.iter().map(decile).collect()
}

/// For survival times, the highest risk first.
pub(crate) fn risk_groups(
    outcomes: &Outcomes,
    scores: &[f64],
    hazard: Option<&Hazard>,
) -> Vec<RiskGroup> {
    let group = |band: Band<'_>| {
        let curve = KaplanMeier::of_events(outcomes, band.rows.clone());
        let time_at = |step: u32| curve.last_time() * (f64::from(step) / f64::from(TIME_STEPS));
        let times = || (0..=TIME_STEPS).map(time_at);
        let predicted = |time: f64| {
            let at = hazard?.at(time).ok()?;
            Some([time, band.mean(|row| at.survival(scores[row]))])
        };
        RiskGroup {
            rows: band.rows.len(),
            events: band
                .rows
                .iter()
                .filter(|&&row| outcomes.events[row])
                .count(),
            scores: band.score_range(),
            observed: times().map(|time| [time, curve.at(time)]).collect(),
            predicted: times().map_while(predicted).collect(),
        }
    };
    Band::cut(outcomes, scores, RISK_GROUPS)
        .into_iter()
        .map(group)
        .collect()
}
