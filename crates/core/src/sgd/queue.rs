//! Batches drawn ahead of their use, so that a kernel can prefetch their rows.

use std::ops::Range;

use crate::{Batches, Stream};

/// The rows that a kernel can see past the end of its batch, except after a run of empty ones.
const LOOKAHEAD: usize = 64;
/// The rows drawn in one refill, so that its fixed costs are shared by several steps.
const REFILL: usize = 512;

#[derive(Debug)]
pub(super) struct Queue<'a> {
    batches: Batches<'a>,
    stream: Stream,
    rows: Vec<usize>,
    /// Where each drawn batch ends in `rows`.
    ends: Vec<usize>,
    /// How many of those have been handed out.
    taken: usize,
    current: Range<usize>,
}

impl<'a> Queue<'a> {
    pub(super) fn new(batches: Batches<'a>, stream: Stream) -> Self {
        let rows = Vec::with_capacity(REFILL + 2 * batches.capacity());
        Self {
            batches,
            stream,
            rows,
            ends: Vec::with_capacity(REFILL),
            taken: 0,
            current: 0..0,
        }
    }

    /// Moves to the next batch.
    #[inline]
    pub(super) fn advance(&mut self) {
        if self
            .ends
            .get(self.taken)
            .is_none_or(|end| end + LOOKAHEAD > self.rows.len())
        {
            self.refill();
        }
        self.current = self.current.end..self.ends[self.taken];
        self.taken += 1;
    }

    fn refill(&mut self) {
        let used = self.current.end;
        self.rows.drain(..used);
        self.ends.drain(..self.taken);
        self.ends.iter_mut().for_each(|end| *end -= used);
        (self.taken, self.current) = (0, 0..0);
        while self.ends.len() < REFILL
            && self
                .ends
                .first()
                .is_none_or(|first| self.rows.len() < first + REFILL)
        {
            self.batches.append(&mut self.stream, &mut self.rows);
            self.ends.push(self.rows.len());
        }
    }

    /// The rows of the current batch.
    #[inline]
    pub(super) fn current(&self) -> &[usize] {
        &self.rows[self.current.clone()]
    }

    /// The rows of the current batch and of those drawn after it.
    #[inline]
    pub(super) fn current_and_upcoming(&self) -> &[usize] {
        &self.rows[self.current.start..]
    }
}
