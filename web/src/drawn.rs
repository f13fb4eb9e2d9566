//! The parts of public pages that the server draws, for search engines, chats and the moment before scripts run.
//! askama escapes every value. Nothing here has room for a reserve or a seller.

use askama::Template;
use gavel_words::{Words, say};

/// Where a page's file takes its drawn body. The drawn head takes the place of its title.
const BODY_MARK: &str = "<!-- drawn -->";
/// As in `pages/shared/pictures.js`, so that the live page finds its picture fetched already.
const LOT_WIDTH: &str = "(min-width: 60rem) 50vw, (-webkit-min-device-pixel-ratio: 2.5) 60vw, 90vw";
const CARD_WIDTH: &str = "(min-width: 40rem) 15rem, (-webkit-min-device-pixel-ratio: 2.5) 30vw, 45vw";
/// Of a coming sale's first picture, on the front page.
const COVER_WIDTH: &str = "(min-width: 48rem) 40vw, (-webkit-min-device-pixel-ratio: 2.5) 45vw, 66vw";
const SIDES: [u32; 5] = [160, 480, 800, 1_200, 1_600];

#[derive(Default, Template)]
#[template(path = "head.html")]
pub struct Head {
    pub title: String,
    pub description: String,
    pub house: String,
    /// Whole addresses.
    pub url: String,
    pub image: Option<String>,
    /// The photograph that the live page will open on, if the drawn one does not show it.
    pub first_picture: Option<String>,
    pub is_hidden: bool,
    pub has_colours: bool,
    /// For schema.org.
    pub data: Option<serde_json::Value>,
    /// What the page's script would otherwise begin by asking for.
    pub opening: Option<serde_json::Value>,
}

#[derive(Template)]
#[template(path = "front.html")]
pub struct Front<'a> {
    pub words: &'a Words,
    pub house: String,
    pub logo: Option<String>,
    pub address: String,
    pub coming: Vec<SaleCard>,
    pub featured: Vec<FeaturedLot>,
    pub past: Vec<SaleCard>,
    /// Past sales that are only listed.
    pub earlier: Vec<SaleCard>,
}

pub struct FeaturedLot {
    /// Its title.
    pub sale: String,
    pub lot: LotCard,
}

pub struct SaleCard {
    pub id: String,
    pub title: String,
    pub state: String,
    /// How it is held.
    pub kind: String,
    pub date: Option<Date>,
    pub lot_count: Option<String>,
    pub images: Vec<String>,
}

#[derive(Template)]
#[template(path = "sale.html")]
pub struct SalePage<'a> {
    pub words: &'a Words,
    pub sale: SaleCard,
    /// Its address, if it is held in a room.
    pub saleroom: Option<String>,
    pub lot_count: String,
    pub terms: String,
    pub lots: Vec<LotCard>,
    pub earlier: Option<String>,
    pub later: Option<String>,
}

pub struct LotCard {
    pub path: String,
    pub lot: String,
    pub title: String,
    pub images: Vec<String>,
    pub estimate: Option<String>,
    pub result: Option<String>,
}

#[derive(Template)]
#[template(path = "lot.html")]
pub struct LotPage<'a> {
    pub words: &'a Words,
    pub sale: SaleCard,
    pub lot: LotCard,
    pub previous: Option<String>,
    pub next: Option<String>,
    pub closes: Option<Date>,
    pub terms: String,
    pub description: Option<String>,
    pub particulars: Vec<(String, String)>,
}

#[derive(Template)]
#[template(source = r#"{{ label }} <time datetime="{{ moment }}">{{ written }}</time>"#, ext = "html")]
pub struct Date {
    pub label: String,
    /// RFC 3339.
    pub moment: String,
    pub written: String,
}

/// A photograph, in the size that its place on the screen needs.
#[derive(Template)]
#[template(path = "picture.html")]
struct Picture<'a> {
    address: &'a str,
    alt: &'a str,
    width: &'a str,
    /// Otherwise it is fetched only as it comes into view.
    is_urgent: bool,
}

/// A list of pages, or else of other sitemaps.
#[derive(Template)]
#[template(path = "sitemap.xml")]
pub struct Sitemap {
    pub is_index: bool,
    pub urls: Vec<String>,
}

impl<'a> Picture<'a> {
    fn of_lot(address: &'a str, alt: &'a str) -> Self {
        Self { address, alt, width: LOT_WIDTH, is_urgent: true }
    }

    fn card(address: &'a str) -> Self {
        Self { address, alt: "", width: CARD_WIDTH, is_urgent: false }
    }

    fn cover(address: &'a str) -> Self {
        Self { address, alt: "", width: COVER_WIDTH, is_urgent: false }
    }

    fn choices(&self, extension: &str) -> String {
        SIDES.map(|side| format!("{}/{side}.{extension} {side}w", self.address)).join(", ")
    }
}

impl Head {
    /// A house's own file may lack either place, and then goes without that part.
    pub fn fill(&self, file: &str, body: &str) -> String {
        let (top, rest) = file.split_once("</head>").unwrap_or(("", file));
        let title = top.find("<title>").zip(top.find("</title>")).filter(|(start, end)| start < end);
        let top = title
            .map_or(top.into(), |(start, end)| format!("{}{self}{}", &top[..start], &top[end + "</title>".len()..]));
        format!("{top}{}{}", if top.is_empty() { "" } else { "</head>" }, rest.replacen(BODY_MARK, body, 1))
    }
}

/// No text in it can end its script element.
fn as_script(data: &serde_json::Value) -> String {
    data.to_string().replace('<', "\\u003c")
}
