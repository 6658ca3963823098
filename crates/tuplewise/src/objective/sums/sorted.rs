//! Sums of the squared losses, which are polynomials on a prefix of the sorted partners.
//!
//! For a row with score s, 1 − m is b + y, where b depends on the row alone and y on its partner
//! alone. So the sum of (1 − m)^k times the payloads follows from the sums of y^p times them.

use rayon::prelude::*;
use tuplewise_core::Loss;

use super::{
    bicliques::Side,
    deposit::{POWERS, add_powers},
    payload::Payload,
    profile::{Power, Profile},
};
use crate::linalg::{add_scaled, vectorized};

/// For the hinge, running totals are kept after every this many partners, so that they take less
/// room than the rows. Where a payload is one number, they are kept after each.
pub(super) const STRIDE: usize = 8;

struct Partner {
    y: f64,
    position: usize,
}

/// The sum over some partners as a function of a row's score, if the loss is a polynomial on them all.
pub(super) struct Polynomial {
    /// Σ y^p·payload for each power p. There may be several such sets of partners in turn.
    totals: Vec<f64>,
    /// b = 1 − direction·(s − centre), and y = direction·(the partner's score − centre).
    direction: f64,
    centre: f64,
    power: Power,
}

impl Polynomial {
    /// For rows on `side`, with no partners yet.
    fn about(centre: f64, profile: Profile, side: Side) -> Self {
        let mut power = profile.power();
        power.coefficient *= profile.sign(side);
        Self {
            totals: Vec::new(),
            direction: if side == Side::Upper { 1.0 } else { -1.0 },
            centre,
            power,
        }
    }

    /// From the `totals` of the payloads times each of the [`POWERS`] of the partners' scores.
    pub(super) fn of_powers(mut totals: Vec<f64>, profile: Profile, side: Side) -> Self {
        let empty = Self::about(0.0, profile, side);
        let width = totals.len() / POWERS;
        for of_the_first_power in &mut totals[width..2 * width] {
            *of_the_first_power *= empty.direction;
        }
        Self { totals, ..empty }
    }

    fn own_part(&self, score: f64) -> f64 {
        1.0 - self.direction * (score - self.centre)
    }

    /// Adds the sum of a row with this `score` over one `set` to `out`, by the binomial theorem.
    #[inline(always)]
    pub(super) fn read(&self, score: f64, set: usize, out: &mut [f64]) {
        let Power {
            coefficient,
            degree,
        } = self.power;
        let b = self.own_part(score);
        let binomial = [[1.0, 0.0, 0.0], [b, 1.0, 0.0], [b * b, 2.0 * b, 1.0]][degree];
        let totals = self.totals[set * (degree + 1) * out.len()..].chunks_exact(out.len());
        for (total, factor) in totals.zip(&binomial[..=degree]) {
            add_scaled(out, coefficient * factor, total);
        }
    }
}

pub(super) struct Sorted {
    /// For the hinge, by falling y, so that those with b + y > 0 come first.
    partners: Vec<Partner>,
    /// Its sets are the partners up to the end of each stride, from none of them on.
    prefixes: Polynomial,
    stride: usize,
    is_hinge: bool,
}

impl Sorted {
    /// The sums over `partners`, for rows on `side`.
    pub(super) fn new(
        partners: impl Iterator<Item = usize>,
        scores: &[f64],
        payload: &Payload<'_>,
        profile: Profile,
        side: Side,
    ) -> Self {
        let positions: Vec<usize> = partners.collect();
        // Centring the scores keeps their powers from cancelling.
        let centre = positions.iter().map(|&at| scores[at]).sum::<f64>() / positions.len() as f64;
        let mut prefixes = Polynomial::about(centre, profile, side);
        let partner = |position: usize| Partner {
            y: prefixes.direction * (scores[position] - centre),
            position,
        };
        let mut partners: Vec<Partner> = positions.into_iter().map(partner).collect();

        let is_hinge = profile.loss == Loss::SquaredHinge;
        if is_hinge {
            partners.par_sort_by(|a, b| b.y.total_cmp(&a.y));
        }
        let stride = match (is_hinge, payload.width) {
            (true, 1) => 1,
            (true, _) => STRIDE,
            (false, _) => partners.len(),
        };
        prefixes.totals = running_totals(&partners, stride, prefixes.power.degree, payload);
        Self {
            partners,
            prefixes,
            stride,
            is_hinge,
        }
    }

    /// Adds the sum of a row with this score to `out`.
    #[inline(always)]
    pub(super) fn read(
        &self,
        score: f64,
        payload: &Payload<'_>,
        scratch: &mut [f64],
        out: &mut [f64],
    ) {
        let Power {
            coefficient,
            degree,
        } = self.prefixes.power;
        let b = self.prefixes.own_part(score);
        let active = self
            .partners
            .partition_point(|partner| !self.is_hinge || b + partner.y > 0.0);

        // The whole strides among the active partners, and then the rest one by one.
        let strides = active / self.stride;
        let rest = &self.partners[strides * self.stride..active];
        rest.iter()
            .for_each(|partner| payload.prefetch(partner.position));
        self.prefixes.read(score, strides, out);
        for partner in rest {
            payload.write(partner.position, scratch);
            let shortfall = b + partner.y;
            let power = [1.0, shortfall, shortfall * shortfall][degree];
            add_scaled(out, coefficient * power, scratch);
        }
    }
}

fn running_totals(
    partners: &[Partner],
    stride: usize,
    degree: usize,
    payload: &Payload<'_>,
) -> Vec<f64> {
    let mut scratch = vec![0.0; payload.width];
    let mut running = vec![0.0; (degree + 1) * payload.width];
    let mut totals = Vec::with_capacity(running.len() * (1 + partners.len() / stride));
    totals.extend_from_slice(&running);
    vectorized!(
        for (passed, &Partner { y, position }) in (1..).zip(partners) {
            if let Some(later) = partners.get(passed + STRIDE) {
                payload.prefetch(later.position);
            }
            payload.write(position, &mut scratch);
            add_powers(y, &scratch, &mut running);
            if passed % stride == 0 {
                totals.extend_from_slice(&running);
            }
        }
    );
    totals
}
