use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, ensure};
use gavel_store::{
    Store,
    restore::{Backup, NextSerials},
};

use super::{
    in_words,
    target::{Cluster, Target},
};

/// Redis counts serials in doubles, which are exact to here and beyond.
const HIGHEST_SERIAL: u64 = 1_000_000_000_000_000;

#[derive(clap::Args)]
pub struct Flags {
    /// A file that `gavel backup` wrote
    file: PathBuf,
    #[command(flatten)]
    target: Target,
    /// The serial of the next invoice: above any that was issued, even after the backup [default: ask]
    #[arg(long, env = "GAVEL_NEXT_INVOICE", value_name = "N")]
    next_invoice: Option<u64>,
    /// The same for credit notes [default: ask]
    #[arg(long, env = "GAVEL_NEXT_CREDIT_NOTE", value_name = "N")]
    next_credit_note: Option<u64>,
}

pub async fn run(Flags { file, target, next_invoice, next_credit_note }: Flags) -> anyhow::Result<()> {
    let failed = || format!("cannot restore {}", file.display());
    let backup = Backup::open(&file).with_context(failed)?;
    let (least, contents) = (backup.next_serials(), backup.contents());
    let next = NextSerials {
        invoice: serial("invoice", next_invoice, least.invoice)?,
        credit_note: serial("credit note", next_credit_note, least.credit_note)?,
    };
    let folder = target.files();
    let restore = async |store: Store| anyhow::Ok(backup.restore(&store, &folder, next).await?);
    let paused = target.with_store(Cluster::MustBeStopped, restore).await.with_context(failed)?;
    say!("Restored {} ({})", file.display(), in_words(contents));
    for sale in paused {
        say!("The sale {sale} was running, and comes back paused");
    }
    Ok(())
}

/// Only a person knows what was issued after the backup, so there is no default.
fn serial(document: &str, given: Option<u64>, least: u64) -> anyhow::Result<u64> {
    let flag = format!("--next-{}", document.replace(' ', "-"));
    let advice = format!("{least} if no {document} was issued after the backup, and otherwise one above the last");
    let serial = match given {
        Some(serial) => serial,
        None => {
            ensure!(io::stdin().is_terminal(), "give {flag}: {advice}");
            eprint!("The serial of the next {document} ({advice}): ");
            let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
            answer.trim().parse().with_context(|| format!("{answer:?} is not a serial; give only its digits"))?
        }
    };
    ensure!(serial >= least, "{flag}: {serial} is too low; give {advice}");
    ensure!(serial <= HIGHEST_SERIAL, "{flag}: give at most {HIGHEST_SERIAL}");
    Ok(serial)
}
