//! What a commit writes beside the logs for clients, accounts, staff and mail. A restore writes the same, from the same functions.

use std::collections::BTreeSet;

use gavel_proto::{
    BidderId, ClientId, SaleId, access::Revocation, client::Details, journal::EntryId, notice::Notice,
    statement::Statement, stock::ConsignmentId,
};
use gavel_rules::{
    account::AccountChange,
    client::{Client, Lookup},
};

use crate::{
    LogName,
    accounts::reversal_field,
    format::Queued,
    keys,
    notices::{Lane, QueuedNotice},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Write {
    Field {
        hash: String,
        field: String,
        value: String,
    },
    Member {
        set: String,
        member: String,
        is_in: bool,
    },
    /// Scored by the next value of a counter, so that a reader can ask for what is new.
    Latest {
        sorted_set: &'static str,
        counter: &'static str,
        member: String,
    },
}

impl Write {
    pub fn details(log: &LogName, id: &str, details: &Details) -> Self {
        Self::Field { hash: log.details_key(), field: id.into(), value: details.to_stored() }
    }

    pub fn place(sale: &SaleId, bidder: &BidderId, client: &ClientId) -> Self {
        Self::Field { hash: keys::places(sale), field: bidder.to_string(), value: client.to_string() }
    }

    pub fn lookup(lookup: &Lookup, client: &ClientId, is_in: bool) -> Self {
        Self::Member { set: keys::lookup(lookup), member: client.to_string(), is_in }
    }

    pub fn failed_mail(sale: &SaleId, has_any: bool) -> Self {
        Self::Member { set: keys::FAILED_MAIL.into(), member: sale.to_string(), is_in: has_any }
    }

    pub fn client_changed(client: &ClientId) -> Self {
        Self::Latest { sorted_set: keys::CLIENTS, counter: "clients", member: client.to_string() }
    }

    pub fn consignment_changed(consignment: ConsignmentId) -> Self {
        Self::Latest { sorted_set: keys::CONSIGNMENTS, counter: "consignments", member: consignment.to_string() }
    }

    /// It counts as a change to the sales, since a gateway says how far it has applied those.
    pub fn revocation(revocation: &Revocation) -> Self {
        Self::Latest { sorted_set: keys::REVOCATIONS, counter: "sales", member: keys::revocation(revocation) }
    }

    /// Its score is far below the time, so it is due at once and in its turn.
    pub fn notice(notice: &Notice) -> [Self; 2] {
        let value = QueuedNotice::new(notice.clone()).to_stored();
        [
            Self::Field { hash: keys::NOTICES.into(), field: notice.id.clone(), value },
            Self::Latest { sorted_set: Lane::first_of(notice).key(), counter: "notices", member: notice.id.clone() },
        ]
    }

    /// For an account that has just had these changes.
    pub fn account(client: &Client, changes: &[AccountChange]) -> Vec<Self> {
        let documents: BTreeSet<_> = changes.iter().flat_map(AccountChange::documents).collect();
        let mut writes: Vec<Self> = documents.into_iter().filter_map(|document| Self::paid(client, document)).collect();
        for change in changes {
            match change {
                AccountChange::Settled(statement) => writes.push(Self::statement(client, statement)),
                AccountChange::Posted(entry) => match entry.columns().reverses {
                    Some(payment) => {
                        writes.extend(client.account.lines_of(payment).map(|line| Self::bank_line(line, None)))
                    }
                    None => writes.extend(entry.columns().bank_line.map(|line| Self::bank_line(line, Some(&entry.id)))),
                },
                // A merge repeats this change, even for a payment whose line has since been entered afresh.
                AccountChange::Identified { entry, line } if !client.account.is_reversed(entry) => {
                    writes.push(Self::bank_line(line, Some(entry)))
                }
                _ => {}
            }
        }
        writes
    }

    pub(crate) fn whole_account(client: &Client) -> Vec<Self> {
        let paid = client.account.documents().filter_map(|document| Self::paid(client, document));
        let statements = client.account.statements().iter().map(|statement| Self::statement(client, statement));
        let standing = client.account.bank_lines().map(|(line, id)| Self::bank_line(line, Some(id)));
        // Under a field of its own, since accounts are restored in any order, and another may hold the line now.
        let reversed = client.account.reversed_bank_lines().map(|line| Self::bank_line(&reversal_field(line), None));
        paid.chain(statements).chain(standing).chain(reversed).collect()
    }

    fn paid(client: &Client, document @ (sale, index): &(SaleId, usize)) -> Option<Self> {
        let value = client.account.paid(document)?.to_stored();
        Some(Self::Field { hash: keys::paid(sale), field: index.to_string(), value })
    }

    fn statement(client: &Client, statement: &Statement) -> Self {
        let field = statement.number.clone().unwrap_or_default();
        Self::Field { hash: keys::statements(&statement.sale), field, value: client.id.to_string() }
    }

    fn bank_line(line: &str, payment: Option<&EntryId>) -> Self {
        let value = payment.map(ToString::to_string).unwrap_or_default();
        Self::Field { hash: keys::BANK_LINES.into(), field: line.into(), value }
    }

    pub fn is_revocation(&self) -> bool {
        matches!(self, Self::Latest { sorted_set: keys::REVOCATIONS, .. })
    }
}
