//! The files that gateways and workers share, each under the hash of its contents.

mod bucket;
mod folder;
mod volume;

use std::{
    collections::{BTreeMap, VecDeque},
    fs::File,
    io::{self, ErrorKind},
    os::fd::AsRawFd,
    sync::Arc,
};

use gavel_proto::FileHash;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tokio::sync::Mutex;

pub use self::{
    folder::UNFINISHED,
    volume::{Listed, Location, Volume},
};

/// Archives that were fetched from a bucket and are kept in the temporary folder, since each page of one is a request.
const KEPT_ARCHIVES: usize = 4;
/// The folder of photographs in other sizes. Each can be made again, so none is listed or backed up.
const RESIZED: &str = "resized";

#[derive(Debug, Clone)]
pub struct Files {
    volume: Volume,
    archives: Arc<Mutex<VecDeque<(FileHash, File)>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Document,
    Photograph,
    Archive,
}

/// Each file's size in bytes.
pub type FileSizes = BTreeMap<(FileKind, FileHash), u64>;

impl Files {
    /// It blocks, but not for a bucket.
    pub fn open(location: &Location) -> io::Result<Self> {
        if let Location::Path(path) = location {
            FileKind::ALL.iter().try_for_each(|kind| folder::create(&path.join(kind.place().0)))?;
        }
        Self::existing(location)
    }

    /// Makes nothing, so that a mistaken path is not taken for a house with no files.
    pub fn existing(location: &Location) -> io::Result<Self> {
        if let Location::Path(path) = location {
            FileKind::ALL.iter().try_for_each(|kind| path.join(kind.place().0).read_dir().map(drop))?;
        }
        Self::unchecked(location)
    }

    /// Neither makes nor requires a folder.
    pub(crate) fn unchecked(location: &Location) -> io::Result<Self> {
        Ok(Self { volume: location.volume()?, archives: Arc::default() })
    }

    pub(crate) fn volume(&self) -> &Volume {
        &self.volume
    }

    pub fn is_in_a_bucket(&self) -> bool {
        matches!(self.volume, Volume::Bucket(_))
    }

    /// Every whole file.
    pub async fn list(&self) -> io::Result<FileSizes> {
        let mut all = FileSizes::new();
        for kind in FileKind::ALL {
            let (folder, extension) = kind.place();
            let hash = |name: &str| name.strip_suffix(extension)?.strip_suffix('.')?.parse().ok();
            let listed = self.volume.list_in_full(folder).await?;
            all.extend(listed.iter().filter_map(|file| Some(((kind, hash(&file.name)?), file.size))));
        }
        Ok(all)
    }

    /// The file is whole and on disk when this returns, so its hash may be saved.
    pub async fn put(&self, kind: FileKind, contents: Vec<u8>) -> io::Result<FileHash> {
        let hash = FileHash::of(&contents);
        self.volume.put(&kind.name(&hash), contents).await.map(|()| hash)
    }

    pub async fn get(&self, kind: FileKind, hash: &FileHash) -> io::Result<Vec<u8>> {
        let contents = self.volume.get(&kind.name(hash)).await?;
        if FileHash::of(&contents) != *hash {
            return Err(io::Error::new(ErrorKind::InvalidData, "the file has changed since it was stored"));
        }
        Ok(contents)
    }

    pub async fn get_resized(&self, photograph: &FileHash, size: &str) -> io::Result<Vec<u8>> {
        self.volume.get(&resized_name(photograph, size)).await
    }

    pub async fn put_resized(&self, photograph: &FileHash, size: &str, contents: Vec<u8>) -> io::Result<()> {
        self.volume.create_folder(RESIZED).await?;
        self.volume.put(&resized_name(photograph, size), contents).await
    }

    /// For contents that are too large to hold in memory.
    pub(crate) fn begin(&self, kind: FileKind) -> io::Result<NamedTempFile> {
        self.volume.begin(&format!("{}/new", kind.place().0))
    }

    pub(crate) async fn finish(&self, kind: FileKind, hash: &FileHash, file: NamedTempFile) -> io::Result<()> {
        self.volume.finish(&kind.name(hash), file).await
    }

    pub(crate) async fn read(&self, kind: FileKind, hash: &FileHash) -> io::Result<File> {
        if kind != FileKind::Archive || !self.is_in_a_bucket() {
            return self.volume.open(&kind.name(hash)).await;
        }
        // A cloned descriptor would share its offset with every other reader.
        let reopen = |file: &File| File::open(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let mut kept = self.archives.lock().await;
        if let Some((_, file)) = kept.iter().find(|(known, _)| known == hash) {
            return reopen(file);
        }
        let file = self.volume.open(&kind.name(hash)).await?;
        kept.truncate(KEPT_ARCHIVES - 1);
        reopen(&kept.push_front_mut((hash.clone(), file)).1)
    }
}

impl FileKind {
    const ALL: [Self; 3] = [Self::Document, Self::Photograph, Self::Archive];

    /// Within the folder or the bucket's prefix.
    pub fn name(self, hash: &FileHash) -> String {
        let (folder, extension) = self.place();
        format!("{folder}/{hash}.{extension}")
    }

    fn place(self) -> (&'static str, &'static str) {
        match self {
            Self::Document => ("documents", "pdf"),
            Self::Photograph => ("photographs", "jpg"),
            Self::Archive => ("archives", "zip"),
        }
    }
}

/// Whether a read failed for a reason that may pass, and not because the file is gone or changed.
pub fn is_away(error: &io::Error) -> bool {
    !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidData)
}

/// It blocks.
pub(crate) fn hash_of(file: &NamedTempFile) -> io::Result<FileHash> {
    hash_of_contents(file.reopen()?)
}

/// It blocks.
pub(crate) fn hash_of_contents(contents: impl io::Read) -> io::Result<FileHash> {
    blake3::Hasher::new().update_reader(contents)?.finalize().to_hex().parse().map_err(io::Error::other)
}

fn resized_name(photograph: &FileHash, size: &str) -> String {
    format!("{RESIZED}/{photograph}-{size}")
}
