//! Changes to a sale that could put an item on offer. The sale clears each with the items' consignments.

use gavel_proto::{
    LotKey, SaleId,
    action::{Actor, LotInstruction},
    sale::{HoldPurpose, SaleCommand},
};

use crate::{Error, Office, Result};

const BETWEEN_LOOKS_MS: u64 = 3;
const PATIENCE_MS: u64 = 30_000;

/// Returns once the sale has carried it out, or given it up. A repeat of `ticket` gives the first outcome.
pub async fn carry_out(office: &Office, sale: &SaleId, ticket: u64, purpose: HoldPurpose, by: &Actor) -> Result<()> {
    office.send_to_sale(sale, SaleCommand::Hold { ticket, by: by.clone(), purpose }, by).await?;
    let began_at = office.now();
    loop {
        if let Some(outcome) = office.fresh_sale(sale).await?.outcome_of_hold(ticket) {
            return Ok(outcome?);
        }
        if office.now().0.abs_diff(began_at.0) > PATIENCE_MS {
            return Err(Error::OutcomeUnknown);
        }
        office.pause(BETWEEN_LOOKS_MS).await;
    }
}

/// `sell` or `reopen`, for a lot that has items.
pub async fn act(office: &Office, LotKey { sale, lot }: LotKey, instruction: LotInstruction) -> Result<()> {
    let ticket = super::fingerprint(&(&lot, &instruction));
    let by = instruction.actor.clone();
    carry_out(office, &sale, ticket, HoldPurpose::Action { lot, instruction }, &by).await
}
