//! Sharing a score on an expanded basis among the columns.
//!
//! A column's additive features are its own. The bumps depend on all the columns, so a point walks
//! from the mean row to this one, a column at a time, and each column gets the change at its step.
//! The walk is taken in both orders. Their mean is Shapley's value wherever no three columns act
//! together, and the shares always add up to the whole.

use std::ops::Range;

use tuplewise_core::DenseRows;

use crate::{
    data::Weights,
    linalg::{add_scaled, dot, minus},
    preprocess::{Bumps, Coordinates, Expander},
};

/// The training rows over which a column's mean share of the bumps is measured.
const BASELINE_ROWS: usize = 256;

#[derive(Debug)]
pub(crate) struct Attribution<'a> {
    expander: &'a Expander,
    coefficients: &'a [f64],
    /// Each feature's, over the training rows.
    means: &'a [f64],
    spans: Vec<Range<usize>>,
}

impl<'a> Attribution<'a> {
    pub(crate) fn new(expander: &'a Expander, coefficients: &'a [f64], means: &'a [f64]) -> Self {
        Self {
            expander,
            coefficients,
            means,
            spans: expander.spans().collect(),
        }
    }

    /// For each column, its share of a row's score less the score at the mean of the additive
    /// features.
    pub(super) fn shares(&self, cells: &[f64]) -> Vec<f64> {
        let additive = self.additive(cells);
        let offsets = minus(&additive, self.means);
        let mut shares = self.shares_of_bumps(&additive);
        for (share, span) in shares.iter_mut().zip(&self.spans) {
            *share += dot(&offsets[span.clone()], &self.coefficients[span.clone()]);
        }
        shares
    }

    /// What is to be taken off each column's share, so that its mean over the training `cells` is
    /// about 0, and the shares add up to a score less the mean score.
    pub(crate) fn baselines(&self, cells: &DenseRows<f64>, weights: &Weights) -> Vec<f64> {
        let mut baselines = vec![0.0; self.spans.len()];
        let Some(bumps) = &self.expander.bumps else {
            return baselines;
        };
        let mut sizes = vec![f64::MIN_POSITIVE; self.spans.len()];
        for row in weights.typical_rows(cells.rows(), BASELINE_ROWS) {
            let shares = self.shares_of_bumps(&self.additive(cells.row(row)));
            add_scaled(&mut baselines, 1.0 / BASELINE_ROWS as f64, &shares);
            sizes
                .iter_mut()
                .zip(shares)
                .for_each(|(size, share)| *size += share.abs());
        }
        // What those rows miss of the mean goes to the columns that move the bumps most.
        let first = self.expander.additive_features();
        let mean = dot(&self.means[first..], &self.coefficients[first..]);
        let at_the_mean = self.height(bumps, &bumps.locate(&self.means[..first]));
        let missed = mean - at_the_mean - baselines.iter().sum::<f64>();
        let total_size: f64 = sizes.iter().sum();
        for (baseline, size) in baselines.iter_mut().zip(sizes) {
            *baseline += missed * (size / total_size);
        }
        baselines
    }

    fn additive(&self, cells: &[f64]) -> Vec<f64> {
        let mut features = vec![0.0; self.expander.additive_features()];
        self.expander.write_additive(cells, &mut features);
        features
    }

    /// For a row with these `additive` features. A walk back from the row is the other order.
    fn shares_of_bumps(&self, additive: &[f64]) -> Vec<f64> {
        let Some(bumps) = &self.expander.bumps else {
            return vec![0.0; self.spans.len()];
        };
        let means = &self.means[..additive.len()];
        let out = self.walk(bumps, means, additive);
        let back = self.walk(bumps, additive, means);
        out.iter()
            .zip(back)
            .map(|(out, back)| (out - back) / 2.0)
            .collect()
    }

    /// The change at each column's step, between two rows of additive features.
    fn walk(&self, bumps: &Bumps, from: &[f64], to: &[f64]) -> Vec<f64> {
        let way = minus(to, from);
        let mut point = bumps.locate(from);
        let mut heights = Vec::with_capacity(self.spans.len() + 1);
        for span in &self.spans {
            heights.push(self.height(bumps, &point));
            add_scaled(&mut point, 1.0, &bumps.locate_by(&way, span.clone()));
        }
        // The steps come here only up to their rounding.
        heights.push(self.height(bumps, &bumps.locate(to)));
        minus(&heights[1..], &heights)
    }

    /// What the bumps add to the score at a point.
    fn height(&self, bumps: &Bumps, point: &Coordinates) -> f64 {
        let mut heights = vec![0.0; bumps.len()];
        bumps.write(point, &mut heights);
        dot(
            &heights,
            &self.coefficients[self.coefficients.len() - bumps.len()..],
        )
    }
}
