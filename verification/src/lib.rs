//! Evidence that the theorems hold and that the code implements them.
//!
//! Each of the [`CLAIMS`] runs the production SGD against the theory crate, which shares no code
//! with it. Each also has a control, a wrong formula or a sabotaged algorithm, that the same test
//! must reject. The [`errata`] are the paper's slips, as computed counterexamples. A [`Study`]
//! makes the same comparisons on a problem of your own, and [`compare`] is the paper's experiment.
//!
//! A simulation is evidence, not proof. The proofs are in the manual.
//!
//! ```
//! use tuplewise_verification::{CLAIMS, Effort, Verdict};
//!
//! let claim = CLAIMS.iter().find(|claim| claim.id == "recursion").unwrap();
//! let outcome = claim.run(Effort::Quick, 0)?;
//! assert_eq!((outcome.verdict, outcome.control_caught()), (Verdict::Holds, Some(true)));
//! # Ok::<(), tuplewise::Error>(())
//! ```

// Each group of modules imports only from the groups above it.
mod evidence;

mod simulation;

mod plots;
mod problems;

mod bounds;

mod claims;
mod compare;
mod errata;
mod study;

pub use claims::{CLAIMS, Claim};
pub use compare::{Comparison, Curve, compare};
pub use errata::{Erratum, errata};
pub use evidence::{Check, Effort, FALSE_ALARM_RATE, MAX_TESTS, Outcome, Verdict};
pub use problems::BuiltIn;
pub use study::{Findings, Hypothesis, Measurement, Study};
