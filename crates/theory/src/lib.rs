//! Constants and bounds for SGD on incomplete U-statistics. Numbers and matrices go in; this
//! crate knows no data and runs no SGD.
//!
//! The source is Papa, Clémençon and Bellet, *SGD Algorithms based on Incomplete U-statistics*
//! (NIPS 2015), and equation numbers are those of its supplement. Its rates are right, but
//! several finite-time constants are not, so each bound comes in up to three forms:
//!
//! | module | what it holds | may it be relied on? |
//! |---|---|---|
//! | [`published`] | the formulas as printed | only where a function says so |
//! | [`corrected`] | the paper's proofs, mended | yes |
//! | [`sharp`] | tighter arguments, evaluated step by step | yes |
//!
//! A bound for `steps` = T is about e_{T+1} = θ_{T+1} − θ*, the error after T steps, and
//! a_t = E‖e_t‖². Each bound checks its hypotheses, and its [`Error`] names the one that fails.
//! [`Linearization`] gives Theorem 1 and the forecast, and [`Decomposition`] Proposition 1.
//! [`Population`] gives a faster rate than Theorem 2's.
//!
//! ```
//! use tuplewise_theory::{Constants, Schedule, Setting, corrected, sharp};
//!
//! let constants = Constants::new(1.0, 2.0)
//!     .with_variance(1.0)
//!     .with_initial_squared_error(1.0);
//! let setting = Setting::new(constants, Schedule::polynomial(0.25, 0.75, 0.0)?, 4)?;
//!
//! let tight = sharp::mean_squared_error(&setting, 1_000)?;
//! assert!(tight < corrected::recursion(&setting, 1_000)?);
//! assert!(tight < 4e-4);
//! # Ok::<(), tuplewise_theory::Error>(())
//! ```

mod azuma;
mod chi_squared;
pub mod corrected;
mod ellipsoid;
mod equal_cost;
mod error;
mod fast_rate;
mod forecast;
mod generalization;
mod input;
mod inverse;
mod linearization;
mod magnitude;
pub mod published;
mod schedule;
mod setting;
mod shape;
pub mod sharp;
mod variance;
mod walk;

pub use azuma::WeightSums;
pub use chi_squared::WeightedChiSquared;
pub use ellipsoid::Ellipsoid;
pub use error::Error;
pub use fast_rate::Population;
pub use forecast::{ErrorForecast, FORECAST_ACCURACY, Forecast, Iterate};
pub use generalization::{KernelClass, RiskBound, independent_blocks};
pub use input::Input;
pub use inverse::Guarantee;
pub use linearization::Linearization;
pub use nalgebra::{DMatrix, DVector};
pub use schedule::Schedule;
pub use setting::{Constants, Setting};
pub use shape::{LinearRun, Shape};
pub use variance::{Decomposition, SampleShape};
pub use walk::MAX_STEPS;
