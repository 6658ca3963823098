//! The library knows what would mend a fault, and a front end knows how its users say that.
//!
//! Errors, notes and warnings are text in the released interface, with no room for a value that a
//! front end could word afterwards. So a front end gives its wording first, once for the process.

use std::{fmt, sync::OnceLock};

/// How a front end names options and remedies in errors, notes and warnings.
///
/// ```
/// use tuplewise::{FitOptions, Wording, set_wording};
///
/// struct Form;
///
/// impl Wording for Form {
///     fn option(&self, name: &str, value: Option<&str>) -> String {
///         value.map_or(format!("the box [{name}]"), |value| format!("[{name}: {value}]"))
///     }
/// }
///
/// set_wording(&Form);
/// let error = FitOptions::default().with_batch(0).check().unwrap_err();
/// assert!(error.to_string().starts_with("the box [batch] must be"));
/// ```
pub trait Wording: Sync {
    /// An option, alone or set to a value. Its name has hyphens between words, as in `step-size`.
    fn option(&self, name: &str, value: Option<&str>) -> String;

    /// A remedy in the front end's own words, or `None` for the library's sentence, in which
    /// options are named by [`option`](Self::option).
    fn remedy(&self, _remedy: Remedy) -> Option<String> {
        None
    }
}

static CHOSEN: OnceLock<&'static dyn Wording> = OnceLock::new();

/// Words all later messages of this process. It is for programs, not for libraries, and only the
/// first call has an effect.
pub fn set_wording(wording: &'static dyn Wording) {
    CHOSEN.get_or_init(|| wording);
}

/// The wording for Rust, in which an option is a field.
struct Fields;

impl Wording for Fields {
    fn option(&self, name: &str, value: Option<&str>) -> String {
        let field = name.replace('-', "_");
        match value {
            Some(value) => format!("`{field} = {value}`"),
            None => format!("`{field}`"),
        }
    }
}

fn wording() -> &'static dyn Wording {
    CHOSEN.get().copied().unwrap_or(&Fields)
}

pub(crate) fn option_name(name: &str) -> String {
    wording().option(name, None)
}

pub(crate) fn option_set_to(name: &str, value: &str) -> String {
    wording().option(name, Some(value))
}

/// What a user can do about a fault or a missed tolerance. It is shown in the chosen [`Wording`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Say which column is the label.
    NameLabel,
    /// Say what a label of many values means.
    ChooseTask,
    /// Say which value marks an event.
    NameEvent,
    /// Leave out the rows that have no outcome.
    DropUnlabelled,
    /// Fill in missing values, or leave out their rows.
    FillOrDropMissing,
    /// Fill in missing values, or leave out their columns.
    FillOrIgnoreMissing,
    /// Leave out the rows of sparse data that have a missing value.
    DropSparseMissing,
    /// Leave a column out.
    IgnoreColumn,
    /// Mend a cell that is not a number, or do not take its column for numbers.
    MendNumber,
    /// The same, where the cell may only have another decimal mark.
    MendNumberOrDecimalMark,
    /// Give cross-validation fewer folds, or do without it.
    UseFewerFolds,
    /// Learn a metric from fewer triplets.
    UseNeighbourTriplets,
    /// Keep θ in a ball.
    SetRadius,
    /// Raise λ.
    RaisePenalty,
    /// Lower γ1.
    LowerStepSize,
    /// Take more steps than the fixed number.
    RaiseSteps,
    /// Allow more tuples, or ask for less.
    RaiseBudget,
    /// Allow more tuples, or leave the paper's schedule.
    RaiseBudgetOrUseAuto,
    /// Allow more tuples, or scale the features.
    RaiseBudgetOrScale,
    /// Ask for less precision, or make the problem better conditioned.
    RaiseTolerance,
    /// Scale the features.
    Scale,
    /// Make nearly collinear columns differ, or scale them.
    SeparateOrScale,
    /// Make nearly collinear columns differ, or raise λ.
    SeparateOrPenalize,
    /// Say that a text or a number marks a missing value.
    MarkMissing,
    /// Say that a usual mark of a missing value is a value here.
    UnmarkMissing,
    /// Take out a row of units, or pass over what stands above the header.
    RemoveUnits,
    /// Take a column's numbers for levels.
    NameCategorical,
    /// Keep the spelling of a column's numerals.
    RestoreSpelling,
    /// Say whether a sparse file's indices count from 0.
    NameBase,
    /// Name the positive class as another file spells it.
    RespellPositive,
    /// Learn a metric from all triplets.
    UseAllTriplets,
    /// Let cross-validation choose λ, or use fewer levels.
    CrossValidate,
    /// Say whether a date's day or its month comes first.
    NameDateOrder,
    /// Leave out the rows that a holdout cannot place in time.
    DropUntimed,
    /// Say which mark is the decimal one.
    NameDecimalMark,
}

impl Remedy {
    fn sentence(self) -> String {
        let (name, set) = (option_name, option_set_to);
        match self {
            Self::NameLabel => format!("name the label's column with {}", name("label")),
            Self::ChooseTask => format!(
                "give {} if they are grades, {} if they are classes, or {} for one against the rest",
                set("task", "rank"),
                set("task", "metric"),
                set("positive", "VALUE")
            ),
            Self::NameEvent => format!("name the value of an event with {}", name("positive")),
            Self::DropUnlabelled => format!("{} leaves such rows out", set("missing", "drop")),
            Self::FillOrDropMissing => format!(
                "{} fills them in, and {} leaves their rows out of a fit or an evaluation",
                set("missing", "mean"),
                set("missing", "drop")
            ),
            Self::FillOrIgnoreMissing => format!(
                "give {}, or {} the emptiest columns",
                set("missing", "mean"),
                name("ignore")
            ),
            Self::DropSparseMissing => format!(
                "in sparse data only {} applies, and not to predictions",
                set("missing", "drop")
            ),
            Self::IgnoreColumn => format!("leave it out with {}", name("ignore")),
            Self::MendNumber => format!(
                "correct it, list it with the other marks of a missing value in {}, or name the column in {} or {}",
                name("na"),
                name("categorical"),
                name("ignore")
            ),
            Self::MendNumberOrDecimalMark => format!(
                "correct it, give {}, or name the column in {} or {}",
                name("decimal"),
                name("categorical"),
                name("ignore")
            ),
            Self::UseFewerFolds => format!("use fewer, or a fixed {}", name("l2")),
            Self::UseNeighbourTriplets => format!("use {}", set("triplets", "neighbours")),
            Self::UseAllTriplets => format!("use {}", set("triplets", "all")),
            Self::CrossValidate => {
                format!("give {}, or use fewer columns or levels", set("l2", "auto"))
            }
            Self::NameDateOrder => format!(
                "give {} or {}",
                set("date-order", "day-first"),
                set("date-order", "month-first")
            ),
            Self::DropUntimed => format!(
                "{} leaves such rows out, if the column is a feature",
                set("missing", "drop")
            ),
            Self::NameDecimalMark => format!(
                "give {} or {}",
                set("decimal", "point"),
                set("decimal", "comma")
            ),
            Self::SetRadius => format!("give {}", name("radius")),
            Self::RaisePenalty => format!("raise {}", name("l2")),
            Self::LowerStepSize => format!("lower {}", name("step-size")),
            Self::RaiseSteps => format!(
                "raise {}, or leave it out to run until the tolerance",
                name("steps")
            ),
            Self::RaiseBudget => format!(
                "raise {}, {} or {}",
                name("max-tuples"),
                name("tolerance"),
                name("l2")
            ),
            Self::RaiseBudgetOrUseAuto => format!(
                "raise {}, or use {}",
                name("max-tuples"),
                set("schedule", "auto")
            ),
            Self::RaiseBudgetOrScale => format!(
                "leave out {}, or raise {}",
                set("scale", "none"),
                name("max-tuples")
            ),
            Self::RaiseTolerance => format!(
                "raise {} or {}, or scale the features",
                name("tolerance"),
                name("l2")
            ),
            Self::MarkMissing => {
                format!("list it in {}, which replaces the usual marks", name("na"))
            }
            Self::UnmarkMissing => format!(
                "if a mark such as `NA` is a value here, list the true marks in {}",
                name("na")
            ),
            Self::RemoveUnits => format!(
                "if that line is a row of units, delete it; if it is the header, pass over the \
                 lines above it with {}",
                name("skip")
            ),
            Self::NameCategorical => format!("name it in {}", name("categorical")),
            Self::RestoreSpelling => format!(
                "give the column as text, or name it in {}",
                name("verbatim")
            ),
            Self::NameBase => format!(
                "give {} or {}",
                set("zero-based", "yes"),
                set("zero-based", "no")
            ),
            Self::RespellPositive => format!(
                "if this file spells the classes otherwise, name its positive one with {}",
                name("positive")
            ),
            Self::Scale => format!("leave out {}, or rescale them", set("scale", "none")),
            Self::SeparateOrScale => format!(
                "put their difference in place of one, drop one with {}, or leave out {}",
                name("ignore"),
                set("scale", "none")
            ),
            Self::SeparateOrPenalize => format!(
                "put their difference in place of one, drop one with {}, or raise {}",
                name("ignore"),
                name("l2")
            ),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wording().remedy(*self).unwrap_or_else(|| self.sentence()))
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few `names`, and a count of the rest.
pub(crate) fn listed(names: &[String]) -> String {
    /// More would hide the sentence around them.
    const LISTED: usize = 12;
    match names.split_at_checked(LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
