//! Changing what the house says of an item. While it is alone in a lot that is on offer, the lot changes with it.

use std::num::NonZeroUsize;

use gavel_proto::{
    Code, LotKey,
    action::Actor,
    catalogue::Edit,
    stock::{ConsignmentCommand, Goods, GoodsPatch, Handling, ItemId, checked_location},
};
use gavel_rules::{sale::Sale, stock::Stage};

use super::actions;
use crate::{
    LiveOffice, Result,
    catalogue::{
        importing::{self, ImportOptions},
        photographs::placed,
    },
    imports::Source,
};

/// How often a change is made again when another overtakes it.
const TRIES: usize = 20;

pub async fn amend(office: &LiveOffice, item: ItemId, patch: GoodsPatch, options: ImportOptions<'_>) -> Result<()> {
    let location = match patch.location.clone() {
        Edit::Set(location) => Some(checked_location(location)?),
        Edit::Keep => None,
    };
    describe(office, item, move |_| patch.clone(), options).await?;
    if let Some(location) = location
        && office.stock(&[item]).await?.item(item).location != location
    {
        let id = format!("{:016x}", rand::random::<u64>()).parse()?;
        actions::handle(office, &id, &[item], Handling::Move(location), options.by).await?;
    }
    Ok(())
}

pub async fn add_photograph(
    office: &LiveOffice,
    item: ItemId,
    added: String,
    place: Option<NonZeroUsize>,
    by: &Actor,
) -> Result<()> {
    let patch =
        move |goods: &Goods| GoodsPatch { images: Some(placed(&goods.images, &added, place)), ..GoodsPatch::default() };
    describe(office, item, patch, ImportOptions::of(by)).await
}

/// `patch` is asked again, of the newer goods, whenever another change overtakes this one.
async fn describe(
    office: &LiveOffice,
    id: ItemId,
    patch: impl Fn(&Goods) -> GoodsPatch + Clone + Send + Sync + 'static,
    options: ImportOptions<'_>,
) -> Result<()> {
    let stock = office.fresh_stock(&[id]).await?;
    let item = stock.item(id);
    patch(&item.goods).over(Some(&item.goods))?;
    if let Some(LotKey { sale, lot }) =
        item.present_offer().filter(|it| it.stage == Stage::Offered).map(|it| it.lot.clone())
    {
        let patch = patch.clone();
        let of_its_lot = move |sale: &Sale| {
            let entry = sale.catalogue().get(&lot).filter(|entry| entry.items == [id]);
            entry.map(|entry| patch(&Goods::of(entry)).for_lot(lot.clone())).into_iter().collect()
        };
        importing::change(office, &sale, of_its_lot, &Source::default(), options).await?;
    }
    for tries in 1.. {
        let stock = office.stock(&[id]).await?;
        let item = stock.item(id);
        let goods = patch(&item.goods).over(Some(&item.goods))?.into();
        let command = ConsignmentCommand::Describe { item: id, revision: item.revision, goods };
        match office.change_consignment(id.consignment, command, options.by).await {
            Err(error) if error.is_refused_as(&[Code::ItemChanged]) && tries < TRIES => {}
            outcome => return outcome,
        }
    }
    unreachable!("the last try returns")
}
