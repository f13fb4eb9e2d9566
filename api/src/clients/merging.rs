//! Joining duplicate clients, one pair at a time in the whole house.
//!
//! Two merges at once could each lead to the other. The rules undo such a ring, but a document could overtake its
//! buyer's account on the way round, and be posted twice.

use std::time::Duration;

use gavel_proto::{
    ClientId, RequestId,
    action::Actor,
    catalogue::Edit,
    client::{ClientAction, ClientCommand, ClientPatch},
};
use gavel_rules::client::erased;
use tokio::time::{Instant, sleep};

use crate::{app::App, error::ApiError};

const LONGEST_WAIT: Duration = Duration::from_secs(5);
const BETWEEN_TRIES: Duration = Duration::from_millis(25);

pub async fn merge(app: &App, named: &ClientId, into: &ClientId, id: RequestId, by: &Actor) -> Result<(), ApiError> {
    let gives_up_at = Instant::now() + LONGEST_WAIT;
    while !app.store.claim_merge(named, into).await? {
        if Instant::now() > gives_up_at {
            return Err(ApiError::unavailable("another merge is being made"));
        }
        sleep(BETWEEN_TRIES).await;
    }
    let outcome = merge_alone(app, named, into, id, by).await;
    // After any other error the merge may still be on its way.
    if outcome.as_ref().err().is_none_or(|error| error.status.is_client_error()) {
        app.store.release_merge(named, into).await?;
    }
    outcome?;
    // The other hears of it first, and then tells the sales of any block.
    app.until_delivered().await?;
    app.until_delivered().await
}

/// The client who stays takes whatever details they lack from the other.
async fn merge_alone(app: &App, named: &ClientId, into: &ClientId, id: RequestId, by: &Actor) -> Result<(), ApiError> {
    let are_apart = app.client(named).await?.id != app.client(into).await?.id;
    if are_apart && !app.store.prolong_merge(named, into).await? {
        return Err(ApiError::unavailable("the merge took too long to begin"));
    }
    // Read again, since another send of this request may have claimed after another merge.
    let (client, other) = (&app.client(named).await?, app.client(into).await?);
    // It is an alias of the other already, as it is when the request is a repeat.
    if client.id == other.id && *named != client.id {
        return Ok(());
    }
    if let Some(gone) = [client, &other].into_iter().find(|it| it.is_erased) {
        return Err(erased(&gone.id).into());
    }
    let (theirs, own) = (&client.details, &other.details);
    let filled = |own: &Option<String>, theirs: &Option<String>| {
        if own.is_none() { Edit::Set(theirs.clone()) } else { Edit::Keep }
    };
    let notes = Vec::from_iter(
        own.note
            .iter()
            .chain(theirs.note.iter().filter(|note| !own.note.as_ref().is_some_and(|own| own.contains(*note))))
            .cloned(),
    );
    let patch = ClientPatch {
        // A client that a lot made has only its code for a name.
        name: (other.seller_code.as_ref() == Some(&own.name)).then(|| theirs.name.clone()),
        email: filled(&own.email, &theirs.email),
        phone: filled(&own.phone, &theirs.phone),
        address: filled(&own.address, &theirs.address),
        country: filled(&own.country, &theirs.country),
        tax_id: filled(&own.tax_id, &theirs.tax_id),
        note: Edit::Set(Some(notes.join("\n"))),
        notices: (!client.wants_notices).then_some(false),
        tax_exempt: client.is_tax_exempt.then_some(true),
        commission_percent: Edit::Set(other.rates.commission_percent.or(client.rates.commission_percent)),
        insurance_percent: Edit::Set(other.rates.insurance_percent.or(client.rates.insurance_percent)),
        lot_fee: Edit::Set(other.rates.lot_fee.or(client.rates.lot_fee)),
        ..ClientPatch::of(other.id.clone())
    };
    app.change_client(&other.id, ClientCommand::Put(patch), by).await?;
    if own.bank.is_none() && theirs.bank.is_some() {
        app.change_client(&other.id, ClientCommand::SetBank(theirs.bank.clone()), by).await?;
    }
    app.change_client(&client.id, ClientCommand::Act { id, action: ClientAction::Merge { into: other.id } }, by).await
}
