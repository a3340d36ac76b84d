//! The `millpond` command.

#[global_allocator]
static ALLOCATOR: millpond::cli::Allocator = millpond::cli::Allocator;

fn main() -> std::process::ExitCode {
    millpond::cli::main()
}
