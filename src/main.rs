//! The `layoutsmith` command.

/// Cases and headers are many small allocations, which the system's allocator makes a fifth of our time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    layoutsmith::cli::main()
}
