//! The names under which houses and other platforms keep each field.

use super::Row;

/// A field, and its other names in lower case with only letters and digits. The first field of a list is required.
pub type Field = (&'static str, &'static [&'static str]);

const LOT: Field = ("lot", &["lotnumber", "lotnum", "lotno", "lotnr"]);
const BIDDER_IDS: &[&str] = &["bidderid", "clientid", "customerid", "clientnumber"];
const PADDLE: Field = ("paddle", &["paddlenumber", "paddleno"]);

pub const LOTS: &[Field] = &[
    LOT,
    ("lot_suffix", &["lotext", "lotextension"]),
    ("order", &["saleorder", "runningorder"]),
    ("title", &["lottitle"]),
    ("description", &["lotdescription"]),
    ("start", &["startprice", "startingprice", "startbid", "startingbid", "openingbid", "startbideach"]),
    ("reserve", &["reserveprice", "reserveeach"]),
    ("estimate", &["estimates", "estimaterange"]),
    ("estimate_low", &["lowestimate", "lowest", "loest", "presaleestimatemineach"]),
    ("estimate_high", &["highestimate", "highest", "hiest", "presaleestimatemaxeach"]),
    ("seller", &["sellercode", "consigner", "consignor", "vendor"]),
    ("commission_percent", &["commission"]),
    ("tax_scheme", &["vatscheme"]),
    ("closes_at", &["closingtime", "endtime"]),
    ("after", &[]),
];

pub const BIDDERS: &[Field] = &[
    ("id", BIDDER_IDS),
    ("name", &["fullname", "biddername"]),
    ("email", &["emailaddress"]),
    ("phone", &["telephone", "phonenumber", "mobile"]),
    ("address", &["postaladdress"]),
    PADDLE,
    ("bid_limit", &["limit"]),
    ("approved", &[]),
];

pub const ABSENTEE_BIDS: &[Field] =
    &[LOT, PADDLE, ("id", BIDDER_IDS), ("amount", &["maximum", "maxbid", "maximumbid", "bid"])];

/// The fields of one kind of file, with the columns that the user has named.
pub struct Columns {
    pub fields: &'static [Field],
    mapped: Vec<(&'static str, String)>,
}

impl Columns {
    pub fn new(fields: &'static [Field], map: Option<&str>) -> Result<Self, String> {
        let read = |pair: &str| {
            let (name, column) = pair.split_once('=')?;
            Some((fields.iter().find(|field| plain(field.0) == plain(name))?.0, column.trim().to_owned()))
        };
        let pairs = map.into_iter().flat_map(|map| map.split(';')).filter(|pair| !pair.trim().is_empty());
        let mapped = pairs.map(read).collect::<Option<_>>().ok_or_else(|| {
            let names: Vec<&str> = fields.iter().map(|field| field.0).collect();
            format!("map: write field=Column, where the field is one of {}", names.join(", "))
        })?;
        Ok(Self { fields, mapped })
    }

    /// The field of each cell, if this row is the header.
    pub fn read(&self, row: &Row) -> Vec<Option<&'static str>> {
        row.cells.iter().map(|cell| self.field_of(cell.text())).collect()
    }

    /// A column that the user named and the header lacks.
    pub fn missing(&self, header: &[Option<&str>]) -> Option<&str> {
        let is_missing = |(field, column): &&(&str, String)| !column.is_empty() && !header.contains(&Some(field));
        self.mapped.iter().find(is_missing).map(|(_, column)| column.as_str())
    }

    /// A field that is mapped takes no other column, so mapping it to nothing ignores it.
    fn field_of(&self, heading: &str) -> Option<&'static str> {
        let name = plain(heading);
        if let Some((field, _)) = self.mapped.iter().find(|(_, column)| !name.is_empty() && plain(column) == name) {
            return Some(field);
        }
        let name = plain(split_unit(heading).0);
        let mut unmapped = self.fields.iter().filter(|field| self.mapped.iter().all(|(mapped, _)| *mapped != field.0));
        unmapped.find(|(field, others)| plain(field) == name || others.contains(&name.as_str())).map(|field| field.0)
    }
}

/// "Reserve (£)" is the reserve, in pounds.
pub fn split_unit(heading: &str) -> (&str, &str) {
    match heading.split_once(['(', '[']) {
        Some((name, unit)) => (name, unit.trim_end_matches([')', ']']).trim()),
        None => (heading, heading.trim_matches(|c: char| !matches!(c, '$' | '£' | '€' | '¥'))),
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
