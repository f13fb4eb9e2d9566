//! What goes on each public page, with its Open Graph tags and schema.org data.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use gavel_office::{SaleSnapshot, sales::unknown_sale};
use gavel_photographs::sizes::Size;
use gavel_proto::{
    LotKey, Refusal, SaleId,
    house::Settings,
    lot::LotState,
    sale::SaleState,
    terms::{Format, Terms},
};
use gavel_rules::refusals::PublicRefusal;
use gavel_store::summary::SaleSummary;
use gavel_web::drawn::{FeaturedLot, Front, Head, LotPage, SaleCard, SalePage};
use gavel_words::{Words, say};
use serde_json::{Value, json};

use super::{Subject, cards, highlights};
use crate::{app::App, appearance, error::ApiError, sale_reply::SaleReply, tokens::Caller};

/// After this long a visitor is better served by the page's scripts.
pub const PATIENCE: Duration = Duration::from_secs(5);
const LOTS_ON_A_PAGE: usize = 48;
const PAST_SALES: usize = 200;
/// Of the coming sales, and of the past ones.
const PICTURED_SALES: usize = 8;
const PICTURES_OF_A_SALE: usize = 3;
const FEATURED_LOTS: usize = 8;
const COVER_PATIENCE: Duration = Duration::from_millis(300);
const DESCRIPTION_LETTERS: usize = 300;

pub struct Drawn {
    pub head: Head,
    pub body: String,
    pub video_service: Option<String>,
}

struct Drawer<'a> {
    app: &'a Arc<App>,
    words: &'a Words,
    settings: &'a Settings,
    origin: &'a str,
}

pub async fn draw(app: &Arc<App>, words: &Words, subject: &Subject, origin: &str) -> Result<Drawn, ApiError> {
    // A house whose log is damaged still sells.
    let settings = app.house().await.map(|house| house.settings.clone()).unwrap_or_default();
    let drawer = Drawer { app, words, settings: &settings, origin };
    let (head, body) = match subject {
        Subject::Front => drawer.front().await?,
        Subject::Sale(id, page) => drawer.sale(id, *page).await?,
        Subject::Lot(key) => drawer.lot(key).await?,
        Subject::Unknown => return Err(unknown_page().into()),
    };
    let head = Head { has_colours: !appearance::stylesheet(&settings).is_empty(), ..head };
    let video_service = (!settings.video_service.is_empty()).then_some(settings.video_service);
    Ok(Drawn { head, body, video_service })
}

impl Drawer<'_> {
    async fn front(&self) -> Result<(Head, String), ApiError> {
        let mut sales = self.app.store.sale_summaries().await?;
        sales.retain(|(_, it)| it.view.state != SaleState::Draft && !it.terms.rehearsal);
        sales.sort_by_key(|(_, it)| (it.terms.date().is_none(), it.terms.date()));
        let house = self.house(sales.last().map(|(_, it)| &*it.terms));
        let (mut past, coming): (Vec<_>, Vec<_>) =
            sales.into_iter().partition(|(_, it)| it.view.state == SaleState::Ended);
        past.sort_by_key(|(_, it)| Reverse(it.terms.date()));
        past.truncate(PAST_SALES);
        let (coming, featured) = self.coming(&coming).await;
        let mut past = self.past(&past).await;
        let earlier = past.split_off(past.len().min(PICTURED_SALES));
        let logo = self.logo();
        let address = self.settings.address.clone();
        let picture = coming.iter().find_map(|sale| sale.images.first()).or(logo.as_ref());
        let head = self.head(None, house.clone(), "/", say!(self.words, front_description, house = &house), picture);
        let logo_url = logo.as_ref().map(|logo| format!("{}{logo}/{}", self.origin, Size::THUMBNAIL));
        let data =
            json!({ "@type": "Organization", "name": house, "url": head.url, "logo": logo_url, "address": address });
        let page = Front { words: self.words, house, logo, address, coming, featured, past, earlier };
        Ok((with_data(head, data), page.to_string()))
    }

    /// The sales take turns to feature a lot.
    async fn coming(&self, sales: &[(SaleId, SaleSummary)]) -> (Vec<SaleCard>, Vec<FeaturedLot>) {
        let mut sale_cards = self.sale_cards(sales);
        let mut featured = Vec::new();
        for ((id, _), card) in sales.iter().zip(&mut sale_cards).take(PICTURED_SALES) {
            // A sale that cannot be read is still listed.
            let Ok(sale) = self.app.cached_sale(id).await else { continue };
            if sale.is_draft() {
                continue;
            }
            let dearest = highlights::dearest(&sale, FEATURED_LOTS);
            let photographs = dearest.iter().filter_map(|entry| cards::photographs(entry).next());
            card.images = photographs.take(PICTURES_OF_A_SALE).collect();
            card.lot_count = Some(cards::lot_count(self.words, &sale));
            let on_offer = dearest.into_iter().filter(|entry| !sale.has_closed(&entry.lot));
            featured.extend(on_offer.map(|entry| cards::featured_lot(self.words, &sale, entry)).enumerate());
        }
        featured.sort_by_key(|(rank, _)| *rank);
        (sale_cards, featured.into_iter().map(|(_, lot)| lot).take(FEATURED_LOTS).collect())
    }

    async fn past(&self, sales: &[(SaleId, SaleSummary)]) -> Vec<SaleCard> {
        let pictured: Vec<SaleId> = sales.iter().take(PICTURED_SALES).map(|(id, _)| id.clone()).collect();
        highlights::seek_covers(self.app, &pictured, COVER_PATIENCE).await;
        let mut sale_cards = self.sale_cards(sales);
        for (id, card) in pictured.iter().zip(&mut sale_cards) {
            card.images.extend(self.app.drawings.covers.of(id));
        }
        sale_cards
    }

    fn sale_cards(&self, sales: &[(SaleId, SaleSummary)]) -> Vec<SaleCard> {
        sales.iter().map(|(id, it)| cards::sale_card(self.words, id, &it.terms, it.view.state)).collect()
    }

    async fn sale(&self, id: &SaleId, page: usize) -> Result<(Head, String), ApiError> {
        let sale = self.public(id).await?;
        let terms = sale.terms();
        let order = sale.catalogue().order();
        let shown = order.chunks(LOTS_ON_A_PAGE).nth(page - 1).ok_or_else(unknown_page)?;
        let lots: Vec<_> = shown
            .iter()
            .filter_map(|lot| Some(cards::lot_card(self.words, &sale, sale.catalogue().get(lot)?)))
            .collect();
        let path = |page| if page == 1 { format!("/sales/{id}") } else { format!("/sales/{id}?page={page}") };
        let earlier = (page > 1).then(|| path(page - 1));
        let later = (page * LOTS_ON_A_PAGE < order.len()).then(|| path(page + 1));
        let card = cards::sale_card(self.words, id, terms, sale.view().state);
        let lot_count = cards::lot_count(self.words, &sale);
        let when = card.date.as_ref().map(|date| format!(" {} {}.", date.label, date.written)).unwrap_or_default();
        let description = format!("{lot_count}.{when}");
        let picture = lots.iter().find_map(|lot| lot.images.first()).cloned().or_else(|| self.logo());
        let head = self.head(Some(terms), terms.title.clone(), &path(page), description, picture.as_ref());
        // While lots are being called the live page opens on one, and otherwise on a grid like the drawn one.
        let is_calling =
            terms.format != Format::Timed && matches!(sale.view().state, SaleState::Running | SaleState::Paused);
        let opens_on = sale.view().current.as_ref().or(sale.next_lot()).filter(|_| is_calling && page == 1);
        let opens_on = opens_on.and_then(|lot| sale.catalogue().get(lot));
        let head = Head { first_picture: opens_on.and_then(|entry| cards::photographs(entry).next()), ..head };
        let head = self.with_opening(head, &sale).await;
        let saleroom = self.saleroom(terms);
        let is_in_a_room = terms.format == Format::Clerked;
        let mode = if is_in_a_room { "MixedEventAttendanceMode" } else { "OnlineEventAttendanceMode" };
        let online = json!({ "@type": "VirtualLocation", "url": head.url });
        // An address that is not split into its parts goes in `name`, as in Google's guide to events.
        let address = saleroom.as_ref().map(|address| json!({ "@type": "PostalAddress", "name": address }));
        let room = without_nulls(json!({ "@type": "Place", "name": head.house, "address": address }));
        let data = json!({
            "@type": "SaleEvent", "name": terms.title, "url": head.url, "image": head.image, "description": head.description,
            "startDate": card.date.as_ref().map(|date| &date.moment), "eventAttendanceMode": format!("https://schema.org/{mode}"),
            "eventStatus": "https://schema.org/EventScheduled",
            "location": if is_in_a_room { json!([room, online]) } else { online },
            "organizer": { "@type": "Organization", "name": head.house, "url": format!("{}/", self.origin) },
        });
        let terms = cards::charges(self.words, terms, None, self.settings.tax_name());
        let page = SalePage { words: self.words, sale: card, saleroom, lot_count, terms, lots, earlier, later };
        Ok((with_data(head, data), page.to_string()))
    }

    async fn lot(&self, LotKey { sale: id, lot }: &LotKey) -> Result<(Head, String), ApiError> {
        let sale = self.public(id).await?;
        let terms = sale.terms();
        let entry = sale.catalogue().get(lot).ok_or_else(unknown_page)?;
        let view = self
            .app
            .store
            .lot_summaries(id, std::slice::from_ref(lot))
            .await?
            .pop()
            .and_then(|it| Some(it.summary()?.view));
        let closed_as = sale.closed_as(lot);
        let closes_at = view.and_then(|view| view.closes_at).filter(|_| terms.format == Format::Timed);
        let label = if closed_as.is_some() { say!(self.words, date_closed) } else { say!(self.words, date_closes) };
        let closes = closes_at.map(|time| cards::date(label, time, terms));
        let card = cards::lot_card(self.words, &sale, entry);
        let facts = [&card.result, &card.estimate].into_iter().flatten().map(|fact| format!("{fact}. "));
        let description = facts.collect::<String>() + entry.description.as_deref().unwrap_or(&terms.title);
        let title = say!(self.words, lot_heading, lot = lot.as_str(), title = &entry.title);
        let head = self.head(Some(terms), title, &card.path, description, card.images.first());
        let head = self.with_opening(head, &sale).await;
        let price = sale.sold(lot).map_or(view.map_or(entry.start, |view| view.ask), |(_, hammer)| hammer);
        let availability = match closed_as {
            None => "InStock",
            Some(LotState::Sold | LotState::AwaitingPaddle) => "SoldOut",
            Some(_) => "Discontinued",
        };
        let offer = json!({
            "@type": "Offer", "url": head.url, "price": terms.currency.plain(price), "priceCurrency": terms.currency,
            "availability": format!("https://schema.org/{availability}"), "availabilityEnds": closes.as_ref().map(|date| &date.moment),
        });
        let data = json!({
            "@type": "Product", "name": entry.title, "sku": format!("{id}/{lot}"), "url": head.url, "offers": without_nulls(offer),
            "description": entry.description, "category": entry.particulars.category,
            "image": card.images.iter().map(|image| format!("{}{image}/1600.jpg", self.origin)).collect::<Vec<_>>(),
        });
        let particulars = [
            (say!(self.words, fact_artist), entry.particulars.artist.clone()),
            (say!(self.words, fact_category), entry.particulars.category.clone()),
            (say!(self.words, fact_dimensions), entry.particulars.dimensions.clone()),
            (say!(self.words, fact_quantity), entry.particulars.quantity.map(|quantity| quantity.to_string())),
            (say!(self.words, fact_condition), entry.particulars.condition.clone()),
        ];
        let order = sale.catalogue().order();
        let place = sale.catalogue().place_of(lot).unwrap_or_default();
        let path_at = |place: usize| order.get(place).map(|lot| cards::lot_path(id, lot));
        let page = LotPage {
            previous: place.checked_sub(1).and_then(path_at),
            next: path_at(place + 1),
            words: self.words,
            sale: cards::sale_card(self.words, id, terms, sale.view().state),
            lot: card,
            closes,
            terms: cards::charges(self.words, terms, Some(entry), self.settings.tax_name()),
            description: entry.description.clone(),
            particulars: particulars.into_iter().filter_map(|(name, text)| Some((name, text?))).collect(),
        };
        Ok((with_data(head, data), page.to_string()))
    }

    async fn public(&self, id: &SaleId) -> Result<SaleSnapshot, ApiError> {
        let sale = self.app.fresh_sale(id).await?;
        if sale.is_draft() { Err(unknown_sale(id).into()) } else { Ok(sale) }
    }

    async fn with_opening(&self, head: Head, sale: &SaleSnapshot) -> Head {
        let opening = json!({
            "sale": SaleReply::of(sale, &Caller::Public),
            "catalogue": self.app.editions.front(sale.clone()).await,
            "tax_name": self.settings.tax_name(),
        });
        Head { opening: Some(opening), ..head }
    }

    fn head(
        &self,
        terms: Option<&Terms>,
        title: String,
        path: &str,
        description: String,
        image: Option<&String>,
    ) -> Head {
        let description =
            description.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(DESCRIPTION_LETTERS).collect();
        let url = format!("{}{path}", self.origin);
        let image = image.map(|image| format!("{}{image}/{}", self.origin, Size::PREVIEW));
        let house = self.house(terms);
        let is_hidden = terms.is_some_and(|terms| terms.rehearsal);
        Head { title, description, house, url, image, is_hidden, ..Head::default() }
    }

    fn house(&self, terms: Option<&Terms>) -> String {
        let mut names = [&self.settings.name].into_iter().chain(terms.map(|terms| &terms.house.name));
        names.find(|name| !name.trim().is_empty()).cloned().unwrap_or("Gavel".into())
    }

    /// Where a sale is held in a room, on one line.
    fn saleroom(&self, terms: &Terms) -> Option<String> {
        let address = [&terms.house.address, &self.settings.address].into_iter().find(|it| !it.trim().is_empty())?;
        let lines = address.lines().map(|line| line.trim().trim_end_matches(',')).filter(|line| !line.is_empty());
        (terms.format == Format::Clerked).then(|| lines.collect::<Vec<_>>().join(", "))
    }

    fn logo(&self) -> Option<String> {
        self.settings.logo().map(|logo| format!("/v1/photographs/{logo}/{logo}"))
    }
}

fn with_data(head: Head, mut data: Value) -> Head {
    data["@context"] = "https://schema.org".into();
    Head { data: Some(without_nulls(data)), ..head }
}

fn without_nulls(mut data: Value) -> Value {
    if let Some(fields) = data.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    data
}

fn unknown_page() -> Refusal {
    PublicRefusal::UnknownPage.into()
}
