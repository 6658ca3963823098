//! V, the covariance of the mean gradient over data sets: the filling of the sandwich.
//!
//! To first order (Hoeffding's projection), the mean gradient is a sum of one term for each
//! independent unit, which is a row or, if there are groups, a group. A row's term is the sum of
//! its pairs' centred gradients, over the number of pairs. Weights multiply the terms, and make no
//! more units. Under standard scaling a term has a [part from the scales](super::scales) too.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tuplewise_core::Loss;

use super::{
    groups::{Evenness, Shares, correction_for},
    scales::ScaleTerms,
};
use crate::{
    choice,
    data::{Features, Outcomes},
    linalg::{DMatrix, DVector, SymmetricSum, add_scaled, plus, vectorized},
    objective::{Exact, Objective, PairSums, Point, Profile, Term},
    preprocess::Scale,
};

/// Enough for a matrix product to run at its full speed.
const GROUPS_PER_PRODUCT: usize = 256;

/// What a row's term depends on, beside its own pairs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Background {
    theta: Vec<f64>,
    /// The mean loss's gradient there.
    pub(super) mean: Vec<f64>,
    #[serde(with = "choice")]
    loss: Loss,
    l2: f64,
    is_standardised: bool,
    /// The total weight of the pairs, and that of the rows.
    pub(super) mass: f64,
    total_weight: f64,
}

impl Background {
    /// At `theta`, where an objective like this one has this `gradient` on pairs of this `mass`.
    pub(crate) fn new(
        objective: &Objective,
        theta: &[f64],
        gradient: &[f64],
        mass: f64,
        total_weight: f64,
    ) -> Self {
        Self {
            theta: theta.to_vec(),
            mean: plus(gradient, -objective.l2, theta),
            loss: objective.loss,
            l2: objective.l2,
            is_standardised: objective.scale() == Scale::Standard,
            mass,
            total_weight,
        }
    }
}

/// Sums over the rows or the groups. Those of a table's shards add up.
#[derive(Serialize, Deserialize)]
pub(crate) struct Influences {
    pub(super) background: Background,
    /// That of the outer products of their terms.
    outer_products: DMatrix<f64>,
    /// For each feature, the sum over the rows of the size of their pairs' gradients.
    pub(super) pulls: DVector<f64>,
    pub(super) of_scales: ScaleTerms,
    /// The greatest weight of one row's pairs.
    pub(super) greatest_degree: f64,
    /// That of the rows' squared weights.
    squared_weights: f64,
    pub(super) groups: Option<Evenness>,
}

impl Influences {
    /// Those of all the rows of an objective, which has this `gradient` at the `point`.
    pub(crate) fn of(exact: Exact<'_>, point: &Point, gradient: &[f64]) -> Self {
        let Exact {
            objective, sums, ..
        } = exact;
        let outcomes = &objective.data.labels.outcomes;
        let weight = outcomes.weights.total(outcomes.len());
        let background = Background::new(objective, &point.theta, gradient, sums.mass(), weight);
        Self::measure(
            background,
            sums,
            objective.features(),
            outcomes,
            &point.scores,
        )
    }

    /// Those of the rows of some `sums`, which split no group. The `scores` are by position.
    pub(crate) fn measure(
        background: Background,
        sums: &PairSums,
        features: &dyn Features,
        outcomes: &Outcomes,
        scores: &[f64],
    ) -> Self {
        let pass = Pass {
            background: &background,
            sums,
            features,
            outcomes,
        };
        let totals = pass.run(scores);
        let shares = Shares::of_degrees(outcomes, sums.rows(), sums.degrees(), background.mass);
        let squared_weight = |&row: &usize| outcomes.weights.of(row).powi(2);
        Self {
            outer_products: match &shares {
                Some(shares) => jackknife(&totals.groups, shares, features.dimension()),
                None => totals.outer_products.into_matrix(),
            },
            pulls: totals.pulls,
            of_scales: totals.of_scales,
            greatest_degree: sums.degrees().iter().copied().fold(0.0, f64::max),
            squared_weights: sums.rows().iter().map(squared_weight).sum(),
            groups: shares.as_ref().map(Shares::evenness),
            background,
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.outer_products += other.outer_products;
        self.pulls += other.pulls;
        self.of_scales.merge(&other.of_scales);
        self.greatest_degree = self.greatest_degree.max(other.greatest_degree);
        self.squared_weights += other.squared_weights;
        self.groups = self.groups.zip(other.groups).map(|(a, b)| a.merged(b));
        self
    }

    /// V.
    pub(super) fn covariance(&self) -> DMatrix<f64> {
        let Background {
            mass, total_weight, ..
        } = self.background;
        let of_rows = || correction_for(total_weight * total_weight / self.squared_weights);
        let correction = self.groups.map_or_else(of_rows, Evenness::shrinkage);
        &self.outer_products * (correction / mass.powi(2))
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
    background: &'a Background,
    sums: &'a PairSums,
    features: &'a dyn Features,
    outcomes: &'a Outcomes,
}

impl Pass<'_> {
    fn run(&self, scores: &[f64]) -> Totals {
        let zero = || Totals::zero(self.features.dimension());
        let profile = Profile {
            loss: self.background.loss,
            term: Term::Slope,
        };
        let lanes = self.sums.fold_row_differences(
            self.features,
            scores,
            profile,
            zero,
            |totals, positions, gradients| self.add_window(totals, positions, gradients),
        );
        lanes.into_iter().fold(zero(), Totals::merged)
    }

    /// `gradients` has a column for each row: the sum of the gradients of its pairs.
    fn add_window(&self, totals: &mut Totals, positions: Range<usize>, gradients: DMatrix<f64>) {
        let background = self.background;
        let dimension = self.features.dimension();
        let mut terms = gradients;
        let degrees = &self.sums.degrees()[positions.clone()];
        let pulls = totals.pulls.as_mut_slice();
        let by_row = terms.as_mut_slice().chunks_exact_mut(dimension);
        vectorized!(for (term, degree) in by_row.zip(degrees) {
            for (pull, entry) in pulls.iter_mut().zip(&*term) {
                *pull += entry.abs();
            }
            // Centring takes the mean off each of a row's pairs.
            add_scaled(term, -degree, &background.mean);
        });

        let outcomes = self.outcomes;
        let rows = &self.sums.rows()[positions];
        if background.is_standardised {
            // The terms are sums over the pairs, and a group's is later halved.
            let counted = if outcomes.has_groups() { 2.0 } else { 1.0 };
            let units = counted * background.mass;
            let share = |row: usize| outcomes.weights.of(row) / background.total_weight;
            let pull = |row: usize| background.l2 * share(row);
            totals.of_scales.add(
                self.features,
                &background.theta,
                rows,
                pull,
                units,
                &mut terms,
            );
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
