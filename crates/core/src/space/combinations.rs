//! Subsets of `0..n` of a fixed size, as increasing lists, in colexicographic order.

use crate::Stream;

/// C(n, k), or `None` exactly when it does not fit in 128 bits.
pub(super) fn binomial(n: usize, k: usize) -> Option<u128> {
    if k > n {
        return Some(0);
    }
    let k = k.min(n - k);
    (1..=k).try_fold(1u128, |count, i| {
        // count · factor / i is whole. Splitting count keeps every term below the result.
        let (factor, i) = ((n - k + i) as u128, i as u128);
        (count / i)
            .checked_mul(factor)?
            .checked_add(count % i * factor / i)
    })
}

/// Writes the subset of rank `rank`, where the rank of c_1 < … < c_d is Σ C(c_i, i).
pub(super) fn unrank(mut rank: u128, n: usize, subset: &mut [usize]) {
    let mut high = n;
    for place in (1..subset.len()).rev() {
        let (mut low, mut below) = (place, 0);
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            match binomial(middle, place + 1) {
                Some(count) if count <= rank => (low, below) = (middle, count),
                _ => high = middle,
            }
        }
        subset[place] = low;
        rank -= below;
        high = low;
    }
    subset[0] = rank as usize;
}

/// Writes the subset of rank 0.
pub(super) fn first(subset: &mut [usize]) {
    for (place, member) in subset.iter_mut().enumerate() {
        *member = place;
    }
}

/// Moves to the next subset. After the last it wraps to the first and returns `false`.
pub(super) fn advance(n: usize, subset: &mut [usize]) -> bool {
    for place in 0..subset.len() {
        if subset[place] + 1 < subset.get(place + 1).copied().unwrap_or(n) {
            subset[place] += 1;
            return true;
        }
        subset[place] = place;
    }
    false
}

/// Writes a uniform subset, with one draw for each member and no rejection.
#[inline]
pub(super) fn draw(stream: &mut Stream, n: usize, subset: &mut [usize]) {
    for taken in 0..subset.len() {
        // Draw among the free positions, then step over the taken ones.
        let mut member = stream.below((n - taken) as u64) as usize;
        let mut place = 0;
        while place < taken && subset[place] <= member {
            member += 1;
            place += 1;
        }
        subset[taken] = member;
        subset[place..=taken].rotate_right(1);
    }
}

#[cfg(test)]
mod tests {
    use super::binomial;

    #[test]
    fn binomials_follow_pascals_triangle_up_to_the_last_that_fits() {
        let mut row = vec![Some(1u128)];
        for n in 1..=140 {
            let inner = row.windows(2).map(|pair| pair[0]?.checked_add(pair[1]?));
            row = [Some(1)]
                .into_iter()
                .chain(inner)
                .chain([Some(1)])
                .collect();
            for (k, &expected) in row.iter().enumerate() {
                assert_eq!(binomial(n, k), expected, "C({n}, {k})");
            }
            assert_eq!(binomial(n, n + 1), Some(0));
        }
        assert!(row.contains(&None));
    }
}
