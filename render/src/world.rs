//! All that a template can reach: its own text, `data.json`, `logo` and the fonts. No other file, and no package.

use typst::{
    Library, LibraryExt, World,
    diag::{FileError, FileResult},
    foundations::{Bytes, Datetime, Duration},
    syntax::{FileId, RootedPath, Source, VirtualPath, VirtualRoot},
    text::{Font, FontBook},
    utils::LazyHash,
};

use crate::fonts::FontSet;

/// What is the same for every document.
pub struct Templates {
    library: LazyHash<Library>,
    pub invoice: Source,
    pub paper: Source,
    pub stickers: Source,
}

/// The world of one document.
pub struct Sandbox<'a> {
    templates: &'a Templates,
    template: &'a Source,
    fonts: FontSet,
    data: Bytes,
    logo: Option<Bytes>,
    date: Option<Datetime>,
}

impl Templates {
    pub fn new(invoice: String) -> Self {
        let invoice = Source::new(id("invoice.typ"), invoice);
        let paper = Source::new(id("paper.typ"), include_str!("../templates/paper.typ").into());
        let stickers = Source::new(id("stickers.typ"), include_str!("../templates/stickers.typ").into());
        Self { library: LazyHash::new(Library::default()), invoice, paper, stickers }
    }

    pub fn sandbox<'a>(
        &'a self,
        template: &'a Source,
        fonts: FontSet,
        (data, logo): (String, Option<Bytes>),
        date: Option<Datetime>,
    ) -> Sandbox<'a> {
        Sandbox { templates: self, template, fonts, data: Bytes::from_string(data), logo, date }
    }
}

impl Sandbox<'_> {
    pub fn template(&self) -> &Source {
        self.template
    }
}

impl World for Sandbox<'_> {
    fn library(&self) -> &LazyHash<Library> {
        &self.templates.library
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.fonts.book
    }

    fn main(&self) -> FileId {
        self.template().id()
    }

    fn source(&self, file: FileId) -> FileResult<Source> {
        (file == self.main()).then(|| self.template().clone()).ok_or(FileError::AccessDenied)
    }

    fn file(&self, file: FileId) -> FileResult<Bytes> {
        match &self.logo {
            _ if file == id("data.json") => Ok(self.data.clone()),
            Some(logo) if file == id("logo") => Ok(logo.clone()),
            _ => Err(FileError::AccessDenied),
        }
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.faces.get(index).cloned()
    }

    /// The document's date, so that a second render gives the same bytes.
    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        self.date
    }
}

fn id(name: &'static str) -> FileId {
    RootedPath::new(VirtualRoot::Project, VirtualPath::new(name).expect("a plain file name is a path")).intern()
}
