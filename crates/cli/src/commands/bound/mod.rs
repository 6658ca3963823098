//! `tuplewise bound`: the flags become checked inputs, and each result adds its lines to a sheet.

mod convergence;
mod flags;
mod inputs;
mod limit;
mod population;
mod sheet;
mod target;

pub(crate) use flags::Bound;
use inputs::Inputs;
use sheet::Sheet;

use crate::output::{Failure, Output};

impl Bound {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let inputs = Inputs::new(&self)?;
        output.notes(&inputs::conflict(&self));
        let mut sheet = Sheet::default();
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
        output.result(|| sheet.json(), || sheet.text())
    }
}
