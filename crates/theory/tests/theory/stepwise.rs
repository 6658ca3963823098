//! The step-by-step bounds and the inverses, against short computations by hand.

use approx::assert_relative_eq;
use tuplewise_theory::*;

use crate::{bounded, changed, setting};

#[test]
fn a_long_step_uses_the_risk_smoothness() -> Result<(), Error> {
    let s = changed(&setting([1.0, 10.0, 0.5, 1.0], 0.0, 4), |c| {
        c.risk_smoothness = 7.0
    });
    assert_relative_eq!(
        corrected::recursion(&s, 1)?,
        1.0 + 2.0 * 7.0 * 0.5 * 4.0 + 0.125
    );
    Ok(())
}

#[test]
fn a_bound_that_passes_1e308_on_the_way_comes_back() -> Result<(), Error> {
    // On H = (θ − x)²/2 step t multiplies the error by 1 − 600.5/t, and sharp is exact.
    let s = changed(&setting([1.0, 1.0, 600.5, 1.0], 0.0, 3), |c| {
        c.kernel_convexity = 1.0
    });
    let log_exact = |steps: u32| {
        (1..=steps)
            .map(|t| 600.5 / f64::from(t))
            .fold(0.0, |log: f64, gamma| {
                log + ((1.0 - gamma).powi(2) + gamma * gamma / 3.0 * (-log).exp()).ln()
            })
    };
    let Err(Error::Overflow { log10: Some(log10) }) = sharp::mean_squared_error(&s, 300) else {
        panic!("the error is near 1e358");
    };
    assert_relative_eq!(log10, log_exact(300) / 10f64.ln(), max_relative = 1e-10);
    for steps in [100, 500, 2000] {
        let found = sharp::mean_squared_error(&s, steps.into())?.ln();
        assert_relative_eq!(found, log_exact(steps), max_relative = 1e-9);
    }
    let noisy = changed(&s, |c| {
        (c.initial_squared_error, c.variance) = (1e140, 3e140)
    });
    let plain = changed(&s, |c| c.variance = 3.0);
    let optional = |s, scale: f64| {
        changed(s, |c| {
            c.kernel_convexity = 0.0;
            (c.uniform_variance, c.error_bound) = (Some(4.0 * scale), Some(1e9 * scale.sqrt()));
        })
    };
    for steps in [2, 5] {
        let ratio = corrected::recursion(&noisy, steps)? / corrected::recursion(&plain, steps)?;
        assert_relative_eq!(ratio, 1e140, max_relative = 1e-10);
        let [large, small] = [(&noisy, 1e140), (&plain, 1.0)]
            .map(|(s, scale)| sharp::mean_squared_error(&optional(s, scale), steps).unwrap());
        assert_relative_eq!(large / small, 1e140, max_relative = 1e-10);
    }
    Ok(())
}

#[test]
fn a_bound_that_passes_1e900_comes_back_to_its_limit() -> Result<(), Error> {
    // With α = μ = l and γ_t = g/t, the error tends to g²σ²/((2g − 1)t).
    let s = changed(&setting([1.0, 1.0, 1600.5, 1.0], 0.0, 1), |c| {
        c.kernel_convexity = 1.0
    });
    let peak = sharp::mean_squared_error(&s, 800);
    assert!(
        matches!(
            peak,
            Err(Error::Overflow {
                log10: Some(900.0..)
            })
        ),
        "{peak:?}"
    );
    let limit = 1600.5f64.powi(2) / 3200.0 / 1e6;
    assert_relative_eq!(
        sharp::mean_squared_error(&s, 1_000_000)?,
        limit,
        max_relative = 2e-3
    );
    Ok(())
}

#[test]
fn the_optional_constants_cap_the_sharp_mean() -> Result<(), Error> {
    let s = changed(&setting([1.0, 50.0, 0.3, 1.0], 0.0, 2), |c| {
        (c.risk_smoothness, c.initial_squared_error) = (6.0, 4.0);
    });
    let uniform = changed(&s, |c| c.uniform_variance = Some(5.0));
    assert_relative_eq!(
        sharp::mean_squared_error(&uniform, 1)?,
        0.64 * 4.0 + 0.09 * 5.0 / 2.0,
        max_relative = 1e-12
    );
    let huge = changed(&s, |c| {
        (c.initial_squared_error, c.variance, c.uniform_variance) = (4e140, 1e140, Some(5e140))
    });
    let ratio = sharp::mean_squared_error(&huge, 3)? / sharp::mean_squared_error(&uniform, 3)?;
    assert_relative_eq!(ratio, 1e140, max_relative = 1e-12);
    assert_eq!(sharp::mean_squared_error(&bounded(&s, 1.0, 3.0), 1)?, 9.0);
    Ok(())
}

#[test]
fn the_sharp_radius_follows_its_recursion_through_a_restart() -> Result<(), Error> {
    let (alpha, risk, l, mu, v1, m, ball, batch) = (1.0, 3.0, 9.0, 0.5, 1.3, 2.0, 6.0, 50.0);
    for (vmax, bmax) in [(f64::MAX, f64::MAX), (1.7, 2.5)] {
        let s = changed(
            &bounded(&setting([alpha, l, 4.0, 1.0], 1.0, 50), m, ball),
            |c| {
                (c.risk_smoothness, c.kernel_convexity, c.variance) = (risk, mu, v1);
                c.initial_squared_error = 0.01;
                (c.uniform_variance, c.uniform_noise_bound) = (Some(vmax), Some(bmax));
            },
        );
        let (mut drift, mut radius, mut variance, mut jump, mut restarts) = (0.1, 0.1, 0.0, 0.0, 0);
        for step in 1..=3000u32 {
            let t = f64::from(step);
            let gamma = 4.0 / (t + 1.0);
            let r = f64::max((1.0 - gamma * alpha).abs(), (1.0 - gamma * risk).abs());
            let v = vmax.min((v1.sqrt() + ((l - risk) * (risk - mu)).sqrt() * radius).powi(2));
            let b = bmax.min(m + (l - mu) * radius);
            drift *= r;
            variance = r * r * variance + gamma * gamma * v / batch;
            jump = f64::max(r * jump, gamma * b / batch);
            let rad = |x: f64| {
                ball.min(
                    drift + jump * x / 3.0 + (jump * x / 3.0).hypot((2.0 * variance * x).sqrt()),
                )
            };
            radius = rad((40.0 * t * (t + 1.0)).ln());
            if [1, 2, 4, 8, 30, 3000].contains(&step) {
                let envelope = sharp::envelope(&s, step.into(), 0.05)?;
                assert_relative_eq!(envelope, radius * radius, max_relative = 1e-10);
                if r <= 1.0 {
                    let found = sharp::deviation(&s, step.into(), 0.1)?;
                    assert_relative_eq!(found, rad(40f64.ln()).powi(2), max_relative = 1e-10);
                }
            }
            if r > 1.0 && radius == ball {
                (drift, variance, jump, restarts) = (ball, 0.0, 0.0, restarts + 1);
            }
        }
        assert!(restarts > 0 && radius < ball);
    }
    Ok(())
}

#[test]
fn the_form_for_any_schedule_follows_its_formula() -> Result<(), Error> {
    // After one step from s = 1, with nothing to chain.
    for beta in [0.3, 0.75, 1.0] {
        let s = setting([1.5, 2.0, 1.2, beta], 40.0, 3);
        let gamma = |t| s.schedule().at(t);
        let contraction = 3.0 * (1.0 - 2.0 * gamma(1));
        let level = (2.0 / 3.0) / (contraction - beta * 41f64.powf(beta - 1.0) / 1.2);
        let integral = match beta {
            1.0 => (42.0f64 / 41.0).ln(),
            _ => (42f64.powf(1.0 - beta) - 41f64.powf(1.0 - beta)) / (1.0 - beta),
        };
        let expected = level * gamma(2)
            + (1.0 - level * gamma(1)).max(0.0) * (-contraction * 1.2 * integral).exp();
        let expected = expected.min(1.0 + 2.0 / 3.0 * gamma(1).powi(2));
        assert_relative_eq!(
            corrected::mean_squared_error(&s, 1)?,
            expected,
            max_relative = 1e-10
        );
    }
    // γ_t = 3/(t + ½) is too long twice, and s = 4 is the first with c_s > h.
    let s = changed(&setting([1.3, 1.3, 3.0 / 1.3, 1.0], 0.5, 3), |c| {
        c.variance = 2.0
    });
    let growth = 2.0 * (3.0f64 / 1.5).powi(2) * 2.0 * (3.0f64 / 2.5).powi(2);
    let squares = (3.0f64 / 1.3).powi(2) * (1.0 / 2.25 + 1.0 / 1.5 - 1.0 / 3.5);
    let expected = growth * (1.0 + 4.0 / 3.0 * squares);
    assert_relative_eq!(
        corrected::mean_squared_error(&s, 3)?,
        expected,
        max_relative = 1e-10
    );
    assert_eq!(
        corrected::mean_squared_error(&s, 2),
        Err(Error::TooEarly { steps: 2 })
    );
    Ok(())
}

#[test]
fn the_form_for_any_schedule_closes_on_the_recursion() -> Result<(), Error> {
    for (symbols, offset) in [([1.0, 30.0, 2.0, 1.0], 60.0), ([1.0, 3.0, 1.0, 0.75], 0.0)] {
        let s = setting(symbols, offset, 2);
        let ratio =
            corrected::mean_squared_error(&s, 1_000_000)? / corrected::recursion(&s, 1_000_000)?;
        assert!((1.0..1.02).contains(&ratio), "{ratio}");
    }
    Ok(())
}

#[test]
fn inverses_give_the_least_steps_and_batch_that_reach_the_target() -> Result<(), Error> {
    let with = |batch| bounded(&setting([1.0, 2.0, 0.25, 0.75], 0.0, batch), 1.0, 1.0);
    for (guarantee, target) in [
        (Guarantee::CorrectedMean, 0.01),
        (Guarantee::RecursionMean, 1e-3),
        (Guarantee::SharpMean, 1e-3),
        (Guarantee::CorrectedDeviation(0.05), 0.4),
        (Guarantee::SharpDeviation(0.05), 1e-2),
    ] {
        let steps = guarantee.steps_needed(&with(4), target, u64::MAX)?;
        assert!(
            guarantee.at(&with(4), steps)? <= target
                && target < guarantee.at(&with(4), steps - 1)?
        );
        assert_eq!(guarantee.steps_needed(&with(4), target, steps), Ok(steps));
        let short = guarantee.steps_needed(&with(4), target, steps - 1);
        assert!(matches!(short, Err(Error::Unreachable { .. })));
        let reached = guarantee.at(&with(37), steps)?;
        assert_eq!(guarantee.batch_needed(&with(1), steps, reached), Ok(37));
        assert!(matches!(
            guarantee.batch_needed(&with(1), 2, 1e-9),
            Err(Error::Unreachable { .. })
        ));
    }
    assert!(Guarantee::CorrectedMean.steps_needed(&with(1), 1e-9, u64::MAX)? > MAX_STEPS);
    Ok(())
}
