//! The command line: arguments, messages and exit status. Nothing else in millpond prints or exits.

mod check;
mod console;
mod new;
mod preview;
mod render;
mod scene_args;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::console::Console;
use crate::diag::{Error, Result};
use crate::math::simd;

const EXAMPLES: &str = "\
Examples:
  millpond render lake.jpg --horizon 0.53 -o lake.gif   rain on a photograph of a lake
  millpond new && millpond render scene.toml -o out.gif  start from a commented scene
  millpond preview scene.toml --watch                    see where things go while you edit";

/// Renders scripted water ripples over a picture
#[derive(Parser)]
#[command(name = "millpond", version, after_help = EXAMPLES, arg_required_else_help = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print errors only
    #[arg(short, long, global = true)]
    quiet: bool,
    /// How many threads to use; it never changes the output [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Check(check::Args),
    New(new::Args),
    Preview(preview::Args),
}

/// How a command that ran to its end turned out. It has already said why.
enum Outcome {
    Done = 0,
    BadInput = 2,
}

const INTERRUPTED: u8 = 130;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let json = match &cli.command {
        Command::Render(args) => args.json,
        Command::Check(args) => args.json,
        Command::New(_) | Command::Preview(_) => false,
    };
    let console = Console::new(cli.quiet, json);
    std::panic::set_hook(Box::new(|_| {}));
    let result =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&cli, &console))).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::fault(format!("internal fault: {}", cause.unwrap_or("unknown"))))
        });
    result.map(|outcome| outcome as u8).unwrap_or_else(|error| console.fail(&error)).into()
}

fn run(cli: &Cli, console: &Console) -> Result<Outcome> {
    let names: Vec<_> = simd::levels().into_iter().map(|(name, _)| name).collect();
    if let Some(asked) =
        std::env::var(simd::VARIABLE).ok().filter(|asked| !asked.is_empty() && !names.contains(&&**asked))
    {
        let hint = format!("unset it, or use one of {}", names.join(", "));
        return Err(Error::new(format!("{} is `{asked}`, which this processor does not have", simd::VARIABLE), hint));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build();
    let pool =
        pool.map_err(|cause| Error::new(format!("cannot start the threads: {cause}"), "ask for fewer with --threads"))?;
    pool.install(|| match &cli.command {
        Command::Render(args) => render::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::New(args) => new::run(args, console),
        Command::Preview(args) => preview::run(args, console),
    })
}
