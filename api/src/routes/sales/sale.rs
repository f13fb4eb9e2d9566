//! A sale's terms, its opening and its actions.

use axum::{Json, body::Body};
use gavel_office::{
    Reach,
    paging::{Page, Paging},
    sales::{
        defaulters,
        opening::{self, Reviewed},
        unknown_sale,
    },
    sellers::actions,
};
use gavel_proto::{
    SaleId,
    action::{SaleAction, SaleInstruction},
    sale::SaleCommand,
    terms::Terms,
};
use gavel_runtime::threads::run_apart;

use crate::{
    actions::SETTLEMENT_ACTIONS,
    app::{App, AppState},
    appearance,
    error::ApiError,
    extract::{self, Either, Path, Query},
    openapi::SaleActionRequest,
    permissions::Operation,
    sale_reply::SaleReply,
    terms,
    tokens::Caller,
};

/// List the sales; drafts and rehearsals too for staff
#[utoipa::path(get, path = "/v1/sales", params(Paging), responses((status = OK, body = Page<SaleReply>)))]
pub async fn list(
    app: AppState,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<SaleReply>>, ApiError> {
    let after: Option<SaleId> = paging.cursor()?;
    let mut sales = Vec::new();
    for id in app.store.sale_ids().await?.into_iter().filter(|id| Some(id) > after.as_ref()) {
        let summary = app.store.sale_summary(&id).await?;
        let listed = summary.filter(|summary| !summary.terms.rehearsal || caller.may(Operation::ListRehearsal, &id));
        sales.extend(listed.and_then(|summary| SaleReply::new(id, summary, &caller)));
        if sales.len() > paging.size() {
            break;
        }
    }
    Ok(Json(paging.take(sales.into_iter(), |sale| sale.id.to_string())))
}

/// Show a sale
#[utoipa::path(get, path = "/v1/sales/{sale}", responses((status = OK, body = SaleReply)))]
pub async fn show(app: AppState, caller: Caller, Path(id): Path<SaleId>) -> Result<Json<SaleReply>, ApiError> {
    reply(&app, id, &caller).await
}

/// Draft a sale, or replace its terms (office)
#[utoipa::path(put, path = "/v1/sales/{sale}", request_body = Terms, responses((status = OK, body = SaleReply)))]
pub async fn set_terms(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    body: Body,
) -> Result<Json<SaleReply>, ApiError> {
    let present = app.store.sale_summary(&id).await?.map(|summary| summary.terms);
    let terms = terms::read(&app, present.as_deref(), body).await?;
    terms.check()?;
    if let Some(url) =
        terms.video_url.as_ref().filter(|&url| Some(url) != present.as_ref().and_then(|it| it.video_url.as_ref()))
    {
        appearance::check_video(url, &app.house().await?.settings)?;
    }
    app.office().change_sale(&id, SaleCommand::SetTerms(Box::new(terms)), &caller.actor(), Reach::ThisGateway).await?;
    reply(&app, id, &caller).await
}

/// Show a sale's first and last closes, and what looks wrong with it (office)
#[utoipa::path(get, path = "/v1/sales/{sale}/review", responses((status = OK, body = Reviewed)))]
pub async fn review(app: AppState, Path(id): Path<SaleId>) -> Result<Json<Reviewed>, ApiError> {
    Ok(Json(opening::review(app.office(), &id).await?))
}

/// Open a sale (office)
#[utoipa::path(post, path = "/v1/sales/{sale}/open", responses((status = OK, body = SaleReply)))]
pub async fn open(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    body: Body,
) -> Result<Json<SaleReply>, ApiError> {
    extract::nothing(body).await?;
    opening::open(app.office(), &id, &caller.actor()).await?;
    reply(&app, id, &caller).await
}

/// Act on a sale (office, clerk)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/actions",
    request_body = SaleActionRequest,
    responses((status = OK, body = SaleReply))
)]
pub async fn act(
    app: AppState,
    caller: Caller,
    Path(sale): Path<SaleId>,
    body: Body,
) -> Result<Json<SaleReply>, ApiError> {
    let actor = caller.actor();
    let extract::ActionRequest { id, if_seq, action } =
        extract::either_action::<SaleAction, _>(body, SETTLEMENT_ACTIONS).await?;
    if if_seq.is_some() {
        return Err(ApiError::invalid("if_seq: only a lot action takes it; next takes if_current"));
    }
    caller.require(&action, &sale)?;
    let action = match action {
        Either::Usual(action) => action,
        // It reads a whole sale and its sellers, so it leaves the threads that a clerk's actions need.
        Either::Other(action) => {
            let turn = app.lanes.heavy_turn().await?;
            let acting = {
                let app = app.clone();
                let sale = sale.clone();
                async move { (actions::act(app.office(), &sale, &id, action, &actor).await, turn) }
            };
            let (settled, _) = run_apart(acting).await;
            let settled = settled?;
            let mut reply = reply(&app, sale, &caller).await?;
            reply.settled = Some(settled);
            return Ok(reply);
        }
    };
    action.check()?;
    let instruction = SaleInstruction { actor, id, action };
    if let SaleAction::Default { paddle } = instruction.action {
        let acting = {
            let app = app.clone();
            let sale = sale.clone();
            async move { defaulters::default(app.office(), &sale, paddle, instruction).await }
        };
        let defaulted = run_apart(acting).await?;
        let mut reply = reply(&app, sale, &caller).await?;
        reply.settled = Some(defaulted.into());
        return Ok(reply);
    }
    if matches!(instruction.action, SaleAction::ReturnToDraft {}) {
        let app = app.0.clone();
        let sale = sale.clone();
        run_apart(async move { opening::return_to_draft(app.office(), &sale, instruction).await }).await?;
    } else {
        app.office().change_sale(&sale, SaleCommand::Act(instruction), &caller.actor(), Reach::ThisGateway).await?;
    }
    reply(&app, sale, &caller).await
}

async fn reply(app: &App, id: SaleId, caller: &Caller) -> Result<Json<SaleReply>, ApiError> {
    Ok(Json(SaleReply::of(&app.fresh_sale(&id).await?, caller).ok_or_else(|| unknown_sale(&id))?))
}
