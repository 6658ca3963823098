//! For each row, the sum over its partners of the profile times the partner's payload.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    Profile,
    bicliques::{Biclique, Bicliques, WINDOW},
    grid::{Grid, Table},
    sorted::Sorted,
};
use crate::{
    Loss,
    features::Features,
    numeric::{add_scaled, in_lanes, sum_in_lanes, vectorized},
};

/// What a row contributes to its partners: w·(x, 1), padded to whole vectors, or w alone.
pub(super) struct Payload<'a> {
    rows: &'a [usize],
    features: Option<(&'a dyn Features, usize)>,
    weights: Option<&'a [f64]>,
    pub(super) width: usize,
}

impl<'a> Payload<'a> {
    pub(super) fn new(
        rows: &'a [usize],
        features: Option<&'a dyn Features>,
        weights: Option<&'a [f64]>,
    ) -> Self {
        let features = features.map(|features| (features, features.dimension()));
        Self {
            rows,
            features,
            weights,
            width: features.map_or(1, |(_, q)| (q + 1).next_multiple_of(4)),
        }
    }

    /// `out` must have zeros in its padding.
    #[inline(always)]
    pub(super) fn write(&self, position: usize, out: &mut [f64]) {
        match self.features {
            Some((features, q)) => {
                features.prefetch(self.rows, position);
                features.write_row(self.rows[position], out);
                out[q] = 1.0;
            }
            None => out[0] = 1.0,
        }
        if let Some(weights) = self.weights {
            let weight = weights[position];
            out.iter_mut().for_each(|x| *x *= weight);
        }
    }
}

/// A biclique's sums as a function of the score, for its upper rows and then for its lower ones.
enum Field {
    Grid(Grid, Vec<Vec<f64>>),
    Sorted(Vec<Sorted>),
}

pub(super) struct Sweep<'a> {
    bicliques: &'a Bicliques,
    scores: &'a [f64],
    profile: Profile,
    payload: Payload<'a>,
    table: Table,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(
        bicliques: &'a Bicliques,
        scores: &'a [f64],
        profile: Profile,
        payload: Payload<'a>,
    ) -> Self {
        Self {
            bicliques,
            scores,
            profile,
            payload,
            table: Table::new(profile),
        }
    }

    pub(super) fn width(&self) -> usize {
        self.payload.width
    }

    /// Folds `visit` over the windows of each lane. It gets the rows' payloads and their sums.
    pub(super) fn run<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Range<usize>, &[f64], &mut [f64]) + Sync,
    ) -> Vec<T> {
        let Bicliques {
            large,
            small,
            windows,
            ..
        } = self.bicliques;
        let fields: Vec<Field> = large
            .par_iter()
            .map(|biclique| self.field(biclique, self.grid(biclique)))
            .collect();
        let width = self.width();
        in_lanes(windows.len(), 1 + width / 256, |lane| {
            let (mut state, mut rows, mut totals) = (start(), Vec::new(), Vec::new());
            for window in &windows[lane] {
                rows.resize(window.rows.len() * width, 0.0);
                window
                    .rows
                    .clone()
                    .zip(rows.chunks_exact_mut(width))
                    .for_each(|(position, row)| self.payload.write(position, row));
                totals.clear();
                totals.resize(rows.len(), 0.0);
                for (biclique, field) in large.iter().zip(&fields) {
                    if biclique.lower.start < window.rows.end
                        && window.rows.start < biclique.upper.end
                    {
                        self.read(biclique, field, &window.rows, &mut totals);
                    }
                }
                for biclique in &small[window.small.clone()] {
                    match self.field_if_cheaper(biclique) {
                        Some(field) => self.read(biclique, &field, &window.rows, &mut totals),
                        None => self.enumerate(biclique, window.rows.start, &rows, &mut totals),
                    }
                }
                visit(&mut state, window.rows.clone(), &rows, &mut totals);
            }
            state
        })
    }

    /// Whether the rows that get a sum are upper ones, for each side that does.
    fn targets(&self) -> &'static [bool] {
        if self.profile.lower_sign() == 0.0 {
            &[true]
        } else {
            &[true, false]
        }
    }

    fn grid(&self, biclique: &Biclique) -> Option<Grid> {
        let scores = self.scores[biclique.lower.start..biclique.upper.end]
            .iter()
            .copied();
        (self.profile.loss == Loss::Logistic).then(|| Grid::covering(scores))
    }

    /// The costs are rough counts of processor cycles.
    fn field_if_cheaper(&self, biclique: &Biclique) -> Option<Field> {
        let (uppers, lowers, width) = (
            self.bicliques.side(biclique, true).count(),
            biclique.lower.len(),
            self.width(),
        );
        let enumerating = uppers * lowers * (40 + width);
        let rows = 1500 + (uppers + lowers) * (60 + 8 * width);
        if enumerating <= rows {
            return None;
        }
        let grid = self.grid(biclique);
        let nodes = grid.as_ref().map_or(0, |grid| {
            grid.work() * if width == 1 { 1 } else { 10 + width }
        });
        (rows + nodes < enumerating).then(|| self.field(biclique, grid))
    }

    fn field(&self, biclique: &Biclique, grid: Option<Grid>) -> Field {
        let (targets, width) = (self.targets().iter(), self.width());
        let Some(grid) = grid else {
            let sorted = |&upper: &bool| {
                Sorted::new(
                    self.bicliques.side(biclique, !upper),
                    self.scores,
                    &self.payload,
                    self.profile,
                    upper,
                )
            };
            return Field::Sorted(targets.map(sorted).collect());
        };
        let values = |&upper: &bool| {
            let side = if upper {
                &biclique.lower
            } else {
                &biclique.upper
            };
            let spread = sum_in_lanes(
                side.len(),
                (8 * WINDOW).max(grid.len()),
                grid.len() * width,
                |lane, spread| {
                    let (mut row, lane) = (
                        vec![0.0; width],
                        side.start + lane.start..side.start + lane.end,
                    );
                    vectorized!(
                        for source in self.bicliques.side_within(biclique, !upper, &lane) {
                            self.payload.write(source, &mut row);
                            grid.spread(self.scores[source], &row, spread);
                        }
                    );
                },
            );
            grid.convolve(
                &self.table,
                &spread,
                upper,
                if upper {
                    1.0
                } else {
                    self.profile.lower_sign()
                },
            )
        };
        let values = targets.map(values).collect();
        Field::Grid(grid, values)
    }

    fn read(&self, biclique: &Biclique, field: &Field, window: &Range<usize>, totals: &mut [f64]) {
        let (width, mut row) = (self.width(), vec![0.0; self.width()]);
        for (side, &upper) in self.targets().iter().enumerate() {
            vectorized!(
                for target in self.bicliques.side_within(biclique, upper, window) {
                    let (score, out) = (
                        self.scores[target],
                        &mut totals[(target - window.start) * width..][..width],
                    );
                    match field {
                        Field::Grid(grid, values) => grid.read(score, &values[side], out),
                        Field::Sorted(sorted) => {
                            sorted[side].read(score, &self.payload, &mut row, out)
                        }
                    }
                }
            );
        }
    }

    fn enumerate(&self, biclique: &Biclique, first: usize, rows: &[f64], totals: &mut [f64]) {
        let (width, sign) = (self.width(), self.profile.lower_sign());
        let (lower_totals, upper_totals) =
            totals.split_at_mut((biclique.upper.start - first) * width);
        let lower_start = (biclique.lower.start - first) * width;
        vectorized!(for upper in self.bicliques.side(biclique, true) {
            let own = &rows[(upper - first) * width..][..width];
            let total = &mut upper_totals[(upper - biclique.upper.start) * width..][..width];
            let lowers = rows[lower_start..]
                .chunks_exact(width)
                .zip(lower_totals[lower_start..].chunks_exact_mut(width));
            for (score, (row, lower_total)) in
                self.scores[biclique.lower.clone()].iter().zip(lowers)
            {
                let value = self.profile.at(self.scores[upper] - score);
                add_scaled(total, value, row);
                add_scaled(lower_total, sign * value, own);
            }
        });
    }
}
