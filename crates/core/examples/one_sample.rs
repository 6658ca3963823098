//! A kernel of your own, of degree 2 on one sample: rank regression.
//!
//! The slope minimises a smooth absolute value of the differences between residuals, so a few
//! wild responses barely move it.

use tuplewise_core::{
    Error, Kernel, Problem, Product, Sample, Schedule, Settings, Sgd, Stream, check_gradient,
};

struct RankRegression {
    x: Vec<f64>,
    y: Vec<f64>,
}

impl Kernel for RankRegression {
    fn dimension(&self) -> usize {
        1
    }

    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        let (dx, dy) = (
            self.x[pair[0]] - self.x[pair[1]],
            self.y[pair[0]] - self.y[pair[1]],
        );
        (dy - theta[0] * dx).hypot(1.0)
    }

    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        let (dx, dy) = (
            self.x[pair[0]] - self.x[pair[1]],
            self.y[pair[0]] - self.y[pair[1]],
        );
        gradient[0] = -dx * (dy - theta[0] * dx) / self.value(theta, pair);
    }
}

fn main() -> Result<(), Error> {
    // y = 2x plus Cauchy noise, which has no mean.
    let mut stream = Stream::new(0);
    let x: Vec<f64> = (0..5_000).map(|_| 4.0 * stream.unit()).collect();
    let y = x
        .iter()
        .map(|x| 2.0 * x + (std::f64::consts::PI * stream.unit()).tan())
        .collect();
    let kernel = RankRegression { x, y };

    let pairs = Product::new([Sample::new(0..5_000, 2)])?;
    let problem = Problem::new(&pairs, &kernel)?;
    let check = check_gradient(problem, &[0.5], 100, &mut stream)?;
    assert!(check.passed(), "{check:?}");

    let settings = Settings::new(Schedule::polynomial(2.0, 1.0, 1.0)?);
    let mut sgd = Sgd::new(problem, &settings, &[0.0], Stream::new(1))?;
    sgd.run(20_000)?;
    println!("slope {:.3}; the data were made with 2", sgd.theta()[0]);
    Ok(())
}
