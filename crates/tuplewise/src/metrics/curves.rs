//! The ROC curve of two classes, and the volume under the ROC surface of several.

use super::Ranked;

/// A point is kept once the curve has moved this far.
const RESOLUTION: f64 = 0.002;
const MAX_GRADES: usize = 32;

impl Ranked<'_> {
    /// For two classes without groups: the curve, and the Kolmogorov–Smirnov distance.
    pub(crate) fn roc(&self) -> (Vec<[f64; 2]>, f64) {
        let tier = &self.pairs.tiers()[0];
        let (mut passed, mut curve, mut separation) = ([0, 0], vec![[0.0; 2]], 0.0f64);
        let mut previous = [0.0; 2];
        for tie in self.ties(0..self.order.len()).rev() {
            tie.iter()
                .for_each(|row| passed[usize::from(row.1 >= tier.upper.start)] += 1);
            let point = [
                passed[0] as f64 / tier.lower.len() as f64,
                passed[1] as f64 / tier.upper.len() as f64,
            ];
            let kept = curve[curve.len() - 1];
            if point[0] + point[1] > kept[0] + kept[1] + RESOLUTION && previous != kept {
                curve.push(previous);
            }
            (previous, separation) = (point, separation.max((point[1] - point[0]).abs()));
        }
        curve.push(previous);
        (curve, separation)
    }

    /// The chance that one random row of each grade is in the right order, ties broken at random.
    pub(crate) fn volume(&self) -> Option<f64> {
        let tiers = self.pairs.tiers();
        let sizes: Vec<f64> = [&tiers[0].lower]
            .into_iter()
            .chain(tiers.iter().map(|tier| &tier.upper))
            .map(|rows| rows.len() as f64)
            .collect();
        if sizes.len() > MAX_GRADES {
            return None;
        }
        // The chance that the lowest k grades are in order, all among the scores passed so far.
        let (mut ordered, mut shares) = (vec![0.0; sizes.len() + 1], vec![0.0; sizes.len()]);
        ordered[0] = 1.0;
        for tie in self.ties(0..self.order.len()) {
            shares.fill(0.0);
            for row in tie {
                let grade = tiers.partition_point(|tier| tier.upper.start <= row.1);
                shares[grade] += sizes[grade].recip();
            }
            for top in (1..=sizes.len()).rev() {
                let mut all_tied = 1.0;
                for first in (0..top).rev().take_while(|&grade| shares[grade] > 0.0) {
                    all_tied *= shares[first] / (top - first) as f64;
                    ordered[top] += ordered[first] * all_tied;
                }
            }
        }
        ordered.pop()
    }
}
