//! The `tuplewise` command: arguments in, text out. The work is done by the libraries.

mod commands;
mod flags;
mod output;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{bound, compare, eval, fit, plan, predict, verify};
use output::{Failure, Output};

/// Trains models on pairs and tuples by SGD, and shows that the result is right.
#[derive(Parser)]
#[command(name = "tuplewise", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Output")]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model, and print its quality and its certificate
    Fit(fit::Fit),
    /// Write CSV with one row of output for each row of the data
    Predict(predict::Predict),
    /// Measure a model on labelled data, with intervals
    Eval(eval::Eval),
    /// Test the theorems by simulation, on built-in problems or on your data
    Verify(verify::Verify),
    /// Evaluate every constant and bound of the theory, from numbers that you give
    Bound(bound::Flags),
    /// Forecast the steps and seconds that a tolerance needs under the paper's schedule
    Plan(plan::Plan),
    /// Run the paper's experiment: samplers side by side at equal cost
    Compare(compare::Compare),
    /// Print a script that completes commands in your shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn command() -> clap::Command {
    // `--l2 -1` should be told its range, and `--positive -1` is a label.
    Arguments::command().mut_subcommands(|command| command.allow_negative_numbers(true))
}

fn run(
    Arguments {
        command: chosen,
        output,
        threads,
    }: Arguments,
) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    pool.use_current_thread()
        .build_global()
        .map_err(|error| Failure::Failed(format!("cannot start the threads: {error}")))?;
    match chosen {
        Command::Fit(fit) => fit.run(output),
        Command::Predict(predict) => predict.run(output),
        Command::Eval(eval) => eval.run(output),
        Command::Verify(verify) => verify.run(output),
        Command::Compare(compare) => compare.run(output),
        Command::Bound(flags) => bound::run(&flags, output),
        Command::Plan(plan) => plan.run(output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "tuplewise", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}

fn main() -> ExitCode {
    tuplewise::set_wording(&output::Flags);
    let arguments = clap::FromArgMatches::from_arg_matches(&command().get_matches());
    run(arguments.unwrap_or_else(|error| error.exit()))
        .map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
