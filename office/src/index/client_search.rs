//! Searching the clients. They come by name, after the client whose id is the whole text.

use gavel_proto::{ClientId, codec::to_json};
use rusqlite::{Connection, Row, named_params};
use serde::{Deserialize, Serialize};

use super::{Index, clients::plain, sales::from_json};
use crate::{
    Result,
    paging::{Page, Paging, bad_cursor},
};

const MOST_TERMS: usize = 12;
/// FTS5 finds nothing shorter.
const TRIGRAM: usize = 3;
/// What many clients have is found soonest by going through the next names. It tries this many for each that it wants.
const NAMES_TRIED: usize = 10;
const IS_DUPLICATE: &str =
    "(EXISTS (SELECT * FROM clients AS other WHERE other.email = clients.email AND other.n != clients.n)
    OR EXISTS (SELECT * FROM clients AS other WHERE other.plain_id = clients.plain_id AND other.n != clients.n))";

#[derive(Clone)]
pub struct Search {
    pub text: String,
    pub only_duplicates: bool,
    pub only_blocked: bool,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ClientSummary)]
pub struct FoundClient {
    pub id: ClientId,
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub address: Option<String>,
    pub seller_code: Option<String>,
    pub blocked: bool,
    /// Another client has the same email, or an id that differs only by case or leading zeros.
    pub likely_duplicate: bool,
}

/// Where a client comes in the order. The default comes before every name.
#[derive(Clone, Default)]
struct Position {
    sort: String,
    id: String,
}

/// The clients that one query looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Among {
    TheOneWithThatId,
    TheNextNames,
    Everyone,
}

impl Index {
    pub async fn search(&self, search: Search, paging: &Paging) -> Result<Page<FoundClient>> {
        let after = paging.after.as_deref().map(|cursor| Position::read(cursor).ok_or_else(bad_cursor)).transpose()?;
        let most = paging.size() + 1;
        let found = self.read(move |index| find(index, &search, after, most)).await?;
        Ok(paging.take(found.into_iter(), |(position, _)| position.cursor()).map(|(_, client)| client))
    }
}

impl Position {
    fn cursor(&self) -> String {
        format!("{}.{}", hex::encode(&self.sort), hex::encode(&self.id))
    }

    fn read(cursor: &str) -> Option<Self> {
        let text = |part| String::from_utf8(hex::decode(part).ok()?).ok();
        let (sort, id) = cursor.split_once('.')?;
        Some(Self { sort: text(sort)?, id: text(id)? })
    }
}

fn find(
    index: &Connection,
    search: &Search,
    after: Option<Position>,
    most: usize,
) -> rusqlite::Result<Vec<(Position, FoundClient)>> {
    let mut found = Vec::new();
    if after.is_none() {
        let named = select(index, search, Among::TheOneWithThatId, &Position::default(), 1)?;
        found.extend(named.into_iter().map(|(_, client)| (Position::default(), client)));
    }
    let after = after.unwrap_or_default();
    let most = most - found.len();
    let next = select(index, search, Among::TheNextNames, &after, most)?;
    found.extend(if next.len() == most { next } else { select(index, search, Among::Everyone, &after, most)? });
    Ok(found)
}

fn select(
    index: &Connection,
    search: &Search,
    among: Among,
    after: &Position,
    most: usize,
) -> rusqlite::Result<Vec<(Position, FoundClient)>> {
    let text = plain(&search.text);
    let terms: Vec<&str> = text.split_whitespace().take(MOST_TERMS).collect();
    let long = terms.iter().filter(|term| term.len() >= TRIGRAM);
    let phrases = long.map(|term| format!("\"{}\"", term.replace('"', "\"\""))).collect::<Vec<_>>().join(" ");
    let candidates = match among {
        Among::TheOneWithThatId => "id = :id",
        Among::TheNextNames => {
            "n IN (SELECT n FROM clients WHERE (sort, id) > (:sort, :after) ORDER BY sort, id LIMIT :tried)"
        }
        Among::Everyone if search.only_blocked => "n IN (SELECT n FROM clients INDEXED BY blocked WHERE is_blocked)",
        Among::Everyone if search.only_duplicates => "n IN once_alike",
        Among::Everyone if !phrases.is_empty() => "n IN (SELECT rowid FROM search WHERE search MATCH :phrases)",
        Among::Everyone => "true",
    };
    let conditions = [
        (true, candidates),
        (among != Among::TheOneWithThatId, "id != :id"),
        (!terms.is_empty(), "NOT EXISTS (SELECT * FROM json_each(:terms) WHERE instr(words, value) = 0)"),
        (terms.is_empty(), "NOT is_of_rehearsals"),
        (search.only_blocked, "is_blocked"),
        (search.only_duplicates, IS_DUPLICATE),
    ];
    let conditions: Vec<&str> = conditions.into_iter().filter(|(applies, _)| *applies).map(|(_, sql)| sql).collect();
    // The plus keeps SQLite from walking all the names, which is slower than reading the table and sorting what it finds.
    // Every parameter is named once, whichever conditions apply.
    let mut query = index.prepare(&format!(
        "SELECT summary, {IS_DUPLICATE}, sort, id, :phrases, :terms, :tried FROM clients WHERE n IN (
            SELECT n FROM clients WHERE {} AND (+sort, +id) > (:sort, :after) ORDER BY +sort, id LIMIT :most
        ) ORDER BY sort, id",
        conditions.join(" AND ")
    ))?;
    let values = named_params! {
        ":phrases": phrases, ":terms": to_json(&terms), ":id": search.text.trim(), ":sort": after.sort, ":after": after.id,
        ":most": most, ":tried": most * NAMES_TRIED,
    };
    let read = |row: &Row| {
        let client = FoundClient { likely_duplicate: row.get(1)?, ..from_json(row, 0)? };
        Ok((Position { sort: row.get(2)?, id: row.get(3)? }, client))
    };
    query.query_map(values, read)?.collect()
}
