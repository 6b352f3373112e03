//! The `layoutsmith` command.

fn main() -> std::process::ExitCode {
    layoutsmith::cli::main()
}
