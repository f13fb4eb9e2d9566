//! When a client may be erased.

use gavel_proto::{Amount, Code, LotKey, Refusal, SaleId, stock::ItemId};

use super::Client;

/// The first of each kind of business that the house's sales still have with a client.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OpenBusiness {
    pub leads: Option<LotKey>,
    pub awaits_an_invoice: Option<SaleId>,
    pub has_unsettled_lots: Option<SaleId>,
    pub has_in_stock: Option<ItemId>,
}

pub fn check(client: &Client, business: &OpenBusiness, even_if_blocked: bool) -> Result<(), Refusal> {
    let refuse =
        |code, why: String| Err(Refusal::conflict(code, format!("{} cannot be erased yet: {why}", client.label())));
    let account = &client.account;
    if let Some(LotKey { sale, lot }) = &business.leads {
        return refuse(Code::LeadsALot, format!("they lead lot {lot} of {sale}"));
    }
    if let Some(sale) = &business.awaits_an_invoice {
        return refuse(Code::UnbilledLot, format!("they have won a lot in {sale} that is not yet invoiced"));
    }
    if let Some((currency, balance)) = account.balances().iter().find(|(_, balance)| **balance != Amount::ZERO) {
        let who = if *balance > Amount::ZERO { "they owe" } else { "the house owes them" };
        return refuse(Code::HasABalance, format!("{who} {}", currency.written(balance.magnitude())));
    }
    if let Some((sale, _)) = account.held_balances().keys().next() {
        return refuse(Code::HasABalance, format!("their balance in {sale} is neither confirmed nor cleared"));
    }
    if let Some(sale) = &business.has_unsettled_lots {
        return refuse(Code::UnsettledConsignment, format!("they have lots in {sale} that are not settled"));
    }
    if let Some(item) = business.has_in_stock {
        return refuse(Code::ItemInStock, format!("their item {item} is in stock; sell it or return it"));
    }
    if let Some((LotKey { sale, lot }, ..)) = account.purchases().find(|(.., collected_at)| collected_at.is_none()) {
        return refuse(Code::UncollectedLot, format!("they have not collected lot {lot} of {sale}"));
    }
    if client.is_blocked && !even_if_blocked {
        let why = "they are blocked, and the house would not know them again; to go on, say even_if_blocked";
        return refuse(Code::ClientBlocked, why.into());
    }
    Ok(())
}
