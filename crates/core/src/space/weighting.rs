//! The weights of ordered pairs, where a pair's weight is the product of its rows'.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::Tier;
use crate::Stream;

/// The weights that a row can have, beside 0. Their products and squares are then far from
/// overflow and from underflow.
pub const ROW_WEIGHTS: RangeInclusive<f64> = 1e-30..=1e30;

/// Running totals, each of which starts where the range that it serves does. So no total is the
/// difference of two others, and a light group keeps its digits beside a heavy one.
#[derive(Clone, Debug)]
pub(super) struct Weighting {
    pub(super) by_row: Arc<[f64]>,
    /// By position, from the start of the row's tier.
    in_tier: Vec<f64>,
    /// By position, from the start of the row's group.
    in_group: Vec<f64>,
    /// By tier, the weight of its pairs and of all earlier ones.
    of_pairs: Vec<f64>,
}

impl Weighting {
    /// `rows` and `tiers` are those of the pairs.
    pub(super) fn new(by_row: Arc<[f64]>, rows: &[usize], tiers: &[Tier]) -> Self {
        let mut in_tier = vec![0.0; rows.len()];
        let mut in_group = vec![0.0; rows.len()];
        let accumulate = |totals: &mut [f64], positions: &Range<usize>| {
            let mut total = 0.0;
            for position in positions.clone() {
                total += by_row[rows[position]];
                totals[position] = total;
            }
        };
        for group in tiers.chunk_by(|a, b| a.lower.start == b.lower.start) {
            accumulate(&mut in_group, &group[group.len() - 1].lower);
            for tier in group {
                accumulate(&mut in_tier, &tier.upper);
            }
        }

        let mut weighting = Self {
            by_row,
            in_tier,
            in_group,
            of_pairs: Vec::with_capacity(tiers.len()),
        };
        let mut mass = 0.0;
        for tier in tiers {
            let [upper, lower] = weighting.sides(tier);
            mass += upper * lower;
            weighting.of_pairs.push(mass);
        }
        weighting
    }

    pub(super) fn mass(&self) -> f64 {
        self.of_pairs[self.of_pairs.len() - 1]
    }

    pub(super) fn sides(&self, tier: &Tier) -> [f64; 2] {
        [
            self.in_tier[tier.upper.end - 1],
            self.in_group[tier.lower.end - 1],
        ]
    }

    /// The positions of one pair.
    #[inline]
    pub(super) fn draw(&self, tiers: &[Tier], stream: &mut Stream) -> [usize; 2] {
        let Tier { upper, lower } = &tiers[pick(&self.of_pairs, stream)];
        [
            upper.start + pick(&self.in_tier[upper.clone()], stream),
            lower.start + pick(&self.in_group[lower.clone()], stream),
        ]
    }
}

/// A place among some running `totals`, with the chance of the weight that it adds.
#[inline]
fn pick(totals: &[f64], stream: &mut Stream) -> usize {
    let target = stream.unit() * totals[totals.len() - 1];
    totals.partition_point(|&total| total < target)
}
