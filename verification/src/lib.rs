//! Evidence that the theorems hold and that the code implements them.
//!
//! Each of the [`ALL_CLAIMS`] runs the production SGD against the theory crate, which shares no code
//! with it. Each also has a control, a wrong formula or a sabotaged algorithm, that the same test
//! must reject, and states its [`Power`]: the least error that it is sure to notice. The [`errata`] are the paper's slips, as computed counterexamples. A [`Study`]
//! makes the same comparisons on a problem of your own, and [`compare`] is the paper's experiment.
//!
//! A simulation is evidence, not proof. The proofs are in the manual.
//!
//! ```
//! use tuplewise_verification::{ALL_CLAIMS, Effort, Verdict};
//!
//! let claim = ALL_CLAIMS.iter().find(|claim| claim.id == "fast-rate").unwrap();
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

pub use claims::{ALL_CLAIMS, CLAIMS, Claim};
pub use compare::{Comparison, Curve, compare, compare_batches, plot_against_batch};
pub use errata::{Erratum, ErratumKind, errata};
pub use evidence::{
    Allowance, Check, Effort, FALSE_ALARM_RATE, MAX_TESTS, Outcome, Power, Verdict,
};
pub use problems::BuiltIn;
pub use study::{Findings, Hypothesis, Measurement, Study};
