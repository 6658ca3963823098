//! The ROC curve of two classes, and the volume under the ROC surface of several.

use super::ranked::{Ranked, Scored};

/// A point is kept once the curve has moved this far, which is under a pixel of a plot.
const RESOLUTION: f64 = 0.002;
/// With more grades the volume is too small to read, and each tie costs their square.
const MAX_GRADES: usize = 32;

pub(super) struct Roc {
    /// The false and the true positive rate at each point.
    pub(super) curve: Vec<[f64; 2]>,
    /// Kolmogorov and Smirnov's distance: the largest difference between the two.
    pub(super) separation: f64,
}

impl Ranked<'_> {
    /// For two classes without groups.
    pub(super) fn roc(&self) -> Roc {
        let tier = &self.pairs.tiers()[0];
        let progress = |[false_rate, true_rate]: [f64; 2]| false_rate + true_rate;
        let [all_positives, all_negatives] = self.pairs.side_weights(tier);
        let is_positive = |row: &&Scored| row.position >= tier.upper.start;
        let mut negatives = 0.0;
        let mut positives = 0.0;
        let mut separation = 0.0f64;
        let mut previous = [0.0; 2];
        let mut curve = vec![previous];
        for tie in self.ties(self.positions()).rev() {
            positives += self.weight(tie.iter().filter(is_positive));
            negatives += self.weight(tie.iter().filter(|row| !is_positive(row)));
            // The weights are added in another order than their totals were.
            let false_rate = (negatives / all_negatives).min(1.0);
            let true_rate = (positives / all_positives).min(1.0);
            separation = separation.max((true_rate - false_rate).abs());

            let kept = curve[curve.len() - 1];
            if false_rate + true_rate > progress(kept) + RESOLUTION && previous != kept {
                curve.push(previous);
            }
            previous = [false_rate, true_rate];
        }
        curve.push(previous);
        Roc { curve, separation }
    }

    /// The chance that one random row of each grade is in the right order, ties broken at random.
    pub(super) fn volume(&self) -> Option<f64> {
        let tiers = self.pairs.tiers();
        let [_, lowest] = self.pairs.side_weights(&tiers[0]);
        let mut sizes = vec![lowest];
        sizes.extend(tiers.iter().map(|tier| self.pairs.side_weights(tier)[0]));
        if sizes.len() > MAX_GRADES {
            return None;
        }
        // The chance that the lowest k grades are in order, all among the scores passed so far.
        let mut ordered = vec![0.0; sizes.len() + 1];
        ordered[0] = 1.0;
        let mut shares = vec![0.0; sizes.len()];
        for tie in self.ties(self.positions()) {
            shares.fill(0.0);
            for row in tie {
                let grade = tiers.partition_point(|tier| tier.upper.start <= row.position);
                shares[grade] += self.pairs.weight_at(row.position) / sizes[grade];
            }
            pass_tie(&mut ordered, &shares);
        }
        ordered.pop()
    }
}

/// The lowest `top` grades can also be in order with those from `first` on all in this tie, which
/// holds these `shares` of the grades. Of k tied rows, one order in k! is right.
fn pass_tie(ordered: &mut [f64], shares: &[f64]) {
    for top in (1..=shares.len()).rev() {
        let mut all_tied = 1.0;
        for first in (0..top).rev().take_while(|&grade| shares[grade] > 0.0) {
            all_tied *= shares[first] / (top - first) as f64;
            ordered[top] += ordered[first] * all_tied;
        }
    }
}
