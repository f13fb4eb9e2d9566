//! Works out what each seller of a sale is still to be given, from the sale, its buyers' payments and the statements so far.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;
use gavel_proto::{
    Amount, ClientId, LotNumber, Money, Timestamp,
    account::Paid,
    catalogue::Entry,
    client::Details,
    lot::LotState,
    statement::{ExpenseLine, SellerRates, Statement, StatementLine},
};

use crate::{account::Expense, charges::signed_share, client::Rates, sale::Sale};

/// A statement is one record, which a shard's loop writes whole. A seller who has more gets several.
pub const LOTS_IN_A_STATEMENT: usize = 2_000;

#[derive(Debug, Clone, Default)]
pub struct Seller {
    pub code: String,
    pub details: Details,
    pub rates: Rates,
    /// Of this sale, in order, with those of any client who was merged into them.
    pub statements: Vec<Arc<Statement>>,
    /// Of this sale.
    pub expenses: Vec<Expense>,
}

pub struct Settlement<'a> {
    sale: &'a Sale,
    /// By the document's place in the sale's books.
    paid: &'a HashMap<usize, Paid>,
    accounts: &'a BTreeMap<String, ClientId>,
    sellers: &'a BTreeMap<ClientId, Seller>,
    /// What statements have given for each lot, and have not taken back.
    settled: HashMap<&'a LotNumber, Vec<Settled<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Settled<'a> {
    pub seller: &'a ClientId,
    pub number: &'a str,
    pub line: &'a StatementLine,
}

impl Seller {
    /// How much of the expense their statements have charged so far.
    pub fn charged(&self, expense: &Expense) -> Amount {
        let lines = self.statements.iter().flat_map(|statement| &statement.expenses);
        lines.filter(|line| line.expense == expense.id).map(|line| line.amount).sum()
    }

    fn expenses_to_settle(&self) -> Vec<ExpenseLine> {
        let line = |expense: &Expense| {
            let owed = if expense.is_cancelled { Amount::ZERO } else { expense.amount.into() };
            let amount = owed - self.charged(expense);
            (amount != Amount::ZERO).then(|| ExpenseLine {
                expense: expense.id.clone(),
                description: expense.description.clone(),
                amount,
                tax_percent: expense.tax_percent,
                tax: signed_share(amount, expense.tax_percent),
            })
        };
        self.expenses.iter().filter_map(line).collect()
    }

    /// As a message to staff names them.
    pub fn code_and_name(&self) -> String {
        let Self { code, details, .. } = self;
        if details.name == *code { code.clone() } else { format!("{code} ({})", details.name) }
    }
}

impl<'a> Settlement<'a> {
    /// `accounts` has the account of each seller's code. `sellers` also has any who had a statement and have no lot now.
    pub fn new(
        sale: &'a Sale,
        paid: &'a HashMap<usize, Paid>,
        accounts: &'a BTreeMap<String, ClientId>,
        sellers: &'a BTreeMap<ClientId, Seller>,
    ) -> Self {
        let mut settled = HashMap::<_, Vec<Settled>>::default();
        for (seller, Seller { statements, .. }) in sellers {
            for statement in statements {
                for back in &statement.taken_back {
                    let given = settled.entry(&back.lot).or_default();
                    if let Some(place) = given.iter().position(|it| it.seller == seller && it.line == back) {
                        given.remove(place);
                    }
                }
                let number = statement.number.as_deref().unwrap_or_default();
                for line in &statement.lots {
                    settled.entry(&line.lot).or_default().push(Settled { seller, number, line });
                }
            }
        }
        Self { sale, paid, accounts, sellers, settled }
    }

    pub fn seller_of(&self, entry: &Entry) -> Option<(&'a ClientId, &'a Seller)> {
        self.sellers.get_key_value(self.accounts.get(entry.seller.as_ref()?)?)
    }

    /// The statement that settled the lot as it now stands.
    pub fn settled(&self, entry: &Entry) -> Option<Settled<'a>> {
        let present = self.present(entry);
        let seller = self.seller_of(entry)?.0;
        self.settled
            .get(&entry.lot)?
            .iter()
            .find(|it| it.seller == seller && has_same_result(it.line, &present))
            .copied()
    }

    pub fn is_settled(&self, entry: &Entry) -> bool {
        self.settled(entry).is_some()
            || self.of_format_1(entry).is_some_and(|old| has_same_result(&old, &self.present(entry)))
    }

    /// As it was settled, or else at today's rates.
    pub fn statement_line(&self, entry: &Entry) -> StatementLine {
        if let Some(settled) = self.settled(entry) {
            return settled.line.clone();
        }
        let present = self.present(entry);
        self.of_format_1(entry).filter(|old| has_same_result(old, &present)).unwrap_or(present)
    }

    pub fn awaits_its_buyer(&self, entry: &Entry) -> bool {
        self.is_unpaid(entry) && !self.is_settled(entry)
    }

    /// It is sold, and not paid for in full.
    pub fn is_unpaid(&self, entry: &Entry) -> bool {
        self.sale.sold(&entry.lot).is_some() && !self.sale.is_paid_for(&entry.lot, self.paid)
    }

    /// The next statement of each seller who has anything to be given or taken back. None has its number yet.
    pub fn statements(&self, as_at: Timestamp) -> BTreeMap<ClientId, Statement> {
        let mut all: BTreeMap<ClientId, Statement> =
            self.sellers.iter().map(|(id, seller)| (id.clone(), self.blank(seller, as_at))).collect();
        let mut still_selling = BTreeSet::new();
        for entry in self.sale.catalogue().iter() {
            let present = self.present(entry);
            let own_seller = self.seller_of(entry).map(|(id, _)| id);
            let taken_back = self.to_take_back(entry, &present);
            let is_full = |id: &ClientId| all[id].lots.len() + all[id].taken_back.len() >= LOTS_IN_A_STATEMENT;
            if own_seller.into_iter().chain(taken_back.iter().map(|(seller, _)| *seller)).any(is_full) {
                continue;
            }
            for (seller, line) in taken_back {
                all.get_mut(seller).expect("each seller has one").taken_back.push(line);
            }
            let Some(statement) = own_seller.and_then(|id| all.get_mut(id)) else { continue };
            if self.awaits_its_buyer(entry) {
                still_selling.extend(own_seller);
                statement.waiting.push((present.lot, (present.title, present.hammer)));
            } else if matches!(present.result, None | Some(LotState::AwaitingPaddle)) {
                still_selling.extend(own_seller);
            } else if !self.is_settled(entry) {
                statement.lots.push(present);
            }
        }
        // An expense waits for proceeds that are still to come, rather than put its seller in debt.
        all.retain(|seller, Statement { lots, taken_back, expenses, .. }| {
            !lots.is_empty() || !taken_back.is_empty() || !(expenses.is_empty() || still_selling.contains(seller))
        });
        for statement in all.values_mut() {
            statement.waiting.truncate(LOTS_IN_A_STATEMENT);
        }
        all
    }

    /// Why a run leaves each of these sellers out.
    pub fn reasons_not_to_pay(&self, now: Timestamp) -> BTreeMap<ClientId, String> {
        let mut reasons = BTreeMap::new();
        for (account, seller) in self.sellers {
            let reason = match seller.details.bank.as_ref().map(|bank| bank.check()) {
                _ if self.sale.terms().rehearsal => continue,
                Some(Ok(())) => continue,
                Some(Err(fault)) => format!("their bank details cannot be right ({fault}); correct them"),
                None => "they have no bank details; add them, or record another way of paying as a refund".into(),
            };
            reasons.insert(account.clone(), reason);
        }
        for entry in self.sale.catalogue().iter().filter(|entry| self.is_unpaid(entry)) {
            if let Some(settled) = self.settled(entry) {
                let reason = format!("the buyer of lot {} owes for it again; wait, or record a refund", entry.lot);
                reasons.insert(settled.seller.clone(), reason);
            }
        }
        for (account, next) in self.statements(now) {
            if let Some(corrected) = next.taken_back.first() {
                reasons.insert(account, format!("lot {} has been corrected; settle again first", corrected.lot));
            }
        }
        reasons
    }

    /// What sellers have been given for the lot and is no longer right, with who was given it.
    fn to_take_back(&self, entry: &Entry, present: &StatementLine) -> Vec<(&'a ClientId, StatementLine)> {
        let own_seller = self.seller_of(entry).map(|(id, _)| id);
        let kept = self.settled(entry);
        let is_kept = |given: &Settled| kept.is_some_and(|kept| std::ptr::eq(kept.line, given.line));
        let given = self.settled.get(&entry.lot).into_iter().flatten();
        let mut wrong: Vec<_> =
            given.filter(|given| !is_kept(given)).map(|given| (given.seller, given.line.clone())).collect();
        let of_format_1 = self.of_format_1(entry).filter(|old| !has_same_result(old, present));
        wrong.extend(own_seller.zip(of_format_1));
        if self.awaits_its_buyer(entry) {
            // The fee for an unsold lot stands until its after-sale is paid for.
            wrong.retain(|(seller, line)| Some(*seller) != own_seller || line.buyer.is_some());
        }
        wrong
    }

    /// As it would be settled today.
    fn present(&self, entry: &Entry) -> StatementLine {
        self.sale.statement_line(entry, &self.rates_of(entry))
    }

    pub fn rates_of(&self, entry: &Entry) -> SellerRates {
        let seller = self.seller_of(entry).zip(entry.seller.as_ref());
        seller.map(|((_, seller), code)| seller.rates.of(self.sale.id(), code)).unwrap_or_default()
    }

    /// Until a statement has touched the lot.
    fn of_format_1(&self, entry: &Entry) -> Option<StatementLine> {
        if self.settled.contains_key(&entry.lot) { None } else { self.sale.settled_in_format_1(entry) }
    }

    fn blank(&self, seller: &Seller, as_at: Timestamp) -> Statement {
        let terms = self.sale.terms();
        Statement {
            number: None,
            seller: seller.code.clone(),
            name: seller.details.name.clone(),
            address: seller.details.address.clone(),
            sale: self.sale.id().clone(),
            sale_title: terms.title.clone(),
            rehearsal: terms.rehearsal,
            currency: terms.currency.clone(),
            time_zone: terms.time_zone.clone(),
            house: terms.house.clone(),
            as_at,
            lots: Vec::new(),
            taken_back: Vec::new(),
            waiting: Vec::new(),
            expenses: seller.expenses_to_settle(),
            set_off: Money::ZERO,
            request: None,
            settings: None,
        }
    }
}

/// A change of rate or title reopens nothing that is settled.
fn has_same_result(a: &StatementLine, b: &StatementLine) -> bool {
    a.result == b.result && a.buyer == b.buyer && a.hammer == b.hammer
}
