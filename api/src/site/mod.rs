//! The pages that search engines and chats read. Each is drawn in one of the public's turns, and then shared for a
//! moment, so that neither a crawler nor a crowd costs bidders anything.

pub mod files;

mod cards;
mod crawlers;
mod drawing;
mod highlights;

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::{Path, RawQuery},
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use foldhash::HashMap;
use gavel_proto::{LotKey, SaleId};
use gavel_runtime::threads::{run_apart, run_blocking};
use gavel_server::FORWARDED_PROTO;
use gavel_web::{
    drawn::Head,
    inline::{Inlined, inline},
};
use gavel_words::{Words, say};
use tokio::sync::OnceCell;

use crate::{
    app::{App, AppState},
    appearance,
    asset::Asset,
    error::ApiError,
};

const FRONT_PAGE: &str = "front/index.html";
const SHARED_FOR: Duration = Duration::from_secs(1);
const MOST_SHARED: usize = 256;

#[derive(Default)]
pub struct Drawings {
    shared: Mutex<HashMap<Key, (Instant, Cell)>>,
    covers: highlights::Covers,
}

type Cell = Arc<OnceCell<Drawing>>;

/// With the origin, and what this gateway knows of the sale, so that a change shows at once.
type Key = (Subject, String, Option<(u64, bool)>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Front,
    Sale(SaleId, usize),
    Lot(LotKey),
    Unknown,
}

#[derive(Clone)]
struct Drawing {
    page: Asset,
    status: StatusCode,
    policy: String,
    is_hidden: bool,
}

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(front))
        .route("/sales/{sale}", get(sale))
        .route("/sales/{sale}/lots/{lot}", get(lot))
        .route("/house.css", get(colours))
        .route("/robots.txt", get(crawlers::robots))
        .route("/sitemap.xml", get(crawlers::sitemap))
}

async fn front(app: AppState, uri: Uri, headers: HeaderMap) -> Response {
    serve(app.0, Subject::Front, uri, headers).await
}

async fn sale(
    app: AppState,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let subject = id.parse().map_or(Subject::Unknown, |id| Subject::Sale(id, page_in(query).unwrap_or(1)));
    serve(app.0, subject, uri, headers).await
}

async fn lot(app: AppState, Path((sale, lot)): Path<(String, String)>, uri: Uri, headers: HeaderMap) -> Response {
    let key = sale.parse().ok().zip(lot.parse().ok()).map(|(sale, lot)| LotKey { sale, lot });
    serve(app.0, key.map_or(Subject::Unknown, Subject::Lot), uri, headers).await
}

async fn colours(app: AppState, headers: HeaderMap) -> Result<Response, ApiError> {
    let sheet = appearance::stylesheet(&app.house().await?.settings);
    Ok(Asset::new("text/css", sheet.as_bytes()).reply(&headers, "public, no-cache"))
}

async fn serve(app: Arc<App>, subject: Subject, uri: Uri, headers: HeaderMap) -> Response {
    let origin = origin(&app, &uri, &headers);
    let shared = app.drawings.cell((subject.clone(), origin.clone(), subject.state(&app)));
    let Drawing { page, status, policy, is_hidden } =
        shared.get_or_init(|| draw(app.clone(), subject, origin)).await.clone();
    let mut reply = page.reply(&headers, if status.is_success() { "public, no-cache" } else { "no-store" });
    if !status.is_success() && reply.status().is_success() {
        *reply.status_mut() = status;
    }
    let hiding = is_hidden.then_some([(HeaderName::from_static("x-robots-tag"), "noindex")]);
    ([(header::CONTENT_SECURITY_POLICY, policy), (header::REFERRER_POLICY, "same-origin".into())], hiding, reply)
        .into_response()
}

/// A page that cannot be drawn is still sent, since its scripts can wait out an outage, and show staff a draft.
async fn draw(app: Arc<App>, subject: Subject, origin: String) -> Drawing {
    let words = Words::english();
    let name = if subject == Subject::Front { FRONT_PAGE } else { "bid/index.html" };
    let drawing = async {
        let turn = app.lanes.public_turn().await?;
        let app = app.clone();
        run_apart(async move { (drawing::draw(&app, words, &subject, &origin).await, turn) }).await.0
    };
    let timed_out = |_| Err(ApiError::busy());
    let (status, drawn) = match tokio::time::timeout(drawing::PATIENCE, drawing).await.unwrap_or_else(timed_out) {
        Ok(drawn) => (StatusCode::OK, drawn),
        Err(error) => {
            let is_unknown = error.status == StatusCode::NOT_FOUND;
            let head = Head {
                title: if is_unknown { say!(words, page_not_found) } else { say!(words, page_delayed) },
                is_hidden: is_unknown,
                ..Head::default()
            };
            (error.status, drawing::Drawn { head, body: String::new(), video_service: None })
        }
    };
    let folder = app.pages.clone();
    run_blocking(move || {
        let read = |name: &str| {
            let file = match &folder {
                Some(folder) => gavel_web::read(folder, name, words),
                None => gavel_web::find_built_in(name, words),
            };
            file.map(|file| String::from_utf8_lossy(&file.contents).into_owned())
        };
        let file = read(name);
        let status = if file.is_some() { status } else { StatusCode::NOT_FOUND };
        let file = file.unwrap_or_default();
        // Search engines take a site's icon from a link on its front page.
        let Inlined { html, style_sources } = inline(&file, |linked| read(linked).filter(|_| name != FRONT_PAGE));
        let page = drawn.head.fill(&html, &drawn.body);
        let frames = drawn.video_service.map(|service| format!("; frame-src {service}")).unwrap_or_default();
        let policy = format!("{}{style_sources}{frames}", gavel_web::CONTENT_SECURITY_POLICY);
        Drawing { page: Asset::new("text/html", page.as_bytes()), status, policy, is_hidden: drawn.head.is_hidden }
    })
    .await
}

/// Without `--public-url`, the address that this request came by. No reply is shared between two of those.
pub fn origin(app: &App, uri: &Uri, headers: &HeaderMap) -> String {
    let host = || uri.authority().cloned().or_else(|| headers.get(header::HOST)?.to_str().ok()?.parse().ok());
    let is_secure = headers.get(FORWARDED_PROTO).is_some_and(|scheme| scheme == "https");
    let own = || Some(format!("{}://{}", if is_secure { "https" } else { "http" }, host()?));
    app.public_url.as_ref().map(|url| url.origin()).or_else(own).unwrap_or_default()
}

/// Links gather other parameters as they are passed round, and those are ignored.
fn page_in(query: Option<String>) -> Option<usize> {
    query?.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse::<u32>().ok()).map(|page| page.max(1) as usize)
}

impl Subject {
    fn state(&self, app: &App) -> Option<(u64, bool)> {
        let (id, lot) = match self {
            Self::Sale(id, _) => (id, None),
            Self::Lot(key) => (&key.sale, Some(&key.lot)),
            Self::Front | Self::Unknown => return None,
        };
        let folded = app.gateway.snapshot(id)?;
        folded.sale.as_ref().map(|sale| (sale.revision(), lot.is_some_and(|lot| sale.has_closed(lot))))
    }
}

impl Drawings {
    /// When too many are kept, the page is drawn for this request alone.
    fn cell(&self, key: Key) -> Cell {
        let mut kept = self.shared.lock().expect("a panic ends the process");
        kept.retain(|_, (since, cell)| {
            since.elapsed() < SHARED_FOR || (!cell.initialized() && Arc::strong_count(cell) > 1)
        });
        if kept.len() >= MOST_SHARED && !kept.contains_key(&key) {
            return Arc::default();
        }
        kept.entry(key).or_insert_with(|| (Instant::now(), Arc::default())).1.clone()
    }
}
