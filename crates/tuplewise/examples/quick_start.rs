//! The README's example. Run it from the root of the repository.

use tuplewise::{DataOptions, Dataset, Error, FitOptions, ReadOptions, Table};

fn main() -> Result<(), Error> {
    let table = Table::read("docs/data/breast-cancer.csv", &ReadOptions::default())?;
    let (train, test) = Dataset::new(table, &DataOptions::labelled("diagnosis"))?.split(0.2, 0)?;
    let fit = tuplewise::fit(train, &FitOptions::default())?;
    println!("{:?}", fit.model.summary().certificate);
    println!("test AUC {:?}", fit.evaluate(&test)?.concordance);
    Ok(())
}
