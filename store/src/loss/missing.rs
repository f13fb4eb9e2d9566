//! One thing that was told and is lost, in words. A shard and a gateway word the same thing alike, so it is listed once.

use gavel_proto::{
    LotKey, Money, SaleId,
    action::{LotInstruction, SaleInstruction},
    bid::{Bid, Outcome},
    codec::to_json,
    journal::EntryColumns,
    link::Command,
    lot::LotView,
    sale::SaleCommand,
};
use gavel_rules::{
    account::AccountChange,
    client::{ClientFact, ClientRecord},
    lot::{LotEvent, LotRecord},
    sale::{BookFact, SaleFact, SaleRecord},
};

use super::Told;
use crate::{LogName, block::records_of};

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    pub sale: Option<String>,
    pub lot: Option<String>,
    /// The lot's `seq` afterwards.
    pub seq: Option<u64>,
    pub is_state: bool,
    pub what: String,
    pub amount: Option<Money>,
}

impl Missing {
    /// For what a gateway has carried out for staff.
    pub fn command(command: &Command) -> Option<Self> {
        Some(match command {
            Command::Bid(..) => return None,
            Command::Lot(key, instruction) => Self::lot_action(key, instruction),
            Command::Client(id, ..) => Self::of_log(&LogName::Client(id.clone())),
            Command::Consignment(id, ..) => Self::of_log(&LogName::Consignment(*id)),
            Command::House(..) => Self::of_log(&LogName::House),
            Command::Sale(sale, command, _) => match &**command {
                SaleCommand::Act(instruction) => Self::sale_action(sale, instruction),
                _ => Self::of_sale(sale, "a change to the terms, catalogue, bidders or books".into()),
            },
        })
    }

    pub(super) fn numbers(series: &str, first: u64, last: u64) -> Self {
        let what = format!("{} serials {first} to {last} were given, and will not be again", series.replace('_', " "));
        Self { what, ..Self::default() }
    }

    fn of_log(log: &LogName) -> Self {
        let what = match log {
            LogName::Client(id) => format!("a change to client {id}"),
            LogName::Consignment(id) => format!("a change to consignment {id}"),
            _ => "a change to the house's settings, staff, clerks' links or webhooks".into(),
        };
        Self { what, ..Self::default() }
    }

    fn of_sale(sale: &SaleId, what: String) -> Self {
        Self { sale: Some(sale.to_string()), what, ..Self::default() }
    }

    fn of_lot(key: &LotKey, what: String) -> Self {
        Self { lot: Some(key.lot.to_string()), ..Self::of_sale(&key.sale, what) }
    }

    fn bid(key: &LotKey, bid: &Bid, outcome: Outcome, seq: u64) -> Option<Self> {
        if !outcome.counts() {
            return None;
        }
        let paddle = bid.entrant?.paddle;
        let what =
            format!("paddle {paddle}'s {} {}, {}", if bid.max { "maximum" } else { "bid" }, bid.id, outcome.result());
        // A maximum in a confidential book moves no `seq`, and its record has none.
        let seq = (outcome != Outcome::Entered).then_some(seq);
        Some(Self { seq, amount: Some(bid.amount), ..Self::of_lot(key, what) })
    }

    fn state(key: &LotKey, view: &LotView) -> Self {
        let leader = view.leader.map(|paddle| format!(", with paddle {paddle}")).unwrap_or_default();
        let what = format!("last shown as {}{leader}", view.state.name());
        Self { seq: Some(view.seq), is_state: true, amount: view.price, ..Self::of_lot(key, what) }
    }

    fn lot_action(key: &LotKey, instruction: &LotInstruction) -> Self {
        Self::of_lot(key, format!("staff's action {}: {}", instruction.id, to_json(&instruction.action)))
    }

    fn sale_action(sale: &SaleId, instruction: &SaleInstruction) -> Self {
        Self::of_sale(sale, format!("staff's action {}: {}", instruction.id, to_json(&instruction.action)))
    }
}

pub(super) fn in_words(told: &Told) -> Vec<Missing> {
    match told {
        Told::Block(LogName::Lot(key), block) => records_of(block).iter().flat_map(|it| lot_record(key, it)).collect(),
        Told::Block(LogName::Sale(id), block) => records_of(block).iter().flat_map(|it| sale_record(id, it)).collect(),
        Told::Block(log @ LogName::Client(_), block) => {
            records_of(block).iter().flat_map(entries).chain([Missing::of_log(log)]).collect()
        }
        Told::Block(log, _) => vec![Missing::of_log(log)],
        Told::Bid(key, bid, verdict) => {
            Missing::bid(key, bid, verdict.outcome, verdict.seq).into_iter().collect::<Vec<_>>()
        }
        Told::State(key, view) => vec![Missing::state(key, view)],
        Told::Other(missing) => vec![Missing::clone(missing)],
    }
}

fn lot_record(key: &LotKey, LotRecord { event, after, .. }: &LotRecord) -> impl Iterator<Item = Missing> + use<> {
    let cause = match event {
        LotEvent::Bid { bid, outcome: Outcome::Entered, .. } => Missing::bid(key, bid, Outcome::Entered, 0),
        LotEvent::Bid { bid, outcome, .. } => after.and_then(|after| Missing::bid(key, bid, *outcome, after.seq)),
        LotEvent::Acted(acted) if acted.effect.refusal().is_none() => {
            Some(Missing::lot_action(key, &acted.instruction))
        }
        _ => None,
    };
    cause.into_iter().chain(after.map(|after| Missing::state(key, &after.view())))
}

fn entries(ClientRecord { fact, .. }: &ClientRecord) -> Vec<Missing> {
    let ClientFact::Account(changes) = fact else { return Vec::new() };
    let missing = |change: &AccountChange| {
        let AccountChange::Posted(entry) = change else { return None };
        let amount = entry.currency.written(entry.amount.magnitude());
        let EntryColumns { method, document, sale, .. } = entry.columns();
        let about: String = [method, document].into_iter().flatten().map(|it| format!(", {it}")).collect();
        let what = format!("entry {}: {} of {amount}{about}", entry.id, entry.kind().name().replace('_', " "));
        Some(Missing { sale: sale.map(ToString::to_string), what, ..Missing::default() })
    };
    changes.iter().filter_map(missing).collect()
}

fn sale_record(sale: &SaleId, SaleRecord { fact, .. }: &SaleRecord) -> Vec<Missing> {
    let what = match fact {
        SaleFact::Acted { instruction, refusal: None } => return vec![Missing::sale_action(sale, instruction)],
        SaleFact::Registered(bidders) => {
            let registered =
                bidders.iter().map(|it| format!("bidder {}'s registration, as paddle {}", it.id, it.paddle));
            return registered.map(|what| Missing::of_sale(sale, what)).collect();
        }
        SaleFact::Terms(_) => "a change to the terms".into(),
        SaleFact::Adopted { .. } | SaleFact::Moved { .. } => "a change to the catalogue".into(),
        SaleFact::Became(state) => format!("the sale became {}", to_json(state).trim_matches('"')),
        SaleFact::Books(BookFact::Issued { numbered, .. }) => format!("{} was issued", numbered.number),
        _ => return Vec::new(),
    };
    vec![Missing::of_sale(sale, what)]
}
