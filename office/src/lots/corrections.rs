//! What correcting a lot's result would do to its buyers' balances. It changes nothing.

use gavel_proto::{
    Amount, ClientId, Code, Currency, LotKey, Money, Paddle, Refusal, bid::Reason, document::Buyer, stock::ItemId,
};
use gavel_rules::{charges, stock::ClaimKind};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result,
    catalogue::offers,
    lots::{self, Viewer},
    sellers::Sellers,
};

#[derive(Serialize, ToSchema)]
pub struct Correction {
    currency: Currency,
    /// Absent unless the lot is sold.
    present: Option<PresentResult>,
    buyers: Vec<BalanceChange>,
    /// The seller's statement that the next one will correct.
    statement: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct PresentResult {
    paddle: Paddle,
    hammer: Money,
    invoice: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct BalanceChange {
    paddle: Paddle,
    client: ClientId,
    name: String,
    balance: Amount,
    /// Once the new result is invoiced.
    balance_after: Amount,
}

/// `proposed` is the new buyer and hammer price. With none, the sale of the lot is cancelled.
pub async fn preview(
    office: &LiveOffice,
    key: &LotKey,
    proposed: Option<(Paddle, Money)>,
    viewer: Viewer,
) -> Result<Correction> {
    office.until_adopted().await?;
    let sellers = Sellers::read(office, &key.sale, Patience::OfAReader).await?;
    let sale = &sellers.sale;
    let entry = lots::entry(sale, &key.lot, viewer)?;
    let sold = sale.sold(&key.lot);
    if proposed.is_some() && sold.is_none() {
        require_free(office, key, &entry.items).await?;
    }
    let invoice = sale.books().invoice_of(&key.lot);
    let lines = invoice.into_iter().flat_map(|index| &sale.books().documents()[index].draft.lines);
    let billed: Money = lines.filter(|line| line.lot == key.lot).map(|line| line.charges.total()).sum();
    let mut paddles: Vec<_> = [sold, proposed].into_iter().flatten().map(|(paddle, _)| paddle).collect();
    let mut buyers = Vec::new();
    paddles.dedup();
    for paddle in paddles {
        let Some(bidder) = sale.register().holder(paddle) else {
            return Err(
                Refusal::conflict(Code::UnknownPaddle, format!("nobody in this sale has paddle {paddle}")).into()
            );
        };
        if proposed.is_some_and(|(buyer, _)| buyer == paddle) && !bidder.entrant().approved {
            return Err(Refusal::from(Reason::NotApproved).into());
        }
        let name = office.with_details(&key.sale, std::slice::from_ref(bidder)).await?.remove(0).name;
        let buyer = Buyer { id: bidder.id.clone(), paddle, name, address: None };
        let client = office.survivor(&office.account_of(sale, &buyer).await?).await?;
        let balance = client.account.balances().get(&sale.terms().currency).copied().unwrap_or_default();
        let is_exempt = sale.register().is_tax_exempt(bidder.id.key());
        let new = proposed
            .filter(|it| it.0 == paddle)
            .map(|(_, hammer)| charges::line(&entry, hammer, sale.terms(), is_exempt).charges.total());
        let old = sold.filter(|it| it.0 == paddle).map(|_| billed);
        let is_unchanged = sold == proposed && invoice.is_some();
        let new = new.unwrap_or_default();
        let discount_lost = old.map(|_| sale.books().discount_lost(&key.lot, new)).unwrap_or_default();
        let balance_after =
            if is_unchanged { balance } else { balance - old.unwrap_or_default() + new + discount_lost };
        buyers.push(BalanceChange { paddle, client: client.id, name: buyer.name, balance, balance_after });
    }
    let invoice = invoice.and_then(|index| sale.books().number_of(index)).map(Into::into);
    Ok(Correction {
        currency: sale.terms().currency.clone(),
        present: sold.map(|(paddle, hammer)| PresentResult { paddle, hammer, invoice }),
        buyers,
        statement: sellers.settlement().settled(&entry).map(|it| it.number.into()),
    })
}

/// So that staff are not shown a sale that will be refused.
async fn require_free(office: &LiveOffice, key: &LotKey, items: &[ItemId]) -> Result<()> {
    if items.is_empty() {
        return offers::first_conflict(office, std::slice::from_ref(key)).await?.map_or(Ok(()), |it| Err(it.into()));
    }
    let stock = office.fresh_stock(items).await?;
    Ok(items.iter().try_for_each(|item| stock.item(*item).check_claim(key, ClaimKind::Again))?)
}
