//! The means over all pairs that an objective needs. A pair counts with the product of its rows'
//! weights: the partner's is in the payload, and the row's own multiplies its sum.

use std::{borrow::Cow, ops::Range};

use tuplewise_core::{Loss, OrderedPairs, TupleSpace};

use super::{
    bicliques::{Biclique, Bicliques, Side},
    field::Summand,
    outside::{Outside, Partners},
    payload::Payload,
    profile::{Profile, Term},
    sweep::{Sweep, WindowSums},
};
use crate::{
    data::{Features, Weights, degrees},
    linalg::{DMatrix, SymmetricSum, minus, norm, vectorized},
};

/// The most numbers that the search for the longest difference reads, which takes about a second.
const SEARCH_BUDGET: usize = 300_000_000;

pub(crate) struct PairSums {
    rows: Vec<usize>,
    pub(super) bicliques: Bicliques,
    outside: Outside,
    /// `None` if each is 1.
    pub(super) weights: Option<Vec<f64>>,
    degrees: Vec<f64>,
    mass: f64,
    pub(super) tiers: usize,
}

impl PairSums {
    pub(crate) fn new(pairs: &OrderedPairs) -> Self {
        let weights = (0..pairs.rows().len()).map(|position| pairs.weight_at(position));
        Self {
            rows: pairs.rows().to_vec(),
            bicliques: Bicliques::new(pairs.rows().len(), pairs.tiers()),
            outside: Outside::default(),
            weights: pairs.is_weighted().then(|| weights.collect()),
            degrees: degrees(pairs),
            mass: pairs.mass(),
            tiers: pairs.tiers().len(),
        }
    }

    /// Those of one shard of a table, whose rows have these `pairs` among themselves, if any. A row
    /// also has the `partners` that its entry of `cohorts` points to.
    ///
    /// Its mass is 1, so each mean is a sum, and those of all the shards add up to the table's. It
    /// takes no factors, since the deposits have none.
    pub(crate) fn of_a_shard(
        pairs: Option<&OrderedPairs>,
        weights: &Weights,
        cohorts: &[usize],
        partners: Vec<Partners>,
    ) -> Self {
        let mut sums = pairs.map_or_else(|| Self::without_pairs(cohorts.len(), weights), Self::new);
        sums.mass = 1.0;
        for (degree, &row) in sums.degrees.iter_mut().zip(&sums.rows) {
            let Partners { below, above } = &partners[cohorts[row]];
            *degree += weights.of(row) * (below.weight + above.weight);
        }
        let cohorts = sums.rows.iter().map(|&row| cohorts[row]).collect();
        sums.outside = Outside { cohorts, partners };
        sums
    }

    fn without_pairs(rows: usize, weights: &Weights) -> Self {
        Self {
            rows: Vec::from_iter(0..rows),
            bicliques: Bicliques::new(rows, &[]),
            outside: Outside::default(),
            weights: weights.unequal().map(|weights| weights.to_vec()),
            degrees: vec![0.0; rows],
            mass: 0.0,
            tiers: 0,
        }
    }

    pub(crate) fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Values that are by position, by row. The pairs must be those of all the rows.
    pub(crate) fn in_row_order(&self, values: &[f64]) -> Vec<f64> {
        let mut by_row = vec![0.0; values.len()];
        for (&row, &value) in self.rows().iter().zip(values) {
            by_row[row] = value;
        }
        by_row
    }

    /// The total weight of the pairs, which without weights is their number.
    pub(crate) fn mass(&self) -> f64 {
        self.mass
    }

    /// The total weight of the pairs that each row is in.
    pub(crate) fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    fn sweep<'a>(&'a self, scores: &'a [f64], profile: Profile, payload: Payload<'a>) -> Sweep<'a> {
        let summand = Summand::new(&self.bicliques, scores, profile, payload);
        Sweep::new(summand, &self.outside)
    }

    /// The mean loss.
    pub(crate) fn loss(&self, scores: &[f64], loss: Loss) -> f64 {
        let term = Term::Value;
        let payload = Payload::of_factors(self.weights.as_deref());
        let lanes = self.sweep(scores, Profile { loss, term }, payload).fold(
            || 0.0,
            |sum, window| *sum += weighted_totals(&payload, &window).sum::<f64>(),
        );
        (lanes.iter().sum::<f64>() / self.mass()).max(0.0)
    }

    /// The derivative of the mean loss in each score. The rows times these add up to the gradient.
    pub(crate) fn slopes(&self, scores: &[f64], loss: Loss) -> Vec<f64> {
        let term = Term::Slope;
        self.row_sums(scores, Profile { loss, term }, None)
    }

    /// Its second derivative c_i in each score.
    pub(crate) fn row_curvatures(&self, scores: &[f64], loss: Loss) -> Vec<f64> {
        let term = Term::Curvature;
        let mut curvatures = self.row_sums(scores, Profile { loss, term }, None);
        // Interpolation can leave one that should be zero just below it.
        curvatures.iter_mut().for_each(|c| *c = c.max(0.0));
        curvatures
    }

    /// Σ c_i·x_i² for each feature, which stands in for a Hessian that is too large to form.
    pub(crate) fn diagonal(
        &self,
        features: &(dyn Features + 'static),
        row_curvatures: &[f64],
    ) -> Vec<f64> {
        features.sizes(self.rows(), row_curvatures).into_squares()
    }

    /// Each row's weight times its factor, unless all of those are 1.
    fn weighted<'a>(&'a self, factors: Option<&'a [f64]>) -> Option<Cow<'a, [f64]>> {
        match (factors, self.weights.as_deref()) {
            (Some(factors), Some(weights)) => {
                Some(factors.iter().zip(weights).map(|(f, w)| f * w).collect())
            }
            (factors, weights) => factors.or(weights).map(Cow::Borrowed),
        }
    }

    /// The sum of p(m)·f_i·f_j over each row's pairs, over the mass, where p is the profile and f are
    /// the `factors`.
    pub(crate) fn row_sums(
        &self,
        scores: &[f64],
        profile: Profile,
        factors: Option<&[f64]>,
    ) -> Vec<f64> {
        let factors = self.weighted(factors);
        let payload = Payload::of_factors(factors.as_deref());
        let share = self.mass().recip();
        let lanes = self
            .sweep(scores, profile, payload)
            .fold(Vec::new, |sums, window| {
                sums.extend(weighted_totals(&payload, &window).map(|total| total * share));
            });
        lanes.concat()
    }

    /// The mean of p(m)·f_i·f_j·zzᵀ over the pairs, where p is the profile, f are the `factors` and
    /// z = x_i − x_j. That is Σ_i f_i·x_i·(Σ_j p·f_j·(x_i − x_j))ᵀ, over each row's partners j.
    pub(crate) fn moment(
        &self,
        features: &dyn Features,
        scores: &[f64],
        profile: Profile,
        factors: Option<&[f64]>,
    ) -> DMatrix<f64> {
        let factors = self.weighted(factors);
        let payload = Payload::of_features(self.rows(), features, factors.as_deref());
        let width = payload.width;
        let lanes = self.sweep(scores, profile, payload).fold(
            || SymmetricSum::zero(width),
            |sum, mut window| {
                to_differences(&payload, &mut window);
                sum.add(window.payloads, window.totals);
            },
        );
        let dimension = features.dimension();
        SymmetricSum::total(lanes).view((0, 0), (dimension, dimension)) / self.mass()
    }

    /// Folds `visit` over windows of positions, and returns each lane's state. It gets a column for
    /// each row: the weighted sum of p(m)·(x_i − x_j) over its partners j. For the slope, with its
    /// sign, that is the sum of the gradients of its pairs.
    pub(crate) fn fold_row_differences<T: Send>(
        &self,
        features: &dyn Features,
        scores: &[f64],
        profile: Profile,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Range<usize>, DMatrix<f64>) + Sync,
    ) -> Vec<T> {
        let payload = Payload::of_features(self.rows(), features, self.weights.as_deref());
        let dimension = features.dimension();
        let sweep = self.sweep(scores, profile, payload);
        sweep.fold(start, |state, mut window| {
            to_differences(&payload, &mut window);
            let rows = window.positions.len();
            let mut cells = Vec::with_capacity(dimension * rows);
            let totals = window.totals.chunks_exact(payload.width);
            vectorized!(
                for (position, total) in window.positions.clone().zip(totals) {
                    let weight = payload.factor(position);
                    cells.extend(total[..dimension].iter().map(|entry| weight * entry));
                }
            );
            visit(
                state,
                window.positions,
                DMatrix::from_vec(dimension, rows, cells),
            );
        })
    }

    /// A bound on the largest ‖z‖. It is exact unless the search runs out of its budget.
    ///
    /// ‖x_i − x_j‖ ≤ ‖x_i‖ + ‖x_j‖, so with the longest rows first, most pairs need no look.
    pub(crate) fn longest_difference(&self, features: &dyn Features) -> f64 {
        let norms: Vec<f64> = self.rows().iter().map(|&row| features.norm(row)).collect();
        let longest_first = |biclique: &Biclique, side: Side| {
            let mut positions: Vec<usize> = self.bicliques.side(biclique, side).collect();
            positions.sort_by(|&i, &j| norms[j].total_cmp(&norms[i]));
            positions
        };
        let mut upper_row = vec![0.0; features.dimension()];
        let mut lower_row = vec![0.0; features.dimension()];
        let mut looks_left = SEARCH_BUDGET / features.dimension();
        let mut longest = 0.0f64;
        for biclique in self.bicliques.all() {
            let lowers = longest_first(biclique, Side::Lower);
            for upper in longest_first(biclique, Side::Upper) {
                features.write_row(self.rows()[upper], &mut upper_row);
                for &lower in &lowers {
                    let at_most = norms[upper] + norms[lower];
                    if at_most <= longest || looks_left == 0 {
                        longest = longest.max(at_most);
                        break;
                    }
                    features.write_row(self.rows()[lower], &mut lower_row);
                    longest = longest.max(norm(&minus(&upper_row, &lower_row)));
                    looks_left -= 1;
                }
            }
        }
        longest
    }
}

/// Each row's sum times its own factor, where a payload is one number.
fn weighted_totals(payload: &Payload<'_>, window: &WindowSums<'_>) -> impl Iterator<Item = f64> {
    let rows = window.positions.clone().zip(window.totals.iter());
    rows.map(|(position, total)| payload.factor(position) * total)
}

/// Turns each row's Σ p·f_j·(x_j, 1) into Σ p·f_j·(x_i − x_j).
fn to_differences(payload: &Payload<'_>, window: &mut WindowSums<'_>) {
    let Payload { unit, width, .. } = *payload;
    let payloads = window.payloads.chunks_exact(width);
    let totals = window.totals.chunks_exact_mut(width);
    vectorized!(for (own, total) in payloads.zip(totals) {
        // The row's own factor is in its payload, and is divided out.
        let mass = total[unit] / own[unit];
        for (total, x) in total.iter_mut().zip(own) {
            *total = mass * x - *total;
        }
    });
}
