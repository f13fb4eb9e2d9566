//! Finding lots and items by their words. Each has them twice: as they are written, for a word that is unfinished, and by
//! their stems, for one in another form.

use rusqlite::{Transaction, params};

use super::clients::plain;

const MOST_TERMS: usize = 12;

/// What the names of a pair of tables begin with.
pub struct WordTables(&'static str);

pub const OF_LOTS: WordTables = WordTables("lot");
pub const OF_ITEMS: WordTables = WordTables("item");

impl WordTables {
    pub fn insert<'a>(
        &self,
        index: &Transaction,
        row: i64,
        texts: impl Iterator<Item = &'a str>,
    ) -> rusqlite::Result<()> {
        let words = plain(&texts.collect::<Vec<_>>().join(" "));
        for table in self.names() {
            index
                .prepare_cached(&format!("INSERT INTO {table} (rowid, words) VALUES (?, ?)"))?
                .execute(params![row, words])?;
        }
        Ok(())
    }

    pub fn delete(&self, index: &Transaction, row: i64) -> rusqlite::Result<()> {
        for table in self.names() {
            index.prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?.execute([row])?;
        }
        Ok(())
    }

    /// A query, whose parameter `:phrases` takes [`phrases`] as JSON.
    pub fn rows_with_phrase(&self, place: usize) -> String {
        let [written, stems] = self.names();
        format!(
            "SELECT rowid FROM {written} WHERE {written} MATCH :phrases ->> '$[{place}][0]'
            UNION ALL SELECT rowid FROM {stems} WHERE {stems} MATCH :phrases ->> '$[{place}][1]'"
        )
    }

    fn names(&self) -> [String; 2] {
        ["words", "stems"].map(|kind| format!("{}_{kind}", self.0))
    }
}

/// For each word of a search: what to look for as it is written, and the word whole.
pub fn phrases(text: &str) -> Vec<[String; 2]> {
    let text = plain(text);
    let terms = text.split(|letter: char| !letter.is_alphanumeric()).filter(|term| !term.is_empty());
    terms.take(MOST_TERMS).map(|term| [as_written(term), format!("\"{term}\"")]).collect()
}

/// A word may be unfinished, and a number is whole. The stemmer misses short plurals, such as "ties".
fn as_written(term: &str) -> String {
    if term.len() <= 2 || term.parse::<u64>().is_ok() {
        return format!("\"{term}\"");
    }
    format!("\"{term}\"* OR \"{}\"", term.strip_suffix('s').unwrap_or(term))
}
