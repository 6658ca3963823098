//! The tuples of a generalised U-statistic: K samples with degrees d_1..d_K.

use super::{Subsampling, TupleSpace, combinations};
use crate::{Error, Stream, error::in_range};

/// One sample: its rows, and how many of them each tuple takes.
#[derive(Clone, Debug)]
pub struct Sample {
    members: Members,
    size: usize,
    degree: usize,
}

#[derive(Clone, Debug)]
enum Members {
    /// Consecutive rows from this one. A draw then needs no look-up, which on large data would
    /// be a second cache miss.
    From(usize),
    Listed(Vec<usize>),
}

impl Sample {
    /// A sample of the given row numbers, with degree d_k.
    pub fn new(rows: impl IntoIterator<Item = usize>, degree: usize) -> Self {
        let rows: Vec<usize> = rows.into_iter().collect();
        let size = rows.len();
        let members = if rows
            .windows(2)
            .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        {
            Members::From(rows.first().copied().unwrap_or(0))
        } else {
            Members::Listed(rows)
        };
        Self {
            members,
            size,
            degree,
        }
    }

    #[inline]
    fn row(&self, position: usize) -> usize {
        match &self.members {
            Members::From(first) => first + position,
            Members::Listed(rows) => rows[position],
        }
    }
}

/// Every way to take d_k distinct rows from each sample k: ∏ C(n_k, d_k) tuples.
///
/// A tuple lists the rows of the first sample, then those of the second, and so on. Rows of one
/// sample keep the sample's order, so a kernel should be symmetric in them.
///
/// ```
/// use tuplewise_core::{Product, Sample, TupleSpace};
///
/// let triplets = Product::new([Sample::new(0..5_000_000, 3)])?;
/// assert_eq!(triplets.count(), 20_833_320_833_335_000_000);
/// # Ok::<(), tuplewise_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Product {
    samples: Vec<Sample>,
    /// C(n_k, d_k) for each sample.
    subsets: Vec<u128>,
    count: u128,
    arity: usize,
    row_bound: usize,
}

impl Product {
    /// The tuples of the given samples.
    ///
    /// # Errors
    /// If there is no sample, a degree is 0 or above its sample's size, or the tuples number
    /// 2^128 or more.
    pub fn new(samples: impl IntoIterator<Item = Sample>) -> Result<Self, Error> {
        let samples: Vec<Sample> = samples.into_iter().collect();
        in_range(
            "the number of samples",
            0.0,
            "at least 1",
            !samples.is_empty(),
        )?;
        let (mut subsets, mut count, mut last_row) = (Vec::new(), 1u128, 0);
        for (index, sample) in samples.iter().enumerate() {
            let &Sample { size, degree, .. } = sample;
            in_range("a degree", degree as f64, "at least 1", degree > 0)?;
            if size < degree {
                return Err(Error::SampleTooSmall {
                    sample: index,
                    rows: size,
                    degree,
                });
            }
            let choices = combinations::binomial(size, degree).ok_or(Error::TooManyTuples)?;
            count = count.checked_mul(choices).ok_or(Error::TooManyTuples)?;
            subsets.push(choices);
            last_row = (0..size)
                .map(|position| sample.row(position))
                .fold(last_row, usize::max);
        }
        let arity = samples.iter().map(|sample| sample.degree).sum();
        Ok(Self {
            samples,
            subsets,
            count,
            arity,
            row_bound: last_row.saturating_add(1),
        })
    }

    /// Pairs each sample with its part of a tuple.
    #[inline]
    fn parts<'a>(
        &'a self,
        mut tuple: &'a mut [usize],
    ) -> impl Iterator<Item = (&'a Sample, &'a mut [usize])> {
        self.samples
            .iter()
            .map_while(move |sample| Some((sample, tuple.split_off_mut(..sample.degree)?)))
    }

    fn first(&self, positions: &mut [usize]) {
        self.parts(positions)
            .for_each(|(_, part)| combinations::first(part));
    }

    /// Turns positions within the samples into row numbers.
    #[inline]
    fn to_rows(&self, positions: &mut [usize]) {
        for (sample, part) in self.parts(positions) {
            part.iter_mut()
                .for_each(|place| *place = sample.row(*place));
        }
    }
}

impl TupleSpace for Product {
    fn arity(&self) -> usize {
        self.arity
    }

    fn count(&self) -> u128 {
        self.count
    }

    fn row_bound(&self) -> usize {
        self.row_bound
    }

    fn nth(&self, mut index: u128, tuple: &mut [usize]) {
        for ((sample, part), choices) in self.parts(tuple).zip(&self.subsets) {
            combinations::unrank(index % choices, sample.size, part);
            index /= choices;
        }
        self.to_rows(tuple);
    }

    fn draw(&self, stream: &mut Stream, tuples: &mut [usize]) {
        if let ([first, second], 2) = (self.samples.as_slice(), self.arity) {
            // The same draws as below. A local copy keeps the generator in registers.
            let mut local = stream.clone();
            for pair in tuples.as_chunks_mut().0 {
                *pair = [first, second].map(|s| s.row(local.below(s.size as u64) as usize));
            }
            *stream = local;
            return;
        }
        for tuple in tuples.chunks_exact_mut(self.arity) {
            for (sample, part) in self.parts(tuple) {
                combinations::draw(stream, sample.size, part);
            }
            self.to_rows(tuple);
        }
    }

    fn for_each(&self, visit: &mut dyn FnMut(&[usize])) {
        let (mut positions, mut tuple) = (vec![0; self.arity], vec![0; self.arity]);
        self.first(&mut positions);
        loop {
            tuple.copy_from_slice(&positions);
            self.to_rows(&mut tuple);
            visit(&tuple);
            if !self
                .parts(&mut positions)
                .any(|(s, part)| combinations::advance(s.size, part))
            {
                return;
            }
        }
    }

    fn subsampling(&self) -> Result<&dyn Subsampling, Error> {
        Ok(self)
    }
}

impl Subsampling for Product {
    fn sample_sizes(&self) -> Vec<usize> {
        self.samples.iter().map(|sample| sample.size).collect()
    }

    fn tuples_within(&self, size: usize) -> f64 {
        let choices = |sample: &Sample| combinations::binomial(size, sample.degree);
        self.samples
            .iter()
            .map(|s| choices(s).map_or(f64::INFINITY, |c| c as f64))
            .product()
    }

    fn has_fixed_count(&self) -> bool {
        true
    }

    fn append_within(&self, picks: &[usize], size: usize, tuples: &mut Vec<usize>) {
        // The last tuple of the output serves as the odometer, so nothing else is allocated.
        let start = tuples.len();
        tuples.resize(start + self.arity, 0);
        self.first(&mut tuples[start..]);
        loop {
            let end = tuples.len();
            tuples.extend_from_within(end - self.arity..);
            if !self
                .parts(&mut tuples[end..])
                .any(|(_, part)| combinations::advance(size, part))
            {
                tuples.truncate(end);
                break;
            }
        }
        for tuple in tuples[start..].chunks_exact_mut(self.arity) {
            for ((sample, part), picked) in self.parts(tuple).zip(picks.chunks_exact(size)) {
                part.iter_mut()
                    .for_each(|place| *place = sample.row(picked[*place]));
            }
        }
    }
}
