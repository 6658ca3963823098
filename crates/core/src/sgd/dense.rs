//! The iterate as a plain vector.

use pulp::{Simd, WithSimd};

use super::{DIVERGED, Move};

#[derive(Debug)]
pub(super) struct Dense {
    pub(super) theta: Vec<f64>,
    pub(super) average: Vec<f64>,
    pub(super) gradient: Vec<f64>,
}

impl Dense {
    pub(super) fn new(theta: Vec<f64>) -> Self {
        Self {
            average: theta.clone(),
            gradient: vec![0.0; theta.len()],
            theta,
        }
    }
}

/// Moves along `gradient`, which holds the kernel's part and is left at zero, then projects and
/// averages. Its result is whether θ is still in range.
pub(super) struct Descend<'a> {
    pub(super) dense: &'a mut Dense,
    pub(super) step: Move,
    pub(super) preconditioner: Option<&'a [f64]>,
}

impl WithSimd for Descend<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> bool {
        let Self {
            dense,
            step:
                Move {
                    step_size,
                    l2,
                    constraint,
                    share,
                },
            preconditioner,
        } = self;
        let (theta, gradient) = (dense.theta.as_mut_slice(), dense.gradient.as_mut_slice());
        if let Some(matrix) = preconditioner {
            gradient
                .iter_mut()
                .zip(&*theta)
                .for_each(|(g, x)| *g += l2 * x);
            // P is symmetric, so P·g is a sum of its rows.
            for (row, g) in matrix.chunks_exact(theta.len()).zip(gradient) {
                let factor = step_size * std::mem::take(g);
                theta
                    .iter_mut()
                    .zip(row)
                    .for_each(|(x, p)| *x -= factor * p);
            }
        } else {
            for (x, g) in theta.iter_mut().zip(gradient) {
                *x -= step_size * (std::mem::take(g) + l2 * *x);
            }
        }
        let in_range = theta
            .iter()
            .fold(true, |all, x| all & (x.abs() <= DIVERGED));
        constraint.project(theta);
        if let Some(share) = share {
            dense
                .average
                .iter_mut()
                .zip(&*theta)
                .for_each(|(mean, x)| *mean += share * (x - *mean));
        }
        in_range
    }
}
