//! What staff do to a client. Each action gives the client as they are afterwards.

use gavel_proto::{
    ClientId, RequestId, SaleId,
    action::Actor,
    client::{Bank, ClientAction, ClientCommand},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Error, LiveOffice, Result, capped,
    clients::{
        erasure, invitations, merging,
        profile::{self, ClientReply},
    },
    paging::Paging,
    upgrades::format_1::adopt_if_stored,
};

#[derive(Clone, Copy)]
pub struct Acting<'a> {
    pub by: &'a Actor,
    /// Only a merge takes it.
    pub dry_run: bool,
    pub shows_bank: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Invitations {
    id: RequestId,
    /// Without it, every approved bidder of the sale.
    clients: Option<Vec<ClientId>>,
    /// Where the links lead.
    sale: Option<SaleId>,
}

#[derive(Serialize, ToSchema)]
pub struct Invited {
    invited: usize,
    /// One for each client who was left out.
    warnings: Vec<String>,
}

pub async fn act(
    office: &LiveOffice,
    named: &ClientId,
    id: RequestId,
    action: ClientAction,
    Acting { by, dry_run, shows_bank }: Acting<'_>,
) -> Result<ClientReply> {
    let mut warnings = Vec::new();
    let mut backups_expire_at = None;
    match action {
        ClientAction::Erase { even_if_blocked } => {
            office.until_adopted().await?;
            erasure::erase(office, named, &id, even_if_blocked, by).await?;
            office.index().update().await?;
            backups_expire_at = office.store().backups_expire_at().await?;
        }
        ClientAction::Merge { into } => {
            office.until_adopted().await?;
            warnings = merging::preview(office, named, &into).await?;
            if !dry_run {
                merging::merge(office, named, &into, &id, by).await?;
            }
        }
        action => {
            action.check()?;
            if let ClientAction::Invite { sale: Some(sale) } = &action {
                office.cached_sale(sale).await?;
            }
            let client = office.client(named).await?;
            office.change_client_everywhere(&client.id, ClientCommand::Act { id, action }, by).await?;
        }
    }
    let mut reply = profile::for_staff(office, named, shows_bank, &Paging::default()).await?;
    reply.warnings = warnings;
    reply.backups_expire_at = backups_expire_at;
    Ok(reply)
}

/// `None` removes their bank details.
pub async fn set_bank(
    office: &LiveOffice,
    id: &ClientId,
    bank: Option<Bank>,
    shows_bank: bool,
    by: &Actor,
) -> Result<ClientReply> {
    bank.iter().try_for_each(Bank::check)?;
    let client = office.client(id).await?;
    office.change_client(&client.id, ClientCommand::SetBank(bank), by).await?;
    let mut reply = profile::for_staff(office, id, shows_bank, &Paging::default()).await?;
    if client.details.email.is_none() {
        reply.warnings.push("they have no email address, so tell them of the change yourself".into());
    }
    Ok(reply)
}

pub async fn invite(
    office: &LiveOffice,
    Invitations { id, clients, sale }: Invitations,
    by: &Actor,
) -> Result<Invited> {
    let clients = match (clients, &sale) {
        (None, None) => return Err(Error::invalid("give clients, a sale, or both")),
        (Some(clients), None) => clients,
        (Some(clients), Some(sale)) => office.cached_sale(sale).await.map(|_| clients)?,
        (None, Some(sale)) => {
            adopt_if_stored(office, sale).await?;
            invitations::approved_bidders(office, sale).await?
        }
    };
    let invited = invitations::invite(office, clients, sale, id, by).await?;
    Ok(Invited { invited: invited.count, warnings: capped(invited.left_out.into_iter()) })
}
