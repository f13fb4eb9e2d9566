//! The folder that gateways and workers share. Every call blocks, so none belongs on a loop.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use gavel_proto::FileHash;

#[derive(Debug, Clone)]
pub struct Files {
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Document,
    Photograph,
    Archive,
}

impl Files {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let files = Self { folder: std::path::absolute(folder)? };
        for kind in [FileKind::Document, FileKind::Photograph, FileKind::Archive] {
            fs::create_dir_all(files.folder.join(kind.place().0))?;
        }
        File::open(&files.folder)?.sync_all()?;
        Ok(files)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, kind: FileKind, hash: &FileHash) -> PathBuf {
        let (folder, extension) = kind.place();
        self.folder.join(folder).join(format!("{hash}.{extension}"))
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
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    File::open(folder)?.sync_all()
}
