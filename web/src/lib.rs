//! The web pages: a folder for each in `pages`, and `pages/shared` for what they have in common.

pub mod drawn;
pub mod inline;

mod phrases;

use std::{
    borrow::Cow,
    fs,
    path::{Component, Path},
};

use gavel_words::Words;

/// Nothing from another host, and no inline script or unnamed style, so that no user's text can run as code.
/// `style-src` comes last, so that a page can add its own.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; img-src 'self' blob: data:; connect-src 'self'; \
                                           base-uri 'none'; form-action 'none'; frame-ancestors 'none'; style-src 'self'";

/// Pages whose script chooses a view by the rest of the address.
const APPLICATIONS: [&str; 2] = ["office", "account"];

#[derive(rust_embed::Embed)]
#[folder = "pages"]
struct BuiltIn;

pub struct File {
    pub content_type: &'static str,
    pub contents: Cow<'static, [u8]>,
}

/// The file for a URL's path: `/NAME` is `NAME/index.html`, and `/pages/FILE` is `FILE`.
pub fn file_name(path: &str) -> Option<String> {
    let name = match path.strip_prefix("/pages/") {
        Some(name) => name.into(),
        None if path == "/" => "front/index.html".into(),
        None => {
            let page = path.trim_start_matches('/');
            let application = page.split('/').next().filter(|first| APPLICATIONS.contains(first));
            format!("{}/index.html", application.unwrap_or(page))
        }
    };
    let stays_inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside.then_some(name)
}

/// Every file in the binary, with its name.
pub fn built_in(words: &Words) -> impl Iterator<Item = (String, File)> {
    BuiltIn::iter().filter_map(|name| find_built_in(&name, words).map(|file| (name.into(), file)))
}

pub fn find_built_in(name: &str, words: &Words) -> Option<File> {
    File::worded(name, BuiltIn::get(name)?.data, words)
}

/// From a folder in place of the binary, so that a change shows without compiling. It blocks.
pub fn read(folder: &Path, name: &str, words: &Words) -> Option<File> {
    File::worded(name, fs::read(folder.join(name)).ok()?.into(), words)
}

impl File {
    fn worded(name: &str, contents: Cow<'static, [u8]>, words: &Words) -> Option<Self> {
        let contents = match str::from_utf8(&contents) {
            Ok(html) if name.ends_with(".html") => phrases::fill_html(html, words).into_bytes().into(),
            Ok(script) if name.ends_with(".js") => phrases::fill_script(script, words).into_bytes().into(),
            _ => contents,
        };
        Some(Self { content_type: mime_guess::from_path(name).first_raw()?, contents })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `tsconfig.json` keeps out the methods of later JavaScript.
    #[test]
    fn no_page_uses_what_ios_15_lacks() {
        for (name, file) in built_in(Words::english()) {
            let text = String::from_utf8_lossy(&file.contents);
            for feature in
                ["(width <", "(width >", "color-mix(", "@container", "subgrid", "(?<=", "(?<!", "AbortSignal."]
            {
                assert!(!text.contains(feature), "{name} uses {feature}");
            }
        }
    }

    #[test]
    fn a_page_in_a_folder_is_read_afresh_and_nothing_outside_the_folder_is() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("pages/bid")).unwrap();
        fs::write(root.path().join("secret.html"), "secret").unwrap();
        let find = |path: &str| read(&root.path().join("pages"), &file_name(path)?, Words::english());
        for text in ["first", "second"] {
            fs::write(root.path().join("pages/bid/index.html"), text).unwrap();
            assert_eq!(find("/bid").unwrap().contents, text.as_bytes());
        }
        assert!(find("/pages/../secret.html").is_none());
        assert!(find(&format!("/pages/{}/secret.html", root.path().display())).is_none());
    }
}
