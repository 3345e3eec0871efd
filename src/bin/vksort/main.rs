//! The `vksort` command.
// `println!` and `eprintln!` panic on a stream that is full or closed. Use `writeln!` for results, `note!` for the rest.
#![deny(clippy::print_stdout, clippy::print_stderr)]

/// Prints a line to standard error. If that fails there is nowhere to say so, and the work goes on.
macro_rules! note {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        _ = writeln!(std::io::stderr(), $($format)*);
    }};
}

mod bench;
mod descriptor;
mod device;
mod identity;
mod npy;
mod outputs;
mod probe;
mod progress;
mod report;
mod sort;
mod stopwatch;
mod threads;
mod tune;

use clap::{CommandFactory, Parser, Subcommand};
use std::io::{self, Write};
use std::process::ExitCode;

/// Sorts on the GPU through Vulkan, and tells what a device can do and how fast.
#[derive(Parser)]
#[command(name = "vksort", version)]
struct Cli {
    #[command(flatten)]
    device: device::DeviceArgs,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what each device supports, and test one
    Probe(probe::ProbeArgs),
    /// Sort the array in a .npy or .npz file, stably
    Sort(sort::SortArgs),
    /// Time sorts on the GPU, and check their results
    Bench(bench::BenchArgs),
    /// Search for the numbers that are fastest on a device, and store them as a profile
    Tune(tune::TuneArgs),
    /// Print a device's facts, the self-test and a short benchmark as Markdown
    Report(report::ReportArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let result = match Cli::try_parse() {
        Ok(cli) => run(&cli),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => help.print().map_err(Into::into),
    };
    match result.and_then(|()| Ok(io::stdout().flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has left, as `head` does. A shell gives this status for SIGPIPE.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => 141.into(),
        Err(error) => {
            note!("error: {error:#}");
            error.downcast_ref().map_or(ExitCode::FAILURE, outputs::Interrupted::exit_code)
        }
    }
}

fn run(cli: &Cli) -> anyhow::Result<()> {
    match &cli.command {
        Command::Probe(args) => probe::run(&cli.device, args),
        Command::Sort(args) => sort::run(&cli.device, args),
        Command::Bench(args) => bench::run(&cli.device, args),
        Command::Tune(args) => tune::run(&cli.device, args),
        Command::Report(args) => report::run(&cli.device, args),
        Command::Completions { shell } => print_completions(*shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vksort", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn parse_seconds(text: &str) -> anyhow::Result<std::time::Duration> {
    Ok(std::time::Duration::try_from_secs_f64(text.parse()?)?)
}
