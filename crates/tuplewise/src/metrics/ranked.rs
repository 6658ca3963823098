//! Rows sorted by score within their groups, from which every measure of a score is read.

use std::ops::Range;

use rayon::prelude::*;
use tuplewise_core::OrderedPairs;

use crate::data::Outcomes;

#[derive(Clone, Copy)]
pub(super) struct Scored {
    score: f64,
    /// In the pairs' rows, which are in order of group and then of label.
    pub(super) position: usize,
}

pub(super) struct Ranked<'a> {
    pub(super) outcomes: &'a Outcomes,
    pub(super) pairs: &'a OrderedPairs,
    /// A group takes the same range here as it does among the positions.
    order: Vec<Scored>,
}

impl<'a> Ranked<'a> {
    /// `scores` are by row.
    pub(super) fn new(outcomes: &'a Outcomes, pairs: &'a OrderedPairs, scores: &[f64]) -> Self {
        // Adding 0 turns −0 into 0, which `total_cmp` would tell apart.
        let scored = |(position, &row): (usize, &usize)| Scored {
            score: scores[row] + 0.0,
            position,
        };
        let order = pairs.rows().iter().enumerate().map(scored).collect();
        let mut ranked = Self {
            outcomes,
            pairs,
            order,
        };
        for group in ranked.groups() {
            ranked.order[group].par_sort_unstable_by(|a, b| a.score.total_cmp(&b.score));
        }
        ranked
    }

    pub(super) fn positions(&self) -> Range<usize> {
        0..self.order.len()
    }

    /// The positions of each group, or all of them if there are no groups.
    pub(super) fn groups(&self) -> Vec<Range<usize>> {
        let group = |row: &usize| self.outcomes.group(*row);
        let mut groups = Vec::new();
        let mut start = 0;
        for rows in self.pairs.rows().chunk_by(|a, b| group(a) == group(b)) {
            groups.push(start..start + rows.len());
            start += rows.len();
        }
        groups
    }

    /// The runs of equal scores within a group, the lowest first.
    pub(super) fn ties(&self, group: Range<usize>) -> impl DoubleEndedIterator<Item = &[Scored]> {
        self.order[group].chunk_by(|a, b| a.score == b.score)
    }

    /// The total weight of some rows.
    pub(super) fn weight<'s>(&self, rows: impl IntoIterator<Item = &'s Scored>) -> f64 {
        let weight = |row: &Scored| self.pairs.weight_at(row.position);
        rows.into_iter().map(weight).sum()
    }

    pub(super) fn label(&self, position: usize) -> f64 {
        self.outcomes.values[self.pairs.rows()[position]]
    }

    pub(super) fn group(&self, position: usize) -> usize {
        self.outcomes.group(self.pairs.rows()[position])
    }
}
