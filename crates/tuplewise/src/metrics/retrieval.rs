//! The measures of learning to rank.

use super::Ranked;

impl Ranked<'_> {
    /// NDCG@`cutoff` and the mean average precision. A group with nothing relevant scores 0 in
    /// both, as in LETOR. Tied rows share their discounts, and the precision at the tie's end.
    pub(crate) fn retrieval(&self, cutoff: usize) -> (f64, f64) {
        let lowest = self
            .labels
            .values
            .iter()
            .fold(f64::MAX, |low, &grade| low.min(grade));
        let discount = |rank: usize| {
            if rank < cutoff {
                (rank as f64 + 2.0).log2().recip()
            } else {
                0.0
            }
        };
        let (groups, mut ndcg, mut map) = (self.groups(), 0.0, 0.0);
        for group in groups
            .iter()
            .filter(|group| self.label(group.end - 1) > lowest)
        {
            // Gains are relative to the group's best, so that large grades do not overflow.
            let best = self.label(group.end - 1);
            let gain = |position: usize| {
                (self.label(position) - best).exp2()
                    * -((lowest - self.label(position)) * std::f64::consts::LN_2).exp_m1()
            };
            let ideal: f64 = group
                .clone()
                .rev()
                .enumerate()
                .map(|(rank, position)| gain(position) * discount(rank))
                .sum();
            let (mut rank, mut found, mut gained, mut precision) = (0, 0.0, 0.0, 0.0);
            for tie in self.ties(group.clone()).rev() {
                let shared = (rank..rank + tie.len()).map(discount).sum::<f64>() / tie.len() as f64;
                gained += shared * tie.iter().map(|row| gain(row.1)).sum::<f64>();
                let relevant = tie.iter().filter(|row| self.label(row.1) > lowest).count() as f64;
                (rank, found) = (rank + tie.len(), found + relevant);
                precision += relevant * found / rank as f64;
            }
            (ndcg, map) = (ndcg + gained / ideal, map + precision / found);
        }
        (ndcg / groups.len() as f64, map / groups.len() as f64)
    }
}
