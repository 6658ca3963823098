//! What can go wrong, and how messages say what to do about it.

mod checks;
mod faults;
mod kinds;
mod wording;

pub(crate) use checks::{has_room, require, require_memory, require_some, shown};
pub(crate) use faults::{Faults, both};
pub use kinds::Error;
pub use wording::{Remedy, Wording, set_wording};
pub(crate) use wording::{count, listed, option_name, option_set_to};
