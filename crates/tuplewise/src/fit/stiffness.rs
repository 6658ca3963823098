//! The curvatures that limit the step size, estimated from sampled tuples.

use tuplewise_core::{Batch, Stream};

use crate::{
    Objective,
    numeric::{dot, norm, plus},
};

const TUPLES: usize = 4096;
const ITERATIONS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stiffness {
    /// The largest eigenvalue of the objective's Hessian.
    pub(super) risk: f64,
    /// The largest curvature of one tuple, in a mean that weights each by itself.
    pub(super) tuple: f64,
}

impl Stiffness {
    /// At `theta`, by the power method on differences of a batch's gradient.
    pub(super) fn measure(objective: &Objective, theta: &[f64], stream: &mut Stream) -> Self {
        let (kernel, arity, zero) = (
            objective.kernel(),
            objective.space().arity(),
            vec![0.0; theta.len()],
        );
        let mut tuples = vec![0; TUPLES * arity];
        objective.space().draw(stream, &mut tuples);
        let mut scratch = Vec::new();
        let mut gradient = |at: &[f64], tuples: &[usize]| {
            let (mut sum, weight) = (zero.clone(), arity as f64 / tuples.len() as f64);
            kernel.add_gradients(
                at,
                &mut Batch::new(tuples, arity, &mut scratch),
                weight,
                &mut sum,
            );
            sum
        };
        // At θ = 0 a tuple's gradient is ℓ′(0)·z.
        let (mut second, mut fourth) = (f64::MIN_POSITIVE, 0.0);
        for tuple in tuples
            .chunks_exact(arity)
            .take((1 << 24) / theta.len() + 32)
        {
            let length = norm(&gradient(&zero, tuple)) / objective.loss.slope(0.0);
            (second, fourth) = (second + length.powi(2), fourth + length.powi(4));
        }
        let squared_length = fourth / second;

        let (base, nudge) = (
            gradient(theta, &tuples),
            1e-3 / squared_length.sqrt().max(1e-30),
        );
        let mut direction: Vec<f64> = theta.iter().map(|_| stream.unit() - 0.5).collect();
        let mut top = 0.0;
        for _ in 0..ITERATIONS {
            let moved = plus(
                theta,
                nudge / norm(&direction).max(f64::MIN_POSITIVE.sqrt()),
                &direction,
            );
            direction = plus(&gradient(&moved, &tuples), -1.0, &base);
            top = dot(&direction, &direction).sqrt() / nudge;
        }
        Self {
            risk: top + objective.l2,
            tuple: objective.loss.max_curvature() * squared_length,
        }
    }

    /// The inverse of a batch's expected smoothness.
    pub(super) fn step_size(self, batch: usize) -> f64 {
        (self.risk + self.tuple / batch as f64).max(1e-100).recip()
    }
}
