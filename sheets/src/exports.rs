//! A sale's accounts as CSV that Excel opens properly: UTF-8 with a byte-order mark, major units, the sale's time zone.

use std::borrow::Cow;

use gavel_proto::{
    Money, Paddle, Timestamp,
    document::{Charges, DocumentKind, Line},
    lot::LotSummary,
    terms::Tax,
};
use gavel_rules::{
    charges::charges,
    sale::{Document, Sale},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    Results,
    Invoices,
    Bidders,
    Sellers,
}

struct Table<'a> {
    sale: &'a Sale,
    writer: csv::Writer<Vec<u8>>,
}

enum Cell<'a> {
    /// A user's, so it must never be taken for a formula.
    Text(Cow<'a, str>),
    Amount(Option<Money>),
    Credit(Money),
    Time(Option<Timestamp>),
}

impl Export {
    pub fn name(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::Invoices => "invoices",
            Self::Bidders => "bidders",
            Self::Sellers => "sellers",
        }
    }

    /// `summaries` are the lots', in running order; only the results need them.
    pub fn write(self, sale: &Sale, summaries: &[Option<LotSummary>]) -> Vec<u8> {
        let writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer("\u{feff}".into());
        let mut table = Table { sale, writer };
        match self {
            Self::Results => table.results(summaries),
            Self::Invoices => table.invoices(),
            Self::Bidders => table.bidders(),
            Self::Sellers => table.sellers(),
        }
        table.writer.into_inner().expect("a vector takes any row")
    }
}

impl Table<'_> {
    fn results(&mut self, summaries: &[Option<LotSummary>]) {
        self.header("lot,title,seller,state,bids,reserve,paddle,buyer,hammer,premium,tax,total,invoice,currency");
        let (sale, terms) = (self.sale, self.sale.terms());
        for (entry, summary) in sale.catalogue().iter().zip(summaries) {
            let sold = sale.sold(&entry.lot);
            let tax = Tax { scheme: entry.tax_scheme.unwrap_or(terms.tax.scheme), ..terms.tax };
            let charges = sold.map(|(_, hammer)| charges(hammer, &terms.premium, tax));
            let amount = |part: fn(Charges) -> Money| Cell::Amount(charges.map(part));
            let buyer = sold.and_then(|(paddle, _)| sale.register().holder(paddle));
            // The sale's own result comes first, so that a row's state and its amounts agree.
            let state =
                sale.consignment(entry).result.or(summary.map(|it| it.view.state).filter(|state| !state.is_closed()));
            self.row([
                text(entry.lot.as_str()),
                text(&entry.title),
                optional(entry.seller.as_ref()),
                text(state.map_or(if sale.is_draft() { "upcoming" } else { "open" }, |state| state.name())),
                optional(summary.map(|it| it.view.bids)),
                Cell::Amount(summary.map_or(entry.reserve, |it| it.reserve)),
                optional(buyer.map(|buyer| buyer.paddle)),
                optional(buyer.map(|buyer| &buyer.name)),
                amount(|it| it.hammer),
                amount(|it| it.premium),
                amount(|it| it.tax),
                amount(|it| it.total()),
                optional(sale.books().invoice_of(&entry.lot).and_then(|invoice| sale.books().number_of(invoice))),
                text(terms.currency.code()),
            ]);
        }
    }

    /// A credit note's amounts are negative, so that each column adds up to what the house has billed.
    fn invoices(&mut self) {
        self.header("number,kind,status,issued_at,credits,paddle,bidder,buyer,lot,title,tax_scheme,hammer,premium,tax,tax_in_premium,total,currency,paid_at,payment_method");
        let books = self.sale.books();
        for document in books.documents().iter().filter(|document| document.rendered.is_some()) {
            let Document { draft, numbered, payment, credits, .. } = document;
            let is_credit = draft.kind == DocumentKind::CreditNote;
            let amount = |amount| if is_credit { Cell::Credit(amount) } else { Cell::Amount(Some(amount)) };
            for Line { lot, title, scheme, charges } in &draft.lines {
                self.row([
                    optional(numbered.as_ref().map(|it| &it.number)),
                    text(if is_credit { "credit_note" } else { "invoice" }),
                    text(document.status()),
                    Cell::Time(numbered.as_ref().map(|it| it.issued_at)),
                    optional(credits.and_then(|invoice| books.number_of(invoice))),
                    optional(Some(draft.buyer.paddle)),
                    text(draft.buyer.id.as_str()),
                    text(&draft.buyer.name),
                    text(lot.as_str()),
                    text(title),
                    optional(serde_json::json!(scheme).as_str()),
                    amount(charges.hammer),
                    amount(charges.premium),
                    amount(charges.tax),
                    amount(charges.tax_in_premium),
                    amount(charges.total()),
                    text(draft.currency.code()),
                    Cell::Time(payment.as_ref().map(|it| it.paid_at)),
                    optional(payment.as_ref().map(|it| &it.method)),
                ]);
            }
        }
    }

    fn bidders(&mut self) {
        self.header("id,paddle,name,email,phone,address,approved,bid_limit,invoiced,owes,currency");
        let sale = self.sale;
        let mut accounts = foldhash::HashMap::<Paddle, (Money, Money)>::default();
        for document in sale.books().documents().iter().filter(|it| it.rendered.is_some()) {
            let account = accounts.entry(document.draft.buyer.paddle).or_default();
            *account = (account.0 + document.standing_total(), account.1 + document.outstanding());
        }
        for bidder in sale.register().after(Paddle::ROOM) {
            let (invoiced, owes) = accounts.get(&bidder.paddle).copied().unwrap_or_default();
            self.row([
                text(bidder.id.as_str()),
                optional(Some(bidder.paddle)),
                text(&bidder.name),
                optional(bidder.email.as_ref()),
                optional(bidder.phone.as_ref()),
                optional(bidder.address.as_ref()),
                text(if bidder.approved { "yes" } else { "no" }),
                Cell::Amount(bidder.bid_limit),
                Cell::Amount(Some(invoiced)),
                Cell::Amount(Some(owes)),
                text(sale.terms().currency.code()),
            ]);
        }
    }

    fn sellers(&mut self) {
        self.header("seller,lot,title,result,hammer,commission_percent,commission,due,currency");
        let sale = self.sale;
        let mut entries: Vec<_> = sale.catalogue().iter().collect();
        entries.sort_by_key(|entry| &entry.seller);
        for entry in entries {
            let consignment = sale.consignment(entry);
            self.row([
                optional(entry.seller.as_ref()),
                text(entry.lot.as_str()),
                text(&entry.title),
                optional(consignment.result.map(|state| state.name())),
                Cell::Amount(Some(consignment.hammer)),
                optional(Some(consignment.commission_percent)),
                Cell::Amount(Some(consignment.commission)),
                Cell::Amount(Some(consignment.due())),
                text(sale.terms().currency.code()),
            ]);
        }
    }

    fn header(&mut self, names: &str) {
        self.writer.write_record(names.split(',')).expect("a vector takes any row");
    }

    fn row<const N: usize>(&mut self, cells: [Cell; N]) {
        let terms = self.sale.terms();
        let written = cells.map(|cell| match cell {
            Cell::Text(text) => guard(&text),
            Cell::Credit(amount) if amount > Money::ZERO => format!("-{}", terms.currency.plain(amount)),
            Cell::Credit(amount) | Cell::Amount(Some(amount)) => terms.currency.plain(amount),
            Cell::Time(Some(time)) => time.in_zone(&terms.time_zone).strftime("%F %T").to_string(),
            Cell::Amount(None) | Cell::Time(None) => String::new(),
        });
        self.writer.write_record(written).expect("each row is as long as its header");
    }
}

/// A spreadsheet that is set to split at semicolons ignores the quotes, and begins a cell after each of these.
const CELL_BREAKS: [char; 2] = [';', '\n'];

/// Puts an apostrophe before whatever a spreadsheet would run.
fn guard(text: &str) -> String {
    text.split_inclusive(CELL_BREAKS)
        .flat_map(|part| [if looks_like_a_formula(part) { "'" } else { "" }, part])
        .collect()
}

pub fn unguard(text: &str) -> String {
    let parts = text.split_inclusive(CELL_BREAKS);
    parts.map(|part| part.strip_prefix('\'').filter(|rest| looks_like_a_formula(rest)).unwrap_or(part)).collect()
}

fn looks_like_a_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

fn text(text: &str) -> Cell<'_> {
    Cell::Text(text.into())
}

fn optional(value: Option<impl ToString>) -> Cell<'static> {
    Cell::Text(value.map(|value| value.to_string()).unwrap_or_default().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_formula_can_begin_a_cell_whatever_the_separator_and_an_import_undoes_the_guard() {
        for (text, guarded) in [("=1", "'=1"), ("a;=1+1", "a;'=1+1"), ("a\n@b", "a\n'@b"), ("a; b-c;", "a; b-c;")] {
            assert_eq!((guard(text), unguard(guarded)), (guarded.into(), text.into()));
        }
    }
}
