//! The receipt for a seller's goods, written out for printing.

use gavel_proto::{
    Currency,
    commission::Commission,
    house::Settings,
    paper::{Paper, Table},
    stock::Goods,
    terms::SellerCharges,
};
use gavel_words::{Words, say};

use super::{Consignment, Intake};
use crate::{client::Client, papers};

/// It lists the goods as they came in, under the seller's rates and the house's usual ones.
pub fn receipt(
    consignment: &Consignment,
    intake: &Intake,
    seller: &Client,
    settings: &Settings,
    time_zone: &str,
) -> Paper {
    let words = Words::english();
    let currency = &intake.currency.clone().unwrap_or_else(|| Currency::new(""));
    let rates = &seller.rates.own;
    let agreed = Commission::either(rates.commission_percent, rates.commission.as_ref()).or_else(|| {
        Commission::either(settings.usual("commission_percent"), settings.usual::<Commission>("commission").as_ref())
    });
    let own = |goods: &Goods| Commission::either(goods.commission_percent, goods.commission.as_ref());
    let commissions: Vec<_> =
        consignment.items().iter().map(|item| own(&item.as_received).or(agreed.clone())).collect();
    let scales = papers::Scales::of(commissions.iter().flatten());

    let rows = consignment.items().iter().zip(&commissions).map(|(item, commission)| {
        let Goods { title, estimate_low, estimate_high, reserve, discretion_percent, .. } = &*item.as_received;
        vec![
            item.id.to_string(),
            title.clone(),
            papers::estimate([*estimate_low, *estimate_high], currency),
            papers::reserve(words, *reserve, *discretion_percent, currency),
            commission.as_ref().map_or_else(|| say!(words, document_as_the_sale), |it| scales.name(words, it)),
        ]
    });
    let mut columns = papers::receipt_columns(words);
    columns[0] = say!(words, document_item);

    let charges: SellerCharges = settings.usual("seller_charges").unwrap_or_default();
    let mut notes = scales.notes(words, currency);
    notes.extend(papers::notes_of_charges(words, rates, charges, currency, settings.tax_name()));
    if settings.seller_payment_days > 0 {
        notes.push(say!(words, document_goods_payment, days = settings.seller_payment_days as usize));
    }
    notes.extend((!settings.seller_conditions.trim().is_empty()).then(|| settings.seller_conditions.clone()));
    Paper {
        title: say!(words, document_goods_title, number = consignment.id.to_string()),
        at: intake.at,
        time_zone: time_zone.into(),
        house: settings.letterhead(),
        name: seller.details.name.clone(),
        address: seller.details.address.clone(),
        facts: vec![
            (say!(words, document_seller), seller.id.to_string()),
            (say!(words, document_date), intake.at.written_date(time_zone)),
        ],
        tables: vec![Table::new("", columns, 2, rows)],
        notes,
        signature: Some(say!(words, document_goods_signature)),
        ..Paper::default()
    }
}
