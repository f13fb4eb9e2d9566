//! A log folded into the lot, sale, client, consignment or house that it describes.

use gavel_proto::{LotKey, Paddle, SaleId, client::Details, lot::LotSummary};
use gavel_rules::{
    client::Client,
    house::House,
    lot::{Lot, LotEvent, LotRecord},
    sale::{Sale, SaleRecord},
    stock::Consignment,
};

use crate::{
    LogName,
    block::{Cursor, Damage},
    format::Versioned,
    summary::{self, SaleSummary},
};

const NO_BEGINNING: &str = "the log does not begin as it should";

#[derive(Debug, Clone, Default)]
pub struct FoldedLot {
    pub cursor: Cursor,
    /// `None` if the log is empty, or damaged: what came before the damage is never taken for the price.
    pub lot: Option<Lot>,
    pub damage: Option<Damage>,
    /// The highest `seq` in any sound block.
    pub highest_seq: u64,
    /// The log is empty because its sale has been archived.
    pub is_archived: bool,
}

#[derive(Debug, Clone, Default)]
pub struct FoldedSale {
    pub cursor: Cursor,
    pub sale: Option<Sale>,
    pub damage: Option<Damage>,
}

/// A client, a consignment or the house. If it is damaged, `state` is only what came before the damage.
#[derive(Debug, Clone, Default)]
pub struct Folded<State> {
    pub cursor: Cursor,
    pub state: State,
    pub damage: Option<Damage>,
}

#[derive(Debug, Clone)]
pub enum FoldedLog {
    Lot(LotKey, Box<FoldedLot>),
    Sale(SaleId, Box<FoldedSale>),
    Client(Box<Folded<Client>>),
    House(Box<Folded<House>>),
    Consignment(Box<Folded<Consignment>>),
}

impl<State> Folded<State> {
    pub fn sound(self) -> Result<State, Damage> {
        self.damage.map_or(Ok(self.state), Err)
    }

    pub(crate) fn apply_block<Record: Versioned>(&mut self, block: &[u8], apply: fn(&mut State, &Record)) {
        match self.cursor.read(block) {
            _ if self.damage.is_some() => {}
            Ok(records) => records.iter().for_each(|record| apply(&mut self.state, record)),
            Err(damage) => self.damage = Some(damage),
        }
    }
}

impl FoldedLot {
    pub fn apply_block(&mut self, block: &[u8]) {
        match self.cursor.read::<LotRecord>(block) {
            Ok(records) => records.iter().for_each(|record| self.apply(record)),
            Err(damage) => self.mark_damaged(damage),
        }
    }

    pub fn apply(&mut self, record: &LotRecord) {
        self.highest_seq = self.highest_seq.max(record.after.map_or(0, |after| after.seq));
        match &mut self.lot {
            _ if matches!(record.event, LotEvent::Abandoned(_)) => {
                (self.lot, self.damage) = (Lot::from_first(record), None)
            }
            Some(lot) => drop(lot.apply(record)),
            None if self.damage.is_some() => {}
            None => match Lot::from_first(record) {
                None => self.mark_damaged(Damage::Block { block: self.cursor.blocks, cause: NO_BEGINNING }),
                lot => self.lot = lot,
            },
        }
    }

    fn mark_damaged(&mut self, damage: Damage) {
        self.lot = None;
        self.damage.get_or_insert(damage);
    }
}

impl FoldedSale {
    /// Returns the records that it applied.
    pub fn apply_block(&mut self, id: &SaleId, block: &[u8]) -> Vec<SaleRecord> {
        let read = self.cursor.read::<SaleRecord>(block);
        let applied = self.damage.take().map_or(read, Err).and_then(|records| {
            records.iter().try_for_each(|record| self.apply(id, record))?;
            if let (Some(1), Some(sale)) = (block.first(), &mut self.sale) {
                sale.note_format_1_block();
            }
            Ok(records)
        });
        applied.unwrap_or_else(|damage| {
            (self.sale, self.damage) = (None, Some(damage));
            Vec::new()
        })
    }

    fn apply(&mut self, id: &SaleId, record: &SaleRecord) -> Result<(), Damage> {
        match &mut self.sale {
            Some(sale) => sale.apply(record),
            None => {
                self.sale = Some(Sale::from_first(id, record).ok_or(Damage::Block { block: 1, cause: NO_BEGINNING })?)
            }
        }
        Ok(())
    }
}

impl FoldedLog {
    pub fn empty(name: LogName) -> Self {
        match name {
            LogName::Lot(key) => Self::Lot(key, Box::default()),
            LogName::Sale(id) => Self::Sale(id, Box::default()),
            LogName::Client(id) => {
                Self::Client(Folded { cursor: Cursor::default(), state: Client::new(id), damage: None }.into())
            }
            LogName::House => Self::House(Box::default()),
            LogName::Consignment(id) => Self::Consignment(
                Folded { cursor: Cursor::default(), state: Consignment::new(id), damage: None }.into(),
            ),
        }
    }

    pub fn name(&self) -> LogName {
        match self {
            Self::Lot(key, _) => LogName::Lot(key.clone()),
            Self::Sale(id, _) => LogName::Sale(id.clone()),
            Self::Client(folded) => LogName::Client(folded.state.id.clone()),
            Self::House(_) => LogName::House,
            Self::Consignment(folded) => LogName::Consignment(folded.state.id),
        }
    }

    pub fn blocks(&self) -> usize {
        match self {
            Self::Lot(_, folded) => folded.cursor.blocks,
            Self::Sale(_, folded) => folded.cursor.blocks,
            Self::Client(folded) => folded.cursor.blocks,
            Self::House(folded) => folded.cursor.blocks,
            Self::Consignment(folded) => folded.cursor.blocks,
        }
    }

    pub fn damage(&self) -> Option<&Damage> {
        match self {
            Self::Lot(_, folded) => folded.damage.as_ref(),
            Self::Sale(_, folded) => folded.damage.as_ref(),
            Self::Client(folded) => folded.damage.as_ref(),
            Self::House(folded) => folded.damage.as_ref(),
            Self::Consignment(folded) => folded.damage.as_ref(),
        }
    }

    /// A log that has lost its end still has a sound chain. A summary that was read before it shows the loss.
    pub fn check_against(&mut self, stored_summary: &[u8]) {
        match self {
            Self::Lot(_, folded) if folded.damage.is_none() => {
                let told = summary::decode::<LotSummary>(stored_summary).map_or(0, |summary| summary.view.seq);
                if told > folded.highest_seq {
                    folded.highest_seq = told;
                    folded.mark_damaged(Damage::Altered);
                }
            }
            Self::Sale(_, folded) if folded.damage.is_none() => {
                let told = summary::decode::<SaleSummary>(stored_summary).map_or(0, |summary| summary.view.seq);
                if told > folded.sale.as_ref().map_or(0, |sale| sale.view().seq) {
                    self.mark_damaged(Damage::Altered);
                }
            }
            _ => {}
        }
    }

    /// The ids of those whose details must be read, now that the log has been.
    pub fn wanted_details(&self) -> Vec<String> {
        match self {
            Self::Lot(..) | Self::Consignment(_) => Vec::new(),
            Self::Sale(_, folded) => {
                let bidders = folded.sale.iter().flat_map(|sale| sale.register().after(Paddle::ROOM));
                bidders.filter(|bidder| bidder.lacks_details()).map(|bidder| bidder.id.to_string()).collect()
            }
            Self::Client(folded) => {
                folded.state.exists().then(|| folded.state.id.to_string()).into_iter().collect::<Vec<_>>()
            }
            Self::House(folded) => folded.state.staff.keys().map(ToString::to_string).collect(),
        }
    }

    /// Someone whose details have been lost goes by their id.
    pub fn fill_in(&mut self, id: &str, details: Option<Details>) {
        let details = details.unwrap_or_else(|| Details { name: id.into(), ..Details::default() });
        match self {
            Self::Lot(..) | Self::Consignment(_) => {}
            Self::Sale(_, folded) => {
                if let Some((sale, id)) = folded.sale.as_mut().zip(id.parse::<gavel_proto::BidderId>().ok()) {
                    sale.fill_in(id.key(), details);
                }
            }
            Self::Client(folded) if folded.state.is_erased => {}
            Self::Client(folded) => folded.state.details = details,
            Self::House(folded) => {
                if let Some(member) = id.parse().ok().and_then(|id| folded.state.staff.get_mut(&id)) {
                    member.details = details;
                }
            }
        }
    }

    /// Forgets all that was read.
    pub fn mark_damaged(&mut self, damage: Damage) {
        *self = Self::empty(self.name());
        match self {
            Self::Lot(_, folded) => folded.damage = Some(damage),
            Self::Sale(_, folded) => folded.damage = Some(damage),
            Self::Client(folded) => folded.damage = Some(damage),
            Self::House(folded) => folded.damage = Some(damage),
            Self::Consignment(folded) => folded.damage = Some(damage),
        }
    }

    pub fn apply_block(&mut self, block: &[u8]) {
        match self {
            Self::Lot(_, folded) => folded.apply_block(block),
            Self::Sale(id, folded) => drop(folded.apply_block(id, block)),
            Self::Client(folded) => folded.apply_block(block, Client::apply),
            Self::House(folded) => folded.apply_block(block, House::apply),
            Self::Consignment(folded) => folded.apply_block(block, Consignment::apply),
        }
    }
}
