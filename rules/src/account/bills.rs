//! Takes a sale's invoices and credit notes into an account, each exactly once.

use gavel_proto::{
    Amount, Currency, Money, SaleId,
    account::{Bill, Bills, Issue},
    document::{DocumentKind, Numbered},
    journal::EntryDetails,
};

use super::{AccountChange, AccountHandler, Item, postings};

impl AccountHandler<'_> {
    pub(super) fn take_bills(&mut self, Bills { sale, currency, is_held, bills }: Bills) {
        if is_held && !self.account.open.holds.contains_key(&sale) {
            self.record(AccountChange::Held { sale: sale.clone(), is_held });
        }
        let mut credited = Vec::new();
        let mut invoices = Vec::new();
        for mut bill in bills {
            let item = Item::Document((sale.clone(), bill.index));
            let is_new = !self.account.open.documents.contains_key(&item);
            if is_new {
                credited.extend(self.draft(&item, &sale, &currency, &bill));
            }
            if let Some(issue) = bill.issue.take()
                && self.account.number_of(&item).is_none()
            {
                self.issue(&item, &sale, &currency, &bill, issue);
            }
            if let Some(payment) = bill.format_1_payment
                && !self.account.open.adopted.contains(&item)
            {
                self.adopt_payment(&item, &currency, payment);
            }
            if is_new && bill.kind == DocumentKind::Invoice {
                if !credited.is_empty() {
                    self.pay_from(&item, |_, portion| portion.origin.as_ref().is_some_and(|it| credited.contains(it)));
                }
                invoices.push(item);
            }
        }
        self.allocate();
        for debt in invoices {
            if let Some(amount) = self.account.debt(&debt).map(|it| it.paid()).filter(|paid| !paid.is_zero()) {
                self.record(AccountChange::PaidAhead { debt, amount });
            }
        }
    }

    /// Gives the invoice that it credits.
    fn draft(&mut self, item: &Item, sale: &SaleId, currency: &Currency, bill: &Bill) -> Option<Item> {
        let currency = currency.clone();
        let credited = bill.credits.map(|index| Item::Document((sale.clone(), index)));
        if bill.kind == DocumentKind::Invoice && !bill.items.is_empty() {
            self.record(AccountChange::Bought { sale: sale.clone(), items: bill.items.clone() });
        }
        match (bill.kind, &credited) {
            (DocumentKind::Invoice, _) => self.record(AccountChange::Owed {
                debt: item.clone(),
                currency,
                amount: bill.total,
                since: bill.drafted_at,
                lots: bill.lots.clone(),
            }),
            (DocumentKind::CreditNote, Some(invoice)) => self.credit_invoice(invoice, item, currency, bill),
            (DocumentKind::CreditNote, None) => self.receive(item.clone(), Some(item.clone()), currency, bill.total),
        }
        credited
    }

    /// A credit note is never more than its invoice has left. If one were, the rest would be the client's credit.
    fn credit_invoice(&mut self, invoice: &Item, note: &Item, currency: Currency, bill: &Bill) {
        let standing = self.account.debt(invoice).map_or(Money::ZERO, |debt| debt.amount);
        let amount = bill.total.min(standing);
        self.record(AccountChange::Reduced {
            debt: invoice.clone(),
            by: note.clone(),
            amount,
            lots: bill.lots.clone(),
        });
        self.free_surplus(invoice);
        self.receive(note.clone(), Some(invoice.clone()), currency, bill.total.excess_over(standing));
    }

    fn issue(&mut self, item: &Item, sale: &SaleId, currency: &Currency, bill: &Bill, issue: Issue) {
        let Issue { numbered: Numbered { number, issued_at }, date, postings } = issue;
        let sale = sale.clone();
        let total = Amount::from(bill.total);
        let (details, amount) = match bill.kind {
            DocumentKind::Invoice => (EntryDetails::Invoice { sale, number: number.clone() }, total),
            DocumentKind::CreditNote => (EntryDetails::CreditNote { sale, number: number.clone() }, -total),
        };
        let header = self.header_dated(currency.clone(), issued_at, date);
        self.post(postings::entry(header, details, amount, postings));
        self.record(AccountChange::Numbered { document: item.clone(), number });
    }
}
