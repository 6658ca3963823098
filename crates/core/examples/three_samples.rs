//! Ranks three ordered grades by a convex surrogate of the volume under the ROC surface:
//! three samples, one row from each.

use tuplewise_core::{
    DenseRows, Error, Kernel, Loss, PairKernel, Problem, Product, Sample, Schedule, Settings, Sgd,
    Stream, TupleSpace,
};

/// The loss of (high, middle, low) is that of its two adjacent pairs.
struct Ordered<'a>(PairKernel<'a>);

impl Kernel for Ordered<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn value(&self, theta: &[f64], triple: &[usize]) -> f64 {
        self.0.value(theta, &triple[..2]) + self.0.value(theta, &triple[1..])
    }

    fn gradient(&self, theta: &[f64], triple: &[usize], gradient: &mut [f64]) {
        let mut lower = [0.0; 2];
        self.0.gradient(theta, &triple[..2], gradient);
        self.0.gradient(theta, &triple[1..], &mut lower);
        gradient
            .iter_mut()
            .zip(lower)
            .for_each(|(sum, term)| *sum += term);
    }
}

fn main() -> Result<(), Error> {
    // 100 rows of each grade, the best first. Only the difference of the features tells them apart.
    let mut stream = Stream::new(0);
    let mut rows = DenseRows::<f64>::zeros(300, 2)?;
    for (index, row) in rows.iter_mut().enumerate() {
        row[1] = 6.0 * stream.unit();
        row[0] = row[1] - (index / 100) as f64 + 1.5 * stream.unit();
    }

    let triples = Product::new([0, 100, 200].map(|first| Sample::new(first..first + 100, 1)))?;
    let kernel = Ordered(PairKernel::new(&rows, Loss::Logistic));
    let problem = Problem::new(&triples, &kernel)?.with_l2(1e-2)?;
    let settings = Settings::new(Schedule::polynomial(2.0, 0.75, 10.0)?);
    let mut sgd = Sgd::new(problem, &settings, &[0.0; 2], Stream::new(1))?;
    sgd.run(10_000)?;

    let theta = sgd.theta();
    let score = |row: usize| theta[0] * rows.row(row)[0] + theta[1] * rows.row(row)[1];
    let mut ordered = 0;
    triples.for_each(&mut |t| {
        ordered += u32::from(score(t[0]) > score(t[1]) && score(t[1]) > score(t[2]));
    });
    let volume = f64::from(ordered) / triples.count() as f64;
    println!("θ = {theta:.3?}; volume under the ROC surface {volume:.3}, where chance is 0.167");
    Ok(())
}
