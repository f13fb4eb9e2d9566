//! A sale's terms, as the house sets them.

use serde::{Deserialize, Serialize};

use crate::{
    Currency, Invalid, Money, Percent, Timestamp, catalogue::check_text, commission::Commission, sale::SaleState,
};

const SHORTEST_COUNTDOWN_MS: u64 = 500;
pub(crate) const LONGEST_INTERVAL_MS: u64 = 30 * 24 * 3_600_000;
const MOST_STEPS: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub title: String,
    pub currency: Currency,
    pub format: Format,
    #[serde(default = "milliseconds::<10_000>")]
    pub countdown_ms: u64,
    #[serde(default = "milliseconds::<3_000>")]
    pub between_lots_ms: u64,
    pub starts_at: Option<Timestamp>,
    pub first_closes_at: Option<Timestamp>,
    #[serde(default = "milliseconds::<30_000>")]
    pub stagger_ms: u64,
    #[serde(default)]
    pub increments: Increments,
    #[serde(default)]
    pub self_outbid: bool,
    #[serde(default)]
    pub premium: Vec<Tier>,
    #[serde(default)]
    pub tax: Tax,
    #[serde(default)]
    pub invoicing: Invoicing,
    #[serde(default)]
    pub commission_percent: Percent,
    /// In place of `commission_percent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission: Option<Commission>,
    /// An item that has no start gets this share of its low estimate. By default 60.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_percent: Option<Percent>,
    #[serde(default)]
    pub rehearsal: bool,
    #[serde(default = "utc")]
    pub time_zone: String,
    /// The zone is UTC because the terms said so, and not by default. Gavel sets it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub utc_is_stated: bool,
    #[serde(default)]
    pub house: House,
    /// The scale for lots that bear the artist's resale royalty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub royalty: Option<Royalty>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seller_charges: Option<SellerCharges>,
    /// A player for the sale's video, at the house's `video_service`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video_url: Option<String>,
    /// By default `confidential` in a clerked sale, and `open` in a live one. A timed sale has no book.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub book: Option<Book>,
    /// In a clerked sale: a fair warning starts a countdown, at whose end the lot closes with no hammer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fair_warning_closes: Option<bool>,
    /// In a clerked sale: the first lot is called at `starts_at`, without waiting for the clerk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts_by_itself: Option<bool>,
}

/// What becomes of a maximum that is left before its lot is called.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Book {
    /// It bids at once, and everyone sees the price.
    #[default]
    Open,
    /// It is only stored, and is decided at the call.
    Confidential,
}

/// How a sale is run: what its terms state, and the defaults for what they leave out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Conduct {
    pub book: Book,
    pub fair_warning_closes: bool,
    pub starts_by_itself: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Royalty {
    Uk,
}

/// What a seller pays besides commission.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SellerCharges {
    /// On commission, the fee and insurance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax_percent: Option<Percent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lot_fee: Option<Money>,
    /// In place of `lot_fee`, for a lot that is passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsold_fee: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insurance_percent: Option<Percent>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Timed,
    Live,
    Clerked,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"use "saleroom", "marketplace", bands as [{"from":0,"step":100}] or a ladder as {"rungs":[100,200]}"#
)]
pub enum Increments {
    Published(Published),
    Bands(Vec<Band>),
    Ladder { rungs: Vec<Money> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Published {
    Saleroom,
    Marketplace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub from: Money,
    pub step: Money,
}

/// The premium on the part of a hammer price from `from` up to the next tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    pub from: Money,
    pub percent: Percent,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "TaxAsGiven")]
pub struct Tax {
    pub scheme: TaxScheme,
    pub percent: Percent,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaxAsGiven {
    scheme: TaxScheme,
    percent: Option<Percent>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaxScheme {
    #[default]
    None,
    Premium,
    Standard,
    Margin,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Invoicing {
    #[default]
    PerLot,
    PerBuyer,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct House {
    pub name: String,
    pub address: String,
    pub tax_id: String,
    pub payment_terms: String,
}

impl Terms {
    /// The zone in which to read a time that gives no offset. UTC by default would only be a guess.
    pub fn stated_time_zone(&self) -> Option<&str> {
        stated_zone(&self.time_zone, self.utc_is_stated)
    }

    pub fn check(&self) -> Result<(), Invalid> {
        check_text("title", &self.title, 1..=300)?;
        self.currency.check()?;
        for (field, ms, least) in [
            ("countdown_ms", self.countdown_ms, SHORTEST_COUNTDOWN_MS),
            ("between_lots_ms", self.between_lots_ms, 0),
            ("stagger_ms", self.stagger_ms, 0),
        ] {
            if !(least..=LONGEST_INTERVAL_MS).contains(&ms) {
                return Err(Invalid(format!("{field}: use {least} to {LONGEST_INTERVAL_MS} milliseconds")));
            }
        }
        check_time("starts_at", self.starts_at)?;
        check_time("first_closes_at", self.first_closes_at)?;
        self.increments.check()?;
        if !self.premium.is_empty() {
            check_from_zero("premium", self.premium.iter().map(|tier| tier.from).collect())?;
        }
        if self.royalty == Some(Royalty::Uk) && self.currency.code() != "GBP" {
            return Err(Invalid("royalty: the \"uk\" scale is in pounds, so it needs the currency GBP".into()));
        }
        check_fee("seller_charges.lot_fee", self.seller_charges.and_then(|charges| charges.lot_fee))?;
        check_fee("seller_charges.unsold_fee", self.seller_charges.and_then(|charges| charges.unsold_fee))?;
        self.commission.iter().try_for_each(Commission::check)?;
        self.start_percent.into_iter().try_for_each(|percent| check_share("start_percent", percent))?;
        if jiff::tz::TimeZone::get(&self.time_zone).is_err() {
            return Err(Invalid("time_zone: use an IANA name such as \"Europe/London\"".into()));
        }
        self.video_url.iter().try_for_each(|url| check_text("video_url", url, 1..=1_000))?;
        check_text("house.name", &self.house.name, 0..=300)?;
        check_text("house.address", &self.house.address, 0..=1_000)?;
        check_text("house.tax_id", &self.house.tax_id, 0..=100)?;
        check_text("house.payment_terms", &self.house.payment_terms, 0..=4_000)
    }

    /// When the sale starts or, if it is timed, first closes.
    pub fn date(&self) -> Option<Timestamp> {
        if self.format == Format::Timed { self.first_closes_at } else { self.starts_at }
    }

    /// Opening a clerked sale writes its defaults into its terms. So one that is open and states none was opened before
    /// these terms existed, and keeps the conduct that it had, which is a live sale's.
    pub fn conduct(&self, state: SaleState) -> Conduct {
        let as_live =
            Conduct { book: self.book.unwrap_or(Book::Open), fair_warning_closes: true, starts_by_itself: true };
        let is_draft = state == SaleState::Draft;
        match self.format {
            Format::Timed => Conduct { book: Book::Open, ..as_live },
            Format::Live => as_live,
            Format::Clerked => Conduct {
                book: self.book.unwrap_or(if is_draft { Book::Confidential } else { Book::Open }),
                fair_warning_closes: self.fair_warning_closes.unwrap_or(!is_draft),
                starts_by_itself: self.starts_by_itself.unwrap_or(!is_draft),
            },
        }
    }

    /// These terms, stating each part of their conduct that their format gives a choice of.
    pub fn with_conduct_stated(&self, state: SaleState) -> Self {
        let conduct = self.conduct(state);
        let is_clerked = self.format == Format::Clerked;
        Self {
            book: (self.format != Format::Timed).then_some(conduct.book),
            fair_warning_closes: is_clerked.then_some(conduct.fair_warning_closes),
            starts_by_itself: is_clerked.then_some(conduct.starts_by_itself),
            ..self.clone()
        }
    }

    /// The first field that differs among those that bidders rely on once a sale is open.
    pub fn binding_change(&self, new: &Self) -> Option<&'static str> {
        macro_rules! first_difference {
            ($($field:ident)*) => { None$(.or((self.$field != new.$field).then_some(stringify!($field))))* };
        }
        let stated = first_difference!(
            currency format countdown_ms between_lots_ms starts_at first_closes_at stagger_ms increments self_outbid
            premium tax invoicing rehearsal royalty
        );
        let before = self.conduct(SaleState::Open);
        let after = new.conduct(SaleState::Open);
        stated
            .or((before.book != after.book).then_some("book"))
            .or((before.fair_warning_closes != after.fair_warning_closes).then_some("fair_warning_closes"))
    }
}

impl TryFrom<TaxAsGiven> for Tax {
    type Error = &'static str;

    fn try_from(TaxAsGiven { scheme, percent }: TaxAsGiven) -> Result<Self, Self::Error> {
        let percent = percent.or((scheme == TaxScheme::None).then(Percent::default));
        Ok(Self { scheme, percent: percent.ok_or("this scheme needs a percent, as \"20\"")? })
    }
}

impl Default for Increments {
    fn default() -> Self {
        Self::Published(Published::Saleroom)
    }
}

impl Increments {
    fn check(&self) -> Result<(), Invalid> {
        match self {
            Self::Published(_) => Ok(()),
            Self::Bands(bands) => {
                bands.iter().try_for_each(|band| band.step.check_bid("increments: step"))?;
                check_from_zero("increments", bands.iter().map(|band| band.from).collect())
            }
            Self::Ladder { rungs } if rungs.len() < 2 => Err(Invalid("increments: give at least two rungs".into())),
            Self::Ladder { rungs } => check_rising("increments: rungs", rungs),
        }
    }
}

pub(crate) fn check_fee(field: &str, fee: Option<Money>) -> Result<(), Invalid> {
    fee.filter(|fee| !fee.is_zero()).map_or(Ok(()), |fee| fee.check_bid(field))
}

/// Whoever writes 0.5 means half.
pub fn check_share(field: &str, percent: Percent) -> Result<(), Invalid> {
    if percent.millionths() <= Percent::WHOLE_MILLIONTHS / 100 {
        return Err(Invalid(format!("{field}: give more than 1, as 50 for half")));
    }
    Ok(())
}

pub(crate) fn check_time(field: &str, time: Option<Timestamp>) -> Result<(), Invalid> {
    if time > Some(Timestamp::LATEST) {
        return Err(Invalid(format!("{field}: use Unix milliseconds, before the year 9999")));
    }
    Ok(())
}

pub(crate) fn check_from_zero(field: &str, starts: Vec<Money>) -> Result<(), Invalid> {
    if starts.first() != Some(&Money::ZERO) {
        return Err(Invalid(format!("{field}: begin with \"from\": 0")));
    }
    check_rising(field, &starts)
}

fn check_rising(field: &str, amounts: &[Money]) -> Result<(), Invalid> {
    if amounts.len() > MOST_STEPS || !amounts.is_sorted_by(|a, b| a < b) || amounts.last() > Some(&Money::LARGEST_BID) {
        let largest = Money::LARGEST_BID.0;
        return Err(Invalid(format!("{field}: give at most {MOST_STEPS}, each above the last and at most {largest}")));
    }
    Ok(())
}

fn milliseconds<const MS: u64>() -> u64 {
    MS
}

pub fn stated_zone(time_zone: &str, utc_is_stated: bool) -> Option<&str> {
    (utc_is_stated || time_zone != utc()).then_some(time_zone)
}

/// Why a time that gives no offset cannot be read.
pub fn no_stated_zone(time: &str) -> String {
    format!(
        "{time:?} could be in any time zone, since the sale's terms name none; set their time_zone, as \"Europe/London\", \
         or add the offset from UTC, as \"2027-01-14 19:30+01:00\""
    )
}

fn utc() -> String {
    "UTC".into()
}
