//! Decides what is asked of an account.

use gavel_proto::{
    Amount, ClientId, Code, Currency, Invalid, LotNumber, Refusal, RequestId, SaleId, Timestamp,
    account::{AccountAction, AccountCommand, Bills},
    action::Actor,
    bid::Reason,
    journal::{EntryDetails, EntryHeader, EntryId, JournalEntry, LedgerAccount},
    notice::Topic,
    process::{AccountOrder, BankLine},
};
use serde::{Deserialize, Serialize};

use super::{Account, AccountChange, Expense, payments::Received, postings};

const BANK_METHOD: &str = "bank transfer";
/// Further than this, a date is a slip, such as seconds for milliseconds.
const FURTHEST_DATE_MS: u64 = 3_653 * 24 * 3_600_000;

/// What reaches an account by its inbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountMessage {
    Bills(Bills),
    /// From a client who has been merged into this one.
    Handover {
        from: ClientId,
        balances: Vec<(Currency, Amount)>,
        history: Vec<AccountChange>,
    },
}

/// One handler's use of an account. Each change is applied at once, and a refusal makes none.
pub struct AccountHandler<'a> {
    pub(super) account: &'a mut Account,
    client: &'a ClientId,
    now: Timestamp,
    by: &'a Actor,
    pub(super) time_zone: String,
    pub(super) request: Option<RequestId>,
    pub changes: Vec<AccountChange>,
    pub notices: Vec<Topic>,
}

impl<'a> AccountHandler<'a> {
    pub fn new(account: &'a mut Account, client: &'a ClientId, now: Timestamp, by: &'a Actor) -> Self {
        Self {
            account,
            client,
            now,
            by,
            time_zone: String::new(),
            request: None,
            changes: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn command(&mut self, command: AccountCommand) -> Result<(), Refusal> {
        match command {
            AccountCommand::Post(bills) => self.take_bills(bills),
            AccountCommand::Ask { id, time_zone, action } => {
                let (key, asked) = action.fingerprint(self.by, &id);
                if let Some(&first) = self.account.open.asked.get(&key) {
                    return if first == asked { Ok(()) } else { Err(Reason::IdReused.into()) };
                }
                self.time_zone = time_zone;
                self.request = Some(id.clone());
                self.act(id, action)?;
                self.record(AccountChange::Asked { id: key, request: asked });
            }
        }
        self.allocate();
        Ok(())
    }

    pub fn carry_out(&mut self, order: AccountOrder) -> Result<(), Refusal> {
        match order {
            AccountOrder::Settle(statement) => self.settle(statement),
            AccountOrder::PayOut(payout) => self.pay_out(payout)?,
            AccountOrder::BankLine(line) => self.enter_bank_line(line)?,
        }
        self.allocate();
        Ok(())
    }

    pub fn handle_message(&mut self, message: AccountMessage) {
        match message {
            AccountMessage::Bills(bills) => self.take_bills(bills),
            AccountMessage::Handover { from, balances, history } => {
                for (currency, balance) in balances {
                    self.transfer(currency, balance, &from);
                }
                for change in history {
                    self.record(change);
                }
                self.allocate();
            }
        }
    }

    /// Empties the account. `None` if there was nothing in it.
    pub fn hand_over(&mut self, to: &ClientId) -> Option<AccountMessage> {
        if self.account.open.history.is_empty() {
            return None;
        }
        let history = self.account.open.history.clone();
        let balances: Vec<_> =
            self.account.balances.clone().into_iter().filter(|(_, it)| *it != Amount::ZERO).collect();
        for (currency, balance) in &balances {
            self.transfer(currency.clone(), -*balance, to);
        }
        self.record(AccountChange::HandedOver);
        Some(AccountMessage::Handover { from: self.client.clone(), balances, history })
    }

    fn enter_bank_line(&mut self, line: BankLine) -> Result<(), Refusal> {
        let BankLine { request, line, paid_at, time_zone, currency, amount, invoice, same_as } = line;
        self.time_zone = time_zone;
        self.request = Some(request);
        if let Some(entry) = same_as {
            return self.identify(line, &paid_at.date_in(&self.time_zone), (currency, amount), entry);
        }
        self.check_date(paid_at)?;
        self.pay(Received {
            currency: Some(currency),
            amount: Some(amount),
            method: BANK_METHOD.into(),
            invoice,
            reference: None,
            paid_at: Some(paid_at),
            bank_line: Some(line),
        })
    }

    fn check_date(&self, paid_at: Timestamp) -> Result<(), Invalid> {
        if paid_at.0.abs_diff(self.now.0) <= FURTHEST_DATE_MS {
            return Ok(());
        }
        let date = paid_at.date_in(&self.time_zone);
        Err(Invalid(format!("paid_at: {date} is over ten years from today; use Unix milliseconds")))
    }

    fn act(&mut self, id: RequestId, action: AccountAction) -> Result<(), Refusal> {
        match action {
            AccountAction::Pay { currency, amount, method, invoice, reference, paid_at } => {
                paid_at.into_iter().try_for_each(|at| self.check_date(at))?;
                let reference = reference.filter(|text| !text.trim().is_empty());
                self.pay(Received { currency, amount, method, invoice, reference, paid_at, bank_line: None })?;
            }
            AccountAction::Refund { currency, amount, method, sale: None } => self.refund(currency, amount, method)?,
            AccountAction::Refund { currency, amount, method, sale: Some(sale) } => {
                self.refund_proceeds(&sale, currency, amount, method)?
            }
            AccountAction::Reverse { entry } => self.reverse(&entry)?,
            AccountAction::Collect { sale, lots } => self.collect(sale, lots, true)?,
            AccountAction::Uncollect { sale, lots } => self.collect(sale, Some(lots), false)?,
            AccountAction::Remind {} => {
                if self.account.unpaid().all(|debt| self.account.hold_on(Some(&debt.item)).is_some()) {
                    return Err(Refusal::conflict(Code::NothingOwed, format!("client {} owes nothing", self.client)));
                }
                self.notices.push(Topic::Reminder);
                self.record(AccountChange::Reminded);
            }
            AccountAction::Expense { sale, amount, description, tax_percent } => {
                let tax_percent = tax_percent.unwrap_or_default();
                self.add_expense(Expense { id, sale, description, amount, tax_percent, is_cancelled: false })?;
            }
            AccountAction::CancelExpense { expense } => self.cancel_expense(expense)?,
            AccountAction::ConfirmBalance { sale } => self.lift_holds(sale.as_ref()),
            AccountAction::ClearBalance { sale } => {
                self.clear_held_balances(sale.as_ref());
                self.lift_holds(sale.as_ref());
            }
        }
        Ok(())
    }

    fn collect(&mut self, sale: SaleId, lots: Option<Vec<LotNumber>>, is_collected: bool) -> Result<(), Refusal> {
        let bought = self.account.purchases().filter(|(key, ..)| key.sale == sale);
        let bought: foldhash::HashMap<LotNumber, bool> = bought.map(|(key, _, at)| (key.lot, at.is_some())).collect();
        let mut lots = lots.unwrap_or_else(|| bought.keys().cloned().collect());
        if let Some(lot) = lots.iter().find(|lot| !bought.contains_key(lot)) {
            return Err(Refusal::conflict(
                Code::NotTheirLot,
                format!("lot {lot} of {sale} is on no invoice of this client's"),
            ));
        }
        if bought.is_empty() {
            return Err(Refusal::conflict(
                Code::NotTheirLot,
                format!("no lot of {sale} is on an invoice of this client's"),
            ));
        }
        lots.retain(|lot| bought[lot] != is_collected);
        lots.sort();
        self.record(AccountChange::Collected { sale, lots, is_collected });
        Ok(())
    }

    fn transfer(&mut self, currency: Currency, amount: Amount, other: &ClientId) {
        let details = EntryDetails::Transfer { reference: format!("merged with client {other}") };
        self.post(postings::entry_against(LedgerAccount::Transfers, self.header(currency, None), details, amount));
    }

    /// Of the account's next entry. Without `at`, it is dated now.
    pub(super) fn header(&self, currency: Currency, at: Option<Timestamp>) -> EntryHeader {
        let at = at.unwrap_or(self.now);
        self.header_dated(currency, at, at.date_in(&self.time_zone))
    }

    /// For an entry that a sale has dated, in its own time zone.
    pub(super) fn header_dated(&self, currency: Currency, at: Timestamp, date: String) -> EntryHeader {
        let id = EntryId { client: self.client.clone(), number: self.account.entries.len() + 1 };
        EntryHeader { id, at, date, request: self.request.clone(), currency }
    }

    pub(super) fn post(&mut self, entry: JournalEntry) {
        self.record(AccountChange::Posted(entry.into()));
    }

    pub(super) fn record(&mut self, change: AccountChange) {
        self.account.apply(&change, self.now, self.by);
        self.changes.push(change);
    }
}
