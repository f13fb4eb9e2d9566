//! The journal: every sum that anyone owes or is owed is the total of these entries, which balance and are never edited.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Amount, ClientId, Currency, Invalid, LotNumber, Percent, RequestId, SaleId, Timestamp};

/// The n-th entry in a client's account, written `CLIENT:N`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct EntryId {
    pub client: ClientId,
    /// Counted from 1.
    pub number: usize,
}

/// Only [`JournalEntry::new`] makes one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JournalEntry {
    pub id: EntryId,
    pub at: Timestamp,
    /// As `2027-01-31`. It is fixed here, so that no later setting moves an entry to another period.
    pub date: String,
    /// Of the action that made it.
    pub request: Option<RequestId>,
    pub currency: Currency,
    pub details: EntryDetails,
    /// The client's own posting.
    pub amount: Amount,
    /// The other side, which adds up to minus `amount`.
    pub postings: Vec<Posting>,
}

/// The fields of a [`JournalEntry`] that say whose it is, when it was made and in what currency.
#[derive(Debug, Clone)]
pub struct EntryHeader {
    pub id: EntryId,
    pub at: Timestamp,
    pub date: String,
    pub request: Option<RequestId>,
    pub currency: Currency,
}

/// What an entry records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryDetails {
    Invoice {
        sale: SaleId,
        number: String,
    },
    CreditNote {
        sale: SaleId,
        number: String,
    },
    Payment {
        method: String,
        /// The numbers that the payer named, with commas between.
        invoices: Option<String>,
        /// That of the first of those invoices.
        sale: Option<SaleId>,
        reference: Option<String>,
        /// The line of a bank statement that it enters.
        bank_line: Option<String>,
    },
    /// Money that staff have paid to a client by hand.
    Refund {
        method: String,
    },
    /// Money that a run has paid to a seller.
    Payout {
        method: String,
        sale: SaleId,
        /// The number of the last statement that it pays.
        statement: Option<String>,
    },
    /// Takes back a payment, a refund or a payout. It repeats their fields, so that reports show the two together.
    Reversal {
        reverses: EntryId,
        method: Option<String>,
        sale: Option<SaleId>,
        document: Option<String>,
        bank_line: Option<String>,
    },
    Statement {
        sale: SaleId,
        number: Option<String>,
    },
    /// A balance moves between clients who are merged.
    Transfer {
        /// Names the other client.
        reference: String,
    },
    /// A held balance of format 1 is cleared.
    Adjustment {
        sale: SaleId,
    },
    /// Format 2 allows an entry to lack the fields of its kind. Such an entry is read, and never made.
    Incomplete(EntryKind),
}

/// An entry's details as replies, reports and the stored form lay them out, the same for every kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct EntryColumns<'a> {
    pub sale: Option<&'a SaleId>,
    pub document: Option<&'a String>,
    pub method: Option<&'a String>,
    pub reference: Option<&'a String>,
    pub reverses: Option<&'a EntryId>,
    pub bank_line: Option<&'a String>,
}

/// An entry whose postings do not add up to minus its amount.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("entry {} does not balance", .0.id)]
pub struct Unbalanced(Box<JournalEntry>);

/// What replies and reports call an entry. A payout is a `refund` there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Invoice,
    CreditNote,
    Payment,
    Refund,
    Reversal,
    Statement,
    /// A balance moves between clients who are merged.
    Transfer,
    /// A balance from Gavel 0.1 is cleared.
    Adjustment,
}

/// A debit is positive.
pub type Posting = (LedgerAccount, Amount);

/// An account that is not a client's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LedgerAccount {
    /// Held for the sale's sellers.
    Hammer,
    Premium,
    Charges,
    Commission,
    Fees,
    Insurance,
    /// Costs that are passed on to sellers.
    Expenses,
    Royalty(LotNumber),
    /// `net` is what it was charged on, with the same sign as the posting.
    Tax {
        basis: TaxBasis,
        percent: Percent,
        net: Amount,
    },
    /// By the entry's method.
    Money,
    Transfers,
    BeforeUpgrade,
    /// What a document's lines lack of its total. Only a fault in Gavel puts anything here.
    Suspense,
}

/// A lot's tax scheme, or what else tax was charged on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaxBasis {
    Premium,
    Standard,
    /// On the premium and on the seller's charges.
    Margin,
    Charges,
    SellerCharges,
    Exempt,
}

impl JournalEntry {
    /// `amount` is the client's side, and `postings` the house's. They must cancel out.
    pub fn new(
        header: EntryHeader,
        details: EntryDetails,
        amount: Amount,
        postings: Vec<Posting>,
    ) -> Result<Self, Unbalanced> {
        let EntryHeader { id, at, date, request, currency } = header;
        let entry = Self { id, at, date, request, currency, details, amount, postings };
        if entry.imbalance() == Amount::ZERO { Ok(entry) } else { Err(Unbalanced(entry.into())) }
    }

    pub fn kind(&self) -> EntryKind {
        match self.details {
            EntryDetails::Invoice { .. } => EntryKind::Invoice,
            EntryDetails::CreditNote { .. } => EntryKind::CreditNote,
            EntryDetails::Payment { .. } => EntryKind::Payment,
            EntryDetails::Refund { .. } | EntryDetails::Payout { .. } => EntryKind::Refund,
            EntryDetails::Reversal { .. } => EntryKind::Reversal,
            EntryDetails::Statement { .. } => EntryKind::Statement,
            EntryDetails::Transfer { .. } => EntryKind::Transfer,
            EntryDetails::Adjustment { .. } => EntryKind::Adjustment,
            EntryDetails::Incomplete(kind) => kind,
        }
    }

    pub fn columns(&self) -> EntryColumns<'_> {
        let blank = EntryColumns::default();
        match &self.details {
            EntryDetails::Invoice { sale, number } | EntryDetails::CreditNote { sale, number } => {
                EntryColumns { sale: Some(sale), document: Some(number), ..blank }
            }
            EntryDetails::Payment { method, invoices, sale, reference, bank_line } => EntryColumns {
                sale: sale.as_ref(),
                document: invoices.as_ref(),
                method: Some(method),
                reference: reference.as_ref(),
                bank_line: bank_line.as_ref(),
                ..blank
            },
            EntryDetails::Refund { method } => EntryColumns { method: Some(method), ..blank },
            EntryDetails::Payout { method, sale, statement } => {
                EntryColumns { sale: Some(sale), document: statement.as_ref(), method: Some(method), ..blank }
            }
            EntryDetails::Reversal { reverses, method, sale, document, bank_line } => EntryColumns {
                sale: sale.as_ref(),
                document: document.as_ref(),
                method: method.as_ref(),
                reverses: Some(reverses),
                bank_line: bank_line.as_ref(),
                ..blank
            },
            EntryDetails::Statement { sale, number } => {
                EntryColumns { sale: Some(sale), document: number.as_ref(), ..blank }
            }
            EntryDetails::Transfer { reference } => EntryColumns { reference: Some(reference), ..blank },
            EntryDetails::Adjustment { sale } => EntryColumns { sale: Some(sale), ..blank },
            EntryDetails::Incomplete(_) => blank,
        }
    }

    fn imbalance(&self) -> Amount {
        self.amount + self.postings.iter().map(|(_, amount)| *amount).sum::<Amount>()
    }
}

impl Unbalanced {
    /// For a document, which has been issued and so cannot be refused. The journal then shows the difference.
    pub fn balance_with_suspense(self) -> JournalEntry {
        let mut entry = *self.0;
        let difference = -entry.imbalance();
        entry.postings.push((LedgerAccount::Suspense, difference));
        entry
    }

    /// For an entry that is in a log already, and so is never edited.
    pub fn keep_as_stored(self) -> JournalEntry {
        *self.0
    }
}

impl EntryKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Invoice => "invoice",
            Self::CreditNote => "credit_note",
            Self::Payment => "payment",
            Self::Refund => "refund",
            Self::Reversal => "reversal",
            Self::Statement => "statement",
            Self::Transfer => "transfer",
            Self::Adjustment => "adjustment",
        }
    }
}

impl TaxBasis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Premium => "premium",
            Self::Standard => "standard",
            Self::Margin => "margin",
            Self::Charges => "charges",
            Self::SellerCharges => "seller_charges",
            Self::Exempt => "exempt",
        }
    }
}

impl utoipa::PartialSchema for EntryId {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

impl utoipa::ToSchema for EntryId {}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.client, self.number)
    }
}

impl FromStr for EntryId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let parts = text.rsplit_once(':').and_then(|(client, number)| client.parse().ok().zip(number.parse().ok()));
        let (client, number) =
            parts.ok_or_else(|| Invalid("entry: give it as the account lists it, as \"c17:3\"".into()))?;
        Ok(Self { client, number })
    }
}

impl TryFrom<String> for EntryId {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<EntryId> for String {
    fn from(id: EntryId) -> Self {
        id.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refund(amount: i64, posted: i64) -> Result<JournalEntry, Unbalanced> {
        let header = EntryHeader {
            id: "ada:1".parse().unwrap(),
            at: Timestamp(0),
            date: "1970-01-01".into(),
            request: None,
            currency: Currency::new("GBP"),
        };
        let postings = vec![(LedgerAccount::Money, Amount(posted))];
        JournalEntry::new(header, EntryDetails::Refund { method: "card".into() }, Amount(amount), postings)
    }

    #[test]
    fn an_entry_is_made_only_if_its_two_sides_cancel_out() {
        assert!(refund(100, -100).is_ok());
        assert!(refund(100, 100).is_err());
        let mended = refund(100, -70).unwrap_err().balance_with_suspense();
        assert_eq!(mended.postings, [(LedgerAccount::Money, Amount(-70)), (LedgerAccount::Suspense, Amount(-30))]);
    }
}
