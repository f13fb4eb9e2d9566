//! The web pages: a folder for each in `pages`, and `pages/shared` for what they have in common.

use std::{
    borrow::Cow,
    fs,
    path::{Component, Path, PathBuf},
};

/// Nothing inline and nothing from another host, so that no user's text can run as code.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
                                           connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "pages"]
struct BuiltIn;

/// Where the pages come from.
#[derive(Debug, Clone)]
pub enum Pages {
    BuiltIn,
    /// Read for each request, so that a change shows without compiling.
    Folder(PathBuf),
}

pub struct File {
    pub content_type: &'static str,
    pub contents: Cow<'static, [u8]>,
}

impl Pages {
    /// The file for a URL's path: `/NAME` is `NAME/index.html`, and `/pages/FILE` is `FILE`. Reading a folder blocks.
    pub fn find(&self, path: &str) -> Option<File> {
        let name = match path.strip_prefix("/pages/") {
            Some(name) => name.into(),
            None if matches!(path, "/" | "/index") => "front/index.html".into(),
            None => format!("{}/index.html", path.trim_start_matches('/')),
        };
        let stays_inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        let contents = match self {
            _ if !stays_inside => return None,
            Self::BuiltIn => BuiltIn::get(&name)?.data,
            Self::Folder(folder) => fs::read(folder.join(&name)).ok()?.into(),
        };
        Some(File { content_type: mime_guess::from_path(&name).first_raw()?, contents })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_in_a_folder_is_read_afresh_and_nothing_outside_the_folder_is() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("pages/bid")).unwrap();
        fs::write(root.path().join("secret.html"), "secret").unwrap();
        let pages = Pages::Folder(root.path().join("pages"));
        for text in ["first", "second"] {
            fs::write(root.path().join("pages/bid/index.html"), text).unwrap();
            assert_eq!(pages.find("/bid").unwrap().contents, text.as_bytes());
        }
        assert!(pages.find("/pages/../secret.html").is_none());
        assert!(pages.find(&format!("/pages/{}/secret.html", root.path().display())).is_none());
    }
}
