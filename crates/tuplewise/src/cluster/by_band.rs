//! What some shards tell the others of their rows, band by band.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{bands::Bands, wire::fault};
use crate::{data::Outcomes, error::Error};

/// What stands for some rows. The default stands for none.
pub(super) trait Summary: Default {
    fn merged(self, other: &Self) -> Self;
}

/// Rows that have the same partners in other shards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Cohort {
    /// Their bands, which are several only once they have been merged.
    first: usize,
    last: usize,
    leads: bool,
}

/// A shard's rows by their cohorts.
pub(super) struct Cohorts(BTreeMap<Cohort, Vec<usize>>);

impl Cohorts {
    pub(super) fn of(outcomes: &Outcomes, bands: &Bands) -> Self {
        let mut cohorts = BTreeMap::<Cohort, Vec<usize>>::new();
        for row in 0..outcomes.len() {
            let rank = outcomes.rank(row);
            let band = bands.band(rank);
            let cohort = Cohort {
                first: band,
                last: band,
                leads: rank.leads,
            };
            cohorts.entry(cohort).or_default().push(row);
        }
        Self(cohorts)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Cohort, &[usize])> {
        self.0.iter().map(|(&cohort, rows)| (cohort, &rows[..]))
    }

    /// For each row, the place of its cohort.
    pub(super) fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.0.values().map(Vec::len).sum()];
        for (place, rows) in self.0.values().enumerate() {
            rows.iter().for_each(|&row| places[row] = place);
        }
        places
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ByBand<T> {
    summaries: BTreeMap<Cohort, T>,
    /// [Whether the bands follow the shards](Bands::follow_the_shards).
    is_in_order: bool,
}

impl<T: Summary> ByBand<T> {
    pub(super) fn of(cohorts: &Cohorts, bands: &Bands, summary: impl Fn(&[usize]) -> T) -> Self {
        Self {
            summaries: cohorts
                .iter()
                .map(|(cohort, rows)| (cohort, summary(rows)))
                .collect(),
            is_in_order: bands.follow_the_shards(),
        }
    }

    fn add(&mut self, cohort: Cohort, summary: &T) {
        let sum = self.summaries.remove(&cohort).unwrap_or_default();
        self.summaries.insert(cohort, sum.merged(summary));
    }

    /// With those of any `other` shards.
    pub(super) fn joined(mut self, other: Self) -> Self {
        for (&cohort, summary) in &other.summaries {
            self.add(cohort, summary);
        }
        self
    }

    /// With those of the shards that come `next`. If the bands follow the shards, no other shard has
    /// one between the first and the last, so those become one, and the size stays the same.
    pub(super) fn merged(self, next: Self) -> Self {
        let mut all = self.joined(next);
        let mut cohorts = all.summaries.keys();
        let ends = cohorts.next().zip(cohorts.next_back());
        let Some((lowest, highest)) = ends.filter(|_| all.is_in_order) else {
            return all;
        };
        let between = lowest.last + 1..highest.first;
        for (mut cohort, summary) in std::mem::take(&mut all.summaries) {
            if between.contains(&cohort.first) {
                cohort.first = between.start;
                cohort.last = between.end - 1;
            }
            all.add(cohort, &summary);
        }
        all
    }

    /// That of the rows that one of this `cohort` outranks.
    pub(super) fn below(&self, cohort: Cohort) -> T {
        self.total(|other| cohort.leads && other.last < cohort.first)
    }

    /// That of the rows that outrank it.
    pub(super) fn above(&self, cohort: Cohort) -> T {
        self.total(|other| other.leads && other.first > cohort.last)
    }

    fn total(&self, counts: impl Fn(Cohort) -> bool) -> T {
        let counted = self.summaries.iter().filter(|(cohort, _)| counts(**cohort));
        counted.fold(T::default(), |sum, (_, summary)| sum.merged(summary))
    }

    /// Refuses merged bands that are neither all under nor all over one of a shard's `cohorts`.
    pub(super) fn require_apart_from(&self, cohorts: &Cohorts) -> Result<(), Error> {
        let spans = |merged: &Cohort, own: Cohort| {
            merged.first < merged.last && (merged.first..=merged.last).contains(&own.first)
        };
        let is_spanned = |(own, _)| self.summaries.keys().any(|merged| spans(merged, own));
        if cohorts.iter().any(is_spanned) {
            return Err(fault("the engine has merged shards that are no neighbours"));
        }
        Ok(())
    }
}
