//! For each row, how many of its pairs are in the right order: exactly, in O(n log n).

use std::ops::Range;

use tuplewise_core::Tier;

use super::ranked::Ranked;

impl Ranked<'_> {
    /// By position. A tie counts half.
    pub(super) fn placements(&self) -> Vec<f64> {
        let mut right = vec![0.0; self.positions().len()];
        for tiers in self
            .pairs
            .tiers()
            .chunk_by(|a, b| a.lower.start == b.lower.start)
        {
            let mut passed = Passed::new(tiers);
            // Going up the scores, a tie is counted half before it is passed and half after.
            for tie in self.ties(self.group_from(tiers[0].lower.start)) {
                let positions = || tie.iter().map(|row| row.position);
                positions().for_each(|at| right[at] += 0.5 * passed.right_pairs(at));
                positions().for_each(|at| passed.add(at));
                positions().for_each(|at| right[at] += 0.5 * passed.right_pairs(at));
            }
        }
        right
    }

    /// The positions of the group that begins at `start`.
    fn group_from(&self, start: usize) -> Range<usize> {
        let later = start..self.positions().end;
        let size = later.take_while(|&position| self.group(position) == self.group(start));
        start..start + size.count()
    }
}

/// The rows of one group whose scores have been passed.
struct Passed<'a> {
    tiers: &'a [Tier],
    /// All those rows, by the first tier that outranks them.
    rows: Counts,
    /// Those that lead, by their own tier.
    leaders: Counts,
    /// The leaders in each tier and all later ones, passed or not.
    leaders_from: Vec<f64>,
}

impl<'a> Passed<'a> {
    fn new(tiers: &'a [Tier]) -> Self {
        let mut leaders_from = vec![0.0; tiers.len() + 1];
        for tier in (0..tiers.len()).rev() {
            leaders_from[tier] = leaders_from[tier + 1] + tiers[tier].upper.len() as f64;
        }
        Self {
            tiers,
            rows: Counts::new(tiers.len() + 1),
            leaders: Counts::new(tiers.len()),
            leaders_from,
        }
    }

    /// The first tier that outranks a row, and the row's own if it leads.
    fn tiers_of(&self, position: usize) -> (usize, Option<usize>) {
        let above = self
            .tiers
            .partition_point(|tier| tier.upper.start <= position);
        let own = above
            .checked_sub(1)
            .filter(|&tier| position < self.tiers[tier].upper.end);
        (above, own)
    }

    fn add(&mut self, position: usize) {
        let (above, own) = self.tiers_of(position);
        self.rows.add(above);
        if let Some(tier) = own {
            self.leaders.add(tier);
        }
    }

    /// A row's pairs with the rows that it outranks and has passed, and with those that outrank it
    /// and are still to come.
    fn right_pairs(&self, position: usize) -> f64 {
        let (above, own) = self.tiers_of(position);
        let beaten = own.map_or(0.0, |tier| self.rows.before(tier + 1));
        let betters_passed = self.leaders.before(self.tiers.len()) - self.leaders.before(above);
        beaten + self.leaders_from[above] - betters_passed
    }
}

/// Fenwick's tree of counts by place.
struct Counts {
    partial_sums: Vec<u32>,
}

impl Counts {
    fn new(places: usize) -> Self {
        Self {
            partial_sums: vec![0; places],
        }
    }

    fn add(&mut self, mut place: usize) {
        while place < self.partial_sums.len() {
            self.partial_sums[place] += 1;
            place |= place + 1;
        }
    }

    /// The count of all the places before `end`.
    fn before(&self, mut end: usize) -> f64 {
        let mut count = 0;
        while end > 0 {
            count += self.partial_sums[end - 1];
            end &= end - 1;
        }
        count.into()
    }
}
