//! A sum whose bits do not depend on the order of its terms.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// It keeps about twice the digits of an `f64`. So two orders round to different numbers only if the
/// sum is that near to halfway between two.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Total {
    high: f64,
    /// What rounding has taken from that.
    low: f64,
}

impl Total {
    pub(crate) fn value(self) -> f64 {
        self.high + self.low
    }

    /// What plain additions in the same order give.
    pub(crate) fn plain(self) -> f64 {
        self.high
    }
}

impl AddAssign<f64> for Total {
    /// Knuth's two-sum.
    #[inline]
    fn add_assign(&mut self, term: f64) {
        let sum = self.high + term;
        let added = sum - self.high;
        self.low += (self.high - (sum - added)) + (term - added);
        self.high = sum;
    }
}

impl Add for Total {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other.high;
        self.low += other.low;
        self
    }
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Stream;

    use super::*;

    #[test]
    fn any_order_and_any_cut_give_the_same_bits_as_plain_sums_do_not() {
        let mut stream = Stream::new(0);
        let mut terms = Vec::from_iter((0..10_000).map(|_| (20.0 * stream.unit()).exp() - 1e7));
        let total = |terms: &[f64]| {
            let mut total = Total::default();
            terms.iter().for_each(|&term| total += term);
            total
        };
        let first = total(&terms).value();
        let mut plain_sums = Vec::new();
        for piece in 1..20 {
            stream.shuffle(&mut terms);
            let pieces = terms.chunks(piece * 99).map(total);
            assert_eq!(pieces.fold(Total::default(), Add::add).value(), first);
            plain_sums.push(terms.iter().sum::<f64>());
        }
        assert!(plain_sums.iter().any(|&sum| sum != first));
    }
}
