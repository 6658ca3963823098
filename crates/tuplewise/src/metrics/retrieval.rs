//! The measures of learning to rank. A row takes up as many ranks as its weight is copies of it.

use std::{f64::consts::LN_2, ops::Range};

use super::ranked::{Ranked, Scored};

/// Those of one group, or their means over the groups.
#[derive(Default)]
pub(super) struct Retrieval {
    pub(super) ndcg: f64,
    pub(super) average_precision: f64,
}

impl Ranked<'_> {
    /// Any grade above 0 is relevant. A group with none scores 0 in both, as in LETOR.
    pub(super) fn retrieval(&self, cutoff: usize) -> Retrieval {
        let groups = self.groups();
        let discounts = Discounts {
            cutoff,
            one_copy: self.outcomes.weights.of_one_copy(),
        };
        let mut total = Retrieval::default();
        for group in &groups {
            if self.label(group.end - 1) > 0.0 {
                total.ndcg += self.ndcg(group.clone(), discounts);
                total.average_precision += self.average_precision(group.clone());
            }
        }
        Retrieval {
            ndcg: total.ndcg / groups.len() as f64,
            average_precision: total.average_precision / groups.len() as f64,
        }
    }

    /// Tied rows share their discounts.
    fn ndcg(&self, group: Range<usize>, discounts: Discounts) -> f64 {
        // 2^grade − 1, over 2^best, so that large grades do not overflow.
        let best = self.label(group.end - 1);
        let gain = |position: usize| {
            let grade = self.label(position).max(0.0);
            (grade - best).exp2() * -(-grade * LN_2).exp_m1()
        };
        let weight = |position: usize| self.pairs.weight_at(position);
        let best_first = group.clone().rev();
        let ideal = discounts.total(best_first.map(|position| (weight(position), gain(position))));
        let of_tie = |tie: &[Scored]| {
            let gains = tie
                .iter()
                .map(|row| weight(row.position) * gain(row.position));
            (self.weight(tie), gains.sum::<f64>() / self.weight(tie))
        };
        discounts.total(self.ties(group).rev().map(of_tie)) / ideal
    }

    /// Tied rows all get the precision at the tie's end.
    fn average_precision(&self, group: Range<usize>) -> f64 {
        let mut rank = 0.0;
        let mut found = 0.0;
        let mut precisions = 0.0;
        for tie in self.ties(group).rev() {
            let relevant = self.weight(tie.iter().filter(|row| self.label(row.position) > 0.0));
            rank += self.weight(tie);
            found += relevant;
            precisions += relevant * found / rank;
        }
        precisions / found
    }
}

/// Those of the ranks: 1/log₂(k + 2) between k and k + 1, and nothing from the cutoff on.
#[derive(Clone, Copy)]
struct Discounts {
    cutoff: usize,
    /// The weight that takes up one rank.
    one_copy: f64,
}

impl Discounts {
    /// The discounted gain of some rows from the top down, each with its weight and its gain.
    fn total(self, rows: impl Iterator<Item = (f64, f64)>) -> f64 {
        let mut total = 0.0;
        let mut start: f64 = 0.0;
        for (weight, gain) in rows {
            let end = (start + weight / self.one_copy).min(self.cutoff as f64);
            while start < end {
                let rank = start.floor();
                let next = end.min(rank + 1.0);
                total += gain * (next - start) / (rank + 2.0).log2();
                start = next;
            }
        }
        total
    }
}
