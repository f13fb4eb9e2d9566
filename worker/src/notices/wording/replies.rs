//! Letters that answer what someone has asked of the staff.

use gavel_proto::{LotNumber, Money, SaleId, enquiry::Enquiry};
use gavel_render::one_line;
use gavel_store::StoreError;
use gavel_words::say;

use super::{Wording, Writer, layout::paragraph};
use crate::notices::recipients::Reader;

impl Writer<'_> {
    pub(super) async fn absentee_bids(
        &self,
        reader: &Reader,
        id: &SaleId,
        bids: &[(LotNumber, (String, Money))],
    ) -> Result<Option<Wording>, StoreError> {
        let Some(summary) = self.store.sale_summary(id).await? else { return Ok(None) };
        let words = self.words;
        let sale = &one_line(&summary.terms.title);
        let lines = bids.iter().map(|(lot, (title, amount))| {
            let amount = summary.terms.currency.written(*amount);
            say!(words, letter_absentee_bid, lot = lot.as_str(), title = one_line(title), amount)
        });
        let parts = vec![
            paragraph(say!(words, letter_absentee_opening, sale)),
            paragraph(lines.collect::<Vec<_>>().join("\n")),
            paragraph(say!(words, letter_absentee_closing)),
        ];
        Ok(Some(self.letter("absentee-bids", reader, say!(words, letter_absentee_subject, sale), parts)))
    }

    /// It quotes nothing that the enquirer typed, since a stranger could write to anyone that way.
    pub(super) async fn answer(&self, reader: &Reader, enquiry: &str) -> Result<Option<Wording>, StoreError> {
        let Some(Enquiry { lot, answer: Some(answer), .. }) = self.store.enquiry(enquiry).await? else {
            return Ok(None);
        };
        let words = self.words;
        let mut parts = vec![paragraph(answer.text)];
        let subject = match lot {
            Some((key, title)) => {
                parts
                    .push(self.link(say!(words, letter_answer_link), &format!("/sales/{}/lots/{}", key.sale, key.lot)));
                say!(words, letter_answer_of_a_lot, lot = key.lot.as_str(), title = one_line(&title))
            }
            None => say!(words, letter_answer_of_a_valuation, house = self.house()),
        };
        Ok(Some(self.letter("answer", reader, subject, parts)))
    }
}
