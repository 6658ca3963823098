//! The share of rightly ordered pairs, exactly, in O(n log n).

use std::ops::Range;

use tuplewise_core::{Tier, TupleSpace};

use super::Ranked;
use crate::{
    Error, Labels,
    groups::{Shares, half_width},
    sums::degrees,
};

/// The share of the pairs that `scores` put in the right order, a tie counting half.
///
/// ```
/// use tuplewise::{Labels, concordance};
///
/// let labels = Labels::binary([true, false, true, false]);
/// assert_eq!(concordance(&labels, &[1.0, 1.0, 2.0, 0.0])?, 0.875);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// Unless there is one score for each label, none is NaN, and the labels form a pair.
pub fn concordance(labels: &Labels, scores: &[f64]) -> Result<f64, Error> {
    if scores.len() != labels.len() || scores.iter().any(|score| score.is_nan()) {
        let problem = format!("there must be {} of them, and none NaN", labels.len());
        return Err(Error::Columns {
            file: "the scores".into(),
            problem,
        });
    }
    Ok(Ranked::new(labels, &labels.pairs(0..labels.len())?, scores)
        .concordance()
        .0)
}

/// Fenwick's tree of counts by position.
struct Counts(Vec<u32>);

impl Counts {
    fn add(&mut self, mut place: usize) {
        while place < self.0.len() {
            self.0[place] += 1;
            place |= place + 1;
        }
    }

    fn before(&self, mut end: usize) -> f64 {
        let mut count = 0;
        while end > 0 {
            count += self.0[end - 1];
            end &= end - 1;
        }
        count.into()
    }
}

impl Ranked<'_> {
    /// For each row, how many of its pairs are in the right order.
    fn placements(&self) -> Vec<f64> {
        let mut right = vec![0.0; self.order.len()];
        for tiers in self
            .pairs
            .tiers()
            .chunk_by(|a, b| a.lower.start == b.lower.start)
        {
            self.place_group(tiers, &mut right);
        }
        right
    }

    /// Goes up the scores, counting the rows passed by the first tier that outranks them, and the
    /// leaders passed by their own tier. A tie is counted half before it is added and half after.
    fn place_group(&self, tiers: &[Tier], right: &mut [f64]) {
        let start = tiers[0].lower.start;
        let group = |position: usize| self.labels.groups.get(self.pairs.rows()[position]);
        let size = (start..self.order.len())
            .take_while(|&position| group(position) == group(start))
            .count();
        let first_above =
            |position: usize| tiers.partition_point(|tier| tier.upper.start <= position);
        let own = |position: usize, above: usize| {
            above
                .checked_sub(1)
                .filter(|&tier| position < tiers[tier].upper.end)
        };
        let mut leaders_from = vec![0.0; tiers.len() + 1];
        (0..tiers.len()).rev().for_each(|tier| {
            leaders_from[tier] = leaders_from[tier + 1] + tiers[tier].upper.len() as f64
        });

        let (mut rows, mut leaders) = (
            Counts(vec![0; tiers.len() + 1]),
            Counts(vec![0; tiers.len()]),
        );
        for tie in self.ties(start..start + size) {
            let mut count = |rows: &Counts, leaders: &Counts| {
                for &(_, position) in tie {
                    let above = first_above(position);
                    let beaten = own(position, above).map_or(0.0, |tier| rows.before(tier + 1));
                    let leaders_passed = leaders.before(tiers.len()) - leaders.before(above);
                    right[position] += 0.5 * (beaten + leaders_from[above] - leaders_passed);
                }
            };
            count(&rows, &leaders);
            for &(_, position) in tie {
                let above = first_above(position);
                rows.add(above);
                own(position, above)
                    .into_iter()
                    .for_each(|tier| leaders.add(tier));
            }
            count(&rows, &leaders);
        }
    }

    /// The concordance, and its 95% interval from the first Hoeffding projection. There is none
    /// if the units are too few, or show no spread, as when every pair is in the right order.
    pub(crate) fn concordance(&self) -> (f64, Option<[f64; 2]>) {
        let (right, degrees, pairs) = (
            self.placements(),
            degrees(self.pairs),
            self.pairs.count() as f64,
        );
        let share = right.iter().sum::<f64>() / (2.0 * pairs);
        let excess = |position: usize| (right[position] - share * degrees[position]) / pairs;
        let variance_of = |units: Vec<f64>| {
            let count = units.len() as f64;
            units.iter().map(|unit| unit * unit).sum::<f64>() * count / (count - 1.0)
        };
        let shares = Shares::new(self.labels, self.pairs);
        let freedom = shares.as_ref().and_then(Shares::degrees_of_freedom);
        let variance = match (&shares, self.pairs.tiers()) {
            (Some(_), _) if freedom.is_none() => return (share, None),
            (Some(shares), _) => {
                let square = |positions: Range<usize>| {
                    let group = self.labels.groups[self.pairs.rows()[positions.start]];
                    // Each pair is counted from both of its rows.
                    (positions.map(excess).sum::<f64>() / 2.0).powi(2) * shares.weight(group)
                };
                self.groups().into_iter().map(square).sum::<f64>() * shares.shrinkage()
            }
            (None, [only]) => [&only.upper, &only.lower]
                .map(|side| variance_of(side.clone().map(excess).collect()))
                .iter()
                .sum(),
            (None, _) => variance_of((0..right.len()).map(excess).collect()),
        };
        let reach = half_width(freedom) * variance.sqrt();
        let ends = [share - reach, share + reach].map(|end| end.clamp(0.0, 1.0));
        (
            share,
            (1e-14..f64::INFINITY).contains(&reach).then_some(ends),
        )
    }
}
