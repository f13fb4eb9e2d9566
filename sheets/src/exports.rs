//! A sale's accounts as CSV that Excel opens properly: UTF-8 with a byte-order mark, major units, the sale's time zone.

use std::borrow::Cow;

use foldhash::HashMap;
use gavel_proto::{
    Amount, Money, Paddle, Timestamp,
    account::Paid,
    document::{Charges, DocumentKind, Line},
    lot::LotSummary,
    statement::SellerRates,
};
use gavel_rules::{
    charges,
    sale::{Document, Sale},
    settlement::Settlement,
};

/// Each with what it needs besides the sale. Payments are by the document's place in the sale's books.
#[derive(Clone, Copy)]
pub enum Export<'a> {
    /// The lots' summaries, in running order.
    Results(&'a [Option<LotSummary>]),
    Invoices(&'a HashMap<usize, Paid>),
    Bidders(&'a HashMap<usize, Paid>),
    Sellers(&'a Settlement<'a>),
}

struct ExportWriter<'a> {
    sale: &'a Sale,
    writer: csv::Writer<Vec<u8>>,
}

enum Cell<'a> {
    /// A user's, so it must never be taken for a formula.
    Text(Cow<'a, str>),
    Amount(Option<Money>),
    Signed(Amount),
    Time(Option<Timestamp>),
}

impl Export<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Results(_) => "results",
            Self::Invoices(_) => "invoices",
            Self::Bidders(_) => "bidders",
            Self::Sellers(_) => "sellers",
        }
    }

    pub fn write(self, sale: &Sale) -> Vec<u8> {
        let mut table = ExportWriter { sale, writer: crate::table::writer(true) };
        match self {
            Self::Results(summaries) => table.results(summaries),
            Self::Invoices(paid) => table.invoices(paid),
            Self::Bidders(paid) => table.bidders(paid),
            Self::Sellers(settlement) => table.sellers(settlement),
        }
        table.writer.into_inner().expect("a vector takes any row")
    }
}

impl ExportWriter<'_> {
    fn results(&mut self, summaries: &[Option<LotSummary>]) {
        self.header(
            "lot,title,seller,state,bids,reserve,paddle,buyer,hammer,premium,tax,total,invoice,currency,royalty",
        );
        let sale = self.sale;
        let terms = self.sale.terms();
        let standing =
            sale.books().documents().iter().filter(|document| document.is_invoice()).flat_map(Document::uncredited);
        let billed: HashMap<_, _> = standing.map(|Line { lot, charges, .. }| (lot, *charges)).collect();
        for (entry, summary) in sale.catalogue().iter().zip(summaries) {
            let sold = sale.sold(&entry.lot);
            let buyer = sold.and_then(|(paddle, _)| sale.register().holder(paddle));
            let is_exempt = buyer.is_some_and(|buyer| sale.register().is_tax_exempt(buyer.id.key()));
            let unbilled = || sold.map(|(_, hammer)| charges::line(entry, hammer, terms, is_exempt).charges);
            let charges = billed.get(&entry.lot).copied().or_else(unbilled);
            let amount = |part: fn(Charges) -> Money| Cell::Amount(charges.map(part));
            // The sale's own result comes first, so that a row's state and its amounts agree.
            let state = sale
                .statement_line(entry, &SellerRates::default())
                .result
                .or(summary.as_ref().map(|it| it.view.state).filter(|state| !state.is_closed()));
            self.row([
                text(entry.lot.as_str()),
                text(&entry.title),
                optional(entry.seller.as_ref()),
                text(state.map_or(if sale.is_draft() { "upcoming" } else { "open" }, |state| state.name())),
                optional(summary.as_ref().map(|it| it.view.bids)),
                Cell::Amount(summary.as_ref().map_or(entry.reserve, |it| it.reserve)),
                optional(buyer.map(|buyer| buyer.paddle)),
                optional(buyer.map(|buyer| &buyer.name)),
                amount(|it| it.hammer),
                amount(|it| it.premium),
                amount(|it| it.tax),
                amount(|it| it.total()),
                optional(sale.books().invoice_of(&entry.lot).and_then(|invoice| sale.books().number_of(invoice))),
                text(terms.currency.code()),
                amount(|it| it.royalty),
            ]);
        }
    }

    /// A credit note's amounts are negative, so that each column adds up to what the house has billed. A line that has
    /// been credited shows no payment, since that has gone elsewhere.
    fn invoices(&mut self, paid: &HashMap<usize, Paid>) {
        self.header("number,kind,status,issued_at,credits,paddle,bidder,buyer,lot,title,tax_scheme,hammer,premium,tax,tax_in_premium,total,currency,paid_at,payment_method,royalty,charges");
        let books = self.sale.books();
        let unpaid = Paid::default();
        for (index, document) in
            books.documents().iter().enumerate().filter(|(_, document)| document.rendered.is_some())
        {
            let (Document { draft, numbered, credits, .. }, paid) = (document, paid.get(&index).unwrap_or(&unpaid));
            let is_credit = draft.kind == DocumentKind::CreditNote;
            let amount = |amount: Amount| Cell::Signed(if is_credit { -amount } else { amount });
            let lots = draft.lines.iter().map(|line| {
                (
                    Some(line),
                    &line.title,
                    line.charges,
                    Amount::ZERO,
                    line.charges.tax.into(),
                    document.credited.contains(&line.lot),
                )
            });
            let extras = draft
                .extras
                .iter()
                .map(|it| (None, &it.description, Charges::default(), it.amount, it.tax, document.are_extras_credited));
            for (line, title, charges, extra, tax, is_credited) in lots.chain(extras) {
                let payment = if is_credited { None } else { paid.payment.as_ref() };
                self.row([
                    optional(numbered.as_ref().map(|it| &it.number)),
                    text(if is_credit { "credit_note" } else { "invoice" }),
                    text(document.status(paid)),
                    Cell::Time(numbered.as_ref().map(|it| it.issued_at)),
                    optional(credits.and_then(|invoice| books.number_of(invoice))),
                    optional(Some(draft.buyer.paddle)),
                    text(draft.buyer.id.as_str()),
                    text(&draft.buyer.name),
                    optional(line.map(|line| &line.lot)),
                    text(title),
                    optional(serde_json::json!(line.map(|line| line.scheme)).as_str()),
                    amount(charges.hammer.into()),
                    amount(charges.premium.into()),
                    amount(tax),
                    amount(charges.tax_in_premium.into()),
                    amount(extra + tax + charges.hammer + charges.premium + charges.royalty),
                    text(draft.currency.code()),
                    Cell::Time(payment.map(|it| it.paid_at)),
                    optional(payment.map(|it| &it.method)),
                    amount(charges.royalty.into()),
                    amount(extra),
                ]);
            }
        }
    }

    fn bidders(&mut self, paid: &HashMap<usize, Paid>) {
        self.header("id,paddle,name,email,phone,address,approved,bid_limit,invoiced,owes,currency");
        let sale = self.sale;
        let mut accounts = HashMap::<Paddle, (Amount, Amount)>::default();
        for (index, document) in sale.books().documents().iter().enumerate().filter(|(_, it)| it.rendered.is_some()) {
            let paid = paid.get(&index).cloned().unwrap_or_default();
            let account = accounts.entry(document.draft.buyer.paddle).or_default();
            let is_discount = !document.is_invoice() && document.credits.is_none();
            let discount = if is_discount { document.draft.grand_total() } else { Money::ZERO };
            *account = (
                account.0 + document.standing_total() - discount,
                account.1 + document.outstanding(&paid) - paid.excess,
            );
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
                Cell::Signed(invoiced),
                Cell::Signed(owes),
                text(sale.terms().currency.code()),
            ]);
        }
    }

    fn sellers(&mut self, settlement: &Settlement) {
        self.header("seller,lot,title,result,hammer,commission_percent,commission,due,currency,lot_fee,insurance,tax,statement,awaits_buyer");
        let sale = self.sale;
        let mut entries: Vec<_> = sale.catalogue().iter().collect();
        entries.sort_by_key(|entry| &entry.seller);
        for entry in entries {
            let line = settlement.statement_line(entry);
            self.row([
                optional(entry.seller.as_ref()),
                text(entry.lot.as_str()),
                text(&entry.title),
                optional(line.result.map(|state| state.name())),
                Cell::Amount(Some(line.hammer)),
                optional(gavel_rules::charges::flat_rate(&line)),
                Cell::Amount(Some(line.commission)),
                Cell::Signed(line.due()),
                text(sale.terms().currency.code()),
                Cell::Amount(Some(line.fee)),
                Cell::Amount(Some(line.insurance)),
                Cell::Amount(Some(line.tax)),
                optional(settlement.settled(entry).map(|it| it.number)),
                text(if settlement.awaits_its_buyer(entry) { "yes" } else { "no" }),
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
            Cell::Signed(amount) => terms.currency.plain(amount),
            Cell::Amount(Some(amount)) => terms.currency.plain(amount),
            Cell::Time(Some(time)) => time.in_zone(&terms.time_zone).strftime("%F %T").to_string(),
            Cell::Amount(None) | Cell::Time(None) => String::new(),
        });
        self.writer.write_record(written).expect("each row is as long as its header");
    }
}

/// A spreadsheet that is set to split at semicolons ignores the quotes, and begins a cell after each of these.
const CELL_BREAKS: [char; 2] = [';', '\n'];

/// Puts an apostrophe before whatever a spreadsheet would run.
pub(crate) fn guard(text: &str) -> String {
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
