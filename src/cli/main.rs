//! The `spriteanim` program: one file for each command, and all the printing.

mod check;
mod diff;
mod digest;
mod heap;
mod info;
mod init;
mod inputs;
mod man;
mod options;
mod preview;
mod render;
mod set;
mod terminal;
mod test;
mod trace;
mod verdicts;
mod watch;

use std::{ffi::OsString, io::Write, path::Path, process::ExitCode};

use clap::{
    ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand,
    error::{ContextKind, ErrorKind},
};
use spriteanim::{Error, Result};
use terminal::{Status, Terminal};

/// Renders sprite-sheet animations, and tests them against golden images.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print only errors and the data that was asked for
    #[arg(short, long, global = true, help_heading = "Global options")]
    quiet: bool,

    /// Work on this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

/// The status that shells give a program which Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

const EXAMPLES: &str = "\
Examples:
  spriteanim render scene.toml -o out.gif
  spriteanim render hero.aseprite -o \"previews/{sequence}.gif\" --zoom 4
  spriteanim preview scene.toml
  spriteanim test scenes/ --report report.html

With a path in place of a command, as in `spriteanim my-game/`, it opens the preview.

Exit status: 0 for success, 1 for a difference or a failed check, 2 for an error.";

#[derive(Subcommand)]
enum Command {
    Render(render::RenderArgs),
    Preview(preview::PreviewArgs),
    Test(test::TestArgs),
    Diff(diff::DiffArgs),
    Trace(trace::TraceArgs),
    Info(info::InfoArgs),
    Check(check::CheckArgs),
    Init(init::InitArgs),
    /// Print the JSON Schema of scene files, for editors
    #[command(after_help = "Example:\n  spriteanim schema > scene.schema.json")]
    Schema {
        /// The schema of NAME.sheet.toml files
        #[arg(long)]
        sheet: bool,
    },
    /// Print a shell's completions
    #[command(after_help = "Example:\n  spriteanim completions fish > ~/.config/fish/completions/spriteanim.fish")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page of the program, or of one command
    #[command(after_help = "Examples:\n  spriteanim man > spriteanim.1\n  spriteanim man render | man -l -")]
    Man {
        /// A command, such as render
        command: Option<String>,
    },
}

fn main() -> ExitCode {
    let matches = parse_arguments().unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches.subcommand().map_or(&matches, |(_, of_command)| of_command);
    spriteanim::app::words::spell_options_with(|field| format!("--{}", field.replace('_', "-")));
    let terminal = Terminal::new(cli.quiet);
    // These run long on little memory, and would only spread it over a larger heap.
    let wants_huge_pages = !matches!(cli.command, Command::Trace(_) | Command::Preview(_));
    let status = handle_signals()
        .and_then(|()| start_threads(cli.threads, wants_huge_pages))
        .and_then(|()| run(cli.command, matches, &terminal));
    status.unwrap_or_else(|error| terminal.fail(&error)).into()
}

/// A path in place of a command means `preview`, so that a file or a folder can be dropped on the program.
fn parse_arguments() -> Result<ArgMatches, clap::Error> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let error = match Cli::command().try_get_matches_from(&arguments) {
        Err(error) if error.kind() == ErrorKind::InvalidSubcommand => error,
        parsed => return parsed,
    };
    let word = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string).unwrap_or_default();
    let is_bare_word = !word.contains(['.', '/', '\\']);
    if is_bare_word && !Path::new(&word).exists() {
        return Err(error);
    }
    arguments.insert(1, "preview".into());
    // `spriteanim tests scenes/` is a mistyped command, even beside a folder called `tests`.
    let is_like_a_command = is_bare_word && error.get(ContextKind::SuggestedSubcommand).is_some();
    Cli::command()
        .try_get_matches_from(arguments)
        .map_err(|of_preview| if is_like_a_command && of_preview.use_stderr() { error } else { of_preview })
}

/// Call it before other threads start, since they inherit what is blocked.
fn handle_signals() -> Result<()> {
    // A limit on file size then fails a write, as a full disk does, where it would kill us before we could clean up.
    #[cfg(unix)]
    nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block().map_err(Error::new)?;
    let exit = || {
        let _ = writeln!(std::io::stderr(), "interrupted");
        std::process::exit(INTERRUPTED)
    };
    ctrlc::set_handler(move || spriteanim::app::discard_unfinished_files(exit)).map_err(Error::new)
}

fn start_threads(threads: Option<u16>, wants_huge_pages: bool) -> Result<()> {
    let mut pool = rayon::ThreadPoolBuilder::new().use_current_thread();
    if let Some(threads) = threads {
        pool = pool.num_threads(threads.into());
    }
    if wants_huge_pages {
        heap::ask_for_huge_pages();
        pool = pool.start_handler(|_| heap::ask_for_huge_pages());
    }
    pool.build_global().map_err(Error::new)
}

fn run(command: Command, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
    let mut text = Vec::new();
    match command {
        Command::Render(args) => return render::run(&args, terminal),
        Command::Preview(args) => return preview::run(&args, matches, terminal),
        Command::Test(args) => return test::run(&args, terminal),
        Command::Diff(args) => return diff::run(&args, terminal),
        Command::Trace(args) => return trace::run(&args),
        Command::Info(args) => return info::run(&args, terminal),
        Command::Check(args) => return check::run(&args, terminal),
        Command::Init(args) => return init::run(&args, terminal),
        Command::Schema { sheet } => {
            writeln!(text, "{}", if sheet { spriteanim::sheet_schema() } else { spriteanim::scene_schema() })?
        }
        Command::Completions { shell } => clap_complete::generate(shell, &mut Cli::command(), "spriteanim", &mut text),
        Command::Man { command } => text = man::page(Cli::command(), command)?.into(),
    }
    std::io::stdout().write_all(&text)?;
    Ok(Status::Success)
}
