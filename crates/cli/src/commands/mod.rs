//! One module for each command: its own flags, and what it does with them.

pub(crate) mod bound;
pub(crate) mod compare;
pub(crate) mod eval;
pub(crate) mod fit;
pub(crate) mod plan;
pub(crate) mod predict;
pub(crate) mod verify;
