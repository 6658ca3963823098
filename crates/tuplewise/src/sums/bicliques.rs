//! Ordered pairs as a union of complete bipartite sets.
//!
//! A group's tiers are halved again and again: the upper half's leaders against the lower half's
//! rows are one biclique. A row is in O(log tiers) of them.

use std::ops::Range;

use tuplewise_core::{OrderedPairs, Tier};

/// The most rows whose payloads are held at once. Unit tests use few, to reach every path.
pub(super) const WINDOW: usize = if cfg!(test) { 40 } else { 1024 };

/// Each leading row of `upper` against each row of `lower`.
#[derive(Clone, Debug)]
pub(super) struct Biclique {
    pub(super) upper: Range<usize>,
    pub(super) lower: Range<usize>,
}

/// Consecutive rows, and the small bicliques, which lie wholly within them.
pub(super) struct Window {
    pub(super) rows: Range<usize>,
    pub(super) small: Range<usize>,
}

pub(super) struct Bicliques {
    /// Whether each row outranks any other.
    pub(super) leads: Vec<bool>,
    pub(super) large: Vec<Biclique>,
    pub(super) small: Vec<Biclique>,
    pub(super) windows: Vec<Window>,
}

impl Bicliques {
    pub(super) fn new(pairs: &OrderedPairs) -> Self {
        let mut this = Self {
            leads: vec![false; pairs.rows().len()],
            large: Vec::new(),
            small: Vec::new(),
            windows: Vec::new(),
        };
        pairs
            .tiers()
            .iter()
            .for_each(|tier| this.leads[tier.upper.clone()].fill(true));
        for group in pairs
            .tiers()
            .chunk_by(|a, b| a.lower.start == b.lower.start)
        {
            this.halve(group, group[0].lower.start);
        }
        this.cover(pairs.rows().len());
        this
    }

    /// Adds the pairs of `tiers` whose lower row is at `from` or later.
    fn halve(&mut self, tiers: &[Tier], from: usize) {
        let Some(end) = tiers.last().map(|tier| tier.upper.end) else {
            return;
        };
        let is_small = end - from <= WINDOW;
        if is_small && self.covered() < end {
            self.cover(from);
            self.extend_window(end);
        }
        let middle = tiers.partition_point(|tier| tier.upper.start < from.midpoint(end));
        let middle = middle.max(1).min(tiers.len() - 1);
        let cut = tiers[middle].upper.start;
        if from < cut {
            let biclique = Biclique {
                upper: cut..end,
                lower: from..cut,
            };
            match self.windows.last_mut().filter(|_| is_small) {
                Some(window) => {
                    self.small.push(biclique);
                    window.small.end = self.small.len();
                }
                None => self.large.push(biclique),
            }
        }
        if tiers.len() > 1 {
            self.halve(&tiers[..middle], from);
            self.halve(&tiers[middle..], cut);
        }
    }

    fn covered(&self) -> usize {
        self.windows.last().map_or(0, |window| window.rows.end)
    }

    /// Puts the rows before `end` in windows, cut anywhere.
    fn cover(&mut self, end: usize) {
        while self.covered() < end {
            self.extend_window(end.min(self.covered() + WINDOW));
        }
    }

    /// Puts the rows before `end` in one window.
    fn extend_window(&mut self, end: usize) {
        match self.windows.last_mut() {
            Some(window) if end - window.rows.start <= WINDOW => window.rows.end = end,
            _ => self.windows.push(Window {
                rows: self.covered()..end,
                small: self.small.len()..self.small.len(),
            }),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Biclique> {
        self.large.iter().chain(&self.small)
    }

    /// The rows of one side.
    pub(super) fn side(
        &self,
        biclique: &Biclique,
        upper: bool,
    ) -> impl Iterator<Item = usize> + Clone {
        self.side_within(biclique, upper, &(0..usize::MAX))
    }

    pub(super) fn side_within(
        &self,
        biclique: &Biclique,
        upper: bool,
        within: &Range<usize>,
    ) -> impl Iterator<Item = usize> + Clone + use<'_> {
        let side = if upper {
            &biclique.upper
        } else {
            &biclique.lower
        };
        (side.start.max(within.start)..side.end.min(within.end))
            .filter(move |&row| !upper || self.leads[row])
    }
}
