//! Saving a document or an export.

use std::{fs::File, io::Write, os::unix::fs::OpenOptionsExt, path::PathBuf};

use anyhow::Context;
use serde_json::json;

use super::{Client, Flags};

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write [default: one named for its contents, in this folder]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Destination {
    pub fn is_named(&self) -> bool {
        self.out.is_some()
    }

    pub async fn save(self, client: &Client, flags: &Flags, route: &[&str], name: &str) -> anyhow::Result<()> {
        self.write(flags, &client.download(route).await?, name)
    }

    pub fn write(self, flags: &Flags, contents: &[u8], name: &str) -> anyhow::Result<()> {
        let safe = name.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'), "_");
        let file = self.out.unwrap_or_else(|| safe.trim_start_matches(['.', '-']).into());
        // It may hold reserves or bank details, so other users cannot read it. A rename would replace a link or a device.
        let opened = File::options().write(true).create(true).truncate(true).mode(0o600).open(&file);
        opened
            .and_then(|mut opened| opened.write_all(contents))
            .with_context(|| format!("cannot write {}", file.display()))?;
        let file = file.display().to_string();
        say!("{}", if flags.json { json!({ "file": file }).to_string() } else { format!("Wrote {file}") });
        Ok(())
    }
}
