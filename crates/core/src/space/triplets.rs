//! Triplets (anchor, classmate, other), for metric learning.

use std::ops::Range;

use super::{Subsampling, TupleSpace};
use crate::Error;

/// Every triplet of an anchor, another row of its class and a row of any other class.
///
/// The mean loss over them is the paper's objective, divided by the share of such triplets.
#[derive(Clone, Debug)]
pub struct ClassTriplets {
    /// The row numbers, class by class.
    rows: Vec<usize>,
    classes: Vec<Range<usize>>,
    /// The triplets anchored in the classes before each one, then in all.
    before: Vec<u128>,
    row_bound: usize,
}

impl ClassTriplets {
    /// The triplets among the given `(row, class)`.
    ///
    /// # Errors
    /// Unless there are two classes, one of them with two rows.
    pub fn new(members: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, Error> {
        let mut members: Vec<(usize, usize)> = members.into_iter().collect();
        members.sort_by_key(|member| member.1);
        let (mut classes, mut before, mut start) = (Vec::new(), vec![0u128], 0);
        for class in members.chunk_by(|a, b| a.1 == b.1) {
            let (size, others) = (class.len() as u128, (members.len() - class.len()) as u128);
            let triplets = (size * (size - 1)).checked_mul(others);
            let total = triplets.and_then(|count| count.checked_add(before[classes.len()]));
            before.push(total.ok_or(Error::TooManyTuples)?);
            classes.push(start..start + class.len());
            start += class.len();
        }
        if before[classes.len()] == 0 {
            return Err(Error::NoTuples);
        }
        let rows: Vec<usize> = members.iter().map(|member| member.0).collect();
        let row_bound = rows.iter().max().map_or(0, |last| last.saturating_add(1));
        Ok(Self {
            rows,
            classes,
            before,
            row_bound,
        })
    }
}

impl TupleSpace for ClassTriplets {
    fn arity(&self) -> usize {
        3
    }

    fn count(&self) -> u128 {
        self.before[self.classes.len()]
    }

    fn row_bound(&self) -> usize {
        self.row_bound
    }

    fn nth(&self, index: u128, triplet: &mut [usize]) {
        let class = self.before.partition_point(|&before| before <= index) - 1;
        let (members, within) = (&self.classes[class], index - self.before[class]);
        let (size, others) = (members.len(), (self.rows.len() - members.len()) as u128);
        let (pair, other) = (within / others, (within % others) as usize);
        let (anchor, mate) = (
            (pair % size as u128) as usize,
            (pair / size as u128) as usize,
        );
        triplet[0] = self.rows[members.start + anchor];
        triplet[1] = self.rows[members.start + mate + usize::from(mate >= anchor)];
        triplet[2] = self.rows[if other < members.start {
            other
        } else {
            other + size
        }];
    }

    fn subsampling(&self) -> Result<&dyn Subsampling, Error> {
        Ok(self)
    }
}

impl Subsampling for ClassTriplets {
    fn sample_sizes(&self) -> Vec<usize> {
        vec![self.rows.len()]
    }

    fn tuples_within(&self, size: usize) -> f64 {
        let ordered = |n: usize| (0..3).map(|k| n.saturating_sub(k) as f64).product::<f64>();
        self.count() as f64 * ordered(size) / ordered(self.rows.len())
    }

    fn append_within(&self, picks: &[usize], _: usize, triplets: &mut Vec<usize>) {
        for &anchor in picks {
            let class = &self.classes[self.classes.partition_point(|class| class.end <= anchor)];
            for &mate in picks
                .iter()
                .filter(|&&mate| mate != anchor && class.contains(&mate))
            {
                for &other in picks.iter().filter(|other| !class.contains(other)) {
                    triplets.extend([anchor, mate, other].map(|position| self.rows[position]));
                }
            }
        }
    }
}

/// An anchor with the rows that should be near it and those that should be far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neighbourhood {
    /// The anchor's row.
    pub anchor: usize,
    /// Rows of its class.
    pub near: Vec<usize>,
    /// Rows of other classes.
    pub far: Vec<usize>,
}

impl Neighbourhood {
    /// The triplets of `anchor` with each of `near` and each of `far`.
    pub fn new(anchor: usize, near: Vec<usize>, far: Vec<usize>) -> Self {
        Self { anchor, near, far }
    }
}

/// The triplets of fixed neighbourhoods.
#[derive(Clone, Debug)]
pub struct NeighbourTriplets {
    neighbourhoods: Vec<Neighbourhood>,
    /// The triplets of the neighbourhoods before each one, then of all.
    before: Vec<u128>,
    row_bound: usize,
}

impl NeighbourTriplets {
    /// The triplets of the given neighbourhoods.
    ///
    /// # Errors
    /// If there is none.
    pub fn new(neighbourhoods: Vec<Neighbourhood>) -> Result<Self, Error> {
        let (mut before, mut total, mut last_row) = (vec![0], 0, 0);
        for Neighbourhood { anchor, near, far } in &neighbourhoods {
            total += near.len() as u128 * far.len() as u128;
            before.push(total);
            last_row = near
                .iter()
                .chain(far)
                .fold(last_row.max(*anchor), |last, &row| last.max(row));
        }
        if total == 0 {
            return Err(Error::NoTuples);
        }
        Ok(Self {
            neighbourhoods,
            before,
            row_bound: last_row.saturating_add(1),
        })
    }
}

impl TupleSpace for NeighbourTriplets {
    fn arity(&self) -> usize {
        3
    }

    fn count(&self) -> u128 {
        self.before[self.neighbourhoods.len()]
    }

    fn row_bound(&self) -> usize {
        self.row_bound
    }

    fn nth(&self, index: u128, triplet: &mut [usize]) {
        let place = self.before.partition_point(|&before| before <= index) - 1;
        let Neighbourhood { anchor, near, far } = &self.neighbourhoods[place];
        let within = (index - self.before[place]) as usize;
        triplet.copy_from_slice(&[*anchor, near[within / far.len()], far[within % far.len()]]);
    }

    fn subsampling(&self) -> Result<&dyn Subsampling, Error> {
        let reason = "neighbours are found among all rows, so the neighbour triplets of a \
                      subsample are other triplets, and their mean is biased, unlike that of all \
                      triplets";
        Err(Error::NoSubsampling { reason })
    }
}
