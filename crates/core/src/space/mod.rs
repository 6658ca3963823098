//! Which tuples exist.

mod combinations;
mod ordered;
mod product;
mod triplets;
mod weighting;

pub use ordered::{OrderedPairs, Standing, Tier};
pub use product::{Product, Sample};
pub use triplets::{ClassTriplets, NeighbourTriplets, Neighbourhood};
pub use weighting::ROW_WEIGHTS;

use crate::{Error, Stream};

/// A finite, non-empty set of tuples of row numbers, held without listing them.
///
/// Every `tuple` argument is a buffer of exactly [`arity`](Self::arity) numbers.
pub trait TupleSpace: Sync {
    /// The number of rows in one tuple.
    fn arity(&self) -> usize;

    /// The number of tuples, N.
    fn count(&self) -> u128;

    /// Whether the tuples may differ in [`weight`](Self::weight). A space that says so must also
    /// have its own `weight`, [`mass`](Self::mass) and [`draw`](Self::draw).
    fn is_weighted(&self) -> bool {
        false
    }

    /// How much a tuple counts in the mean.
    fn weight(&self, _tuple: &[usize]) -> f64 {
        1.0
    }

    /// The total weight of the tuples.
    fn mass(&self) -> f64 {
        self.count() as f64
    }

    /// One more than the largest row number in any tuple.
    fn row_bound(&self) -> usize;

    /// Writes tuple number `index`. The indices `0..count` give each tuple once.
    fn nth(&self, index: u128, tuple: &mut [usize]);

    /// Fills `tuples`, a whole number of them, with independent draws. They are exactly uniform or,
    /// in a weighted space, in proportion to weight but for rounding.
    fn draw(&self, stream: &mut Stream, tuples: &mut [usize]) {
        for tuple in tuples.chunks_exact_mut(self.arity()) {
            self.nth(stream.below_wide(self.count()), tuple);
        }
    }

    /// Visits every tuple, in the order of [`nth`](Self::nth).
    fn for_each(&self, visit: &mut dyn FnMut(&[usize])) {
        let mut tuple = vec![0; self.arity()];
        for index in 0..self.count() {
            self.nth(index, &mut tuple);
            visit(&tuple);
        }
    }

    /// How to subsample this space for [`Sampler::Complete`](crate::Sampler::Complete).
    ///
    /// # Errors
    /// [`Error::NoSubsampling`] if no subsampling is unbiased, which is the default.
    fn subsampling(&self) -> Result<&dyn Subsampling, Error> {
        Err(Error::NoSubsampling {
            reason: "this tuple space defines no subsampling",
        })
    }
}

/// A space whose tuples are all equally likely to lie within uniform subsamples of its samples.
pub trait Subsampling: Sync {
    /// The size n_k of each sample.
    fn sample_sizes(&self) -> Vec<usize>;

    /// The expected number of tuples within subsamples of `size` rows each.
    /// It must not fall as `size` grows.
    fn tuples_within(&self, size: usize) -> f64;

    /// Whether subsamples of one size always hold the same number of tuples. The gradient is then a
    /// plain mean of tuples' gradients, which the paper's bounds need.
    fn has_fixed_count(&self) -> bool {
        false
    }

    /// Appends to `tuples` every tuple within the given subsamples.
    ///
    /// `picks` holds one run for each sample: `size` increasing positions within it.
    fn append_within(&self, picks: &[usize], size: usize, tuples: &mut Vec<usize>);
}
