//! Staff's work on stock, in the runs that have any, and the check that no object is on offer twice.

use std::collections::BTreeMap;

use gavel_office::{
    Office, Result,
    catalogue::importing::Planned,
    sales::defaulters,
    stock::{
        actions,
        allocating::{self, Allocation},
        holds, intake,
    },
};
use gavel_proto::{
    ClientId, LotKey, Money, Paddle, RequestId, SaleId,
    account::AccountAction,
    action::{Actor, LotAction, LotInstruction, SaleAction, SaleInstruction},
    catalogue::{Edit, EntryPatch},
    lot::LotState,
    sale::SaleCommand,
    stock::{ConsignmentId, Goods, Handling, ItemId, ItemState},
};
use gavel_rules::{
    numbering,
    sale::{HoldStep, Sale},
    stock::{Consignment, ConsignmentRecord, Item, Stage, allocation},
};
use gavel_store::block::Cursor;
use rand::{
    Rng,
    seq::{IndexedRandom, IteratorRandom},
};
use serde_json::{from_value, json};

use crate::{audit::Audit, clients::PADDLES, errands::Errand, tally::Tally, world::World};

/// Few, so that sales often want the same one.
const ITEMS: usize = 6;
const MOST_AT_ONCE: usize = 6;
const BY: Actor = Actor::Admin;

#[derive(Debug, Clone)]
pub enum StockErrand {
    Consign(ClientId),
    Allocate {
        sale: SaleId,
        items: Vec<ItemId>,
        as_one_lot: bool,
    },
    /// With no look at the object's other lots, so that its consignment alone decides.
    OfferAgain(LotKey, SaleId),
    Revive(LotKey, LotAction),
    Release(ItemId),
    Handle(ItemId, Handling),
    Number(SaleId, u32),
    Default(SaleId, Paddle),
}

#[derive(Default)]
pub struct StockAudit {
    consignments: BTreeMap<ConsignmentId, (Cursor, Consignment)>,
    refused_holds: usize,
    revivals: usize,
}

impl World {
    /// `sales` have their own lots already.
    pub fn work_on_stock(&mut self, sales: &[SaleId]) {
        if self.errands.unanswered().count() < MOST_AT_ONCE
            && let Some(errand) = self.choose_work_on_stock(sales)
        {
            self.begin_errand(errand);
        }
    }

    fn choose_work_on_stock(&mut self, sales: &[SaleId]) -> Option<Errand> {
        let (audit, rng) = (&self.audit, &mut self.rng);
        let items: Vec<&Item> = audit.stock.items().collect();
        let is_consigning = self.errands.unanswered().any(|it| matches!(it, Errand::Stock(StockErrand::Consign(_))));
        if items.len() < ITEMS && !is_consigning {
            let seller = audit.people.clients().filter(|client| client.is_current()).choose(rng);
            return Some(seller.map_or(Errand::MakeSellers, |it| Errand::Stock(StockErrand::Consign(it.id.clone()))));
        }
        let sale = sales.choose(rng)?.clone();
        let item = *items.choose(rng)?;
        let in_stock = items.iter().filter(|item| item.state() == ItemState::InStock).map(|item| item.id);
        let closed = item.offers.iter().filter(|offer| !offer.stage.is_live()).choose(rng).map(|it| it.lot.clone());
        let paddle = Paddle(*PADDLES.choose(rng)?);
        Some(Errand::Stock(match rng.random_range(0..24) {
            0..7 if rng.random_ratio(1, 2)
                && let Some(lot) = item.present_offer().map(|it| it.lot.clone()) =>
            {
                // So that items come free while the other sale can still take them.
                let unsold = [LotAction::Pass {}, LotAction::Withdraw {}, LotAction::CancelSale {}];
                let action = unsold.choose(rng)?.clone();
                audit.lots.get(&lot)?;
                self.act_on_lot(lot, action, None);
                return None;
            }
            0..7 => {
                let items = in_stock.choose_multiple(rng, 2);
                items.first()?;
                StockErrand::Allocate { sale, items, as_one_lot: rng.random_ratio(1, 3) }
            }
            7..11 => StockErrand::OfferAgain(closed.filter(|lot| lot.sale != sale)?, sale),
            11..14 => StockErrand::Revive(closed?, LotAction::Sell { paddle, amount: Money(120) }),
            14 => StockErrand::Revive(closed?, LotAction::Reopen {}),
            15 => StockErrand::Release(item.id),
            16 => StockErrand::Handle(item.id, Handling::Return),
            17..19 => StockErrand::Handle(item.id, Handling::TakeBack),
            19 => StockErrand::Number(sale, rng.random_range(1..4)),
            20 if rng.random_ratio(1, 3) => StockErrand::Default(sale, paddle),
            _ => {
                let lot = item.present_offer()?.lot.clone();
                let sale = audit.sale(&lot.sale)?;
                let buyer = sale.register().holder(sale.sold(&lot.lot)?.0)?.client()?.clone();
                let collect = json!({"action": "collect", "sale": lot.sale, "lots": [lot.lot]});
                return Some(Errand::Account(buyer, from_value::<AccountAction>(collect).unwrap()));
            }
        }))
    }
}

/// `send` is new each time that the errand is sent.
pub async fn carry_out(office: &Office, errand: &StockErrand, id: &RequestId, send: &RequestId) -> Result<()> {
    let instruction = |action| SaleInstruction { actor: BY, id: id.clone(), action };
    match errand {
        StockErrand::Consign(seller) => {
            let items = vec![json!({"title": "Urn", "start": 100}); ITEMS / 2];
            let request = from_value(json!({"id": id, "seller": seller, "items": items})).unwrap();
            intake::consign(office, request, &BY).await.map(drop)
        }
        StockErrand::Allocate { sale, items, as_one_lot } => {
            let allocation = Allocation { sale, items, as_one_lot: *as_one_lot, estimate_percent: None };
            let parcels = allocating::parcels(office, &allocation, &BY).await?;
            add_lots(office, sale, |sale| allocation::lots(&parcels, sale), [id, send]).await
        }
        StockErrand::OfferAgain(earlier, sale) => {
            let from = office.fresh_sale(&earlier.sale).await?;
            let Some(entry) = from.catalogue().get(&earlier.lot) else { return Ok(()) };
            let again = |lot| EntryPatch {
                seller: Edit::Set(entry.seller.clone()),
                unsold_as: Some((earlier.sale.clone(), earlier.lot.clone())),
                items: entry.items.clone(),
                ..Goods::of(entry).for_lot(lot)
            };
            let lots = |sale: &Sale| numbering::next_numbers(sale.catalogue().order()).take(1).map(again).collect();
            add_lots(office, sale, lots, [id, send]).await
        }
        StockErrand::Revive(lot, action) => {
            holds::act(office, lot.clone(), LotInstruction::new(BY, id.clone(), None, action.clone())).await
        }
        StockErrand::Release(item) => actions::release(office, send, &[*item], &BY).await.map(drop),
        StockErrand::Handle(item, handling) => actions::handle(office, id, &[*item], handling.clone(), &BY).await,
        StockErrand::Number(sale, from) => {
            let number = instruction(SaleAction::NumberLots { from: Some(*from) });
            office.send_to_sale(sale, SaleCommand::Act(number), &BY).await
        }
        StockErrand::Default(sale, paddle) => {
            defaulters::default(office, sale, *paddle, instruction(SaleAction::Default { paddle: *paddle }))
                .await
                .map(drop)
        }
    }
}

async fn add_lots(
    office: &Office,
    id: &SaleId,
    lots: impl Fn(&Sale) -> Vec<EntryPatch>,
    requests: [&RequestId; 2],
) -> Result<()> {
    let [ticket, import] = requests.map(|id| 1_000 + id.as_str().rsplit('-').next().unwrap().parse::<u64>().unwrap());
    let sale = office.fresh_sale(id).await?;
    let Ok(plan) = sale.catalogue().plan(lots(&sale), sale.terms(), sale.view().state) else { return Ok(()) };
    Planned::new(&sale, plan.entries, plan.order).commit(office, id, import, ticket, &BY).await
}

impl StockAudit {
    fn items(&self) -> impl Iterator<Item = &Item> {
        self.consignments.values().flat_map(|(_, consignment)| consignment.items())
    }

    pub fn saved(&mut self, id: ConsignmentId, block: &[u8]) -> Vec<ConsignmentRecord> {
        let (cursor, consignment) =
            self.consignments.entry(id).or_insert_with(|| (Cursor::default(), Consignment::new(id)));
        let records =
            cursor.read::<ConsignmentRecord>(block).unwrap_or_else(|damage| panic!("one order: {id}: {damage}"));
        records.iter().for_each(|record| consignment.apply(record));
        records
    }

    pub fn note_hold(&mut self, step: &HoldStep) {
        self.refused_holds += usize::from(matches!(step, HoldStep::Refused(_)));
        self.revivals += usize::from(*step == HoldStep::Acting);
    }

    pub fn count(&self, tally: &mut Tally) {
        let count = |is_such: &dyn Fn(&Item) -> bool| self.items().filter(|item| is_such(item)).count();
        let is_in_two_sales = |item: &Item| item.offers.iter().any(|offer| offer.lot.sale != item.offers[0].lot.sale);
        tally.count("items taken in", count(&|_| true));
        tally.count("items that were in two sales", count(&is_in_two_sales));
        tally.count("items sold", count(&|item| item.state() == ItemState::Sold));
        tally.count("items collected", count(&|item| item.state() == ItemState::Collected));
        tally.count("items returned", count(&|item| item.state() == ItemState::Returned));
        tally.count("holds on items that were refused", self.refused_holds);
        tally.count("items' lots sold afterwards or reopened", self.revivals);
    }
}

impl Audit {
    /// By the sales' catalogues and the lots' own logs, whatever the consignments have heard.
    fn lots_offering(&self, item: ItemId) -> Vec<(LotKey, Option<LotState>)> {
        let lots = self.sales().flat_map(|sale| {
            let own = sale.catalogue().iter().filter(|entry| entry.items.contains(&item));
            own.map(|entry| LotKey::new(sale.id(), &entry.lot))
        });
        let with_state = lots.map(|key| {
            let state = self.lots.get(&key).filter(|lot| lot.model.is_listed).map(|lot| lot.model.view().state);
            (key, state)
        });
        with_state.filter(|(_, state)| !matches!(state, Some(LotState::Passed | LotState::Withdrawn))).collect()
    }

    pub fn check_no_object_is_on_offer_twice(&self) {
        for item in self.stock.items() {
            let lots = self.lots_offering(item.id);
            let most = usize::from(item.state() != ItemState::Returned);
            assert!(lots.len() <= most, "one object: {} is {:?}, and in {lots:?}", item.id, item.state());
        }
    }

    /// Once all is quiet.
    pub fn check_stock_agrees(&self) {
        for item in self.stock.items() {
            let sold: Vec<LotKey> = self.lots_offering(item.id).into_iter().map(|(lot, _)| lot).collect();
            let known = item.offers.iter().filter(|offer| matches!(offer.stage, Stage::Sold(_)));
            let known: Vec<LotKey> = known.map(|offer| offer.lot.clone()).collect();
            assert_eq!(known, sold, "stock agrees: {item:?}");
            assert!(!item.is_held() && item.state() != ItemState::InSale, "stock agrees: {item:?}");
        }
    }
}
