//! Ordered pairs as a union of complete bipartite sets.
//!
//! A group's tiers are halved again and again: the upper half's leaders against the lower half's
//! rows are one biclique. A row is in O(log tiers) of them.

use std::ops::Range;

use tuplewise_core::Tier;

/// The most rows whose payloads are held at once. Unit tests use few, to reach every path.
pub(super) const WINDOW: usize = if cfg!(test) { 40 } else { 1024 };

/// Which of a pair's rows: the one that should score higher, or the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Upper,
    Lower,
}

impl Side {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
        }
    }
}

/// Each leading row of `upper` against each row of `lower`, which ends where `upper` starts.
#[derive(Clone, Debug)]
pub(super) struct Biclique {
    pub(super) upper: Range<usize>,
    pub(super) lower: Range<usize>,
}

impl Biclique {
    pub(super) fn range(&self, side: Side) -> &Range<usize> {
        match side {
            Side::Upper => &self.upper,
            Side::Lower => &self.lower,
        }
    }

    pub(super) fn positions(&self) -> Range<usize> {
        self.lower.start..self.upper.end
    }
}

/// Consecutive rows, and the small bicliques that lie wholly within them.
pub(super) struct Window {
    pub(super) positions: Range<usize>,
    /// Places in [`Bicliques::small`].
    pub(super) small: Range<usize>,
}

pub(super) struct Bicliques {
    /// Whether each row outranks any other.
    leads: Vec<bool>,
    /// Those that span more than a window.
    pub(super) large: Vec<Biclique>,
    pub(super) small: Vec<Biclique>,
    /// They cover every row, in order.
    pub(super) windows: Vec<Window>,
    /// The most bicliques that one row is in.
    pub(super) depth: usize,
}

impl Bicliques {
    /// Of this many `rows`, which may have no `tiers`.
    pub(super) fn new(rows: usize, tiers: &[Tier]) -> Self {
        let mut leads = vec![false; rows];
        for tier in tiers {
            leads[tier.upper.clone()].fill(true);
        }
        let mut bicliques = Self {
            leads,
            large: Vec::new(),
            small: Vec::new(),
            windows: Vec::new(),
            depth: 0,
        };
        for group in tiers.chunk_by(|a, b| a.lower.start == b.lower.start) {
            bicliques.halve(group, group[0].lower.start, 1);
        }
        bicliques.cover(rows);
        bicliques
    }

    /// Adds the pairs of `tiers` whose lower row is at `from` or later. `depth` counts the halvings.
    fn halve(&mut self, tiers: &[Tier], from: usize, depth: usize) {
        let Some(end) = tiers.last().map(|tier| tier.upper.end) else {
            return;
        };
        self.depth = self.depth.max(depth);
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
            self.add(biclique, is_small);
        }
        if tiers.len() > 1 {
            self.halve(&tiers[..middle], from, depth + 1);
            self.halve(&tiers[middle..], cut, depth + 1);
        }
    }

    /// A small biclique belongs to the last window.
    fn add(&mut self, biclique: Biclique, is_small: bool) {
        match self.windows.last_mut() {
            Some(window) if is_small => {
                self.small.push(biclique);
                window.small.end = self.small.len();
            }
            _ => self.large.push(biclique),
        }
    }

    fn covered(&self) -> usize {
        self.windows.last().map_or(0, |window| window.positions.end)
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
            Some(window) if end - window.positions.start <= WINDOW => window.positions.end = end,
            _ => self.windows.push(Window {
                positions: self.covered()..end,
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
        side: Side,
    ) -> impl Iterator<Item = usize> + use<'_> {
        self.side_within(biclique, side, biclique.range(side))
    }

    pub(super) fn side_within(
        &self,
        biclique: &Biclique,
        side: Side,
        within: &Range<usize>,
    ) -> impl Iterator<Item = usize> + use<'_> {
        let range = biclique.range(side);
        let overlap = range.start.max(within.start)..range.end.min(within.end);
        overlap.filter(move |&position| side == Side::Lower || self.leads[position])
    }
}
