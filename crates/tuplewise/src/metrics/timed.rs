//! Measures of a risk score up to given times, which do not depend on how the rows were censored.
//!
//! Each event stands also for those that censoring hid, so it counts by the inverse of its chance of
//! being seen. That assumes that censoring is independent of the features.

use super::{concordance::concordance_of, kaplan_meier::KaplanMeier, ranked::Ranked};
use crate::{
    data::{Outcomes, Weights},
    error::{Error, option_set_to, shown},
};

/// Refuses times at which these outcomes cannot be measured.
pub(crate) fn check_times(outcomes: &Outcomes, times: &[f64], file: &str) -> Result<(), Error> {
    if times.is_empty() {
        return Ok(());
    }
    if !outcomes.are_times() {
        return Err(only_for_survival());
    }
    let rows = outcomes.values.iter().zip(&outcomes.events);
    let of_events = rows.filter_map(|(&time, &is_event)| is_event.then_some(time));
    let first = of_events.fold(f64::INFINITY, f64::min);
    let last = outcomes.values.iter().copied().fold(0.0, f64::max);
    match times.iter().find(|&&time| !(first < time && time < last)) {
        Some(time) => Err(Error::option(
            "at",
            format!(
                "must be after the first event in {file}, at {first}, and before its last time, \
                 {last}, but is {}",
                shown(*time)
            ),
        )),
        None => Ok(()),
    }
}

pub(crate) fn only_for_survival() -> Error {
    Error::option(
        "at",
        format!("applies only to {}", option_set_to("task", "survival")),
    )
}

pub(super) struct Censored<'a> {
    outcomes: &'a Outcomes,
    scores: &'a [f64],
    censoring: KaplanMeier,
}

impl<'a> Censored<'a> {
    pub(super) fn new(outcomes: &'a Outcomes, scores: &'a [f64]) -> Self {
        Self {
            censoring: KaplanMeier::of_censoring(outcomes),
            outcomes,
            scores,
        }
    }

    /// The concordance of the `ranked` pairs whose event is before `horizon` (Uno et al., 2011).
    pub(super) fn uno_concordance(&self, ranked: &Ranked<'_>, horizon: f64) -> Result<f64, Error> {
        let pairs = ranked.pairs;
        let wins = ranked.wins();
        let mut right = 0.0;
        let mut all = 0.0;
        for tier in pairs.tiers() {
            let time = self.outcomes.values[pairs.rows()[tier.upper.start]];
            if time < horizon {
                // Both rows must have been followed until then.
                let inflation = self.censoring.at(time).powi(-2);
                let [upper, lower] = pairs.side_weights(tier);
                right += inflation * wins[tier.upper.clone()].iter().sum::<f64>();
                all += inflation * upper * lower;
            }
        }
        if all == 0.0 {
            return Err(no_pair_at(horizon));
        }
        Ok((right / all).min(1.0))
    }

    /// The AUC of the rows whose event comes by `time`, against those that are followed past it.
    pub(super) fn auc_at(&self, time: f64) -> Result<f64, Error> {
        let Outcomes {
            values,
            events,
            weights,
            ..
        } = self.outcomes;
        let inflation = |row: usize| match (values[row] <= time, events[row]) {
            (true, true) => self.censoring.at(values[row]).recip(),
            (true, false) => 0.0,
            (false, _) => 1.0,
        };
        let mut classes =
            Outcomes::graded(values.iter().map(|&own| f64::from(own <= time)).collect());
        classes.groups.clone_from(&self.outcomes.groups);
        classes.weights = Weights::new(
            (0..values.len())
                .map(|row| weights.of(row) * inflation(row))
                .collect(),
        );
        let pairs = classes
            .pairs(0..values.len())
            .map_err(|error| match error {
                Error::Sgd(tuplewise_core::Error::NoTuples) => no_pair_at(time),
                other => other,
            })?;
        Ok(concordance_of(&classes, &pairs, self.scores))
    }
}

fn no_pair_at(time: f64) -> Error {
    Error::option(
        "at",
        format!("{time} leaves no group with an event and a row that outlasts it"),
    )
}
