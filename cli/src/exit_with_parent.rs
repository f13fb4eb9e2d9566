//! Ties a program's life to its parent's, so that even `kill -9` of the parent leaves nothing behind.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    os::unix::process::{CommandExt, parent_id},
    process::{self, Command},
};

use anyhow::{Context, ensure};
use nix::sys::{prctl::set_pdeathsig, signal::Signal};

#[derive(clap::Args)]
pub struct Flags {
    parent: u32,
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Spawn it from the main thread: the kernel sends the signal when the spawning thread ends.
pub fn command(program: &OsStr) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["exit-with-parent", "--", &process::id().to_string()]).arg(program);
    Ok(command)
}

/// Becomes the program, under the same process id.
pub fn run(Flags { parent, program, arguments }: Flags) -> anyhow::Result<()> {
    // Only SIGKILL ends a process that has been stopped.
    set_pdeathsig(Signal::SIGKILL)?;
    ensure!(parent_id() == parent, "the parent process has already ended");
    Err(Command::new(&program).args(arguments).exec()).with_context(|| format!("cannot run {}", program.display()))
}
