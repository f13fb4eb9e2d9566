//! Dealing with a buyer who does not pay, in one step.

use std::collections::BTreeSet;

use gavel_proto::{Code, LotNumber, Paddle, Refusal, SaleId, action::SaleInstruction, sale::SaleCommand};
use gavel_rules::{client::Client, sale::Sale};

use crate::{Office, Patience, Result};

#[derive(Default)]
pub struct Defaulted {
    pub cancelled: Vec<LotNumber>,
    pub warnings: Vec<String>,
}

/// A lot that has left the building stays sold, and its debt stands.
pub async fn default(office: &Office, id: &SaleId, paddle: Paddle, instruction: SaleInstruction) -> Result<Defaulted> {
    office.await_sale_inbox(id, Patience::OfAWriter).await?;
    let sale = office.fresh_sale(id).await?;
    let buyer = account_of(office, &sale, paddle).await?;
    let unpaid = sale.unpaid_lots(paddle, &office.paid_of_all(&sale, Patience::OfAWriter).await?);
    let collected =
        buyer.account.purchases().filter(|(key, _, collected_at)| key.sale == *id && collected_at.is_some());
    let collected: BTreeSet<LotNumber> = collected.map(|(key, ..)| key.lot).collect();
    let (gone, lots): (Vec<LotNumber>, Vec<LotNumber>) = unpaid.into_iter().partition(|lot| collected.contains(lot));

    let partitions = lots.iter().map(|lot| office.partitions().of_lot(id, sale.terms().format, lot)).collect();
    let by = instruction.actor.clone();
    office.send_to_sale(id, SaleCommand::Default { instruction, lots: lots.clone() }, &by).await?;
    office.await_inboxes(&partitions, Patience::OfAWriter).await?;
    office.await_sale_inbox(id, Patience::OfAWriter).await?;
    let sale = office.fresh_sale(id).await?;
    let buyer = account_of(office, &sale, paddle).await?;
    office.until_sales_have_heard(std::slice::from_ref(&buyer)).await?;

    let (cancelled, changed): (Vec<_>, Vec<_>) = lots.into_iter().partition(|lot| sale.has_fallen_through(lot));
    let mut warnings: Vec<String> = gone
        .iter()
        .map(|lot| format!("Lot {lot} has been collected, so it stays sold, and they still owe for it."))
        .collect();
    warnings.extend(changed.iter().map(|lot| format!("Lot {lot} changed meanwhile, and was not cancelled.")));
    let currency = &sale.terms().currency;
    let credit = buyer.account.refundable(currency);
    if !credit.is_zero() {
        warnings.push(format!(
            "The house now owes {} {}, which they had paid.",
            buyer.label(),
            currency.written(credit)
        ));
    }
    let other_sales: BTreeSet<&SaleId> = buyer.account.unpaid().filter_map(|debt| debt.item.sale()).collect();
    warnings.extend(
        other_sales.into_iter().filter(|other| *other != id).map(|other| format!("They also owe in sale {other}.")),
    );
    Ok(Defaulted { cancelled, warnings })
}

async fn account_of(office: &Office, sale: &Sale, paddle: Paddle) -> Result<Client> {
    let unknown = || Refusal::conflict(Code::UnknownPaddle, format!("nobody in this sale has paddle {paddle}"));
    let client = sale.register().holder(paddle).and_then(|bidder| bidder.client()).ok_or_else(unknown)?;
    office.account(client, sale.terms().rehearsal.then(|| sale.id()), Patience::OfAWriter).await
}
