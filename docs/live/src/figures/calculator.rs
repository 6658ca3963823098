//! `tuplewise bound`, with a field for each of its flags.

use clap::{Arg, Args, Command, FromArgMatches};
use serde::Serialize;
use tuplewise_bound::{Flags, Sheet};
use tuplewise_report::number;

use crate::{
    Error, Example, Figure,
    control::{Control, Field, Values},
    figure::fill,
};

pub(super) const FIGURE: Figure = Figure {
    name: "calculator",
    controls,
    draw,
};

fn command() -> Command {
    Flags::augment_args(
        Command::new("bound")
            .no_binary_name(true)
            .disable_help_flag(true),
    )
}

fn controls() -> Result<Vec<Control>, Error> {
    let first = example_flags()?;
    let field = |flag: &Arg| {
        let name = flag.get_long().unwrap_or_default();
        let value = first.iter().find(|&&(other, _)| other == name);
        let default = flag.get_default_values().first();
        Control::Field(Field {
            name: name.into(),
            label: flag.get_help().map(ToString::to_string).unwrap_or_default(),
            group: flag.get_help_heading().unwrap_or_default().into(),
            first: value.map(|&(_, value)| number(value)).unwrap_or_default(),
            default: default
                .map(|text| text.to_string_lossy().into())
                .unwrap_or_default(),
        })
    };
    Ok(command().get_arguments().map(field).collect())
}

/// The running example, which the calculator opens on.
fn example_flags() -> Result<Vec<(&'static str, f64)>, Error> {
    let constants = Example::new()?.constants;
    let mut flags = vec![
        ("strong-convexity", constants.strong_convexity),
        ("smoothness", constants.smoothness),
        ("risk-smoothness", constants.risk_smoothness),
        ("kernel-convexity", constants.kernel_convexity),
        ("variance", constants.variance),
        ("initial-squared-error", constants.initial_squared_error),
        ("step-size", Example::RULE.step_size),
        ("decay", Example::RULE.decay),
        ("batch", Example::RULE.batch as f64),
        ("steps", Example::STEPS as f64),
    ];
    flags.extend(constants.noise_bound.map(|bound| ("noise-bound", bound)));
    flags.extend(constants.error_bound.map(|bound| ("error-bound", bound)));
    Ok(flags)
}

#[derive(Serialize)]
struct Picture<'a> {
    /// The flags, as a shell takes them.
    arguments: Vec<String>,
    warning: Option<&'a str>,
    parts: Vec<(&'a str, &'a [[String; 2]])>,
}

fn draw(values: &Values) -> Result<String, Error> {
    let given = given(values);
    let sheet = evaluate(&given)?;
    let parts = sheet.parts().iter();
    let picture = Picture {
        arguments: given
            .iter()
            .map(|(name, text)| for_a_shell(name, text))
            .collect(),
        warning: sheet.warning(),
        parts: parts.map(|part| (&*part.heading, &*part.lines)).collect(),
    };
    fill(include_str!("calculator.html"), picture)
}

/// The name and the text of each field that is not empty, in the order of the command's help.
fn given(values: &Values) -> Vec<(String, &str)> {
    let filled = |flag: &Arg| {
        let name = flag.get_long()?;
        let text = values.get(name)?.trim();
        (!text.is_empty()).then(|| (name.to_owned(), text))
    };
    command().get_arguments().filter_map(filled).collect()
}

fn evaluate(given: &[(String, &str)]) -> Result<Sheet, Error> {
    let arguments = given.iter().map(|(name, text)| format!("--{name}={text}"));
    let flags = command()
        .try_get_matches_from(arguments)
        .and_then(|matches| Flags::from_arg_matches(&matches))
        .map_err(|error| Error::Flags(without_usage(&error.to_string()).into()))?;
    flags
        .evaluate()
        .map_err(|refusal| Error::Flags(refusal.to_string()))
}

/// The parser's message ends with advice for a terminal, after a blank line.
fn without_usage(message: &str) -> &str {
    let fault = message.split("\n\n").next().unwrap_or(message);
    fault.trim_start_matches("error: ")
}

/// A text that the parser has accepted holds no quote, but a matrix holds `;`.
fn for_a_shell(name: &str, text: &str) -> String {
    if text.contains([';', ' ']) {
        format!("--{name}='{text}'")
    } else {
        format!("--{name}={text}")
    }
}
