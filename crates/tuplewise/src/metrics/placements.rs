//! For each row, how many of its pairs are in the right order: exactly, in O(n log n).

use std::ops::Range;

use tuplewise_core::Tier;

use super::ranked::{Ranked, Scored};

/// Everything here is by position. A tie counts half, and a pair counts with its weight.
impl Ranked<'_> {
    /// Of all of each row's pairs, those in the right order.
    pub(super) fn placements(&self) -> Vec<f64> {
        let mut right = self.wins();
        for tiers in self.tiers_by_group() {
            // Going down the scores, a row's right pairs are with the passed rows that outrank it.
            // The tiers are counted from the top.
            let mut leaders = Totals::new(tiers.len());
            let standing = |position: usize| Standing::of(tiers, position);
            self.pass(
                self.ties(self.group_of(tiers)).rev(),
                &mut leaders,
                &mut right,
                |position| tiers.len() - standing(position).first_above,
                |position| standing(position).own.map(|tier| tiers.len() - 1 - tier),
            );
        }
        right
    }

    /// The same, of the pairs in which the row should score higher.
    pub(super) fn wins(&self) -> Vec<f64> {
        let mut right = vec![0.0; self.positions().len()];
        for tiers in self.tiers_by_group() {
            // Going up the scores, a row's right pairs are with the passed rows that it outranks.
            let mut rows = Totals::new(tiers.len() + 1);
            let standing = |position: usize| Standing::of(tiers, position);
            self.pass(
                self.ties(self.group_of(tiers)),
                &mut rows,
                &mut right,
                |position| standing(position).own.map_or(0, |tier| tier + 1),
                |position| Some(standing(position).first_above),
            );
        }
        right
    }

    /// Each row gains its pairs with the `passed` rows that are filed before its `reach`, and is
    /// then filed at its `place`, if it has one. A tie is counted half before that, and half after.
    fn pass<'s>(
        &self,
        ties: impl Iterator<Item = &'s [Scored]>,
        passed: &mut Totals,
        right: &mut [f64],
        reach: impl Fn(usize) -> usize,
        place: impl Fn(usize) -> Option<usize>,
    ) {
        let weight = |position: usize| self.pairs.weight_at(position);
        for tie in ties {
            let positions = || tie.iter().map(|row| row.position);
            let mut count_half = |passed: &Totals| {
                for at in positions() {
                    right[at] += 0.5 * weight(at) * passed.before(reach(at));
                }
            };
            count_half(passed);
            for at in positions() {
                if let Some(place) = place(at) {
                    passed.add(place, weight(at));
                }
            }
            count_half(passed);
        }
    }

    fn tiers_by_group(&self) -> impl Iterator<Item = &[Tier]> {
        let tiers = self.pairs.tiers();
        tiers.chunk_by(|a, b| a.lower.start == b.lower.start)
    }

    /// The positions of the group that has these `tiers`.
    fn group_of(&self, tiers: &[Tier]) -> Range<usize> {
        let start = tiers[0].lower.start;
        let later = start..self.positions().end;
        let size = later.take_while(|&position| self.group(position) == self.group(start));
        start..start + size.count()
    }
}

/// Where a row is among the tiers of its group.
struct Standing {
    /// The first tier that outranks it.
    first_above: usize,
    /// Its own, if it outranks any row.
    own: Option<usize>,
}

impl Standing {
    fn of(tiers: &[Tier], position: usize) -> Self {
        let first_above = tiers.partition_point(|tier| tier.upper.start <= position);
        let below = first_above.checked_sub(1);
        Self {
            first_above,
            own: below.filter(|&tier| position < tiers[tier].upper.end),
        }
    }
}

/// Fenwick's tree of weights by place.
struct Totals {
    partial_sums: Vec<f64>,
}

impl Totals {
    fn new(places: usize) -> Self {
        Self {
            partial_sums: vec![0.0; places],
        }
    }

    fn add(&mut self, mut place: usize, weight: f64) {
        while place < self.partial_sums.len() {
            self.partial_sums[place] += weight;
            place |= place + 1;
        }
    }

    /// The weight of all the places before `end`.
    fn before(&self, mut end: usize) -> f64 {
        let mut total = 0.0;
        while end > 0 {
            total += self.partial_sums[end - 1];
            end &= end - 1;
        }
        total
    }
}
