use std::{
    io::{IsTerminal, stderr},
    time::{Duration, Instant},
};

use tracing_subscriber::EnvFilter;

const SLOW_HANDLER: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Logging")]
pub struct LogFlags {
    /// What to log: a level, or filters such as "info,bid=debug"
    #[arg(long, env = "GAVEL_LOG", default_value = "info", global = true, value_name = "FILTER")]
    pub log: String,
    #[arg(long, env = "GAVEL_LOG_FORMAT", default_value = "text", global = true, value_name = "FORMAT")]
    pub log_format: LogFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Lines go to a thread through a bounded queue, and are dropped when it is full: a stuck log reader stops no loop.
/// Keep the result until the end, when dropping it writes what is left.
pub fn start(flags: &LogFlags) -> anyhow::Result<impl Drop + use<>> {
    // These libraries log whole frames at their lowest levels, and frames hold tokens and maximums.
    let filter = EnvFilter::try_new(format!("{},tungstenite=off,tokio_tungstenite=off,lettre=off", flags.log))?;
    let (writer, guard) =
        tracing_appender::non_blocking::NonBlockingBuilder::default().buffered_lines_limit(4_096).finish(stderr());
    let builder = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    match flags.log_format {
        LogFormat::Text => builder.with_ansi(stderr().is_terminal()).init(),
        LogFormat::Json => builder.json().flatten_event(true).init(),
    }
    Ok(guard)
}

/// Runs one handler of a loop, and names it in the log if it held the loop for too long.
pub fn timed<T>(handler: &str, run: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = run();
    let took = began.elapsed();
    if took > SLOW_HANDLER {
        tracing::warn!(handler, took_ms = took.as_millis() as u64, "a handler held the loop");
    }
    outcome
}
