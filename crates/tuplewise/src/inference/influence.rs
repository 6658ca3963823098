//! V, the covariance of the mean gradient over data sets: the filling of the sandwich.
//!
//! To first order (Hoeffding's projection), the mean gradient is a sum of one term for each
//! independent unit, which is a row or, if there are groups, a group. A row's term is the sum of
//! its pairs' centred gradients, over the number of pairs. Weights multiply the terms, and make no
//! more units. Under standard scaling a term has a [part from the scales](super::scales) too.

use std::ops::Range;

use super::{
    groups::{Shares, sample_correction},
    scales::ScaleTerms,
};
use crate::{
    linalg::{DMatrix, DVector, SymmetricSum},
    objective::{Exact, Point, Term},
    preprocess::Scale,
};

/// Enough for a matrix product to run at its full speed.
const GROUPS_PER_PRODUCT: usize = 256;

pub(super) struct Influences {
    /// V.
    pub(super) covariance: DMatrix<f64>,
    /// For each feature, the sum over the rows of the size of their pairs' gradients.
    pub(super) pulls: DVector<f64>,
    pub(super) of_scales: ScaleTerms,
}

impl Influences {
    /// `mean` is the mean loss's gradient at `point`, and `shares` are those of the groups, if any.
    pub(super) fn measure(
        exact: Exact<'_>,
        point: &Point,
        mean: &[f64],
        shares: Option<&Shares>,
    ) -> Self {
        let totals = Pass::new(exact, mean).run(point);
        let (sum, correction) = match shares {
            Some(shares) => (
                jackknife(&totals.groups, shares, mean.len()),
                shares.shrinkage(),
            ),
            None => {
                let all = 0..exact.sums.rows().len();
                (
                    totals.outer_products.into_matrix(),
                    sample_correction(&exact.sums.pairs, all),
                )
            }
        };
        Self {
            covariance: sum * (correction / exact.sums.mass().powi(2)),
            pulls: totals.pulls,
            of_scales: totals.of_scales,
        }
    }
}

/// The sum of the terms of some consecutive rows of one group.
struct GroupPart {
    group: usize,
    term: DVector<f64>,
}

/// What some consecutive rows add up to.
struct Totals {
    /// Without groups, the sum of the outer products of the rows' terms.
    outer_products: SymmetricSum,
    /// With groups, their terms in order. One that spans two lanes has two parts.
    groups: Vec<GroupPart>,
    pulls: DVector<f64>,
    of_scales: ScaleTerms,
}

impl Totals {
    fn zero(dimension: usize) -> Self {
        Self {
            outer_products: SymmetricSum::zero(dimension),
            groups: Vec::new(),
            pulls: DVector::zeros(dimension),
            of_scales: ScaleTerms::zero(dimension),
        }
    }

    fn merged(mut self, later: Self) -> Self {
        self.outer_products = self.outer_products.merged(later.outer_products);
        self.groups.extend(later.groups);
        self.pulls += later.pulls;
        self.of_scales.merge(&later.of_scales);
        self
    }
}

/// One pass over the rows.
struct Pass<'a> {
    exact: Exact<'a>,
    mean: DVector<f64>,
    /// The total weight of the pairs that each row is in.
    degrees: Vec<f64>,
    /// That of the rows.
    total_weight: f64,
}

impl<'a> Pass<'a> {
    fn new(exact: Exact<'a>, mean: &[f64]) -> Self {
        let labels = &exact.objective.data.labels;
        Self {
            exact,
            total_weight: labels.outcomes.weights.total(labels.len()),
            mean: DVector::from_column_slice(mean),
            degrees: exact.sums.degrees(),
        }
    }

    fn run(&self, point: &Point) -> Totals {
        let objective = self.exact.objective;
        let zero = || Totals::zero(self.mean.len());
        let lanes = self.exact.sums.fold_row_differences(
            objective.features(),
            &point.scores,
            self.exact.profile(Term::Slope),
            zero,
            |totals, positions, gradients| self.add_window(totals, positions, gradients, point),
        );
        lanes.into_iter().fold(zero(), Totals::merged)
    }

    /// `gradients` has a column for each row: the sum of the gradients of its pairs.
    fn add_window(
        &self,
        totals: &mut Totals,
        positions: Range<usize>,
        gradients: DMatrix<f64>,
        point: &Point,
    ) {
        let dimension = self.mean.len();
        for row in gradients.as_slice().chunks_exact(dimension) {
            for (pull, entry) in totals.pulls.as_mut_slice().iter_mut().zip(row) {
                *pull += entry.abs();
            }
        }
        // Centring takes the mean off each of a row's pairs.
        let mut terms = gradients;
        let degrees = DVector::from_column_slice(&self.degrees[positions.clone()]);
        terms.ger(-1.0, &self.mean, &degrees, 1.0);

        let outcomes = &self.exact.objective.data.labels.outcomes;
        let rows = &self.exact.sums.rows()[positions];
        if self.exact.objective.scale() == Scale::Standard {
            // The terms are sums over the pairs, and a group's is later halved.
            let counted = if outcomes.has_groups() { 2.0 } else { 1.0 };
            let units = counted * self.exact.sums.mass();
            let share = |row: usize| outcomes.weights.of(row) / self.total_weight;
            totals
                .of_scales
                .add(self.exact, &point.theta, rows, share, units, &mut terms);
        }
        if !outcomes.has_groups() {
            return totals
                .outer_products
                .add(terms.as_slice(), terms.as_slice());
        }
        for (&row, term) in rows.iter().zip(terms.column_iter()) {
            let group = outcomes.group(row);
            match totals.groups.last_mut() {
                Some(part) if part.group == group => part.term += term,
                _ => totals.groups.push(GroupPart {
                    group,
                    term: term.into_owned(),
                }),
            }
        }
    }
}

/// The sum of the outer products of the groups' terms, each inflated for its share of the pairs.
fn jackknife(parts: &[GroupPart], shares: &Shares, dimension: usize) -> DMatrix<f64> {
    let groups: Vec<&[GroupPart]> = parts.chunk_by(|a, b| a.group == b.group).collect();
    let mut sum = SymmetricSum::zero(dimension);
    for block in groups.chunks(GROUPS_PER_PRODUCT) {
        let mut terms = Vec::with_capacity(block.len() * dimension);
        for group in block {
            // Each pair was counted from both of its rows.
            let term = group.iter().map(|part| &part.term).sum::<DVector<f64>>() / 2.0;
            terms.extend(&(term * shares.inflation(group[0].group).sqrt()));
        }
        sum.add(&terms, &terms);
    }
    sum.into_matrix()
}
