//! Lots as they are listed.

use gavel_proto::{
    LotKey, LotNumber, Money, Paddle, Percent, SaleId, Timestamp,
    catalogue::{Entry, Particulars},
    commission::Commission,
    lot::{LotState, LotSummary, LotView},
    socket::LotFields,
    stock::ItemId,
    terms::TaxScheme,
};
use gavel_store::summary::Found;
use serde::Serialize;

use crate::{
    LiveOffice, Result,
    lots::{self, Viewer},
    paging::{Page, Paging},
};

#[derive(Serialize, utoipa::ToSchema)]
pub struct LotReply {
    #[serde(flatten)]
    state: StateFields,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    start: Money,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate_low: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate_high: Option<Money>,
    images: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tax_scheme: Option<TaxScheme>,
    /// Its buyer pays the artist's resale royalty.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    royalty: bool,
    #[serde(flatten)]
    particulars: Particulars,
    #[serde(flatten)]
    secrets: Option<Secrets>,
    /// Only in the reply to an action.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
}

#[derive(Serialize, utoipa::ToSchema)]
#[serde(untagged)]
enum StateFields {
    Sound(LotFields),
    Damaged { lot: LotNumber, state: &'static str },
}

#[derive(Serialize, utoipa::ToSchema)]
struct Secrets {
    #[serde(skip_serializing_if = "Option::is_none")]
    reserve: Option<Money>,
    /// The leader's maximum or, until a confidential book is opened, the highest in it.
    top: Option<Money>,
    /// Each paddle's maximum in a confidential book, until the lot is called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entered: Vec<EnteredMaximum>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seller: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commission_percent: Option<Percent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commission: Option<Commission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    discretion_percent: Option<Percent>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<ItemId>,
}

#[derive(Serialize, utoipa::ToSchema)]
struct EnteredMaximum {
    paddle: Paddle,
    amount: Money,
}

impl LotReply {
    pub(super) fn new(entry: &Entry, found: Found, viewer: Viewer) -> Self {
        let Entry { lot, title, description, estimate_low, estimate_high, images, tax_scheme, .. } = entry.clone();
        let is_damaged = found == Found::Damaged;
        let summary = found.summary().unwrap_or_else(|| unlisted(entry.start, entry.reserve, entry.closes_at));
        let state = if is_damaged {
            StateFields::Damaged { lot, state: "damaged" }
        } else {
            StateFields::Sound(LotFields::new(&lot, &summary.view))
        };
        let secrets = (viewer == Viewer::Staff).then(|| Secrets {
            reserve: summary.reserve,
            top: summary.top.or(summary.book.iter().map(|&(_, amount)| amount).max()),
            entered: summary.book.iter().map(|&(paddle, amount)| EnteredMaximum { paddle, amount }).collect(),
            seller: entry.seller.clone(),
            commission_percent: entry.commission_percent,
            commission: entry.commission.clone(),
            discretion_percent: entry.discretion_percent,
            items: entry.items.clone(),
        });
        Self {
            state,
            title,
            description,
            start: summary.start,
            estimate_low,
            estimate_high,
            images,
            tax_scheme,
            royalty: entry.royalty,
            particulars: entry.particulars.clone(),
            secrets,
            warnings: Vec::new(),
        }
    }
}

pub async fn list(office: &LiveOffice, id: &SaleId, paging: &Paging, viewer: Viewer) -> Result<Page<LotReply>> {
    let sale = office.fresh_sale(id).await?;
    lots::require_visible(&sale, viewer)?;
    let page = lots::page(&sale, paging)?;
    let numbers: Vec<LotNumber> = page.items.iter().map(|entry| entry.lot.clone()).collect();
    let mut found = lots::found(office, &sale, &numbers).await?.into_iter();
    Ok(page.map(|entry| LotReply::new(&entry, found.next().unwrap_or(Found::Nothing), viewer)))
}

pub async fn show(office: &LiveOffice, key: LotKey, viewer: Viewer) -> Result<LotReply> {
    let sale = office.fresh_sale(&key.sale).await?;
    let entry = lots::entry(&sale, &key.lot, viewer)?;
    let found = lots::found(office, &sale, &[key.lot]).await?.pop().unwrap_or(Found::Nothing);
    Ok(LotReply::new(&entry, found, viewer))
}

/// How a lot stands while its sale is a draft.
fn unlisted(start: Money, reserve: Option<Money>, closes_at: Option<Timestamp>) -> LotSummary {
    let view = LotView {
        seq: 0,
        state: LotState::Upcoming,
        price: None,
        ask: start,
        leader: None,
        bids: 0,
        reserve_met: reserve.unwrap_or_default() == Money::ZERO,
        closes_at,
        remaining_ms: None,
        fair_warning: false,
    };
    LotSummary { view, start, reserve, top: None, book: Vec::new() }
}
