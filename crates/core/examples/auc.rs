//! Maximises the AUC of a linear score: two samples, one row from each.

use tuplewise_core::{
    Averaging, DenseRows, Error, Loss, PairKernel, Problem, Product, Sample, Schedule, Settings,
    Sgd, Stream, TupleSpace,
};

fn main() -> Result<(), Error> {
    // 1,000 positive rows, shifted along the first of three features, then 9,000 negative ones.
    let mut stream = Stream::new(0);
    let mut rows = DenseRows::<f64>::zeros(10_000, 3)?;
    for (index, row) in rows.iter_mut().enumerate() {
        row.fill_with(|| 2.0 * stream.unit());
        row[0] += if index < 1_000 { 1.0 } else { 0.0 };
    }

    let pairs = Product::new([Sample::new(0..1_000, 1), Sample::new(1_000..10_000, 1)])?;
    let kernel = PairKernel::new(&rows, Loss::Logistic);
    let problem = Problem::new(&pairs, &kernel)?.with_l2(1e-3)?;
    let schedule = Schedule::polynomial(4.0, 0.75, 0.0)?;
    let settings = Settings::new(schedule).with_averaging(Averaging::Weighted);

    let mut sgd = Sgd::new(problem, &settings, &[0.0; 3], Stream::new(1))?;
    sgd.run(10_000)?;

    let theta = &*sgd.solution();
    let estimate = problem.estimate(theta, 10_000, &mut stream)?;
    println!(
        "{} of {} pairs gave θ = {theta:.3?}",
        sgd.tuples_drawn(),
        pairs.count()
    );
    println!("objective, all pairs:    {:.4}", problem.objective(theta)?);
    println!(
        "objective, 10,000 pairs: {:.4} ± {:.4}",
        estimate.value, estimate.standard_error
    );
    Ok(())
}
