//! The iterate for sparse gradients, in a form that a step changes in O(entries).

use super::{DIVERGED, Move};
use crate::Coordinates;

/// The scale is folded into the vector before it leaves 1/this..this, so few digits cancel.
const SCALE_RANGE: f64 = 1e3;

/// θ = scale·v + drift·d, where d is the kernel's dense term.
/// The average is rest_scale·rest + mean_scale·v + mean_drift·d.
#[derive(Debug)]
pub(super) struct Lazy<'a> {
    entries: Vec<(usize, f64)>,
    values: Vec<f64>,
    direction: &'a [f64],
    scale: f64,
    drift: f64,
    rest: Vec<f64>,
    rest_scale: f64,
    mean_scale: f64,
    mean_drift: f64,
    /// v·v, v·d and d·d, for the norm of θ.
    products: [f64; 3],
    /// That of the ball on which θ is projected. It is infinite if there is none.
    radius: f64,
}

impl<'a> Lazy<'a> {
    pub(super) fn new(theta: Vec<f64>, direction: &'a [f64], radius: f64) -> Self {
        let mut lazy = Self {
            entries: Vec::new(),
            rest: theta.clone(),
            values: theta,
            direction,
            scale: 1.0,
            drift: 0.0,
            rest_scale: 1.0,
            mean_scale: 0.0,
            mean_drift: 0.0,
            products: [0.0; 3],
            radius,
        };
        lazy.fold_scales();
        lazy
    }

    /// θ, and the buffer for the next step's entries.
    pub(super) fn parts(&mut self) -> (Coordinates<'_>, &mut Vec<(usize, f64)>) {
        let Self {
            scale,
            drift,
            direction,
            ..
        } = *self;
        (
            Coordinates {
                scale,
                values: &self.values,
                drift,
                direction,
            },
            &mut self.entries,
        )
    }

    pub(super) fn theta(&self) -> Vec<f64> {
        self.combine(self.scale, self.drift).collect()
    }

    pub(super) fn average(&self) -> Vec<f64> {
        let moving = self.combine(self.mean_scale, self.mean_drift);
        moving
            .zip(&self.rest)
            .map(|(x, rest)| x + self.rest_scale * rest)
            .collect()
    }

    fn combine(&self, scale: f64, drift: f64) -> impl Iterator<Item = f64> {
        let vector = Coordinates {
            scale,
            values: &self.values,
            drift,
            direction: self.direction,
        };
        (0..self.values.len()).map(move |index| vector.get(index))
    }

    /// Moves along the entries and `dense_weight` times the dense term, then projects and
    /// averages. Returns whether θ is still in range.
    pub(super) fn descend(&mut self, step: Move, dense_weight: f64) -> bool {
        let Move {
            step_size,
            l2,
            share,
            ..
        } = step;
        let shrink = 1.0 - step_size * l2;
        self.scale *= shrink;
        self.drift = self.drift * shrink - step_size * dense_weight;
        if !(SCALE_RANGE.recip()..=SCALE_RANGE).contains(&self.scale.abs()) {
            self.fold_scales();
        }
        let (factor, undo) = (-step_size / self.scale, self.mean_scale / self.rest_scale);
        let [mut vv, mut vd, dd] = self.products;
        for (index, entry) in self.entries.drain(..) {
            let (change, value) = (factor * entry, &mut self.values[index]);
            vv += change * (2.0 * *value + change);
            vd += self.direction.get(index).map_or(0.0, |d| change * d);
            *value += change;
            self.rest[index] -= undo * change;
        }
        self.products = [vv, vd, dd];

        let Self { scale, drift, .. } = *self;
        let squared_norm = scale * scale * vv + 2.0 * scale * drift * vd + drift * drift * dd;
        if squared_norm > self.radius * self.radius {
            self.scale *= self.radius / squared_norm.sqrt();
            self.drift *= self.radius / squared_norm.sqrt();
        }
        if let Some(share) = share {
            if share == 1.0 {
                self.rest.fill(0.0);
            } else {
                self.rest_scale *= 1.0 - share;
            }
            self.mean_scale += share * (self.scale - self.mean_scale);
            self.mean_drift += share * (self.drift - self.mean_drift);
        }
        squared_norm <= DIVERGED * DIVERGED
    }

    /// Rewrites the same θ and average with a scale of 1, in O(dimension).
    fn fold_scales(&mut self) {
        for (value, rest) in self.values.iter_mut().zip(&mut self.rest) {
            *rest = self.rest_scale * *rest + self.mean_scale * *value;
            *value *= self.scale;
        }
        (self.scale, self.rest_scale, self.mean_scale) = (1.0, 1.0, 0.0);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum();
        let (v, d) = (&self.values, self.direction);
        self.products = [dot(v, v), dot(v, d), dot(d, d)];
    }
}
