//! The kernel ½‖θ − z‖² on the example's differences, whose error is known exactly.

use tuplewise_core::{DenseRows, Kernel};

use crate::example::FEATURES;

pub(crate) struct Parabola<'a>(pub(crate) &'a DenseRows);

impl Kernel for Parabola<'_> {
    fn dimension(&self) -> usize {
        FEATURES
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let mut gradient = [0.0; FEATURES];
        self.gradient(theta, pair, &mut gradient);
        gradient.iter().map(|entry| entry * entry / 2.0).sum()
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        let positive = self.0.row(pair[0]);
        let negative = self.0.row(pair[1]);
        for (feature, entry) in gradient.iter_mut().enumerate() {
            *entry = theta[feature] - (positive[feature] - negative[feature]);
        }
    }
}
