//! Trains a kernel of your own, certifies the result, and checks the theorems on it.

use tuplewise::{
    Analysis, Error, certify,
    sgd::{
        Constraint, Curvature, Kernel, Problem, Product, Sample, Schedule, Settings, Sgd, Stream,
    },
};
use tuplewise_verification::Study;

// ANCHOR: kernel
/// A robust slope: log cosh of the residual between two observations, which needs no intercept.
struct RobustSlope {
    x: Vec<f64>,
    y: Vec<f64>,
}

impl RobustSlope {
    /// A pair's residual, and its run in x.
    fn residual(&self, theta: &[f64], pair: &[usize]) -> (f64, f64) {
        let run = self.x[pair[0]] - self.x[pair[1]];
        (theta[0] * run - (self.y[pair[0]] - self.y[pair[1]]), run)
    }
}

impl Kernel for RobustSlope {
    fn dimension(&self) -> usize {
        1
    }
    fn value(&self, theta: &[f64], pair: &[usize]) -> f64 {
        self.residual(theta, pair).0.cosh().ln()
    }
    fn gradient(&self, theta: &[f64], pair: &[usize], gradient: &mut [f64]) {
        let (residual, run) = self.residual(theta, pair);
        gradient[0] = residual.tanh() * run;
    }
}
// ANCHOR_END: kernel

// ANCHOR: curvature
impl Curvature for RobustSlope {
    fn hessian(&self, theta: &[f64], pair: &[usize], hessian: &mut [f64]) {
        let (residual, run) = self.residual(theta, pair);
        hessian[0] = (run / residual.cosh()).powi(2);
    }
    fn smoothness(&self, pair: &[usize]) -> f64 {
        (self.x[pair[0]] - self.x[pair[1]]).powi(2)
    }
}
// ANCHOR_END: curvature

fn main() -> Result<(), Error> {
    // A line of slope 2, with every tenth point far off it.
    let mut stream = Stream::new(0);
    let x: Vec<f64> = (0..100).map(|_| 3.0 * stream.unit()).collect();
    let y = (0..100).map(|i| 2.0 * x[i] + stream.unit() + if i % 10 == 0 { 20.0 } else { 0.0 });
    let kernel = RobustSlope { y: y.collect(), x };

    // ANCHOR: train
    let pairs = Product::new([Sample::new(0..100, 2)])?;
    let problem = Problem::new(&pairs, &kernel)?.with_l2(0.1)?;
    let settings = Settings::new(Schedule::polynomial(1.0, 0.75, 10.0)?);
    let mut sgd = Sgd::new(problem, &settings, &[0.0], stream)?;
    sgd.run(100_000)?;
    let certificate = certify(&problem, &sgd.theta(), 1e-3)?;
    println!("slope {:.3}, {certificate:?}", sgd.theta()[0]);
    // ANCHOR_END: train

    // ANCHOR: verify
    let analysis = Analysis::by_enumeration(&pairs, &kernel, 0.1, Constraint::None, &[0.0])?;
    let mut study = Study::new(problem, &analysis, &[0.0]);
    study.polynomial.steps = Some(10_000);
    for outcome in study.run()?.outcomes {
        println!("{}: {}", outcome.id, outcome.verdict);
    }
    // ANCHOR_END: verify
    Ok(())
}
