//! Actions on a lot, with warnings for whoever made them.

use std::sync::Arc;

use gavel_proto::{
    Code, LotKey, Refusal,
    action::{LotAction, LotInstruction},
    link::{Command, Reply},
    roster::Partition,
};
use gavel_rules::sale::frees_its_object;
use gavel_store::summary::Found;

use crate::{
    Error, LiveOffice, Patience, Result,
    bidders::credit,
    catalogue::offers::{self, OfferClaim},
    lots::{self, Viewer, listing::LotReply},
    sellers::own_lots,
    stock::holds,
};

pub async fn act(
    office: Arc<LiveOffice>,
    key: LotKey,
    instruction: LotInstruction,
    viewer: Viewer,
) -> Result<LotReply> {
    let action = &instruction.action;
    action.check()?;
    let found = office.find_in_sale(&key.sale, |sale| {
        let entry = lots::entry(sale, &key.lot, viewer)?;
        if sale.is_draft() {
            return Err(Refusal::conflict(
                Code::NotOpen,
                "the sale is a draft; open it first, or change the lot by an import",
            ));
        }
        Ok((entry, sale.terms().format))
    });
    let (entry, format) = found.await?;
    let partition = office.store().partitions().of_lot(&key.sale, format, &key.lot);
    let sale = key.sale.clone();
    let can_pass_a_limit = credit::can_pass_a_limit(action);
    let changes_a_result = matches!(action, LotAction::Sell { .. } | LotAction::CancelSale {});
    let sold = if let LotAction::Sell { paddle, amount } = *action { Some((paddle, amount)) } else { None };

    let answer = if action.can_revive_a_lot() && !entry.items.is_empty() {
        holds::act(&*office, key.clone(), instruction).await?;
        let summary = office.store().lot_summaries(&sale, &[key.lot]).await?.pop().and_then(Found::summary);
        Reply::Lot(summary.ok_or(Error::OutcomeUnknown)?.into())
    } else if takes_its_object_back(&*office, &key, action).await? {
        // In a task of its own, so that a caller who hangs up does not leave the claim held.
        let acting = tokio::spawn(act_unless_offered_elsewhere(office.clone(), partition, key, instruction));
        acting.await.map_err(|_| Error::OutcomeUnknown)??
    } else {
        office.ask(partition, Command::Lot(key, instruction.into())).await?
    };
    let Reply::Lot(summary) = answer else { return Err(Error::OutcomeUnknown) };
    let warning = if can_pass_a_limit { credit::warning_of_lot(&*office, &sale, &summary).await } else { None };
    let mut warnings: Vec<String> = warning.into_iter().collect();
    if changes_a_result {
        // Its credit note is then on its way to the buyer's account, where a refund waits for it.
        office.await_sale_inbox(&sale, Patience::OfAReader).await?;
    }
    if let Some(sold) = sold {
        let sale = office.cached_sale(&sale).await?;
        warnings.extend(own_lots::warnings_of_a_sale(&*office, &sale, &entry, &summary, sold).await?);
    }
    let mut reply = LotReply::new(&entry, Found::Summary(*summary), Viewer::Staff);
    reply.warnings = warnings;
    Ok(reply)
}

/// Whether the action would sell or reopen a lot that was passed or withdrawn, and so may have been offered again.
async fn takes_its_object_back(office: &LiveOffice, key: &LotKey, action: &LotAction) -> Result<bool> {
    if !action.can_revive_a_lot() {
        return Ok(false);
    }
    let found = office.store().lot_summaries(&key.sale, std::slice::from_ref(&key.lot)).await?.pop();
    Ok(frees_its_object(found.and_then(Found::summary).map(|summary| summary.view.state)))
}

async fn act_unless_offered_elsewhere(
    office: Arc<LiveOffice>,
    partition: Partition,
    key: LotKey,
    instruction: LotInstruction,
) -> Result<Reply> {
    let mut claim =
        OfferClaim::take(&*office, format!("{key} {} {}", instruction.id, instruction.actor.name())).await?;
    let acting = async {
        if let Some(refusal) = offers::first_conflict(&*office, std::slice::from_ref(&key)).await? {
            return Err(refusal.into());
        }
        claim.confirm().await?;
        office.ask(partition, Command::Lot(key, instruction.into())).await
    };
    let outcome = acting.await;
    claim.release(outcome).await
}
