//! Matching a bank statement to invoices, and entering the lines that staff confirm.

use axum::{Json, body::Body};
use futures_util::future::try_join_all;
use gavel_proto::{
    ClientId, Currency, Money, Timestamp,
    account::{AccountAction, AccountRequest},
    action::Actor,
    journal::EntryId,
};
use gavel_rules::bank_matching::{Guess, Matcher, Unpaid};
use gavel_sheets::bank::{DateOrder, Receipt, receipts};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    app::{App, AppState},
    error::ApiError,
    extract::{self, Query},
    limits::{BANK_LINES_IN_A_REQUEST, CLIENTS_AT_ONCE},
    tokens::Caller,
    upload::{self, Options, Source},
};

const METHOD: &str = "bank transfer";
const KEY_LENGTH: usize = 32;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Reading {
    currency: Currency,
    /// Needed only if no date in the file shows whether its day or its month comes first.
    #[param(inline)]
    dates: Option<DateOrder>,
    encoding: Option<String>,
    map: Option<String>,
    sheet: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Matches {
    /// The money that came in.
    lines: Vec<BankLine>,
    warnings: Vec<String>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, ToSchema)]
struct BankLine {
    row: usize,
    /// Names the line in every statement that holds it.
    line: String,
    date: String,
    currency: Currency,
    amount: Money,
    text: String,
    /// `entered`, `matched`, `suggested` or `unmatched`.
    status: &'static str,
    entry: Option<EntryId>,
    client: Option<ClientId>,
    name: Option<String>,
    invoice: Option<String>,
    outstanding: Option<Money>,
    why: Option<&'static str>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Confirmation {
    lines: Vec<ConfirmedLine>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ConfirmedLine {
    line: String,
    date: String,
    currency: Currency,
    amount: Money,
    client: ClientId,
    invoice: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Confirmed {
    lines: Vec<EnteredLine>,
}

#[derive(Serialize, ToSchema)]
struct EnteredLine {
    line: String,
    /// `entered`, `already_entered` or `refused`.
    status: &'static str,
    entry: Option<EntryId>,
    error: Option<String>,
}

/// Match a bank statement's lines to invoices, and enter nothing (office)
#[utoipa::path(post, path = "/v1/bank/matches", params(Reading), request_body(content(("text/csv"))), responses((status = OK, body = Matches)))]
pub async fn matches(app: AppState, Query(reading): Query<Reading>, body: Body) -> Result<Json<Matches>, ApiError> {
    let (Reading { currency, dates, encoding, map, sheet }, bytes) = (reading, extract::bytes(body).await);
    currency.check()?;
    let (options, of_file) = (Options { dry_run: true, encoding, map, sheet }, currency.clone());
    let (receipts, source) = upload::from_sheet(options, move |hints| receipts(&bytes, hints, &of_file, dates)).await?;
    source.require_sound(Vec::new())?;
    require_few(receipts.len())?;
    app.until_readable().await?;
    let keys = Vec::from_iter(receipts.iter().map(|it| it.key.clone()));
    let (entered, reversed) = (app.store.bank_lines(&keys).await?, app.store.reversed_bank_lines(&keys).await?);
    let mut unpaid = Vec::new();
    for standing in app.index.standings(&app).await? {
        unpaid.extend(standing.unpaid.into_iter().filter(|it| it.currency == currency).filter_map(|it| {
            let (client, name) = (standing.client.clone(), standing.name.clone());
            Some(Unpaid { client, name, number: it.sale.and(it.document)?, outstanding: it.outstanding })
        }));
    }
    let mut matcher = Matcher::new(unpaid);
    let lines =
        receipts.into_iter().zip(entered).enumerate().map(|(index, (Receipt { key, date, amount, text }, entry))| {
            let guess = if entry.is_none() { matcher.guess(&text, amount) } else { None };
            let guess = guess.map(|guess| match reversed[index] {
                true => Guess { is_sure: false, why: "it was entered before, and reversed", ..guess },
                false => guess,
            });
            let status = match (&entry, &guess) {
                (Some(_), _) => "entered",
                (_, Some(Guess { is_sure: true, .. })) => "matched",
                (_, Some(_)) => "suggested",
                _ => "unmatched",
            };
            let (why, invoice) = guess.map(|guess| (guess.why, guess.invoice)).unzip();
            BankLine {
                row: source.row(index),
                line: key,
                date: date.to_string(),
                currency: currency.clone(),
                amount,
                text,
                status,
                client: invoice.as_ref().map(|it| &it.client).or(entry.as_ref().map(|it| &it.client)).cloned(),
                entry,
                name: invoice.as_ref().map(|it| it.name.clone()),
                outstanding: invoice.as_ref().map(|it| it.outstanding),
                invoice: invoice.map(|it| it.number),
                why,
            }
        });
    Ok(Json(Matches { lines: lines.collect(), warnings: source.warnings.clone(), source }))
}

/// Enter lines of a bank statement as payments, each only once (office)
#[utoipa::path(post, path = "/v1/bank/payments", request_body = Confirmation, responses((status = OK, body = Confirmed)))]
pub async fn confirm(app: AppState, caller: Caller, body: Body) -> Result<Json<Confirmed>, ApiError> {
    let Confirmation { lines } = extract::json(body).await?;
    require_few(lines.len())?;
    app.until_posted().await?;
    let (by, mut entered, mut seen) = (caller.actor(), Vec::new(), foldhash::HashSet::default());
    if let Some(again) = lines.iter().find(|it| !seen.insert(&it.line)) {
        return Err(ApiError::invalid(format!("line {} appears again; give each line once", again.line)));
    }
    for lines in lines.chunks(CLIENTS_AT_ONCE) {
        entered.extend(try_join_all(Vec::from_iter(lines.iter().map(|line| enter_or_refuse(&app, line, &by)))).await?);
    }
    Ok(Json(Confirmed { lines: entered }))
}

async fn enter_or_refuse(app: &App, line: &ConfirmedLine, by: &Actor) -> Result<EnteredLine, ApiError> {
    let (status, error) = match enter(app, line, by).await {
        Ok(is_new) => (if is_new { "entered" } else { "already_entered" }, None),
        Err(error) if error.status.is_client_error() => ("refused", Some(error.message)),
        Err(error) => return Err(error),
    };
    let entry = app.store.bank_lines(std::slice::from_ref(&line.line)).await?.remove(0);
    Ok(EnteredLine { line: line.line.clone(), status, entry, error })
}

/// An account takes a line only once. The claim keeps two accounts from taking it at the same moment.
async fn enter(
    app: &App,
    ConfirmedLine { line, date, currency, amount, client, invoice }: &ConfirmedLine,
    by: &Actor,
) -> Result<bool, ApiError> {
    if line.len() != KEY_LENGTH || !line.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(ApiError::invalid("line: give it as the statement's matches did"));
    }
    let client = app.client(client).await?;
    let time_zone = app.time_zone(Some(&client)).await?;
    let paid_at =
        Timestamp::noon_on(date, &time_zone).ok_or_else(|| ApiError::invalid("date: write it as 2027-01-31"))?;
    let (currency, invoice) = (currency.clone(), invoice.clone());
    let payment = AccountAction::Pay {
        currency,
        amount: *amount,
        method: METHOD.into(),
        invoice,
        reference: None,
        paid_at: Some(paid_at),
    };
    payment.check()?;
    if !app.store.claim_bank_line(line, &client.id).await? {
        return Err(ApiError::invalid("someone is entering this line for another client; look again in a minute"));
    }
    let is_new = app.store.bank_lines(std::slice::from_ref(line)).await?[0].is_none();
    // A new id each time, since a line whose payment was reversed may be entered again.
    let (id, request) =
        (format!("bank-{:016x}", rand::random::<u64>()).parse()?, AccountRequest::Bank { line: line.clone(), payment });
    let outcome = if is_new { app.ask_account(&client.id, (&id, by), &time_zone, request).await } else { Ok(()) };
    if outcome.as_ref().err().is_none_or(|error| error.status.is_client_error()) {
        app.store.release_bank_line(line, &client.id).await?;
    }
    outcome.map(|()| is_new)
}

fn require_few(lines: usize) -> Result<(), ApiError> {
    match lines > BANK_LINES_IN_A_REQUEST {
        true => Err(ApiError::too_large(format!("send at most {BANK_LINES_IN_A_REQUEST} lines at a time"))),
        false => Ok(()),
    }
}
