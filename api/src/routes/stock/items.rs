//! Finding items, and changing them.

use axum::{Json, body::Body};
use gavel_office::{
    catalogue::importing::ImportOptions,
    index::{ItemOrder, ItemSearch, StockSummary},
    paging::{Page, Paging},
    stock::{
        actions::{self, ItemsChanged},
        describing,
        own_items::{self, OwnItem},
        views::{self, FoundItems, ItemReply},
    },
};
use gavel_proto::{
    ClientId, SaleId,
    stock::{GoodsPatch, ItemId, ItemState},
};
use serde::Deserialize;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    gallery::{self, Placing, Stored},
    openapi::ItemActionRequest,
    permissions::Operation,
    tokens::Caller,
};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// An item's or a consignment's number, or words of its description, its location or its seller's name.
    #[serde(default)]
    q: String,
    #[param(value_type = Option<String>)]
    seller: Option<ClientId>,
    #[param(inline)]
    state: Option<ItemState>,
    location: Option<String>,
    category: Option<String>,
    #[param(value_type = Option<String>)]
    sale: Option<SaleId>,
    /// Only those in stock that a sale has failed to sell.
    #[serde(default)]
    unsold: bool,
    #[param(inline)]
    sort: Option<ItemOrder>,
    after: Option<String>,
    limit: Option<usize>,
}

/// Find items (office)
#[utoipa::path(get, path = "/v1/items", params(Filter), responses((status = OK, body = FoundItems)))]
pub async fn search(app: AppState, Query(filter): Query<Filter>) -> Result<Json<FoundItems>, ApiError> {
    let Filter { q, seller, state, location, category, sale, unsold, sort, after, limit } = filter;
    let order = sort.unwrap_or_default();
    let search = ItemSearch { text: q, seller, state, location, category, sale, only_unsold: unsold, order };
    Ok(Json(views::search(app.office(), search, &Paging { after, limit }).await?))
}

/// Count the stock, and list its locations and categories (office)
#[utoipa::path(get, path = "/v1/stock", responses((status = OK, body = StockSummary)))]
pub async fn summary(app: AppState) -> Result<Json<StockSummary>, ApiError> {
    Ok(Json(views::summary(app.office()).await?))
}

/// Show an item with its history (office)
#[utoipa::path(get, path = "/v1/items/{item}", responses((status = OK, body = ItemReply)))]
pub async fn show(app: AppState, Path(item): Path<ItemId>) -> Result<Json<ItemReply>, ApiError> {
    Ok(Json(views::show(app.office(), item).await?))
}

/// Amend an item, and the lot that it is alone in; an omitted field keeps its value (office)
#[utoipa::path(put, path = "/v1/items/{item}", request_body = GoodsPatch, responses((status = OK, body = ItemReply)))]
pub async fn amend(
    app: AppState,
    caller: Caller,
    Path(item): Path<ItemId>,
    body: Body,
) -> Result<Json<ItemReply>, ApiError> {
    let by = caller.actor();
    let may_change_charges_after_bids = caller.may_anywhere(Operation::ChangeChargesAfterBids);
    let options = ImportOptions { may_change_charges_after_bids, ..ImportOptions::of(&by) };
    describing::amend(app.office(), item, extract::json(body).await?, options).await?;
    show(app, Path(item)).await
}

/// Put items into a sale or take them out, move them, return them or take them back (office)
#[utoipa::path(post, path = "/v1/items/actions", request_body = ItemActionRequest, responses((status = OK, body = ItemsChanged)))]
pub async fn act(app: AppState, caller: Caller, body: Body) -> Result<Json<ItemsChanged>, ApiError> {
    let extract::ActionRequest { id, action, .. } = extract::action(body).await?;
    caller.require_in(&action, None)?;
    Ok(Json(actions::act(app.office(), &id, action, &caller.actor()).await?))
}

/// Add a photograph to an item (office)
#[utoipa::path(
    post,
    path = "/v1/items/{item}/photographs",
    params(Placing),
    request_body(content_type = "image/*"),
    responses((status = OK, body = Stored))
)]
pub async fn add_photograph(
    app: AppState,
    caller: Caller,
    Path(item): Path<ItemId>,
    Query(Placing { place }): Query<Placing>,
    body: Body,
) -> Result<Json<Stored>, ApiError> {
    app.office().stock(&[item]).await?;
    let stored = gallery::store(&app, body).await?;
    let _alone = app.uploads.placing.lock().await;
    describing::add_photograph(app.office(), item, stored.url.clone(), place, &caller.actor()).await?;
    Ok(Json(stored))
}

/// List the caller's items and lots as a seller, with each one's result and payment (client)
#[utoipa::path(get, path = "/v1/me/items", params(Paging), responses((status = OK, body = Page<OwnItem>)))]
pub async fn own(app: AppState, caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<OwnItem>>, ApiError> {
    let client = app.own_client(&caller).await?;
    Ok(Json(own_items::list(app.office(), &client, &paging).await?))
}
