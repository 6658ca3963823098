//! The coefficients that the penalty settles, and not the data. Their intervals are no evidence.

use super::spectrum::Spectrum;
use crate::error::{count, listed};

/// A feature is involved in the flat directions if over this share of it lies in them.
const INVOLVED: f64 = 0.01;
/// The rows all pull a coefficient one way if the pull the other way is under this share.
const ONE_WAY: f64 = 1e-6;

/// What settles one coefficient.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Data,
    /// It is constant, or collinear with others.
    FlatDirection,
    /// Every row would have it larger, or every row smaller.
    OneWayPull,
}

/// How hard the rows pull one coefficient.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    /// The size of the sum of their gradients.
    pub(super) net: f64,
    /// The sum of their sizes.
    pub(super) total: f64,
}

impl Pull {
    fn is_one_way(self) -> bool {
        self.total > 0.0 && self.net >= (1.0 - 2.0 * ONE_WAY) * self.total
    }
}

pub(super) struct Identification {
    flat_directions: usize,
    names: Vec<String>,
    causes: Vec<Cause>,
}

impl Identification {
    /// `names` and `pulls` are those of each feature. Without a `spectrum`, no direction is flat.
    pub(super) fn new(
        spectrum: Option<&Spectrum>,
        l2: f64,
        names: Vec<String>,
        pulls: impl Iterator<Item = Pull>,
    ) -> Self {
        let flat = spectrum.map_or_else(Vec::new, |spectrum| spectrum.flat_directions(l2));
        let cause = |(feature, pull): (usize, Pull)| {
            if spectrum.is_some_and(|spectrum| spectrum.share_in(feature, &flat) > INVOLVED) {
                Cause::FlatDirection
            } else if pull.is_one_way() {
                Cause::OneWayPull
            } else {
                Cause::Data
            }
        };
        Self {
            flat_directions: flat.len(),
            names,
            causes: pulls.enumerate().map(cause).collect(),
        }
    }

    pub(super) fn unidentified(&self) -> Vec<String> {
        self.names_where(|cause| cause != Cause::Data)
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.flat_directions > 0 {
            notes.push(format!(
                "the data do not identify {} (constant or collinear features), \
                 so the penalty settles the coefficients of: {}",
                count(self.flat_directions, "direction"),
                listed(&self.names_where(|cause| cause == Cause::FlatDirection))
            ));
        }
        let one_way = self.names_where(|cause| cause == Cause::OneWayPull);
        if !one_way.is_empty() {
            notes.push(format!(
                "no row pulls these coefficients back (a level with one outcome, or a feature that \
                 separates the rows), so the penalty settles their size and their intervals are no \
                 evidence: {}",
                listed(&one_way)
            ));
        }
        notes
    }

    fn names_where(&self, is_wanted: impl Fn(Cause) -> bool) -> Vec<String> {
        let features = self.names.iter().zip(&self.causes);
        let wanted = features.filter(|&(_, &cause)| is_wanted(cause));
        wanted.map(|(name, _)| name.clone()).collect()
    }
}
