//! Accounts: what their clients' logs hold of them, what they are sent, and what they say of each document, as JSON.

use gavel_proto::{
    Amount, ClientId, Currency, LotNumber, Money, Paddle, Percent, RequestId, SaleId, Timestamp, account,
    journal::EntryId, statement, stock::ItemId,
};
use gavel_rules::account as rules;

use super::{
    DocumentKind, House, LotState, Numbered, Payment,
    journal::{JournalEntry, LedgerAccount},
    process::Payee,
};
use crate::format::convert::Shared;

stored_structs! {
    Portion = rules::Portion { source: Item, origin: Option<Item>, currency: Currency, amount: Money }
    Statement = statement::Statement {
        number: Option<String>, seller: String, name: String, address: Option<String>, sale: SaleId, sale_title: String,
        rehearsal: bool, currency: Currency, time_zone: String, house: House, as_at: Timestamp, lots: Vec<StatementLine>,
        taken_back: Vec<StatementLine>, waiting: Vec<(LotNumber, (String, Money))>,
        #[serde(default, skip_serializing_if = "Money::is_zero")] set_off: Money,
        #[serde(skip_serializing_if = "Option::is_none")] request: Option<RequestId>,
        #[serde(skip_serializing_if = "Option::is_none")] settings: Option<PrintedSettings>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] expenses: Vec<ExpenseLine>,
    }
    ExpenseLine = statement::ExpenseLine {
        expense: RequestId, description: String, amount: Amount, tax_percent: Percent, tax: Amount,
    }
    Expense = rules::Expense {
        id: RequestId, sale: SaleId, description: String, amount: Money, tax_percent: Percent, is_cancelled: bool,
    }
    PrintedSettings = statement::PrintedSettings { tax_name: String, logo: Option<gavel_proto::FileHash> }
    StatementLine = statement::StatementLine {
        lot: LotNumber, title: String, result: Option<LotState>, buyer: Option<Paddle>, commission_percent: Percent,
        hammer: Money, commission: Money, insurance: Money, fee: Money, tax_percent: Percent, tax: Money,
        is_margin: bool, tax_in_commission: Money,
    }
    Bills = account::Bills { sale: SaleId, currency: Currency, is_held: bool, bills: Vec<Bill> }
    Bill = account::Bill {
        index: usize, kind: DocumentKind, drafted_at: Timestamp, total: Money, credits: Option<usize>,
        lots: Vec<LotNumber>, issue: Option<Issue>,
        #[serde(rename = "old_payment")] format_1_payment: Option<Format1Payment>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] items: Vec<(LotNumber, ItemId)>,
    }
    Issue = account::Issue { numbered: Numbered, date: String, postings: Vec<(LedgerAccount, Amount)> }
    Format1Payment = account::Format1Payment { amount: Money, payment: Payment, date: String }
    Paid = account::Paid { amount: Money, outstanding: Money, ahead: Money, excess: Money, payment: Option<Payment> }
}

stored_enums! {
    AccountChange = rules::AccountChange {
        Posted(entry: Shared<JournalEntry>),
        Inherited(entry: Shared<JournalEntry>),
        Owed { debt: Item, currency: Currency, amount: Money, since: Timestamp, lots: Vec<LotNumber> },
        Reduced { debt: Item, by: Item, amount: Money, lots: Vec<LotNumber> },
        Numbered { document: Item, number: String },
        Received(portion: Portion),
        Moved { #[serde(rename = "part")] portion: Portion, from: Option<Item>, to: Option<Item> },
        PaidAhead { debt: Item, amount: Money },
        Held { sale: SaleId, is_held: bool },
        Collected { sale: SaleId, lots: Vec<LotNumber>, is_collected: bool },
        Settled(statement: Shared<Statement>),
        Reminded,
        Asked { id: u64, request: u64 },
        Adopted(invoice: Item),
        HandedOver,
        Identified { entry: EntryId, line: String },
        PaidOut { entry: EntryId, payee: Payee },
        Bought { sale: SaleId, items: Vec<(LotNumber, ItemId)> },
        Incurred(expense: Expense),
        Waived(expense: RequestId),
    }
    Item = rules::Item { Entry(id: EntryId), Document(place: (SaleId, usize)) }
    AccountMessage = rules::AccountMessage {
        Bills(bills: Bills),
        Handover { from: ClientId, balances: Vec<(Currency, Amount)>, history: Vec<AccountChange> },
    }
}
