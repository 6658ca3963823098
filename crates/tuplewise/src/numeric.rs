//! Vector arithmetic, and parallel sums whose bits do not depend on the thread count.

use std::ops::Range;

use nalgebra::{DMatrixView, Dyn};
use rayon::prelude::*;

/// The parts into which a sum is cut, whatever the number of threads.
const LANES: usize = 16;

/// `work` on up to 16 consecutive parts of `0..items`, each of at least `grain`, in order.
pub(crate) fn in_lanes<T: Send>(
    items: usize,
    grain: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    let lanes = (items / grain.max(1)).clamp(1, LANES);
    (0..lanes)
        .into_par_iter()
        .with_max_len(1)
        .map(|lane| work(items * lane / lanes..items * (lane + 1) / lanes))
        .collect()
}

/// The sum of the vectors to which `work` adds, one for each lane.
pub(crate) fn sum_in_lanes(
    items: usize,
    grain: usize,
    length: usize,
    work: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Vec<f64> {
    let lane = |part| {
        let mut sum = vec![0.0; length];
        work(part, &mut sum);
        sum
    };
    let add = |mut total: Vec<f64>, part: Vec<f64>| {
        add_scaled(&mut total, 1.0, &part);
        total
    };
    in_lanes(items, grain, lane)
        .into_iter()
        .reduce(add)
        .unwrap_or_default()
}

/// Compiles its body, and what is inlined into it, for the widest vectors of the processor.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::numeric::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// The bound makes the closure `FnOnce`. Any other kind is called through a shim that is not
/// inlined, and so runs on the baseline instruction set.
#[inline(always)]
pub(crate) fn dispatch<T>(body: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(body)
}

#[inline(always)]
pub(crate) fn dot<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    let ((a4, a_rest), (b4, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (x, y) in a4.iter().zip(b4) {
        for lane in 0..4 {
            sums[lane] += x[lane].into() * y[lane].into();
        }
    }
    let rest: f64 = a_rest
        .iter()
        .zip(b_rest)
        .map(|(&x, &y)| x.into() * y.into())
        .sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[inline(always)]
pub(crate) fn add_scaled<T: Copy + Into<f64>>(sum: &mut [f64], factor: f64, terms: &[T]) {
    for (total, &term) in sum.iter_mut().zip(terms) {
        *total += factor * term.into();
    }
}

pub(crate) fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// `a + factor·b`.
pub(crate) fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(x, y)| x + factor * y).collect()
}

/// The transpose of the matrix whose columns of `height` are in `cells`, with no copy.
pub(crate) fn transposed(cells: &[f64], height: usize) -> DMatrixView<'_, f64, Dyn, Dyn> {
    DMatrixView::from_slice_with_strides(cells, cells.len() / height, height, height, 1)
}

/// The standard normal law's quantile at 0.975.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;
