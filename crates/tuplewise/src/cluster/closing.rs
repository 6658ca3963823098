//! What the pass that ends a fit measures.

use serde::{Deserialize, Serialize};

use super::condensing::{Condensed, Condenser};
use crate::{
    certificate::{Gauge, Leverages},
    inference::{Background, Influences},
};

/// What is needed for each measure that is wanted.
#[derive(Serialize, Deserialize)]
pub(super) struct Wanted {
    pub(super) gauge: Option<Gauge>,
    pub(super) background: Option<Background>,
    pub(super) condenser: Option<Condenser>,
}

/// Those measures. The shards' add up.
#[derive(Serialize, Deserialize)]
pub(super) struct Closing {
    pub(super) leverages: Option<Leverages>,
    pub(super) influences: Option<Influences>,
    pub(super) condensed: Option<Condensed>,
}

impl Closing {
    pub(super) fn merged(self, other: Self) -> Self {
        fn both<T>(own: Option<T>, other: Option<T>, merge: fn(T, T) -> T) -> Option<T> {
            Some(merge(own?, other?))
        }
        Self {
            leverages: both(self.leverages, other.leverages, Leverages::merged),
            influences: both(self.influences, other.influences, Influences::merged),
            condensed: both(self.condensed, other.condensed, Condensed::merged),
        }
    }
}
