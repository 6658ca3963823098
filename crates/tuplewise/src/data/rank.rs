//! The one order that grades, classes and survival times all come to.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// Where a row stands among those of its group. It outranks a lesser one if it leads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rank {
    level: f64,
    pub(crate) leads: bool,
}

impl Rank {
    /// `level` must not be NaN.
    pub(super) fn new(level: f64, leads: bool) -> Self {
        // Adding 0 turns −0 into 0, which `total_cmp` would tell apart.
        Self {
            level: level + 0.0,
            leads,
        }
    }
}

impl Eq for Rank {}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_level = self.level.total_cmp(&other.level);
        by_level.then(self.leads.cmp(&other.leads))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
