//! The tuned batch of [`PairKernel`](super::PairKernel).
//!
//! Pairs go through in blocks, in three passes: differences and margins, the loss's slope over
//! the whole block in vector registers, then the weighted sum of the differences. Everything here
//! is inlined into one function that is compiled for each instruction set.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use prefetch_index::prefetch_index;
use pulp::{Simd, WithSimd};

use super::{Batch, Loss};
use crate::{DenseRows, Element};

/// Pairs in a block: enough to fill the pipeline, few enough that their differences stay in L1.
const BLOCK: usize = 16;
/// How many pairs ahead rows are prefetched.
const PREFETCH_DISTANCE: usize = 16;
/// The processor's own prefetcher takes over within a row longer than this.
const PREFETCH_LINES: usize = 16;
const CACHE_LINE: usize = 64;

pub(super) struct AddGradients<'a, 'b, T> {
    pub(super) rows: &'a DenseRows<T>,
    pub(super) loss: Loss,
    pub(super) theta: &'a [f64],
    pub(super) batch: &'a mut Batch<'b>,
    pub(super) weight: f64,
    pub(super) sum: &'a mut [f64],
}

impl<T: Element> WithSimd for AddGradients<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            rows,
            loss,
            theta,
            batch,
            weight,
            sum,
        } = self;
        let (cells, stride) = (rows.cells(), rows.stride());
        let pairs = batch.rows().as_chunks::<2>().0;
        let upcoming = batch.rows_and_upcoming().as_chunks::<2>().0;
        let mut upcoming = upcoming.get(PREFETCH_DISTANCE..).unwrap_or_default().iter();

        let scratch = batch.scratch((BLOCK + 2) * stride + CACHE_LINE / size_of::<f64>());
        let aligned = scratch.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f64>();
        let scratch = S::as_mut_simd_f64s(&mut scratch[aligned..]).0;
        let width = stride / S::F64_LANES;
        let (padded_theta, scratch) = scratch.split_at_mut(width);
        let (total, differences) = scratch.split_at_mut(width);
        padded_theta.fill(Zeroable::zeroed());
        cast_slice_mut(padded_theta)[..theta.len()].copy_from_slice(theta);
        total.fill(Zeroable::zeroed());

        for block in pairs.chunks(BLOCK) {
            let mut margins = [0.0; BLOCK];
            for (index, (margin, pair)) in margins.iter_mut().zip(block).enumerate() {
                if let Some(&[upper, lower]) = upcoming.next() {
                    prefetch(cells, upper * stride, lower * stride, stride);
                }
                let upper = &cells[pair[0] * stride..][..stride];
                let lower = &cells[pair[1] * stride..][..stride];
                let difference = &mut differences[index * width..][..width];
                *margin = subtract_and_dot(simd, upper, lower, padded_theta, difference);
            }
            let used = block.len().div_ceil(S::F64_LANES);
            for margin in &mut S::as_mut_simd_f64s(&mut margins).0[..used] {
                *margin = slope(simd, loss, *margin);
            }
            accumulate(simd, &margins[..block.len()], differences, total);
        }
        for (out, term) in sum.iter_mut().zip(cast_slice::<_, f64>(total)) {
            *out += weight * term;
        }
    }
}

#[inline(always)]
fn prefetch<T>(cells: &[T], upper: usize, lower: usize, stride: usize) {
    let line = CACHE_LINE / size_of::<T>();
    let length = stride.min(PREFETCH_LINES * line);
    let mut offset = 0;
    while offset < length {
        prefetch_index(cells, upper + offset);
        prefetch_index(cells, lower + offset);
        offset += line;
    }
    // Unless rows are whole lines, a row may end in one line more.
    if !length.is_multiple_of(line) {
        prefetch_index(cells, upper + length - 1);
        prefetch_index(cells, lower + length - 1);
    }
}

/// Writes `upper − lower`, and returns its product with `theta`.
#[inline(always)]
fn subtract_and_dot<S: Simd, T: Element>(
    simd: S,
    upper: &[T],
    lower: &[T],
    theta: &[S::f64s],
    difference: &mut [S::f64s],
) -> f64 {
    let vectors = upper
        .chunks_exact(S::F64_LANES)
        .zip(lower.chunks_exact(S::F64_LANES));
    let mut dot = simd.splat_f64s(0.0);
    for ((out, &weights), (a, b)) in difference.iter_mut().zip(theta).zip(vectors) {
        *out = simd.sub_f64s(widen::<S, T>(a), widen::<S, T>(b));
        dot = simd.mul_add_e_f64s(*out, weights, dot);
    }
    simd.reduce_sum_f64s(dot)
}

#[inline(always)]
fn widen<S: Simd, T: Element>(cells: &[T]) -> S::f64s {
    let mut vector = [S::f64s::zeroed()];
    for (lane, &cell) in cast_slice_mut::<_, f64>(&mut vector).iter_mut().zip(cells) {
        *lane = cell.into();
    }
    vector[0]
}

/// Adds `slopes[k]` times difference k to `total`, four differences to each pass over it.
#[inline(always)]
fn accumulate<S: Simd>(
    simd: S,
    slopes: &[f64],
    mut differences: &[S::f64s],
    total: &mut [S::f64s],
) {
    let width = total.len();
    let (fours, rest) = slopes.as_chunks::<4>();
    for four in fours {
        let (z0, others) = differences.split_at(width);
        let (z1, others) = others.split_at(width);
        let (z2, others) = others.split_at(width);
        let (z3, others) = others.split_at(width);
        differences = others;
        for column in 0..width {
            let mut even = simd.mul_f64s(simd.splat_f64s(four[0]), z0[column]);
            let mut odd = simd.mul_add_e_f64s(simd.splat_f64s(four[1]), z1[column], total[column]);
            even = simd.mul_add_e_f64s(simd.splat_f64s(four[2]), z2[column], even);
            odd = simd.mul_add_e_f64s(simd.splat_f64s(four[3]), z3[column], odd);
            total[column] = simd.add_f64s(even, odd);
        }
    }
    for (index, &slope) in rest.iter().enumerate() {
        for (out, &z) in total.iter_mut().zip(&differences[index * width..]) {
            *out = simd.mul_add_e_f64s(simd.splat_f64s(slope), z, *out);
        }
    }
}

/// [`Loss::slope`] in each lane.
#[inline(always)]
fn slope<S: Simd>(simd: S, loss: Loss, margin: S::f64s) -> S::f64s {
    let one = simd.splat_f64s(1.0);
    let shortfall = simd.sub_f64s(margin, one);
    let squared = simd.add_f64s(shortfall, shortfall);
    match loss {
        Loss::Logistic => {
            simd.div_f64s(simd.splat_f64s(-1.0), simd.add_f64s(one, exp(simd, margin)))
        }
        Loss::Squared => squared,
        Loss::SquaredHinge => simd.min_f64s(squared, simd.splat_f64s(0.0)),
    }
}

/// e^x to a few units in the last place, with x clamped to ±700.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    /// Adding 1.5·2^52 rounds to an integer, left in the low bits with the exponent's bias.
    const ROUND: f64 = 6_755_399_441_055_744.0 + 1023.0;
    /// log 2 in two parts, the first with enough trailing zeros that its multiples are exact.
    const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xFFFF_FFFF);
    const LN_2_LOW: f64 = (std::f64::consts::LN_2 - LN_2_HIGH) + 2.319_046_813_846_3e-17;
    /// 1/k!. On |r| ≤ (log 2)/2 the remainder after these is under 1e-17.
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut k) = ([1.0; 14], 2);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };

    // e^x = 2^n · e^r, with n the integer nearest to x / log 2.
    let x = simd.max_f64s(
        simd.min_f64s(x, simd.splat_f64s(700.0)),
        simd.splat_f64s(-700.0),
    );
    let round = simd.splat_f64s(ROUND);
    let mut power = [simd.mul_add_e_f64s(x, simd.splat_f64s(std::f64::consts::LOG2_E), round)];
    let n = simd.sub_f64s(power[0], round);
    let r = simd.mul_add_e_f64s(n, simd.splat_f64s(-LN_2_HIGH), x);
    let r = simd.mul_add_e_f64s(n, simd.splat_f64s(-LN_2_LOW), r);
    for bits in cast_slice_mut::<_, u64>(&mut power) {
        *bits <<= 52;
    }
    // Even and odd terms apart, to halve the chain of dependent operations.
    let r2 = simd.mul_f64s(r, r);
    let (mut even, mut odd) = (simd.splat_f64s(TAYLOR[12]), simd.splat_f64s(TAYLOR[13]));
    for k in (0..6).rev() {
        even = simd.mul_add_e_f64s(even, r2, simd.splat_f64s(TAYLOR[2 * k]));
        odd = simd.mul_add_e_f64s(odd, r2, simd.splat_f64s(TAYLOR[2 * k + 1]));
    }
    simd.mul_f64s(simd.mul_add_e_f64s(odd, r, even), power[0])
}
