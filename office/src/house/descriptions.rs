//! A log's records in words. Those that nobody chose to make have none.

use gavel_proto::{Timestamp, action::Actor, bidder::Bidder, sale::HoldPurpose};
use gavel_rules::{
    account::AccountChange,
    client::{ClientFact, ClientRecord},
    house::{HouseFact, HouseRecord},
    lot::{LotEvent, LotRecord},
    sale::{BookFact, HoldStep, SaleFact, SaleRecord},
    webhooks::ReceiverChange,
};
use serde::Serialize;
use serde_json::{Value, json};

const ITEMS_NAMED: usize = 10;

/// When, by whom, and what.
pub type Described = Option<(Timestamp, Actor, String)>;

pub fn of_sale(SaleRecord { at, by, fact }: SaleRecord) -> Described {
    let bidder = |it: &Bidder| {
        let limit = it.bid_limit.map(|limit| format!(", limit {}", limit.0)).unwrap_or_default();
        let credit = it.credit_limit.map(|limit| format!(", credit limit {}", limit.0)).unwrap_or_default();
        let conditions =
            it.conditions.map(|it| format!(", conditions version {} accepted", it.version)).unwrap_or_default();
        format!("paddle {} ({}{limit}{credit}{conditions})", it.paddle, in_words(&it.status))
    };
    let what = match fact {
        SaleFact::Acted { instruction, refusal: None } => {
            return Some((at, instruction.actor, in_words(&instruction.action)));
        }
        SaleFact::Terms(_) => "set the terms".into(),
        SaleFact::Staged { entries, .. } => {
            format!("sent in lots {}", listed(entries.iter().map(|entry| entry.lot.to_string())))
        }
        SaleFact::Hold(HoldStep::Begun { purpose: HoldPurpose::Import { .. }, .. }) => {
            "asked for items from stock".into()
        }
        SaleFact::Adopted { .. } => "saved the catalogue".into(),
        SaleFact::Registered(bidders) => {
            format!("registered or amended {}", listed(bidders.iter().map(|it| bidder(it))))
        }
        SaleFact::LinksGiven(paddles) => {
            format!("took a link that bids as paddle {}", listed(paddles.iter().map(ToString::to_string)))
        }
        SaleFact::Ordered { then, .. } => format!("made the sale {}", in_words(&then)),
        SaleFact::Blocked { bidder, is_blocked } => {
            format!("{} bidder {bidder}", if is_blocked { "blocked" } else { "unblocked" })
        }
        SaleFact::Books(BookFact::Dropped { .. }) => "sent a letter again".into(),
        SaleFact::Sealed => "archived the sale".into(),
        _ => return None,
    };
    Some((at, by?, what))
}

pub fn of_lot(LotRecord { at, event, .. }: LotRecord) -> Described {
    let instruction = match event {
        LotEvent::Acted(acted) if acted.effect.refusal().is_none() => acted.0.instruction,
        LotEvent::Abandoned(abandoned) => abandoned.0.1,
        _ => return None,
    };
    Some((at, instruction.actor, in_words(&instruction.action)))
}

pub fn of_client(ClientRecord { at, by, fact }: ClientRecord) -> Described {
    let what = match fact {
        ClientFact::Created(_) => "added the client".into(),
        ClientFact::Amended(fields) => format!("changed {}", listed(fields.iter().map(in_words))),
        ClientFact::Blocked(is_blocked) => if is_blocked { "blocked" } else { "unblocked" }.into(),
        ClientFact::TaxExempt(is_exempt) => {
            if is_exempt { "exempted from tax" } else { "ended the tax exemption" }.into()
        }
        ClientFact::Notices(are_wanted) => format!("turned notices {}", if are_wanted { "on" } else { "off" }),
        ClientFact::SellerCode(code) => format!("set the seller code to {}", code.as_deref().unwrap_or("none")),
        ClientFact::SellerCodeKept(code) => format!("kept the earlier seller code {code}, for any lots that name it"),
        ClientFact::SellerCodeDropped(code) => format!("dropped the seller code {code}"),
        // A hold is a step of a merge or an erasure, whose outcome is listed.
        ClientFact::Held(_) => return None,
        ClientFact::Entered(place) => format!("entered them in {}", place.sale),
        ClientFact::SignedIn => "first signed in".into(),
        ClientFact::Absorbed(merged) => {
            format!("merged {} into this client", listed(merged.ids.iter().map(ToString::to_string)))
        }
        ClientFact::Acted { action, .. } => in_words(&action),
        ClientFact::Rates(rates) => format!("set their rates as a seller to {}", json!(rates)),
        ClientFact::BankChanged => "changed their bank details".into(),
        ClientFact::Consigned(consignment) => format!("took in their goods as {consignment}"),
        ClientFact::Account(changes) => {
            let said: Vec<_> = changes.iter().filter_map(of_account).collect();
            if said.is_empty() {
                return None;
            }
            listed(said.into_iter())
        }
        _ => return None,
    };
    Some((at, by, what))
}

fn of_account(change: &AccountChange) -> Option<String> {
    Some(match change {
        AccountChange::Posted(it) => {
            format!("entered {} {}, {}", in_words(&it.kind()), it.id, it.currency.written(it.amount.magnitude()))
        }
        AccountChange::Collected { sale, lots, is_collected } => {
            let lots = listed(lots.iter().map(ToString::to_string));
            format!("marked lots {lots} of {sale} as {}collected", if *is_collected { "" } else { "not " })
        }
        AccountChange::Held { sale, is_held: false } => format!("released their balance in {sale}"),
        AccountChange::Incurred(expense) => format!("added the expense {:?} in {}", expense.description, expense.sale),
        AccountChange::Waived(_) => "cancelled an expense".into(),
        AccountChange::Reminded => "sent a reminder".into(),
        _ => return None,
    })
}

pub fn of_house(HouseRecord { at, by, fact }: HouseRecord) -> Described {
    let what = match fact {
        HouseFact::Configured(patch) => format!("changed {}", listed(json!(patch).as_object()?.keys().map(in_words))),
        HouseFact::Staff { id, role: Some(role) } => format!("set {id} as {}", in_words(&role)),
        HouseFact::ClerkLinked(link) => {
            format!("made clerk's link {:016x} for {} in {}", link.session, link.name, link.sale)
        }
        HouseFact::SessionEnded(session) => format!("ended sign-in or link {session:016x}"),
        HouseFact::Acted { staff, action, .. } => format!("{}: {staff}", in_words(&action)),
        HouseFact::Rewound(rewind) if rewind.backup_taken_at.is_some() => "restored a backup".into(),
        HouseFact::Rewound(_) => "accepted a loss of data".into(),
        HouseFact::Recovered(action) => format!("after the restore: {}", in_words(&action)),
        // What a process does is listed with the clients that it changes.
        HouseFact::Process(_) => return None,
        HouseFact::Webhook { name, change } => match change {
            ReceiverChange::Added { url, events, .. } | ReceiverChange::Amended { url, events } => {
                format!("set webhook {name} to send {} to {url}", listed(events.iter().map(|kind| kind.name())))
            }
            ReceiverChange::Tested { .. } => format!("tested webhook {name}"),
            ReceiverChange::Rotated { .. } => format!("gave webhook {name} a new secret"),
            ReceiverChange::Removed { .. } => format!("removed webhook {name}"),
        },
        _ => return None,
    };
    Some((at, by, what))
}

/// A name, or an action with its fields, as `book telephone, lot 12, paddle 101`.
fn in_words(value: &impl Serialize) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let value = json!(value);
    let Some(fields) = value.as_object() else { return plain(&value).replace('_', " ") };
    let given = fields.iter().filter(|(name, value)| *name != "action" && !value.is_null() && **value != false);
    given.fold(in_words(&value["action"].as_str()), |words, (name, value)| {
        format!("{words}, {} {}", name.replace('_', " "), plain(value))
    })
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(ITEMS_NAMED);
    let named = items.take(ITEMS_NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
