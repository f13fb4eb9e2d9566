//! An entry in the journal, as JSON. Every kind has the same fields, and a payout is a refund that names a sale.

use gavel_proto::{
    Amount, Currency, LotNumber, Percent, RequestId, SaleId, Timestamp,
    journal::{self, EntryColumns, EntryDetails, EntryHeader, EntryId, Unbalanced},
};

use crate::format::convert::{FromLive, IntoLive};

stored_enums! {
    EntryKind = journal::EntryKind { Invoice, CreditNote, Payment, Refund, Reversal, Statement, Transfer, Adjustment }
    LedgerAccount = journal::LedgerAccount {
        Hammer, Premium, Charges, Commission, Fees, Insurance, Royalty(lot: LotNumber),
        Tax { basis: TaxBasis, percent: Percent, net: Amount }, Money, Transfers, BeforeUpgrade, Suspense, Expenses,
    }
    TaxBasis = journal::TaxBasis { Premium, Standard, Margin, Charges, SellerCharges, Exempt }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct JournalEntry {
    id: EntryId,
    at: Timestamp,
    date: String,
    kind: EntryKind,
    currency: Currency,
    amount: Amount,
    postings: Vec<(LedgerAccount, Amount)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sale: Option<SaleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reverses: Option<EntryId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<RequestId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bank_line: Option<String>,
}

impl JournalEntry {
    /// `None` if it lacks a field that its kind needs.
    fn take_details(&mut self) -> Option<EntryDetails> {
        let sale = self.sale.take();
        let document = self.document.take();
        let method = self.method.take();
        let reference = self.reference.take();
        let bank_line = self.bank_line.take();
        Some(match self.kind {
            EntryKind::Invoice => EntryDetails::Invoice { sale: sale?, number: document? },
            EntryKind::CreditNote => EntryDetails::CreditNote { sale: sale?, number: document? },
            EntryKind::Payment => {
                EntryDetails::Payment { method: method?, invoices: document, sale, reference, bank_line }
            }
            EntryKind::Refund => match sale {
                Some(sale) => EntryDetails::Payout { method: method?, sale, statement: document },
                None => EntryDetails::Refund { method: method? },
            },
            EntryKind::Reversal => {
                EntryDetails::Reversal { reverses: self.reverses.take()?, method, sale, document, bank_line }
            }
            EntryKind::Statement => EntryDetails::Statement { sale: sale?, number: document },
            EntryKind::Transfer => EntryDetails::Transfer { reference: reference? },
            EntryKind::Adjustment => EntryDetails::Adjustment { sale: sale? },
        })
    }
}

impl IntoLive for JournalEntry {
    type Live = journal::JournalEntry;

    fn into_live(mut self) -> Self::Live {
        let details = self.take_details();
        let Self { id, at, date, kind, currency, amount, postings, request, .. } = self;
        let details = details.unwrap_or(EntryDetails::Incomplete(kind.into_live()));
        let header = EntryHeader { id, at, date, request, currency };
        journal::JournalEntry::new(header, details, amount, postings.into_live())
            .unwrap_or_else(Unbalanced::keep_as_stored)
    }
}

impl FromLive for JournalEntry {
    fn from_live(entry: &Self::Live) -> Self {
        let EntryColumns { sale, document, method, reference, reverses, bank_line } = entry.columns();
        Self {
            id: entry.id.clone(),
            at: entry.at,
            date: entry.date.clone(),
            kind: EntryKind::from_live(&entry.kind()),
            currency: entry.currency.clone(),
            amount: entry.amount,
            postings: FromLive::from_live(&entry.postings),
            sale: sale.cloned(),
            document: document.cloned(),
            method: method.cloned(),
            reference: reference.cloned(),
            reverses: reverses.cloned(),
            request: entry.request.clone(),
            bank_line: bank_line.cloned(),
        }
    }
}
