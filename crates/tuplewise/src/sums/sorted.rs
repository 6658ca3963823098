//! Sums of the squared losses, which are polynomials on a prefix of the sorted partners.

use super::{Profile, sweep::Payload};
use crate::{Loss, numeric::add_scaled};

/// Running totals are kept after every this many sources, so they take less room than the rows.
const STRIDE: usize = 16;

/// For a target with score s, 1 − m is b + y, where y depends on the source alone.
pub(super) struct Sorted {
    /// Each source's y and position, by falling y.
    sources: Vec<(f64, usize)>,
    /// Σ y^p·payload for each power p, after each stride.
    totals: Vec<f64>,
    stride: usize,
    /// b = 1 − direction·(s − centre).
    direction: f64,
    centre: f64,
    factor: f64,
    degree: usize,
    hinge: bool,
}

impl Sorted {
    /// The sums over `sources` for targets on the `upper` side, or else on the lower.
    pub(super) fn new(
        sources: impl Iterator<Item = usize>,
        scores: &[f64],
        payload: &Payload<'_>,
        profile: Profile,
        upper: bool,
    ) -> Self {
        let (direction, sign) = if upper {
            (1.0, 1.0)
        } else {
            (-1.0, profile.lower_sign())
        };
        let mut sources: Vec<(f64, usize)> =
            sources.map(|source| (scores[source], source)).collect();
        let centre = sources.iter().map(|source| source.0).sum::<f64>() / sources.len() as f64;
        sources
            .iter_mut()
            .for_each(|source| source.0 = direction * (source.0 - centre));
        let (hinge, (factor, degree)) = (profile.loss == Loss::SquaredHinge, profile.power());
        if hinge {
            sources.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        let stride = if hinge { STRIDE } else { sources.len() };
        let (mut row, mut running) = (
            vec![0.0; payload.width],
            vec![0.0; (degree + 1) * payload.width],
        );
        let mut totals = running.clone();
        for run in sources.chunks_exact(stride) {
            for &(y, source) in run {
                payload.write(source, &mut row);
                running
                    .chunks_exact_mut(row.len())
                    .zip([1.0, y, y * y])
                    .for_each(|(sum, power)| add_scaled(sum, power, &row));
            }
            totals.extend_from_slice(&running);
        }
        Self {
            sources,
            totals,
            stride,
            direction,
            centre,
            factor: sign * factor,
            degree,
            hinge,
        }
    }

    /// Adds a target's sum to `out`. `row` is working memory.
    pub(super) fn read(&self, score: f64, payload: &Payload<'_>, row: &mut [f64], out: &mut [f64]) {
        let b = 1.0 - self.direction * (score - self.centre);
        let active = self
            .sources
            .partition_point(|source| !self.hinge || b + source.0 > 0.0);
        let binomial = [[1.0, 0.0, 0.0], [b, 1.0, 0.0], [b * b, 2.0 * b, 1.0]][self.degree];
        let totals = self.totals[active / self.stride * (self.degree + 1) * out.len()..]
            .chunks_exact(out.len());
        totals
            .zip(&binomial[..=self.degree])
            .for_each(|(total, weight)| add_scaled(out, self.factor * weight, total));
        for &(y, source) in &self.sources[active - active % self.stride..active] {
            payload.write(source, row);
            add_scaled(out, self.factor * (b + y).powi(self.degree as i32), row);
        }
    }
}
