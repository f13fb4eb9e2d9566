//! A client's account: their entries in the journal, and which money pays which invoice.

mod allocation;
mod bills;
mod change;
mod expenses;
mod format_1;
mod handler;
mod payments;
mod payouts;
mod portions;
pub mod postings;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use gavel_proto::{
    Amount, ClientId, Currency, LotKey, LotNumber, Money, SaleId, Timestamp,
    account::Paid,
    action::Actor,
    document::Payment,
    journal::{EntryDetails, EntryId, EntryKind, JournalEntry},
    process::Payee,
    statement::Statement,
    stock::ItemId,
};

use self::portions::{Holder, Portions};
pub use self::{
    change::{AccountChange, Item, Portion},
    expenses::Expense,
    handler::{AccountHandler, AccountMessage},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Account {
    entries: Vec<(Arc<JournalEntry>, Actor)>,
    balances: BTreeMap<Currency, Amount>,
    statements: Vec<Arc<Statement>>,
    payees: HashMap<EntryId, Payee>,
    pub reminded_at: Option<Timestamp>,
    open: OpenItems,
}

/// What passes to another client in a merge.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct OpenItems {
    /// The changes that make all the rest.
    history: Vec<AccountChange>,
    entries: HashMap<EntryId, Arc<JournalEntry>>,
    reversed: HashSet<EntryId>,
    debts: Vec<Debt>,
    places: HashMap<Item, usize>,
    /// Oldest first. Documents of one moment go as their sale's books have them, even after a merge.
    unpaid: BTreeSet<(Timestamp, Item, usize)>,
    portions: Portions,
    /// With each one's number, once it has been posted.
    documents: HashMap<Item, Option<String>>,
    by_number: HashMap<String, Vec<Item>>,
    /// The lots for which each invoice has been credited.
    credited: HashMap<Item, Vec<LotNumber>>,
    holds: BTreeMap<SaleId, bool>,
    collected: HashMap<LotKey, Timestamp>,
    asked: HashMap<u64, u64>,
    adopted: HashSet<Item>,
    /// The line of a bank statement that staff have said each of these payments is.
    identified: HashMap<EntryId, String>,
    /// The stock in the lots that they have been invoiced for.
    stock: HashMap<LotKey, BTreeSet<ItemId>>,
    expenses: Vec<Expense>,
}

/// An invoice, a refund, or whatever else the client must pay for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Debt {
    pub item: Item,
    pub currency: Currency,
    /// Less what has been credited.
    pub amount: Money,
    pub since: Timestamp,
    pub lots: Vec<LotNumber>,
    holder: Holder,
    paid: Money,
    paid_ahead: Money,
}

impl Debt {
    pub fn paid(&self) -> Money {
        self.paid
    }

    /// A debt that has just been reduced is overpaid until its surplus is freed.
    pub fn outstanding(&self) -> Money {
        self.amount.excess_over(self.paid())
    }
}

impl Account {
    /// Each with who made it.
    pub fn entries(&self) -> &[(Arc<JournalEntry>, Actor)] {
        &self.entries
    }

    /// It keeps these even after it has been merged into another.
    pub fn own_entry(&self, id: &EntryId) -> Option<&Arc<JournalEntry>> {
        let (entry, _) = self.entries.get(id.number.checked_sub(1)?)?;
        (entry.id == *id).then_some(entry)
    }

    /// Its own, or one of a client who was merged into it.
    pub fn entry(&self, id: &EntryId) -> Option<&Arc<JournalEntry>> {
        self.open.entries.get(id)
    }

    /// Of the clients who were merged into it, in no order.
    pub fn inherited<'a>(&'a self, own: &'a ClientId) -> impl Iterator<Item = &'a Arc<JournalEntry>> {
        self.open.entries.values().filter(move |entry| entry.id.client != *own)
    }

    pub fn is_reversed(&self, id: &EntryId) -> bool {
        self.open.reversed.contains(id)
    }

    /// In each currency that it has ever had.
    pub fn balances(&self) -> &BTreeMap<Currency, Amount> {
        &self.balances
    }

    pub fn statements(&self) -> &[Arc<Statement>] {
        &self.statements
    }

    /// Of one of its own entries that a run made. Format 2 kept none.
    pub fn payee(&self, entry: &EntryId) -> Option<&Payee> {
        self.payees.get(entry)
    }

    /// Oldest first.
    pub fn unpaid(&self) -> impl Iterator<Item = &Debt> {
        self.open.unpaid.iter().map(|&(.., place)| &self.open.debts[place])
    }

    /// Money that pays nothing yet, the earliest first.
    pub fn credit(&self) -> impl Iterator<Item = &Portion> {
        self.open.portions.held_by(Holder::Credit)
    }

    /// The number of an invoice or a statement.
    pub fn number_of(&self, item: &Item) -> Option<&str> {
        match item {
            Item::Document(_) => self.open.documents.get(item)?.as_deref(),
            Item::Entry(id) => match &self.entry(id)?.details {
                EntryDetails::Statement { number, .. } => number.as_deref(),
                _ => None,
            },
        }
    }

    /// The sale whose held balance an item is part of.
    pub fn hold_on<'a>(&self, item: Option<&'a Item>) -> Option<&'a SaleId> {
        item?.sale().filter(|sale| self.open.holds.get(*sale) == Some(&true))
    }

    /// Those that are not zero.
    pub fn held_balances(&self) -> BTreeMap<(SaleId, Currency), Amount> {
        let debts = self.unpaid().map(|debt| (Some(&debt.item), &debt.currency, Amount::from(debt.outstanding())));
        let credit =
            self.credit().map(|portion| (portion.origin.as_ref(), &portion.currency, -Amount::from(portion.amount)));
        let mut held = BTreeMap::<_, Amount>::new();
        for (item, currency, amount) in debts.chain(credit) {
            if let Some(sale) = self.hold_on(item) {
                *held.entry((sale.clone(), currency.clone())).or_default() += amount;
            }
        }
        held
    }

    /// What the house owes them. A held debt takes nothing from credit of other sales, and held credit counts only
    /// if nothing at all is owed against it.
    pub fn refundable(&self, currency: &Currency) -> Money {
        let credit = || self.credit().filter(|portion| portion.currency == *currency);
        let unheld: Money = credit()
            .filter(|portion| self.hold_on(portion.origin.as_ref()).is_none())
            .map(|portion| portion.amount)
            .sum();
        let owed: Money = self.unpaid().filter(|debt| debt.currency == *currency).map(Debt::outstanding).sum();
        let all: Money = credit().map(|portion| portion.amount).sum();
        unheld.max(all.excess_over(owed))
    }

    /// What this sale's statements have left them, and has not been paid out.
    pub fn proceeds(&self, sale: &SaleId) -> impl Iterator<Item = &Portion> {
        self.credit().filter(move |portion| self.is_proceeds(portion, sale))
    }

    /// Each lot on their invoices, with that invoice, and when it was collected.
    pub fn purchases(&self) -> impl Iterator<Item = (LotKey, &Debt, Option<Timestamp>)> {
        self.open.debts.iter().flat_map(move |debt| {
            debt.item.sale().into_iter().flat_map(move |sale| {
                debt.lots.iter().map(move |lot| {
                    let key = LotKey::new(sale, lot);
                    let collected_at = self.open.collected.get(&key).copied();
                    (key, debt, collected_at)
                })
            })
        })
    }

    pub fn items_in(&self, lot: &LotKey) -> impl Iterator<Item = ItemId> {
        self.open.stock.get(lot).into_iter().flatten().copied()
    }

    /// Their invoices, whether paid or not.
    pub fn invoices(&self) -> impl Iterator<Item = &Debt> {
        self.open.debts.iter().filter(|debt| debt.item.sale().is_some())
    }

    /// The debts that an entry's money pays, with how much of each.
    pub fn paid_by(&self, id: &EntryId) -> impl Iterator<Item = (&Debt, Money)> {
        let mut shares = BTreeMap::<usize, Money>::new();
        for (holder, portion) in self.open.portions.of_source(&Item::Entry(id.clone())) {
            if let Holder::Debt(place) = holder {
                let share = shares.entry(place).or_default();
                *share = *share + portion.amount;
            }
        }
        shares.into_iter().filter(|(_, paid)| !paid.is_zero()).map(|(place, paid)| (&self.open.debts[place], paid))
    }

    pub fn documents(&self) -> impl Iterator<Item = &(SaleId, usize)> {
        self.open.documents.keys().filter_map(|item| if let Item::Document(at) = item { Some(at) } else { None })
    }

    /// `None` unless the account has the document.
    pub fn paid(&self, document: &(SaleId, usize)) -> Option<Paid> {
        let item = Item::Document(document.clone());
        self.open.documents.get(&item)?;
        let excess = self.open.portions.credit_left_by(&item);
        let Some(debt) = self.debt(&item) else { return Some(Paid { excess, ..Paid::default() }) };
        let last = if debt.outstanding().is_zero() { self.payments_of(debt).next() } else { None };
        let payment = last
            .map(|entry| Payment { paid_at: entry.at, method: entry.columns().method.cloned().unwrap_or_default() });
        Some(Paid { amount: debt.paid(), outstanding: debt.outstanding(), ahead: debt.paid_ahead, excess, payment })
    }

    /// Those that have not been reversed, in no order.
    pub fn payments(&self) -> impl Iterator<Item = &Arc<JournalEntry>> {
        self.open.entries.values().filter(|entry| self.is_a_standing_payment(entry))
    }

    /// The line of a bank statement that staff have said this payment is.
    pub fn identified_line(&self, payment: &EntryId) -> Option<&String> {
        self.open.identified.get(payment)
    }

    /// The lines of bank statements for which a payment stands.
    pub fn bank_lines(&self) -> impl Iterator<Item = (&String, &EntryId)> {
        self.payments().flat_map(|payment| self.lines_of(&payment.id).map(|line| (line, &payment.id)))
    }

    /// The lines whose payment was reversed. Any of them may have been entered again, here or for another client.
    pub fn reversed_bank_lines(&self) -> impl Iterator<Item = &String> {
        self.open.reversed.iter().flat_map(|id| self.lines_of(id))
    }

    pub fn reversed_payments_of<'a>(&'a self, line: &'a String) -> impl Iterator<Item = &'a EntryId> {
        self.open.reversed.iter().filter(move |id| self.lines_of(id).any(|own| own == line))
    }

    /// The lines of bank statements that stand for an entry, or did until it was reversed.
    pub fn lines_of<'a>(&'a self, id: &EntryId) -> impl Iterator<Item = &'a String> + use<'a> {
        self.entry(id).and_then(|entry| entry.columns().bank_line).into_iter().chain(self.identified_line(id))
    }

    pub fn apply(&mut self, change: &AccountChange, at: Timestamp, by: &Actor) {
        match change {
            AccountChange::Posted(entry) => {
                *self.balances.entry(entry.currency.clone()).or_default() += entry.amount;
                self.entries.push((entry.clone(), by.clone()));
                self.open.apply(&AccountChange::Inherited(entry.clone()), at);
            }
            AccountChange::Settled(statement) => self.statements.push(statement.clone()),
            AccountChange::PaidOut { entry, payee } => _ = self.payees.insert(entry.clone(), payee.clone()),
            AccountChange::Reminded => self.reminded_at = Some(at),
            AccountChange::HandedOver => self.open = OpenItems::default(),
            change => self.open.apply(change, at),
        }
    }

    fn debt(&self, item: &Item) -> Option<&Debt> {
        self.open.places.get(item).map(|&place| &self.open.debts[place])
    }

    fn is_a_standing_payment(&self, entry: &JournalEntry) -> bool {
        entry.kind() == EntryKind::Payment && !self.is_reversed(&entry.id)
    }

    fn is_proceeds(&self, portion: &Portion, sale: &SaleId) -> bool {
        let source = self.source_of(portion).map(|entry| &entry.details);
        matches!(source, Some(EntryDetails::Statement { sale: its_sale, .. }) if its_sale == sale)
    }

    fn source_of(&self, portion: &Portion) -> Option<&Arc<JournalEntry>> {
        if let Item::Entry(id) = &portion.source { self.entry(id) } else { None }
    }

    /// The latest first.
    fn payments_of<'a>(&'a self, debt: &'a Debt) -> impl Iterator<Item = &'a Arc<JournalEntry>> {
        self.open
            .portions
            .held_by(debt.holder)
            .rev()
            .filter_map(|portion| self.source_of(portion))
            .filter(|entry| entry.kind() == EntryKind::Payment)
    }
}

impl OpenItems {
    fn apply(&mut self, change: &AccountChange, at: Timestamp) {
        match change {
            AccountChange::Inherited(entry) => {
                self.reversed.extend(entry.columns().reverses.cloned());
                self.entries.insert(entry.id.clone(), entry.clone());
            }
            AccountChange::Owed { debt, currency, amount, since, lots } => {
                self.note_document(debt);
                self.places.insert(debt.clone(), self.debts.len());
                self.debts.push(Debt {
                    item: debt.clone(),
                    currency: currency.clone(),
                    amount: *amount,
                    since: *since,
                    lots: lots.clone(),
                    holder: Holder::Debt(self.debts.len()),
                    paid: Money::ZERO,
                    paid_ahead: Money::ZERO,
                });
                self.edit(debt, |_, _| {});
            }
            AccountChange::Reduced { debt, by, amount, lots } => {
                self.note_document(by);
                self.credited.entry(debt.clone()).or_default().extend_from_slice(lots);
                let lots: HashSet<&LotNumber> = lots.iter().collect();
                self.edit(debt, |debt, _| {
                    // The handler never reduces a debt by more than it is.
                    debt.amount.take_up_to(*amount);
                    debt.lots.retain(|lot| !lots.contains(lot));
                });
            }
            AccountChange::Numbered { document, number } => {
                self.documents.insert(document.clone(), Some(number.clone()));
                self.by_number.entry(number.clone()).or_default().push(document.clone());
            }
            AccountChange::Received(portion) => {
                self.note_document(&portion.source);
                self.portions.add(Holder::Credit, portion.clone());
            }
            AccountChange::Moved { portion, from, to } => {
                match from {
                    Some(debt) => self.edit(debt, |debt, portions| {
                        debt.paid.take_up_to(portions.take(debt.holder, portion));
                    }),
                    None => _ = self.portions.take(Holder::Credit, portion),
                }
                let origin = from.clone().filter(|debt| debt.sale().is_some()).or(portion.origin.clone());
                let portion = Portion { origin, ..portion.clone() };
                match to {
                    Some(debt) => self.edit(debt, |debt, portions| {
                        debt.paid = debt.paid + portion.amount;
                        portions.add(debt.holder, portion);
                    }),
                    None => self.portions.add(Holder::Credit, portion),
                }
            }
            AccountChange::PaidAhead { debt, amount } => self.edit(debt, |debt, _| debt.paid_ahead = *amount),
            AccountChange::Held { sale, is_held } => _ = self.holds.insert(sale.clone(), *is_held),
            AccountChange::Collected { sale, lots, is_collected } => {
                for key in lots.iter().map(|lot| LotKey::new(sale, lot)) {
                    if *is_collected {
                        self.collected.insert(key, at);
                    } else {
                        self.collected.remove(&key);
                    }
                }
            }
            AccountChange::Asked { id, request } => _ = self.asked.insert(*id, *request),
            AccountChange::Adopted(invoice) => _ = self.adopted.insert(invoice.clone()),
            AccountChange::Identified { entry, line } => _ = self.identified.insert(entry.clone(), line.clone()),
            AccountChange::Bought { sale, items } => {
                for (lot, item) in items {
                    self.stock.entry(LotKey::new(sale, lot)).or_default().insert(*item);
                }
            }
            AccountChange::Incurred(expense) => self.expenses.push(expense.clone()),
            AccountChange::Waived(id) => {
                self.expenses.iter_mut().filter(|it| it.id == *id).for_each(|expense| expense.is_cancelled = true);
            }
            AccountChange::Posted(_)
            | AccountChange::Settled(_)
            | AccountChange::PaidOut { .. }
            | AccountChange::Reminded
            | AccountChange::HandedOver => {}
        }
        self.history.push(change.clone());
    }

    fn note_document(&mut self, item: &Item) {
        if item.sale().is_some() {
            self.documents.entry(item.clone()).or_default();
        }
    }

    fn edit(&mut self, item: &Item, edit: impl FnOnce(&mut Debt, &mut Portions)) {
        let Some(&place) = self.places.get(item) else { return };
        let debt = &mut self.debts[place];
        edit(debt, &mut self.portions);
        let key = (debt.since, item.clone(), place);
        if debt.outstanding().is_zero() {
            self.unpaid.remove(&key);
        } else {
            self.unpaid.insert(key);
        }
    }
}
