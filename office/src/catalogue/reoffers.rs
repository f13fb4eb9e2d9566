//! Offering one sale's unsold lots in another.

use foldhash::HashSet;
use gavel_proto::{
    Code, Currency, FileHash, LotKey, LotNumber, Refusal, SaleId,
    action::Actor,
    catalogue::{Edit, Entry, EntryPatch},
    codec::to_json,
    lot::{LotState, LotSummary},
    stock::{Goods, ItemId},
};
use gavel_rules::{numbering, sale::Sale, stock::ClaimKind};
use serde::Deserialize;

use crate::{
    Error, LiveOffice, Result, capped,
    catalogue::{
        importing::{self, CatalogueChange, ImportOptions},
        offers::{self, OfferClaim},
    },
    imports::Source,
    lots,
};

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reoffer {
    from: SaleId,
    /// Without it, every lot that was passed.
    lots: Option<Vec<LotNumber>>,
    #[serde(default)]
    dry_run: bool,
}

pub async fn add(office: &LiveOffice, id: &SaleId, request: &Reoffer, by: &Actor) -> Result<CatalogueChange> {
    if request.from == *id {
        return Err(Error::invalid("from: name the earlier sale"));
    }
    if request.dry_run {
        return reoffer(office, by, id, request, None).await;
    }
    let holder = FileHash::of(to_json(&(id, &request.from, &request.lots)).as_bytes());
    let mut claim = OfferClaim::take(office, holder.to_string()).await?;
    let outcome = reoffer(office, by, id, request, Some(&mut claim)).await;
    claim.release(outcome).await
}

async fn reoffer(
    office: &LiveOffice,
    by: &Actor,
    id: &SaleId,
    request: &Reoffer,
    claim: Option<&mut OfferClaim<'_>>,
) -> Result<CatalogueChange> {
    let target = office.fresh_sale(id).await?;
    let mut unsold = unsold_lots(office, request, &target.terms().currency).await?;
    let offered_here: HashSet<LotKey> = target.reoffered_lots().into_iter().map(|(_, earlier)| earlier).collect();
    if target.terms().rehearsal {
        unsold.iter_mut().for_each(|entry| entry.items.clear());
    }
    drop(target);
    let key = |entry: &Entry| LotKey::new(&request.from, &entry.lot);
    unsold.retain(|entry| !offered_here.contains(&key(entry)));

    let objects = offers::objects(office).await?;
    let keys: Vec<LotKey> = unsold.iter().map(key).collect();
    let mut conflicts = offers::conflicts(office, &objects, &keys).await?;
    let items: Vec<ItemId> = unsold.iter().flat_map(|entry| &entry.items).copied().collect();
    if !items.is_empty() {
        let stock = office.fresh_stock(&items).await?;
        for (entry, key) in unsold.iter().zip(&keys) {
            let refusal =
                entry.items.iter().find_map(|item| stock.item(*item).check_claim(key, ClaimKind::Again).err());
            conflicts.extend(refusal.map(|refusal| (key.clone(), refusal)));
        }
    }
    // Of "every lot that was passed", those that are free still go.
    if let Some(refusal) = conflicts.values().next().filter(|_| request.lots.is_some() || conflicts.len() == keys.len())
    {
        return Err(refusal.clone().into());
    }
    // An object may have been passed twice in the earlier sale.
    let mut taken = HashSet::default();
    unsold.retain(|entry| !conflicts.contains_key(&key(entry)) && taken.insert(objects.first_lot(&key(entry)).clone()));
    let mut taken = HashSet::default();
    unsold.retain(|entry| entry.items.iter().all(|item| taken.insert(*item)));
    if let Some(claim) = claim {
        claim.confirm().await?;
    }

    let patches = move |sale: &Sale| {
        let offered: HashSet<_> = sale.catalogue().iter().map(|entry| &entry.unsold_as).collect();
        let numbers = numbering::next_numbers(sale.catalogue().order());
        unsold.iter().filter(|entry| !offered.contains(&entry.unsold_as)).cloned().zip(numbers).map(as_new).collect()
    };

    let options = ImportOptions { dry_run: request.dry_run, ..ImportOptions::of(by) };
    let mut change = importing::change(office, id, patches, &Source::default(), options).await?;
    let left_out = conflicts.into_values().map(|refusal| format!("Left out: {}.", refusal.message));
    change.warnings = capped(left_out.chain(change.warnings));
    Ok(change)
}

/// The chosen lots of the earlier sale, each with its start and reserve as they were amended.
async fn unsold_lots(office: &LiveOffice, request: &Reoffer, currency: &Currency) -> Result<Vec<Entry>> {
    let from = &request.from;
    let earlier = office.fresh_sale(from).await?;
    if earlier.terms().currency != *currency {
        let message =
            format!("sale {from} is in {}, so its amounts do not fit this one", earlier.terms().currency.code());
        return Err(Refusal::conflict(Code::WrongCurrency, message).into());
    }
    // The summaries say what was passed, since the sale hears of an after-sale a moment later.
    let summaries = lots::summaries(office, &earlier).await?;
    let passed = earlier.catalogue().iter().zip(summaries).filter_map(|(entry, summary)| {
        let LotSummary { start, reserve, .. } = summary.filter(|summary| summary.view.state == LotState::Passed)?;
        Some(Entry { start, reserve, unsold_as: Some((from.clone(), entry.lot.clone())), ..Entry::clone(entry) })
    });
    let mut passed: Vec<Entry> = passed.collect();
    if let Some(named) = &request.lots {
        let numbers: HashSet<&LotNumber> = passed.iter().map(|entry| &entry.lot).collect();
        if let Some(lot) = named.iter().find(|lot| !numbers.contains(lot)) {
            let message = format!("lot {lot} of sale {from} has not been passed");
            return Err(Refusal::conflict(Code::NotUnsold, message).into());
        }
        let named: HashSet<&LotNumber> = named.iter().collect();
        passed.retain(|entry| named.contains(&entry.lot));
    }
    Ok(passed)
}

fn as_new((entry, lot): (Entry, LotNumber)) -> EntryPatch {
    let goods = Goods::of(&entry);
    EntryPatch { seller: Edit::Set(entry.seller), unsold_as: entry.unsold_as, items: entry.items, ..goods.for_lot(lot) }
}
