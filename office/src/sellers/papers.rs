//! What is printed for a seller, and the file of payouts for the bank.

use gavel_proto::{Code, Refusal, RequestId, SaleId, paper::Table, statement::Statement};
use gavel_rules::{client::Client, papers};
use gavel_sheets::table::{self, amount, optional, text};
use gavel_words::{Words, say};

use crate::{
    LiveOffice, NamedFile, Patience, Result, printing,
    sellers::{
        Sellers,
        payouts::{self, RunFile},
    },
};

/// The receipt for the lots that have this seller code.
pub async fn receipt(office: &LiveOffice, id: SaleId, code: String) -> Result<NamedFile> {
    office.until_adopted().await?;
    let all = Sellers::read(office, &id, Patience::OfAReader).await?;
    let settlement = all.settlement();
    let terms = all.sale.terms();
    let own: Vec<_> = all.sale.catalogue().iter().filter(|entry| entry.seller.as_ref() == Some(&code)).collect();
    let (_, seller) = own.first().and_then(|entry| settlement.seller_of(entry)).ok_or_else(|| unknown_seller(&code))?;
    let words = Words::english();
    let mut paper =
        printing::headed(office, &say!(words, document_consignment_title), &seller.details, Some(&id), String::new())
            .await?;
    paper.facts.extend([
        (say!(words, document_seller), code.clone()),
        (say!(words, document_date), paper.at.written_date(&paper.time_zone)),
    ]);
    let rates = settlement.rates_of(own[0]);
    let currency = &terms.currency;
    let commissions: Vec<_> = own.iter().map(|entry| all.sale.commission_of(entry, &rates)).collect();
    let scales = papers::Scales::of(commissions.iter());
    let rows = own.iter().zip(&commissions).map(|(entry, commission)| {
        vec![
            entry.lot.to_string(),
            entry.title.clone(),
            papers::estimate([entry.estimate_low, entry.estimate_high], currency),
            papers::reserve(words, entry.reserve, entry.discretion_percent, currency),
            scales.name(words, commission),
        ]
    });
    paper.tables = vec![Table::new("", papers::receipt_columns(words), 2, rows)];
    let charges = terms.seller_charges.unwrap_or_default();
    paper.notes = scales.notes(words, currency);
    paper.notes.extend(papers::notes_of_charges(
        words,
        &rates,
        charges,
        currency,
        office.house().await?.settings.tax_name(),
    ));
    paper.signature = Some(say!(words, document_consignment_signature));
    printing::print(office, &format!("{id}-{code}-receipt"), paper).await
}

/// `None` if the sale has no such statement, or `reader` is given and it is another's.
pub async fn statement(
    office: &LiveOffice,
    sale: &SaleId,
    number: &str,
    reader: Option<&Client>,
) -> Result<Option<NamedFile>> {
    let holder = office.store().statements_of(sale).await?.remove(number);
    let Some(holder) = holder.filter(|holder| reader.is_none_or(|reader| reader.ids().any(|id| id == holder))) else {
        return Ok(None);
    };
    let holder = office.store().client(&holder).await?.sound()?;
    match holder.account.statements().iter().find(|statement| statement.number.as_deref() == Some(number)) {
        Some(statement) => print(office, number, statement).await.map(Some),
        None => Ok(None),
    }
}

/// `run` is the id of the `pay_out` action.
pub async fn payouts_csv(office: &LiveOffice, sale: &SaleId, run: &RequestId) -> Result<NamedFile> {
    let RunFile { at, time_zone, rows } = payouts::file(office, sale, run).await?;
    let rows = rows.iter().map(|(payee, entry)| {
        let bank = payee.bank.as_ref();
        vec![
            text(bank.map_or(&payee.name, |bank| &bank.holder)),
            optional(bank.map(|bank| &bank.code)),
            optional(bank.map(|bank| &bank.account)),
            amount(entry.amount),
            text(entry.currency.code()),
            optional(entry.columns().document),
            text(&payee.seller_code),
        ]
    });
    let name = format!("{sale}-payouts-{}.csv", at.in_zone(&time_zone).strftime("%F-%H%M%S"));
    let contents = table::Table::new("holder,code,account,amount,currency,reference,seller", rows).csv(false);
    Ok(NamedFile { name, contents })
}

async fn print(office: &LiveOffice, name: &str, statement: &Statement) -> Result<NamedFile> {
    let paper = papers::paper(statement, office.house().await?.settings.tax_name());
    printing::print(office, name, paper).await
}

fn unknown_seller(code: &str) -> Refusal {
    Refusal::not_found(
        Code::UnknownSeller,
        format!("no lot of this sale has the seller {code:?}, or no client has that code"),
    )
}
