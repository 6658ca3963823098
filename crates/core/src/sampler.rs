//! Which tuples make a step's gradient.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::{Error, Stream, Subsampling, TupleSpace, error::in_range};

/// The largest batch B, 2^24 tuples.
pub const MAX_BATCH: usize = 1 << 24;

/// A way to choose about B tuples so that their scaled sum is unbiased for the mean over all N.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sampler {
    /// B independent tuples: the incomplete U-statistic. It alone applies to a weighted space.
    #[default]
    Incomplete,
    /// Every tuple within subsamples drawn without replacement. The subsamples have one size,
    /// the largest that gives at most B tuples.
    Complete,
    /// A uniform set of B distinct tuples.
    WithoutReplacement,
    /// Each tuple independently with probability B/N. The sum is divided by B, not by the count.
    Bernoulli,
}

/// A [`Sampler`] set up on one space: an endless source of batches.
pub struct Batches<'a> {
    space: &'a dyn TupleSpace,
    method: Method<'a>,
    tuples: usize,
    divisor: f64,
    chosen: FxHashSet<u128>,
}

enum Method<'a> {
    Incomplete,
    Complete {
        subsampling: &'a dyn Subsampling,
        sizes: Vec<usize>,
        size: usize,
        picks: Vec<usize>,
    },
    WithoutReplacement,
    Bernoulli,
}

impl<'a> Batches<'a> {
    /// Sets up `sampler` with a budget of `batch` tuples.
    ///
    /// # Errors
    /// If `batch` is 0 or above [`MAX_BATCH`], or the space cannot supply it this way.
    pub fn new(space: &'a dyn TupleSpace, sampler: Sampler, batch: usize) -> Result<Self, Error> {
        let allowed = (1..=MAX_BATCH).contains(&batch);
        in_range("the batch", batch as f64, "from 1 to 16777216", allowed)?;
        let (count, mut divisor, mut distinct) = (space.count(), batch as f64, 0);
        let method = match sampler {
            Sampler::Incomplete => Method::Incomplete,
            _ if space.is_weighted() => return Err(Error::WeightedTuples),
            Sampler::Complete => {
                let subsampling = space.subsampling()?;
                let sizes = subsampling.sample_sizes();
                let size = largest_subsample(subsampling, &sizes, batch)?;
                (divisor, distinct) = (subsampling.tuples_within(size), size);
                let picks = Vec::with_capacity(size * sizes.len());
                Method::Complete {
                    subsampling,
                    sizes,
                    size,
                    picks,
                }
            }
            _ if batch as u128 > count => {
                return Err(Error::BatchTooLarge {
                    batch,
                    tuples: count,
                });
            }
            Sampler::WithoutReplacement => {
                distinct = batch;
                Method::WithoutReplacement
            }
            Sampler::Bernoulli => {
                distinct = roomy(batch);
                Method::Bernoulli
            }
        };
        let chosen = FxHashSet::with_capacity_and_hasher(distinct, Default::default());
        Ok(Self {
            space,
            method,
            tuples: batch,
            divisor,
            chosen,
        })
    }

    /// The expected number of tuples in a batch, by which its sum is divided.
    pub fn divisor(&self) -> f64 {
        self.divisor
    }

    /// The rows taken from each sample, if this is the complete sampler.
    pub fn subsample_size(&self) -> Option<usize> {
        match self.method {
            Method::Complete { size, .. } => Some(size),
            _ => None,
        }
    }

    /// Appends the rows of one batch to `tuples`, one tuple after another.
    pub fn append(&mut self, stream: &mut Stream, tuples: &mut Vec<usize>) {
        let (space, start) = (self.space, tuples.len());
        let wanted = match &mut self.method {
            Method::Incomplete => {
                tuples.resize(start + self.tuples * space.arity(), 0);
                return space.draw(stream, &mut tuples[start..]);
            }
            Method::Complete {
                subsampling,
                sizes,
                size,
                picks,
            } => {
                picks.clear();
                for &rows in sizes.iter() {
                    let from = picks.len();
                    let subset = distinct(&mut self.chosen, stream, rows as u128, *size);
                    picks.extend(subset.map(|position| position as usize));
                    picks[from..].sort_unstable();
                }
                return subsampling.append_within(picks, *size, tuples);
            }
            Method::WithoutReplacement => self.tuples,
            // Given its size, a Bernoulli sample is a uniform set. Drawing it so stays exact
            // where a floating-point skip could not reach every one of 2^53 or more tuples.
            Method::Bernoulli => binomial(stream, space.count() as f64, self.divisor),
        };
        tuples.resize(start + wanted * space.arity(), 0);
        let slots = tuples[start..].chunks_exact_mut(space.arity());
        for (tuple, index) in slots.zip(distinct(&mut self.chosen, stream, space.count(), wanted)) {
            space.nth(index, tuple);
        }
    }

    /// Room for the rows of one batch.
    pub(crate) fn capacity(&self) -> usize {
        roomy(self.tuples) * self.space.arity()
    }
}

impl fmt::Debug for Batches<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batches")
            .field("divisor", &self.divisor)
            .finish_non_exhaustive()
    }
}

/// A size that a Bernoulli batch of mean `batch` passes with probability under 1e-20.
fn roomy(batch: usize) -> usize {
    batch + 10 * batch.isqrt() + 50
}

fn largest_subsample(
    subsampling: &dyn Subsampling,
    sizes: &[usize],
    batch: usize,
) -> Result<usize, Error> {
    let most = sizes.iter().copied().min().unwrap_or(0);
    let mut best = None;
    for size in 1..=most {
        let tuples = subsampling.tuples_within(size);
        if tuples > batch as f64 {
            return best.ok_or(Error::BatchTooSmall {
                batch,
                least: tuples,
            });
        }
        best = (tuples > 0.0).then_some(size);
    }
    best.ok_or(Error::NoSubsampling {
        reason: "subsamples no larger than the smallest sample hold no tuple",
    })
}

/// A uniform set of `wanted` members of `0..population`, by Floyd's algorithm.
fn distinct<'a>(
    chosen: &'a mut FxHashSet<u128>,
    stream: &'a mut Stream,
    population: u128,
    wanted: usize,
) -> impl Iterator<Item = u128> + 'a {
    chosen.clear();
    (population - wanted as u128..population).map(move |newest| {
        let candidate = stream.below_wide(newest + 1);
        if chosen.insert(candidate) {
            candidate
        } else {
            chosen.insert(newest);
            newest
        }
    })
}

/// A binomial count of the given mean, from the geometric waits between its successes.
fn binomial(stream: &mut Stream, trials: f64, mean: f64) -> usize {
    let log_failure = (-mean / trials).ln_1p();
    let (mut used, mut successes) = (0.0, 0);
    loop {
        used += (stream.unit().ln() / log_failure).floor() + 1.0;
        if used > trials {
            return successes;
        }
        successes += 1;
    }
}
