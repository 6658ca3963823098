//! Arithmetic on slices.

use prefetch_index::prefetch_index;

/// The sums that a dot product keeps apart, so that they fill a vector register.
const WIDTH: usize = 4;
const CACHE_LINE: usize = 64;
/// The processor's own prefetcher takes over after this many lines.
const PREFETCHED_LINES: usize = 16;

/// Compiles its body, and what is inlined into it, for the processor's vectors of up to four
/// numbers. With wider ones the compiler gathers entries one by one, so [`simd`](super::simd) spells
/// those loops out.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::linalg::dispatch(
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
    let arch = match pulp::Arch::new() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::Arch::V4(wide) => pulp::Arch::V3(*wide),
        narrow => narrow,
    };
    arch.dispatch(body)
}

#[inline(always)]
pub(crate) fn dot<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    let (a_whole, a_rest) = a.as_chunks::<WIDTH>();
    let (b_whole, b_rest) = b[..a.len()].as_chunks::<WIDTH>();
    let mut sums = [0.0; WIDTH];
    for (x, y) in a_whole.iter().zip(b_whole) {
        for k in 0..WIDTH {
            sums[k] += x[k].into() * y[k].into();
        }
    }
    let products = a_rest
        .iter()
        .zip(b_rest)
        .map(|(&x, &y)| x.into() * y.into());
    let rest: f64 = products.sum();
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

/// `a − b`.
pub(crate) fn minus(a: &[f64], b: &[f64]) -> Vec<f64> {
    plus(a, -1.0, b)
}

/// Asks for the memory of a row that will be read soon.
#[inline(always)]
pub(crate) fn prefetch_row<T>(row: &[T]) {
    let lines = (0..row.len()).step_by(CACHE_LINE / size_of::<T>());
    lines
        .take(PREFETCHED_LINES)
        .for_each(|k| prefetch_index(row, k));
}
