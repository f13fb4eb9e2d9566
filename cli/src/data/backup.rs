use std::path::PathBuf;

use anyhow::Context;
use gavel_store::files::Files;

use super::{
    in_words,
    target::{Cluster, Target},
};

#[derive(clap::Args)]
pub struct Flags {
    /// The file to write; one that is there is replaced once the new one is whole
    file: PathBuf,
    #[command(flatten)]
    target: Target,
}

pub async fn run(Flags { file, target }: Flags) -> anyhow::Result<()> {
    let folder = target.files();
    let missing = || format!("{} is not the files folder of a cluster; give --data or --files", folder.display());
    let files = Files::existing(&folder).with_context(missing)?;
    let backing_up = target.with_store(Cluster::MayRun, async |store| Ok(store.back_up(&files, &file).await?));
    let contents = backing_up.await.with_context(|| format!("cannot back up to {}", file.display()))?;
    say!("Backed up to {} ({})", file.display(), in_words(contents));
    Ok(())
}
