//! The paper's slips, each as a counterexample whose two sides are computed.

use nalgebra::DMatrix;
use statrs::distribution::{Binomial, Discrete};
use tuplewise::Error;
use tuplewise_core::Constraint;
use tuplewise_theory::{Constants, KernelClass, Schedule, Setting, corrected, published};

use crate::{
    BuiltIn,
    kernels::Quadratic,
    problems::{polynomial, product},
};

/// A printed claim, and a case that shows what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Erratum {
    /// E1 to E11.
    pub id: &'static str,
    /// The fault, and the quantity compared.
    pub description: &'static str,
    /// The quantity's true value.
    pub truth: f64,
    /// What the printed claim says of it.
    pub printed: f64,
    /// What the mended claim says, if there is one.
    pub corrected: Option<f64>,
    /// Whether the printed claim fails here, and the mended one holds.
    pub confirmed: bool,
}

/// For a claim that the truth is at most a bound.
fn upper(
    id: &'static str,
    description: &'static str,
    truth: f64,
    printed: f64,
    corrected: Option<f64>,
) -> Erratum {
    Erratum {
        id,
        description,
        truth,
        printed,
        corrected,
        confirmed: truth > printed && corrected.is_none_or(|bound| truth <= bound),
    }
}

/// Computes E1 to E11.
///
/// # Errors
/// None, unless the library is broken.
pub fn errata() -> Result<Vec<Erratum>, Error> {
    [e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11]
        .iter()
        .map(|erratum| erratum())
        .collect()
}

fn setting(problem: &BuiltIn, step_size: f64, decay: f64) -> Result<Setting, Error> {
    problem
        .analysis
        .setting(&polynomial(step_size, decay, 0.0, 1)?)
}

/// a_{T+1} on H = (θ − x)²/2, where a ← (1 − γ)²a + γ²σ² exactly.
fn exact(setting: &Setting, steps: u64) -> f64 {
    let step = |error: f64, gamma: f64| {
        (1.0 - gamma).powi(2) * error + gamma * gamma * setting.gradient_variance()
    };
    (1..=steps)
        .map(|t| setting.schedule().at(t))
        .fold(setting.constants().initial_squared_error, step)
}

/// The squared error of the production SGD on a problem without noise.
fn noiseless(problem: &BuiltIn, step_size: f64, decay: f64, steps: u64) -> Result<f64, Error> {
    Ok(problem
        .study()?
        .cloud(&polynomial(step_size, decay, 0.0, 1)?, steps, 1, 0)?
        .squared()[0])
}

fn e1() -> Result<Erratum, Error> {
    const STEPS: u64 = 10_000_000;
    let problem = BuiltIn::quadratic(1.0, 1.0, 0.0)?;
    let (setting, linear) = (
        setting(&problem, 0.8, 1.0)?,
        problem.analysis.linearization(1)?,
    );
    let schedule = setting.schedule();
    let truth = exact(&setting, STEPS) / schedule.at(STEPS);
    let (printed, mended) = (
        linear.limit_covariance(published::eta(schedule)?)?.trace(),
        linear.limit_covariance(schedule.eta()?)?.trace(),
    );
    // The ratio approaches its limit like t^(1 − 2γ1).
    let is_limit = |value: f64| (truth / value - 1.0).abs() < (STEPS as f64).powf(-0.6);
    let description = "η is 1/γ1, not γ1, when β = 1: the limit of a_t/γ_t";
    Ok(Erratum {
        id: "E1",
        description,
        truth,
        printed,
        corrected: Some(mended),
        confirmed: is_limit(mended) && !is_limit(printed),
    })
}

fn e2() -> Result<Erratum, Error> {
    let schedule = Schedule::polynomial(1.0, 0.75, 0.0)?;
    let after = |split: u64| (split + 1..=1000).map(|t| schedule.at(t)).sum::<f64>();
    let whole = 1001f64.powf(0.25) / 0.25;
    let (truth, printed, mended) = (after(500), whole / 2.0, whole * (1.0 - 2f64.powf(-0.25)));
    let description = "§1.2 has ½ for 1 − 2^(β−1) in a lower bound: the sum of the later steps";
    Ok(Erratum {
        id: "E2",
        description,
        truth,
        printed,
        corrected: Some(mended),
        confirmed: truth < printed && after(499) >= mended,
    })
}

fn finite_form(
    id: &'static str,
    description: &'static str,
    setting: &Setting,
    steps: u64,
) -> Result<Erratum, Error> {
    let mended = corrected::mean_squared_error(setting, steps)?;
    Ok(upper(
        id,
        description,
        exact(setting, steps),
        published::mean_squared_error(setting, steps)?,
        Some(mended),
    ))
}

fn e3() -> Result<Erratum, Error> {
    finite_form(
        "E3",
        "§1.2's bound is false in its a_1 term: a_2",
        &setting(&BuiltIn::quadratic(1.0, 0.0, 1.0)?, 0.5, 0.9)?,
        1,
    )
}

fn e4() -> Result<Erratum, Error> {
    finite_form(
        "E4",
        "§1.2's bound is false in its noise term: a_1001",
        &setting(&BuiltIn::quadratic(1.0, 1.0, 0.0)?, 0.1, 0.9)?,
        1000,
    )
}

fn e5() -> Result<Erratum, Error> {
    let setting = &setting(&BuiltIn::quadratic(1.0, 1.0, 0.0)?, 0.1, 0.99)?;
    let (truth, printed) = (
        corrected::weight_sums(setting, 1000)?.second,
        published::weight_sums(setting, 1000)?.second,
    );
    Ok(upper(
        "E5",
        "§3.1's finite form is false: Σγ̃²P²",
        truth,
        printed,
        Some(corrected::closed_weight_sums(setting, 1000)?.second),
    ))
}

/// H = 10(θ − x)²/2 with x = ±1, from θ = 1 in the unit ball.
pub(crate) fn steep() -> Result<BuiltIn, Error> {
    BuiltIn::quadratic(10.0, 1.0, 1.0)?.restarted(vec![1.0], Constraint::Ball(1.0))
}

fn e6() -> Result<Erratum, Error> {
    let setting = &setting(&steep()?, 0.05, 0.75)?;
    // After one step S₃ = 2lγ²·g(θ*)·e_1, and g(θ*) = −10x.
    let epsilon = 2.0 * 10.0 * 0.05 * 0.05 * 10.0;
    let truth = [-1.0, 1.0]
        .iter()
        .filter(|&&x| 2.0 * 10.0 * 0.05 * 0.05 * (-10.0 * x) >= epsilon)
        .count() as f64
        / 2.0;
    let (printed, mended) = (
        published::azuma_tails(setting, 1, epsilon)?[2],
        corrected::azuma_tails(setting, 1, epsilon)?[2],
    );
    Ok(upper(
        "E6",
        "Azuma's bound for S₃ lacks l²: its tail",
        truth,
        printed,
        Some(mended),
    ))
}

fn e7() -> Result<Erratum, Error> {
    let problem = BuiltIn::quadratic(1.0, 0.0, 1.0)?;
    let (setting, class) = (
        &setting(&problem, 0.1, 0.75)?,
        KernelClass::new(1, 0.0..=0.5, 10_000)?,
    );
    let (printed, mended) = (
        published::mean_population_risk(setting, &class, 9)?,
        corrected::mean_population_risk(setting, &class, 9)?,
    );
    let description = "Theorem 2 in mean drops the o(·) term: the risk of θ_10";
    Ok(upper(
        "E7",
        description,
        noiseless(&problem, 0.1, 0.75, 9)? / 2.0,
        printed.total(),
        Some(mended.total()),
    ))
}

fn e8() -> Result<Erratum, Error> {
    let (rows, delta) = (10_000, 1e-300);
    let (class, signs) = (
        KernelClass::new(1, -1.0..=1.0, rows)?,
        Binomial::new(0.5, rows).ok(),
    );
    let tail = |bound: f64| {
        let beyond =
            (0..=rows).filter(|&heads| (2.0 * heads as f64 / rows as f64 - 1.0).abs() > bound);
        beyond
            .filter_map(|heads| Some(signs.as_ref()?.ln_pmf(heads).exp()))
            .sum::<f64>()
    };
    let (truth, mended) = (
        tail(published::uniform_deviation(&class, delta)?),
        tail(corrected::uniform_deviation(&class, delta)?),
    );
    let description = "(8) fails for a kernel of both signs: the chance of passing it";
    Ok(Erratum {
        id: "E8",
        description,
        truth,
        printed: delta,
        corrected: Some(mended),
        confirmed: truth > delta && mended <= delta,
    })
}

/// The factor of (4) as printed.
fn printed_factor(alpha: f64, smoothness: f64, gamma: f64) -> f64 {
    1.0 - 2.0 * alpha * gamma * (1.0 - smoothness * gamma)
}

fn e9() -> Result<Erratum, Error> {
    let kernel = Quadratic::new(
        DMatrix::from_row_slice(2, 2, &[1.0, 0.0, 0.0, 10.0]),
        |_, _| 0.0,
    );
    let problem = BuiltIn::new(
        "stiff",
        product(&[(1, 1)])?,
        kernel,
        0.0,
        Constraint::None,
        vec![0.0, 1.0],
    )?;
    let mended = corrected::recursion(&setting(&problem, 1.0, 1.0)?, 1)?;
    Ok(upper(
        "E9",
        "(4) fails where lγ_t > 1: a_2",
        noiseless(&problem, 1.0, 1.0, 1)?,
        printed_factor(1.0, 10.0, 1.0),
        Some(mended),
    ))
}

fn e10() -> Result<Erratum, Error> {
    let at = |l: f64, gamma: f64| {
        Setting::new(
            Constants::new(1.0, l),
            Schedule::polynomial(gamma, 1.0, 0.0)?,
            1,
        )
    };
    // The best case is l = α, and even there the largest step allowed is not long enough.
    let mut confirmed = published::rate_constant(&at(1.0, 0.5)?).is_err();
    for gamma in [0.6, 0.75, 0.9] {
        let (sums, bounds) = (
            corrected::weight_sums(&at(1.1, gamma)?, 1000)?,
            published::weight_sums(&at(1.1, gamma)?, 1000)?,
        );
        confirmed &= sums.fourth <= bounds.fourth && sums.second <= bounds.second;
    }
    let (alpha, l) = (1.0, 2.0);
    let (truth, printed) = (1.0 / (2.0 * alpha), 1.0 / (2.0 * l));
    let description = "§3.2 needs γ1 over 1/(2α) and under 1/(2l): the two, for α = 1 and l = 2";
    Ok(Erratum {
        id: "E10",
        description,
        truth,
        printed,
        corrected: None,
        confirmed: confirmed && truth >= printed,
    })
}

fn e11() -> Result<Erratum, Error> {
    let curvatures: Vec<f64> = (0..20)
        .map(|row| if row < 11 { 10.0 } else { -10.0 })
        .collect();
    let (alpha, gamma) = (curvatures.iter().sum::<f64>() / 20.0, 0.05);
    let truth = curvatures
        .iter()
        .map(|h| (1.0 - gamma * h).powi(2))
        .sum::<f64>()
        / 20.0;
    Ok(upper(
        "E11",
        "(4) needs every kernel convex, not just their mean: a_2",
        truth,
        printed_factor(alpha, 10.0, gamma),
        None,
    ))
}
