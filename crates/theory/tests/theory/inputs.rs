//! An error says which input it is about.

use std::fmt::Debug;

use tuplewise_theory::{
    Constants, DMatrix, Error, Input, KernelClass, Linearization, Schedule, Setting, corrected,
};

fn blamed<T: Debug>(result: Result<T, Error>) -> Option<Input> {
    result.unwrap_err().input()
}

fn setting(constants: Constants, batch: u64) -> Result<Setting, Error> {
    Setting::new(constants, Schedule::polynomial(0.25, 0.75, 0.0)?, batch)
}

#[test]
fn each_constant_out_of_range_is_blamed() {
    let good = Constants::new(1.0, 2.0);
    for (constants, input) in [
        (Constants::new(-1.0, 2.0), Input::StrongConvexity),
        (Constants::new(1.0, -1.0), Input::Smoothness),
        (good.with_risk_smoothness(-1.0), Input::RiskSmoothness),
        (good.with_kernel_convexity(-1.0), Input::KernelConvexity),
        (good.with_variance(-1.0), Input::Variance),
        (
            good.with_initial_squared_error(-1.0),
            Input::InitialSquaredError,
        ),
        (good.with_noise_bound(-1.0), Input::NoiseBound),
        (good.with_error_bound(-1.0), Input::ErrorBound),
        (good.with_uniform_variance(-1.0), Input::UniformVariance),
        (
            good.with_uniform_noise_bound(-1.0),
            Input::UniformNoiseBound,
        ),
        (good.with_boundary_gradient(-1.0), Input::BoundaryGradient),
    ] {
        assert_eq!(blamed(setting(constants, 1)), Some(input));
    }
}

#[test]
fn each_number_of_a_run_or_a_class_is_blamed() {
    assert_eq!(
        blamed(Schedule::polynomial(0.0, 1.0, 0.0)),
        Some(Input::StepSize)
    );
    assert_eq!(
        blamed(Schedule::polynomial(1.0, 2.0, 0.0)),
        Some(Input::Decay)
    );
    assert_eq!(
        blamed(Schedule::polynomial(1.0, 1.0, -1.0)),
        Some(Input::Offset)
    );
    assert_eq!(
        blamed(setting(Constants::new(1.0, 2.0), 0)),
        Some(Input::Batch)
    );
    assert_eq!(
        blamed(KernelClass::new(0, 0.0..=1.0, 1)),
        Some(Input::VcDimension)
    );
}

#[test]
fn a_matrix_is_blamed_for_its_sign_and_for_its_size() {
    let good = DMatrix::identity(2, 2);
    let negative = -&good;
    let larger = DMatrix::identity(3, 3);
    assert_eq!(
        blamed(Linearization::new(&negative, &good)),
        Some(Input::Hessian)
    );
    for noise in [negative, larger] {
        assert_eq!(
            blamed(Linearization::new(&good, &noise)),
            Some(Input::NoiseCovariance)
        );
    }
}

#[test]
fn a_missing_constant_is_blamed_and_a_failed_hypothesis_blames_none() {
    let both = Constants::new(1.0, 2.0)
        .with_noise_bound(1.0)
        .with_error_bound(1.0);
    for (constants, input) in [
        (both.with_noise_bound(None), Some(Input::NoiseBound)),
        (both.with_error_bound(None), Some(Input::ErrorBound)),
        (both.with_boundary_gradient(1.0), None),
    ] {
        let setting = setting(constants, 1).unwrap();
        assert_eq!(blamed(corrected::deviation(&setting, 10, 0.05)), input);
    }
}
