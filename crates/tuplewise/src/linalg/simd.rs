//! The innermost loops of a pass over rows, written for the widest vectors of the processor.
//!
//! Each entry of a result is an ordinary sum of products, in an order that depends on the width.

use pulp::{Arch, Simd, bytemuck};

use super::vector::add_scaled;

/// The numbers in the widest vector register.
pub(crate) const VECTOR: usize = 8;

/// aᵀb, where `b` is at least as long as `a`.
#[pulp::with_simd(wide_dot = Arch::new())]
#[inline(always)]
pub(crate) fn wide_dot_with<S: Simd, T: Copy + Into<f64>>(simd: S, a: &[T], b: &[f64]) -> f64 {
    let (b_vectors, b_rest) = S::as_simd_f64s(&b[..a.len()]);
    let a_vectors = a.chunks_exact(S::F64_LANES);
    let a_rest = a_vectors.remainder();
    let mut sum = simd.splat_f64s(0.0);
    for (x, &y) in a_vectors.zip(b_vectors) {
        sum = simd.mul_add_e_f64s(widened(simd, x), y, sum);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&x, y)| x.into() * y);
    simd.reduce_sum_f64s(sum) + rest.sum::<f64>()
}

/// Writes each `row`'s product with `theta`. They are given by their places among the `dots`.
#[pulp::with_simd(write_dots = Arch::new())]
#[inline(always)]
pub(crate) fn write_dots_with<'a, S: Simd, T: Copy + Into<f64> + 'a, R: Fn(usize) -> &'a [T]>(
    simd: S,
    row: R,
    theta: &[f64],
    dots: &mut [f64],
) {
    for (at, dot) in dots.iter_mut().enumerate() {
        *dot = wide_dot_with(simd, row(at), theta);
    }
}

/// Adds each `row` times its factor to `sum`. They are given by their places among the `factors`.
#[pulp::with_simd(add_multiples = Arch::new())]
#[inline(always)]
pub(crate) fn add_multiples_with<'a, S: Simd, T: Copy + Into<f64> + 'a, R: Fn(usize) -> &'a [T]>(
    simd: S,
    row: R,
    factors: &[f64],
    sum: &mut [f64],
) {
    let (sum_vectors, sum_rest) = S::as_mut_simd_f64s(sum);
    for (at, &factor) in factors.iter().enumerate() {
        let vectors = row(at).chunks_exact(S::F64_LANES);
        add_scaled(sum_rest, factor, vectors.remainder());
        for (total, x) in sum_vectors.iter_mut().zip(vectors) {
            *total = simd.mul_add_e_f64s(simd.splat_f64s(factor), widened(simd, x), *total);
        }
    }
}

#[inline(always)]
fn widened<S: Simd, T: Copy + Into<f64>>(simd: S, numbers: &[T]) -> S::f64s {
    let mut vector = [simd.splat_f64s(0.0)];
    for (lane, &number) in bytemuck::cast_slice_mut::<_, f64>(&mut vector)
        .iter_mut()
        .zip(numbers)
    {
        *lane = number.into();
    }
    vector[0]
}

/// Adds `term` times each of the `weights` to one of the `sums`, which follow one another. Its length
/// is a multiple of [`VECTOR`].
#[pulp::with_simd(add_to_each = Arch::new())]
#[inline(always)]
pub(crate) fn add_to_each_with<S: Simd, const SUMS: usize>(
    simd: S,
    weights: &[f64; SUMS],
    term: &[f64],
    sums: &mut [f64],
) {
    let (term, _) = S::as_simd_f64s(term);
    let (sums, _) = S::as_mut_simd_f64s(sums);
    for (place, &weight) in weights.iter().enumerate() {
        let weight = simd.splat_f64s(weight);
        for (sum, &x) in sums[place * term.len()..][..term.len()]
            .iter_mut()
            .zip(term)
        {
            *sum = simd.mul_add_e_f64s(weight, x, *sum);
        }
    }
}

/// Adds the `terms`, which follow one another, times their `weights` to `sum`. Its length is a
/// multiple of [`VECTOR`].
#[pulp::with_simd(add_combination = Arch::new())]
#[inline(always)]
pub(crate) fn add_combination_with<S: Simd, const TERMS: usize>(
    simd: S,
    weights: &[f64; TERMS],
    terms: &[f64],
    sum: &mut [f64],
) {
    let (sum, _) = S::as_mut_simd_f64s(sum);
    let (terms, _) = S::as_simd_f64s(terms);
    let mut each = [&terms[..sum.len()]; TERMS];
    let mut factors = [simd.splat_f64s(0.0); TERMS];
    for place in 0..TERMS {
        each[place] = &terms[place * sum.len()..][..sum.len()];
        factors[place] = simd.splat_f64s(weights[place]);
    }
    for (column, total) in sum.iter_mut().enumerate() {
        for place in 0..TERMS {
            *total = simd.mul_add_e_f64s(factors[place], each[place][column], *total);
        }
    }
}

#[cfg(test)]
mod tests {
    use pulp::Scalar;

    use super::*;

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize, period: usize) -> Vec<f64> {
        (0..count).map(|k| (k * k % period) as f64 - 2.0).collect()
    }

    #[test]
    fn a_dot_product_of_any_length_is_the_plain_one() {
        for length in 0..40 {
            let a = numbers(length, 7);
            let b = numbers(length + 3, 11);
            let single = Vec::from_iter(a.iter().map(|&x| x as f32));
            let plain: f64 = a.iter().zip(&b).map(|(x, y)| x * y).sum();
            assert_eq!(wide_dot(&a, &b), plain);
            assert_eq!(wide_dot(&single, &b), plain);
            assert_eq!(wide_dot_with(Scalar::new(), &a, &b), plain);
        }
    }

    #[test]
    fn multiples_of_rows_of_any_length_add_up() {
        for length in 1..40 {
            let rows = [numbers(length, 7), numbers(length, 11)];
            let mut sum = vec![1.0; length];
            add_multiples(|at| &rows[at][..], &[3.0, -5.0], &mut sum);
            let plain = (0..length).map(|k| 1.0 + 3.0 * rows[0][k] - 5.0 * rows[1][k]);
            assert_eq!(sum, Vec::from_iter(plain));
        }
    }

    #[test]
    fn each_term_goes_to_its_own_sum_with_its_own_weight() {
        let weights = [1.0, -2.0, 3.0, 5.0, -7.0, 11.0, 13.0, 17.0];
        for width in [VECTOR, 3 * VECTOR] {
            let one = numbers(width, 13);
            let many = numbers((weights.len() + 1) * width, 17);

            let mut sums = many.clone();
            add_to_each(&weights, &one, &mut sums);
            let weight = |at: usize| weights.get(at / width).unwrap_or(&0.0);
            let spread = (0..many.len()).map(|at| many[at] + weight(at) * one[at % width]);
            assert_eq!(sums, Vec::from_iter(spread));

            let mut sum = one.clone();
            add_combination(&weights, &many, &mut sum);
            let mut combined = one;
            (0..many.len()).for_each(|at| combined[at % width] += weight(at) * many[at]);
            assert_eq!(sum, combined);
        }
    }
}
