//! Chooses each document's fonts. The system's are not looked at until a character needs one: the CJK fonts alone
//! would cost every worker about 90 MB.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, LazyLock, OnceLock},
};

use anyhow::ensure;
use fontdb::{Database, FaceInfo, ID, Style, Weight};
use typst::{
    foundations::Bytes,
    text::{Font, FontBook, FontInfo},
    utils::LazyHash,
};

/// Covers Latin, Greek, Cyrillic and Hebrew.
const BUILT_IN_FAMILY: &str = "Libertinus Serif";
/// The beginnings of the names of the families that sit best beside it, best first. Any other comes after them.
const COMPANIONS: [&str; 4] = ["Noto Naskh Arabic", "Noto Serif CJK JP", "Noto Serif", "Noto Sans"];

pub struct Fonts {
    /// The built-in fonts and the house's own.
    standing: FontSet,
    system: LazyLock<SystemFonts>,
}

#[derive(Clone)]
pub struct FontSet {
    pub book: Arc<LazyHash<FontBook>>,
    pub faces: Vec<Font>,
}

struct SystemFonts {
    database: Database,
    /// The upright regular faces, in order of preference.
    faces: Vec<SystemFace>,
}

struct SystemFace {
    id: ID,
    info: OnceLock<Option<FontInfo>>,
    font: OnceLock<Option<Font>>,
}

impl Fonts {
    pub fn new(house_folder: Option<&Path>) -> anyhow::Result<Self> {
        let built_in = typst_assets::fonts().flat_map(|data| Font::iter(Bytes::new(data)));
        let mut faces: Vec<Font> = built_in.filter(|font| font.info().family == BUILT_IN_FAMILY).collect();
        if let Some(folder) = house_folder {
            let mut database = Database::new();
            database.load_fonts_dir(folder);
            ensure!(!database.is_empty(), "--fonts: found no TrueType or OpenType font in {}", folder.display());
            let mut found: Vec<&FaceInfo> = database.faces().collect();
            found.sort_by_key(|face| &face.post_script_name);
            faces.extend(found.iter().filter_map(|face| load(&database, face.id)));
        }
        Ok(Self { standing: FontSet::new(faces), system: LazyLock::new(SystemFonts::find) })
    }

    /// Depends on the text alone and not on what was printed before, so that a document's bytes never vary.
    pub fn for_text(&self, text: &str) -> FontSet {
        let mut faces = self.standing.faces.clone();
        for character in text.chars().filter(|character| !character.is_ascii()).collect::<BTreeSet<_>>() {
            if !faces.iter().any(|font| font.info().coverage.contains(character.into())) {
                faces.extend(self.system.covering(character));
            }
        }
        if faces.len() == self.standing.faces.len() { self.standing.clone() } else { FontSet::new(faces) }
    }
}

impl FontSet {
    fn new(faces: Vec<Font>) -> Self {
        Self { book: Arc::new(LazyHash::new(FontBook::from_fonts(&faces))), faces }
    }
}

impl SystemFonts {
    fn find() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let is_regular = |face: &&FaceInfo| face.style == Style::Normal && face.weight == Weight::NORMAL;
        let mut regular: Vec<&FaceInfo> = database.faces().filter(is_regular).collect();
        regular.sort_by_cached_key(|face| {
            let family = face.families.first().map_or("", |(name, _)| name);
            let rank = COMPANIONS.iter().position(|companion| family.starts_with(companion));
            (rank.unwrap_or(COMPANIONS.len()), &face.post_script_name)
        });
        let unread = |face: &FaceInfo| SystemFace { id: face.id, info: OnceLock::new(), font: OnceLock::new() };
        let faces = regular.into_iter().map(unread).collect();
        Self { database, faces }
    }

    fn covering(&self, character: char) -> Option<Font> {
        let face = self.faces.iter().find(|face| {
            let info = face.info.get_or_init(|| self.database.with_face_data(face.id, FontInfo::new).flatten());
            info.as_ref().is_some_and(|info| info.coverage.contains(character.into()))
        })?;
        face.font.get_or_init(|| load(&self.database, face.id)).clone()
    }
}

fn load(database: &Database, face: ID) -> Option<Font> {
    database.with_face_data(face, |data, index| Font::new(Bytes::new(data.to_vec()), index)).flatten()
}
