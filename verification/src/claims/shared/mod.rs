//! What several claims have in common.

pub(super) mod gradient;
pub(super) mod limit;
pub(super) mod normal;
pub(super) mod rate;
pub(super) mod sharpest;
pub(super) mod skewed;
pub(super) mod terms;
pub(super) mod tightest_rate;
