//! An item's history, as staff read it.

use gavel_proto::{Currency, LotKey, LotNumber, Money, SaleId, Timestamp, action::Actor};
use gavel_rules::{
    house::House,
    stock::{Item, ItemEvent, Stage},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::house::authors::Author;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryLine {
    at: Timestamp,
    /// A name. Absent for what a sale did by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    sale: Option<SaleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lot: Option<LotNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hammer: Option<Money>,
    text: String,
}

impl HistoryLine {
    pub fn all_of(item: &Item, currency: Option<&Currency>, house: &House) -> Vec<Self> {
        let mut sold_as: Option<LotKey> = None;
        let line = |happening @ (_, _, event): &(Timestamp, Actor, ItemEvent)| {
            let mut line = Self::of(happening, currency, house);
            if let ItemEvent::Reached { lot, stage } = event {
                match stage {
                    Stage::Sold(_) => sold_as = Some(lot.clone()),
                    Stage::Passed | Stage::Unsold if sold_as.take_if(|sold| sold == lot).is_some() => {
                        line.event = "cancelled".into();
                        line.text = format!("Its sale as lot {} of {} was cancelled", lot.lot, lot.sale);
                    }
                    _ => {}
                }
            }
            line
        };
        item.history.iter().map(line).collect()
    }

    fn of((at, by, event): &(Timestamp, Actor, ItemEvent), currency: Option<&Currency>, house: &House) -> Self {
        let (name, text) = in_words(event, currency);
        let (sale, lot) = match event {
            ItemEvent::Reached { lot, .. } | ItemEvent::Collected(lot) => Some((lot.sale.clone(), lot.lot.clone())),
            ItemEvent::Renumbered { lot, number } => Some((lot.sale.clone(), number.clone())),
            _ => None,
        }
        .unzip();
        Self {
            at: *at,
            by: (*by != Actor::Sale).then(|| Author::of(by, house).name),
            event: name.into(),
            sale,
            lot,
            location: if let ItemEvent::Received(at) | ItemEvent::Moved(at) = event { at.clone() } else { None },
            hammer: if let ItemEvent::Reached { stage: Stage::Sold(hammer), .. } = event {
                Some(*hammer)
            } else {
                None
            },
            text,
        }
    }
}

fn in_words(event: &ItemEvent, currency: Option<&Currency>) -> (&'static str, String) {
    let named = |LotKey { sale, lot }: &LotKey| format!("lot {lot} of {sale}");
    match event {
        ItemEvent::Received(None) => ("received", "Received".into()),
        ItemEvent::Received(Some(location)) => ("received", format!("Received, and put at {location}")),
        ItemEvent::Amended(fields) => {
            ("amended", format!("Changed its {}", fields.join(", ").replace('_', " ").replace("images", "photographs")))
        }
        ItemEvent::Moved(None) => ("moved", "Cleared its location".into()),
        ItemEvent::Moved(Some(location)) => ("moved", format!("Moved to {location}")),
        ItemEvent::Reached { lot, stage } => match stage {
            Stage::Offered => ("allocated", format!("Offered as {}", named(lot))),
            Stage::Passed => ("passed", format!("Passed as {}", named(lot))),
            Stage::Sold(hammer) => {
                let price = currency.map(|currency| format!(", for {}", currency.written(*hammer)));
                ("sold", format!("Sold as {}{}", named(lot), price.unwrap_or_default()))
            }
            Stage::Unsold => ("unsold", format!("Left unsold as {}", named(lot))),
            Stage::Withdrawn => ("withdrawn", format!("Withdrawn as {}", named(lot))),
            Stage::Removed => ("released", format!("Taken out of {}", lot.sale)),
        },
        ItemEvent::Renumbered { lot, number } => ("numbered", format!("Became lot {number} of {}", lot.sale)),
        ItemEvent::Collected(_) => ("collected", "Collected by its buyer".into()),
        ItemEvent::Uncollected => ("uncollected", "Marked as not collected after all".into()),
        ItemEvent::Returned => ("returned", "Returned to its seller".into()),
        ItemEvent::TakenBack => ("taken_back", "Taken back into stock".into()),
    }
}
