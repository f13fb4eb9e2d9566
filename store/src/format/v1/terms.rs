//! A sale's terms, as JSON.

use gavel_proto::{Currency, Money, Percent, Timestamp, terms};

superseded_structs! {
    Terms = terms::Terms {
        title: String, currency: Currency, format: Format, countdown_ms: u64, between_lots_ms: u64,
        starts_at: Option<Timestamp>, first_closes_at: Option<Timestamp>, stagger_ms: u64, increments: Increments,
        self_outbid: bool, premium: Vec<Tier>, tax: Tax, invoicing: Invoicing, commission_percent: Percent,
        rehearsal: bool, time_zone: String, house: House,
    } + royalty + seller_charges + video_url + book + fair_warning_closes + starts_by_itself + utc_is_stated
        + commission + start_percent
}

stored_structs! {
    Band = terms::Band { from: Money, step: Money }
    Tier = terms::Tier { from: Money, percent: Percent }
    Tax = terms::Tax { scheme: TaxScheme, percent: Percent }
    House = terms::House { name: String, address: String, tax_id: String, payment_terms: String }
}

stored_enums! {
    Format = terms::Format { Timed, Live, Clerked }
    #[serde(untagged)]
    Increments = terms::Increments { Published(name: Published), Bands(bands: Vec<Band>), Ladder { rungs: Vec<Money> } }
    Published = terms::Published { Saleroom, Marketplace }
    TaxScheme = terms::TaxScheme { None, Premium, Standard, Margin }
    Invoicing = terms::Invoicing { PerLot, PerBuyer }
}
