//! Letters to a seller: the receipts for their goods and lots, their results, and their statements.

use gavel_proto::{
    Amount, LotNumber, SaleId, catalogue::Entry, lot::LotState, notice::Recipient, stock::ConsignmentId,
};
use gavel_render::one_line;
use gavel_rules::{papers::paper, sale::Sale, stock};
use gavel_store::StoreError;
use gavel_words::{Words, say};

use super::{Pdf, Wording, Writer, layout::paragraph};
use crate::notices::{courier::Undelivered, recipients::Reader};

const LOTS_IN_A_LETTER: usize = 500;
const SELLING: &str = "/account/selling";

impl Writer<'_> {
    pub(super) async fn consignment(
        &self,
        reader: &Reader,
        sale: &SaleId,
        has_ended: bool,
        lots: &[String],
    ) -> Result<Option<Wording>, StoreError> {
        let Some(summary) = self.store.sale_summary(sale).await? else { return Ok(None) };
        let words = self.words;
        let sale = &one_line(&summary.terms.title);
        let lots = paragraph(lots.join("\n"));
        let link = self.link(say!(words, letter_goods_link), SELLING);
        Ok(Some(if has_ended {
            let opening = paragraph(say!(words, letter_results_opening, sale));
            let parts = vec![opening, lots, paragraph(say!(words, letter_results_closing)), link];
            self.letter("results", reader, say!(words, letter_results_subject, sale), parts)
        } else {
            let opening = paragraph(say!(words, letter_receipt_opening, sale));
            let parts = vec![opening, lots, paragraph(say!(words, letter_receipt_closing)), link];
            self.letter("consigned", reader, say!(words, letter_receipt_subject, sale), parts)
        }))
    }

    pub(super) async fn goods_received(
        &self,
        reader: &Reader,
        id: ConsignmentId,
        time_zone: &str,
    ) -> Result<Option<Wording>, Undelivered> {
        let consignment = self.store.consignments(&[id]).await?.remove(0).state;
        let Some((intake, seller)) = consignment.intake.as_ref().zip(reader.client.as_ref()) else { return Ok(None) };
        let receipt = stock::papers::receipt(&consignment, intake, seller, self.settings, time_zone);
        let pdf = Pdf::Printed(self.printer.print_paper(self.store, receipt).await.map_err(Undelivered::for_now)?);
        let words = self.words;
        let number = &id.to_string();
        let parts = vec![
            paragraph(say!(words, letter_goods_opening, number, count = consignment.items().len())),
            self.link(say!(words, letter_goods_link), SELLING),
        ];
        let subject = say!(words, letter_goods_subject, number, house = self.house());
        Ok(Some(Wording { pdf: Some(pdf), ..self.letter(&format!("receipt-{number}"), reader, subject, parts) }))
    }

    pub(super) async fn sale_cancelled(
        &self,
        reader: &Reader,
        sale: &SaleId,
        lot: &LotNumber,
        title: &str,
    ) -> Result<Option<Wording>, StoreError> {
        let Some(summary) = self.store.sale_summary(sale).await? else { return Ok(None) };
        let words = self.words;
        let sale = &one_line(&summary.terms.title);
        let lot = lot.as_str();
        let parts = vec![
            paragraph(say!(words, letter_fallen_through_opening, lot, title = one_line(title), sale)),
            paragraph(say!(words, letter_fallen_through_closing)),
        ];
        Ok(Some(self.letter("cancelled-sale", reader, say!(words, letter_fallen_through_subject, lot, sale), parts)))
    }

    pub(super) async fn statement(
        &self,
        reader: &Reader,
        recipient: &Recipient,
        number: &str,
    ) -> Result<Option<Wording>, Undelivered> {
        // A merge leaves statements where they were posted, which may not be the reader's log.
        let Some(holder) = recipient.client() else { return Ok(None) };
        let holder = self.store.client(holder).await?.state;
        let statement = holder.account.statements().iter().find(|it| it.number.as_deref() == Some(number));
        let Some(statement) = statement else { return Ok(None) };
        let printing = self.printer.print_paper(self.store, paper(statement, self.settings.tax_name()));
        let pdf = Pdf::Printed(printing.await.map_err(Undelivered::for_now)?);

        let words = self.words;
        let sale = &one_line(&statement.sale_title);
        let amount = statement.currency.written(statement.due().magnitude());
        let mut parts = vec![paragraph(if statement.due() < Amount::ZERO {
            say!(words, letter_statement_due_from_seller, number, sale, amount)
        } else {
            say!(words, letter_statement_due_to_seller, number, sale, amount)
        })];
        if !statement.set_off.is_zero() {
            let amount = statement.currency.written(statement.set_off);
            parts.push(paragraph(say!(words, letter_statement_set_off, amount)));
        }
        if !statement.waiting.is_empty() {
            parts.push(paragraph(say!(words, letter_statement_waiting)));
        }
        let subject = say!(words, letter_statement_subject, number, sale);
        Ok(Some(Wording { pdf: Some(pdf), ..self.letter(number, reader, subject, parts) }))
    }
}

/// A line for each of a seller's lots, with its reserve or, once the sale has ended, its result.
pub fn consigned_lots(words: &Words, sale: &Sale, entries: &[&Entry], has_ended: bool) -> Vec<String> {
    let written = |amount| sale.terms().currency.written(amount);
    let line = |entry: &&Entry| {
        let lot = entry.lot.as_str();
        let title = one_line(&entry.title);
        if !has_ended {
            return match entry.reserve {
                Some(reserve) => say!(words, letter_receipt_lot, lot, title, reserve = written(reserve)),
                None => say!(words, letter_receipt_lot_without_reserve, lot, title),
            };
        }
        match sale.closed_as(&entry.lot) {
            Some(LotState::Sold) => {
                let hammer = sale.sold(&entry.lot).map(|(_, hammer)| hammer).unwrap_or_default();
                say!(words, letter_results_sold, lot, title, price = written(hammer))
            }
            Some(LotState::Passed) => say!(words, letter_results_unsold, lot, title),
            Some(LotState::Withdrawn) => say!(words, letter_results_withdrawn, lot, title),
            _ => say!(words, letter_results_pending, lot, title),
        }
    };
    let mut lines: Vec<String> = entries.iter().take(LOTS_IN_A_LETTER).map(line).collect();
    if entries.len() > LOTS_IN_A_LETTER {
        lines.push(say!(words, letter_more_lots, count = entries.len() - LOTS_IN_A_LETTER));
    }
    lines
}
