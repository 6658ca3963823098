//! The checks and plots of the bounds, which the claims and a study share.

mod mean;
mod named;
mod tail;

pub(crate) use mean::{mean_check, mean_plot};
pub(crate) use named::NamedBound;
pub(crate) use tail::{check_tail, tail_checks, tail_frequency, tail_plot};
