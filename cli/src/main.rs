fn main() -> std::process::ExitCode {
    gavel_cli::main()
}
