//! The calculator behind `tuplewise bound`, which the manual also runs in the browser.
//!
//! The [`Flags`] become checked inputs, and each result adds its lines to a [`Sheet`]. To call one
//! formula from a program, use [`tuplewise_theory`].

mod convergence;
mod flags;
mod inputs;
mod limit;
mod population;
mod sheet;
mod target;
mod values;

pub use flags::Flags;
use inputs::Inputs;
pub use inputs::Refusal;
pub use sheet::{Part, Sheet};
#[doc(hidden)]
pub use values::{matrix_rows, rate_symbol, whole};

impl Flags {
    /// Every result that these flags ask for. One whose hypotheses fail says so in its line.
    ///
    /// # Errors
    /// If a flag is out of its range, or at odds with another.
    pub fn evaluate(&self) -> Result<Sheet, Refusal> {
        let inputs = Inputs::new(self)?;
        let mut sheet = Sheet::new(inputs::conflict(self));
        convergence::add(&mut sheet, &inputs);
        if let Some(matrices) = &inputs.matrices {
            limit::add(&mut sheet, &inputs, matrices);
        }
        if let Some(class) = &inputs.class {
            population::add(&mut sheet, &inputs, class);
        }
        if let Some(population) = &inputs.population {
            population::add_fast_rate(&mut sheet, &inputs, population);
        }
        if let Some(target) = inputs.target {
            target::add(&mut sheet, &inputs, target);
        }
        Ok(sheet)
    }
}
