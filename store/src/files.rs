//! The folder that gateways and workers share. Every call blocks, so none belongs on a loop.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use gavel_proto::FileHash;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

#[derive(Debug, Clone)]
pub struct Files {
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Document,
    Photograph,
    Archive,
}

impl Files {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let files = Self { folder: std::path::absolute(folder)? };
        for kind in FileKind::ALL {
            fs::create_dir_all(files.folder.join(kind.place().0))?;
        }
        File::open(&files.folder)?.sync_all()?;
        Ok(files)
    }

    /// Makes nothing, so that a mistaken path is not taken for a house with no files.
    pub fn existing(folder: &Path) -> io::Result<Self> {
        FileKind::ALL.iter().try_for_each(|kind| fs::read_dir(folder.join(kind.place().0)).map(drop))?;
        Ok(Self { folder: std::path::absolute(folder)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, kind: FileKind, hash: &FileHash) -> PathBuf {
        self.folder.join(kind.name(hash))
    }

    /// Every whole file.
    pub fn list(&self) -> io::Result<Vec<(FileKind, FileHash)>> {
        let mut all = Vec::new();
        for kind in FileKind::ALL {
            for entry in fs::read_dir(self.folder.join(kind.place().0))? {
                let path = entry?.path();
                let hash: Option<FileHash> = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
                all.extend(hash.filter(|hash| self.path(kind, hash) == path).map(|hash| (kind, hash)));
            }
        }
        Ok(all)
    }

    /// For contents that are too large to hold in memory.
    pub(crate) fn begin(&self, kind: FileKind) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(self.folder.join(kind.place().0))
    }

    pub(crate) fn finish(&self, kind: FileKind, file: NamedTempFile) -> io::Result<FileHash> {
        let hash = blake3::Hasher::new().update_reader(file.reopen()?)?.finalize();
        let hash: FileHash = hash.to_hex().parse().map_err(io::Error::other)?;
        put_in_place(file, &self.path(kind, &hash)).map(|()| hash)
    }

    /// The file is whole and on disk when this returns, so its hash may be saved.
    pub fn put(&self, kind: FileKind, contents: &[u8]) -> io::Result<FileHash> {
        let hash = FileHash::of(contents);
        write_whole(&self.path(kind, &hash), contents).map(|()| hash)
    }

    pub fn get(&self, kind: FileKind, hash: &FileHash) -> io::Result<Vec<u8>> {
        let contents = fs::read(self.path(kind, hash))?;
        if FileHash::of(&contents) != *hash {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the file has changed since it was stored"));
        }
        Ok(contents)
    }
}

impl FileKind {
    const ALL: [Self; 3] = [Self::Document, Self::Photograph, Self::Archive];

    /// Within the files folder.
    pub(crate) fn name(self, hash: &FileHash) -> String {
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

/// A crash leaves the old file or the new one, never a part. Only its owner can read it.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = begin_beside(path)?;
    file.write_all(contents)?;
    put_in_place(file, path)
}

pub(crate) fn begin_beside(path: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(folder_of(path)?)
}

pub(crate) fn put_in_place(file: NamedTempFile, path: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(folder_of(path)?)?.sync_all()
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.parent().ok_or(io::ErrorKind::InvalidInput)?.into())
}
