//! For the office: how far each document and its mail have got, including those that have failed.

use axum::Json;
use gavel_proto::{LotNumber, Paddle, SaleId, Timestamp, document::DocumentKind};
use gavel_rules::sale::{Books, Document, Mail, Trouble};
use serde::Serialize;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{Path, Query},
    paging::{Page, Paging},
};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Progress {
    index: usize,
    number: Option<String>,
    kind: DocumentKind,
    paddle: Paddle,
    lots: Vec<LotNumber>,
    stage: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing_glyphs: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mail: Option<MailProgress>,
}

#[derive(Serialize, utoipa::ToSchema)]
struct MailProgress {
    to: String,
    stage: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sent_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Progress {
    fn new(books: &Books, index: usize, document: &Document) -> Self {
        let mail = |Mail { letter, sent_at, trouble }: &Mail| MailProgress {
            to: letter.to_email.clone(),
            stage: if sent_at.is_some() { "sent" } else { unfinished(trouble.as_ref()) },
            sent_at: *sent_at,
            error: trouble.as_ref().map(|trouble| trouble.error.clone()),
        };
        Self {
            index,
            number: books.number_of(index).map(Into::into),
            kind: document.draft.kind,
            paddle: document.draft.buyer.paddle,
            lots: document.draft.lines.iter().map(|line| line.lot.clone()).collect(),
            stage: if document.rendered.is_some() { "stored" } else { unfinished(document.trouble.as_ref()) },
            error: document.trouble.as_ref().map(|trouble| trouble.error.clone()),
            missing_glyphs: document.rendered.as_ref().map(|it| it.missing_glyphs.clone()).filter(|it| !it.is_empty()),
            mail: document.letter.map(|letter| mail(&books.letters()[letter])),
        }
    }
}

/// Show how far each document and its mail have got (admin)
#[utoipa::path(
    get,
    path = "/v1/sales/{sale}/documents",
    params(Paging),
    responses((status = OK, body = Page<Progress>))
)]
pub async fn list(
    app: AppState,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Progress>>, ApiError> {
    let skipped = paging.skipped()?;
    let page = app.sale(&id, |sale| {
        let documents = sale.books().documents().iter().enumerate().skip(skipped);
        paging.take(documents.map(|(index, it)| Progress::new(sale.books(), index, it)), |it| it.index.to_string())
    });
    Ok(Json(page.await?))
}

fn unfinished(trouble: Option<&Trouble>) -> &'static str {
    if trouble.is_some_and(|trouble| trouble.retry_at.is_none()) { "set_aside" } else { "owed" }
}
