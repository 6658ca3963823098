//! One pass over the rows, a window at a time, that finds each row's sum over its partners.

use std::{collections::BTreeMap, ops::Range};

use rayon::prelude::*;

use super::{
    bicliques::{Biclique, Side, Window},
    field::{Field, Summand},
    outside::Outside,
};
use crate::linalg::{LANES, add_scaled, in_lanes, vectorized};

/// A lane may hold a matrix of the payload's width squared, so for each this many numbers of width
/// it gets one more window.
const WIDTH_PER_WINDOW: usize = 256;
/// The numbers in all the lanes' matrices, unless there is one lane. Its products are parallel too.
const MATRIX_BUDGET: usize = 1 << 24;
/// A field is made once for all the lanes if its biclique has over one row in this many. The others
/// are as many as the windows, so each is made when a lane reaches it, and dropped behind it.
const SHARED_FIELDS: usize = LANES;

/// Rough costs in processor cycles, by which a small biclique is enumerated or given a field.
mod cycles {
    /// Evaluating the profile for one pair.
    pub(super) const PAIR: usize = 40;
    /// Allocating a field.
    pub(super) const FIELD: usize = 1500;
    /// Finding one row's nodes, and moving each number of its payload to them.
    pub(super) const ROW: usize = 60;
    pub(super) const ROW_NUMBER: usize = 8;
    /// One pair of nodes, where the payload is wider than one number.
    pub(super) const NODE_PAIR: usize = 10;
}

/// The fewest of these many `windows` in a lane, for payloads of this `width`.
pub(super) fn grain(windows: usize, width: usize) -> usize {
    let affordable_lanes = (MATRIX_BUDGET / width / width).max(1);
    (1 + width / WIDTH_PER_WINDOW).max(windows / affordable_lanes)
}

/// The rows of one window, each with `width` numbers in both lists.
pub(super) struct WindowSums<'a> {
    pub(super) positions: Range<usize>,
    pub(super) payloads: &'a [f64],
    pub(super) totals: &'a mut [f64],
}

pub(super) struct Sweep<'a> {
    summand: Summand<'a>,
    /// For each large biclique, its field if that is shared.
    fields: Vec<Option<Field>>,
    outside: &'a Outside,
    outside_fields: Vec<Field>,
}

/// The fields that are a lane's own, by the places of their bicliques among the large ones.
type OpenFields = BTreeMap<usize, Field>;

impl<'a> Sweep<'a> {
    pub(super) fn new(summand: Summand<'a>, outside: &'a Outside) -> Self {
        let field = |biclique: &Biclique| {
            let is_shared = biclique.positions().len() * SHARED_FIELDS > summand.scores.len();
            is_shared.then(|| summand.field(biclique, summand.grids(biclique)))
        };
        let fields = summand.bicliques.large.par_iter().map(field).collect();
        Self {
            outside_fields: outside.fields(&summand),
            outside,
            summand,
            fields,
        }
    }

    /// Folds `visit` over the windows of each lane, and returns the lanes' states in order.
    pub(super) fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, WindowSums<'_>) + Sync,
    ) -> Vec<T> {
        let windows = &self.summand.bicliques.windows;
        let grain = grain(windows.len(), self.summand.payload.width);
        in_lanes(windows.len(), grain, |lane| {
            let mut state = start();
            let mut open = OpenFields::new();
            let mut payloads = Vec::new();
            let mut totals = Vec::new();
            for window in &windows[lane] {
                self.write_payloads(window, &mut payloads);
                totals.clear();
                totals.resize(payloads.len(), 0.0);
                self.add_large(window, &mut open, &mut totals);
                self.add_small(window, &payloads, &mut totals);
                let fields = &self.outside_fields;
                (self.outside).read(&self.summand, fields, &window.positions, &mut totals);
                let sums = WindowSums {
                    positions: window.positions.clone(),
                    payloads: &payloads,
                    totals: &mut totals,
                };
                visit(&mut state, sums);
            }
            state
        })
    }

    fn write_payloads(&self, window: &Window, payloads: &mut Vec<f64>) {
        let payload = &self.summand.payload;
        payloads.resize(window.positions.len() * payload.width, 0.0);
        let outputs = payloads.chunks_exact_mut(payload.width);
        for (position, out) in window.positions.clone().zip(outputs) {
            payload.write_in_turn(position, out);
        }
    }

    fn add_large(&self, window: &Window, open: &mut OpenFields, totals: &mut [f64]) {
        let summand = &self.summand;
        let large = &summand.bicliques.large;
        let own = &window.positions;
        open.retain(|&place, _| own.start < large[place].positions().end);
        for (place, biclique) in large.iter().enumerate() {
            let spanned = biclique.positions();
            if spanned.start < own.end && own.start < spanned.end {
                let make = || summand.field(biclique, summand.grids(biclique));
                let field = match &self.fields[place] {
                    Some(shared) => shared,
                    None => open.entry(place).or_insert_with(make),
                };
                summand.read(biclique, field, own, totals);
            }
        }
    }

    fn add_small(&self, window: &Window, payloads: &[f64], totals: &mut [f64]) {
        for biclique in &self.summand.bicliques.small[window.small.clone()] {
            match self.field_if_cheaper(biclique) {
                Some(field) => self
                    .summand
                    .read(biclique, &field, &window.positions, totals),
                None => self.enumerate(biclique, window.positions.start, payloads, totals),
            }
        }
    }

    fn field_if_cheaper(&self, biclique: &Biclique) -> Option<Field> {
        let width = self.summand.payload.width;
        let uppers = self.summand.bicliques.side(biclique, Side::Upper).count();
        let lowers = biclique.lower.len();
        let of_pairs = uppers * lowers * (cycles::PAIR + width);
        let of_rows =
            cycles::FIELD + (uppers + lowers) * (cycles::ROW + cycles::ROW_NUMBER * width);
        if of_pairs <= of_rows {
            return None;
        }
        let grids = self.summand.grids(biclique);
        let of_node_pair = if width == 1 {
            1
        } else {
            cycles::NODE_PAIR + width
        };
        let of_nodes = grids
            .as_ref()
            .map_or(0, |grids| grids.node_pairs() * of_node_pair);
        (of_rows + of_nodes < of_pairs).then(|| self.summand.field(biclique, grids))
    }

    /// Visits each pair of a biclique that lies in the window beginning at position `first`.
    fn enumerate(&self, biclique: &Biclique, first: usize, payloads: &[f64], totals: &mut [f64]) {
        let Summand {
            bicliques,
            scores,
            profile,
            ..
        } = self.summand;
        let width = self.summand.payload.width;
        let lower_sign = profile.sign(Side::Lower);
        let lower_cells =
            (biclique.lower.start - first) * width..(biclique.lower.end - first) * width;
        let lower_scores = &scores[biclique.lower.clone()];
        let lower_payloads = &payloads[lower_cells.clone()];
        let (lower_totals, upper_totals) =
            totals[lower_cells.start..].split_at_mut(lower_cells.len());
        vectorized!(for upper in bicliques.side(biclique, Side::Upper) {
            let payload = &payloads[(upper - first) * width..][..width];
            let total = &mut upper_totals[(upper - biclique.upper.start) * width..][..width];
            let lowers = lower_payloads
                .chunks_exact(width)
                .zip(lower_totals.chunks_exact_mut(width));
            for (lower_score, (lower_payload, lower_total)) in lower_scores.iter().zip(lowers) {
                let value = profile.at(scores[upper] - lower_score);
                add_scaled(total, value, lower_payload);
                add_scaled(lower_total, lower_sign * value, payload);
            }
        });
    }
}
