//! The second step: what a notice says to one reader. The sentences that clients read are in `words/en/letters.ftl`.

mod codes;
mod layout;
mod of_sale;
mod replies;
mod sellers;
mod writer;

use std::collections::BTreeMap;

use gavel_proto::{
    Money,
    notice::{Notice, Topic},
    warning::Warning,
};
use gavel_rules::client::Client;
use gavel_words::say;

use self::layout::paragraph;
pub use self::{
    layout::{Pdf, Wording},
    sellers::consigned_lots,
    writer::Writer,
};
use super::{courier::Undelivered, recipients::Reader};

const DEBTS_IN_A_LETTER: usize = 50;

impl Writer<'_> {
    /// `None` if there is no longer anything to say.
    pub async fn write(&self, notice: &Notice, reader: &Reader) -> Result<Option<Wording>, Undelivered> {
        let client = reader.client.as_ref();
        let mut wording = match &notice.topic {
            Topic::OfSale { job, letter } => Some(self.of_sale(reader, &job.sale, letter).await?),
            Topic::SignIn { sale } => Some(self.sign_in(reader, &notice.recipient, sale.as_ref()).await?),
            Topic::ConfirmEmail => self.confirm_email(reader).await?,
            Topic::Invitation { sale } => self.invitation(reader, sale.as_ref()).await?,
            Topic::Statement { number } => self.statement(reader, &notice.recipient, number).await?,
            Topic::Consignment { sale, has_ended, lots } => self.consignment(reader, sale, *has_ended, lots).await?,
            Topic::GoodsReceived { consignment, time_zone } => {
                self.goods_received(reader, *consignment, time_zone).await?
            }
            Topic::SaleCancelled { sale, lot, title } => self.sale_cancelled(reader, sale, lot, title).await?,
            Topic::AbsenteeBids { sale, bids } => self.absentee_bids(reader, sale, bids).await?,
            Topic::EnquiryAnswered { enquiry } => self.answer(reader, enquiry).await?,
            Topic::Reminder => client.and_then(|client| self.reminder(reader, client)),
            Topic::BankChanged { .. } => client.map(|client| self.bank_changed(reader, client)),
            Topic::EmailChanged { by_client, .. } => Some(self.email_changed(reader, *by_client)),
            Topic::Test => Some(self.test(reader)),
            Topic::Warnings(warnings) => Some(self.warnings(reader, warnings)),
        };
        if let Some(wording) = &mut wording
            && notice.topic.is_optional()
        {
            self.add_opt_out(wording);
        }
        Ok(wording)
    }

    /// `None` if they have paid meanwhile. A balance from format 1 is left out until it is confirmed.
    fn reminder(&self, reader: &Reader, Client { account, .. }: &Client) -> Option<Wording> {
        let words = self.words;
        let mut lines = Vec::new();
        let mut totals = BTreeMap::<_, Money>::new();
        for debt in account.unpaid().filter(|debt| account.hold_on(Some(&debt.item)).is_none()) {
            let amount = debt.currency.written(debt.outstanding());
            lines.push(match account.number_of(&debt.item) {
                Some(number) => say!(words, letter_reminder_invoice, number, amount),
                None => say!(words, letter_reminder_other, amount),
            });
            let total = totals.entry(&debt.currency).or_default();
            *total = *total + debt.outstanding();
        }
        lines.truncate(DEBTS_IN_A_LETTER);
        let totals = totals.iter().map(|(currency, total)| currency.written(*total));
        let total = totals.reduce(|first, second| say!(words, letter_reminder_both, first, second))?;
        let parts = vec![
            paragraph(say!(words, letter_reminder_opening, total)),
            paragraph(lines.join("\n")),
            paragraph(&self.settings.payment_terms),
            self.link(say!(words, letter_reminder_link), "/account"),
            paragraph(say!(words, letter_reminder_closing)),
        ];
        Some(self.letter("reminder", reader, say!(words, letter_reminder_subject, house = self.house()), parts))
    }

    fn bank_changed(&self, reader: &Reader, Client { details, .. }: &Client) -> Wording {
        let words = self.words;
        let house = &self.house();
        let change = match &details.bank {
            Some(bank) => say!(words, letter_bank_changed_set, house, ending = bank.ending()),
            None => say!(words, letter_bank_changed_removed, house),
        };
        let parts = vec![paragraph(change), paragraph(say!(words, letter_bank_changed_closing))];
        self.letter("bank-details", reader, say!(words, letter_bank_changed_subject, house), parts)
    }

    /// It does not name the new address, since the old one may no longer be the client's.
    fn email_changed(&self, reader: &Reader, by_client: bool) -> Wording {
        let words = self.words;
        let house = &self.house();
        let change = if by_client {
            say!(words, letter_email_changed_by_client, house)
        } else {
            say!(words, letter_email_changed_by_staff, house)
        };
        let parts = vec![
            paragraph(change),
            paragraph(say!(words, letter_email_changed_effect)),
            paragraph(say!(words, letter_email_changed_closing)),
        ];
        self.letter("email-changed", reader, say!(words, letter_email_changed_subject, house), parts)
    }

    /// To staff, so it is in the office's English.
    fn test(&self, reader: &Reader) -> Wording {
        let link = self.link("Check that this link reaches the house".into(), "/");
        let parts = vec![
            paragraph("The house's mail is arriving."),
            link.or_else(|| paragraph("Letters have no links until --public-url is set.")),
        ];
        self.letter("test", reader, format!("A test letter from {}", self.house()), parts)
    }

    /// To a manager, so it is in the office's English. The first gives the subject.
    fn warnings(&self, reader: &Reader, warnings: &[Warning]) -> Wording {
        let title = warnings.first().map_or("", |warning| warning.kind.title());
        let mut parts: Vec<_> = warnings.iter().map(|warning| paragraph(&warning.message)).collect();
        parts.push(self.link("Open the office".into(), "/office"));
        parts.push(paragraph(
            "The office shows each warning until it is mended. One that stands is mailed again in a week.",
        ));
        self.letter("warning", reader, format!("Warning from Gavel: {title}"), parts)
    }
}
