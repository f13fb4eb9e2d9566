//! A consignment's log, and what it is sent, as JSON.

use gavel_proto::{
    ClientId, Currency, LotNumber, Money, Percent, RequestId, SaleId, Timestamp,
    stock::{self, ItemId},
};
use gavel_rules::stock as rules;

use super::{
    Actor, TaxScheme,
    client::LotKey,
    sale::{Commission, Particulars},
};
use crate::format::convert::Shared;

stored_structs! {
    ConsignmentRecord = rules::ConsignmentRecord { at: Timestamp, by: Actor, fact: ConsignmentFact }
    NewItem = stock::NewItem {
        goods: Shared<Goods>,
        #[serde(skip_serializing_if = "Option::is_none")] location: Option<String>,
    }
    Goods = stock::Goods {
        title: String,
        #[serde(skip_serializing_if = "Option::is_none")] description: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] start: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] reserve: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] estimate_low: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] estimate_high: Option<Money>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] images: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")] tax_scheme: Option<TaxScheme>,
        #[serde(skip_serializing_if = "Option::is_none")] commission_percent: Option<Percent>,
        #[serde(skip_serializing_if = "Option::is_none")] commission: Option<Commission>,
        #[serde(skip_serializing_if = "Option::is_none")] discretion_percent: Option<Percent>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] royalty: bool,
        particulars: Particulars,
    }
    Claim = rules::Claim { item: ItemId, lot: LotNumber, kind: ClaimKind }
}

stored_enums! {
    ConsignmentFact = rules::ConsignmentFact {
        Staged { offset: usize, items: Vec<NewItem> },
        Opened { seller: ClientId, currency: Option<Currency>, items: usize },
        Priced(currency: Currency),
        Held { sale: SaleId, items: Vec<u32> },
        Released(sale: SaleId),
        Described { item: u32, goods: Shared<Goods> },
        Happened { items: Vec<u32>, event: ItemEvent },
        Handled(id: RequestId),
    }
    ItemEvent = rules::ItemEvent {
        Received(location: Option<String>),
        Amended(fields: Vec<String>),
        Moved(location: Option<String>),
        Reached { lot: LotKey, stage: Stage },
        Renumbered { lot: LotKey, number: LotNumber },
        Collected(lot: LotKey),
        Uncollected,
        Returned,
        TakenBack,
    }
    Stage = rules::Stage { Offered, Passed, Sold(hammer: Money), Unsold, Withdrawn, Removed }
    ClaimKind = rules::ClaimKind { FromStock, Again }
    StockMessage = rules::StockMessage {
        Open { seller: ClientId, currency: Option<Currency>, items: usize },
        Hold { sale: SaleId, currency: Currency, claims: Vec<Claim> },
        Release(sale: SaleId),
        Reached { sale: SaleId, currency: Currency, lots: Vec<(ItemId, (LotNumber, Stage))> },
        Renumbered { sale: SaleId, lots: Vec<(ItemId, (LotNumber, LotNumber))> },
        Catalogued { item: ItemId, goods: Shared<Goods> },
        Collected { items: Vec<(ItemId, LotKey)>, is_collected: bool },
    }
}
