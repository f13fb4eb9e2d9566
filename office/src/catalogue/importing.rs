//! Importing lots. The change is planned away from the loop, sent to the sale's owner in slices, and adopted by one
//! commit, so it is all or nothing and holds up no bid.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use foldhash::HashSet;
use gavel_proto::{
    Code, LotNumber, Percent, SaleId,
    action::Actor,
    catalogue::{Edit, Entry, EntryPatch},
    sale::{HoldPurpose, SaleCommand},
    terms::check_share,
};
use gavel_rules::{
    numbering,
    sale::{Plan, Sale},
};
use gavel_runtime::threads::run_blocking;
use serde::Serialize;

use crate::{
    LiveOffice, Office, Reach, Result, capped,
    catalogue::{
        late_lots::{LateLots, warning_of_closes},
        lot_charges,
    },
    imports::Source,
    sellers::{codes, own_lots},
    slices,
    stock::holds,
};

/// How often an import is planned again when another change to the sale overtakes it.
const TRIES: u64 = 20;

#[derive(Serialize, utoipa::ToSchema)]
pub struct Imported {
    dry_run: bool,
    #[serde(flatten)]
    change: CatalogueChange,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct CatalogueChange {
    added: Vec<LotNumber>,
    amended: Vec<LotNumber>,
    unchanged: usize,
    /// Whether the running order changes, other than by new lots going last.
    reordered: bool,
    /// The fields that differ, for each amended lot.
    changes: BTreeMap<LotNumber, Vec<&'static str>>,
    /// In a dry run, the new and amended lots as they would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    lots: Option<Vec<Arc<Entry>>>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct ImportOptions<'a> {
    pub by: &'a Actor,
    pub dry_run: bool,
    pub by_number: bool,
    pub may_change_charges_after_bids: bool,
    /// For lots that bring items: under what the sale remembers the outcome, so that a repeat adds nothing.
    pub ticket: Option<u64>,
}

impl<'a> ImportOptions<'a> {
    pub fn of(by: &'a Actor) -> Self {
        Self { by, dry_run: false, by_number: false, may_change_charges_after_bids: false, ticket: None }
    }
}

pub async fn import(
    office: &LiveOffice,
    id: &SaleId,
    mut patches: Vec<EntryPatch>,
    mut source: Source,
    start_percent: Option<Percent>,
    options: ImportOptions<'_>,
) -> Result<Imported> {
    let sale = office.fresh_sale(id).await?;
    leave_amendments(office, &sale, &mut patches).await?;
    give_starts(&sale, start_percent, &mut patches, &mut source)?;
    drop(sale);
    let change = change(office, id, move |_| patches.clone(), &source, options).await?;
    Ok(Imported { dry_run: options.dry_run, change, source })
}

/// With no `percent`, it only notes whether the refusal should suggest one.
fn give_starts(sale: &Sale, percent: Option<Percent>, patches: &mut [EntryPatch], source: &mut Source) -> Result<()> {
    match percent {
        Some(percent) => {
            check_share("start_percent", percent)?;
            sale.catalogue().give_starts(patches, percent, sale.terms());
            source.needs_no_column("start");
        }
        None => {
            source.could_start_from_estimate =
                patches.iter().any(|patch| sale.catalogue().estimate_to_start_from(patch).is_some());
        }
    }
    Ok(())
}

/// An open sale's export has each start and reserve as it was amended, and importing that again changes nothing.
async fn leave_amendments(office: &LiveOffice, sale: &Sale, patches: &mut [EntryPatch]) -> Result<()> {
    let differs = |patch: &&mut EntryPatch| {
        sale.catalogue().get(&patch.lot).filter(|_| !sale.is_draft()).is_some_and(|old| {
            patch.start.is_some_and(|start| start != old.start)
                || patch.reserve.clone().over(old.reserve) != old.reserve
        })
    };
    let differing: Vec<_> = patches.iter_mut().filter(differs).collect();
    let lots: Vec<_> = differing.iter().map(|it| it.lot.clone()).collect();
    let found = office.store().lot_summaries(sale.id(), &lots).await?;
    for (patch, present) in differing.into_iter().zip(found).filter_map(|(patch, it)| Some((patch, it.summary()?))) {
        patch.start.take_if(|start| *start == present.start);
        if patch.reserve == Edit::Set(present.reserve) {
            patch.reserve = Edit::Keep;
        }
    }
    Ok(())
}

/// `patches` is asked again, of the newer sale, whenever another change overtakes this one.
pub async fn change(
    office: &LiveOffice,
    id: &SaleId,
    patches: impl Fn(&Sale) -> Vec<EntryPatch> + Send + Sync + 'static,
    source: &Source,
    ImportOptions { by, dry_run, by_number, may_change_charges_after_bids, ticket }: ImportOptions<'_>,
) -> Result<CatalogueChange> {
    let patches = Arc::new(patches);
    for tries in 1.. {
        let sale = office.fresh_sale(id).await?;
        let patches = patches.clone();
        let planned_on = sale.clone();
        let planning = run_blocking(move || {
            let sale = &*planned_on;
            let patches = patches(sale);
            let placed = patches.iter().filter_map(|it| Some([it.lot.clone(), it.after.clone()?])).flatten().collect();
            let mut plan = sale.catalogue().plan(patches, sale.terms(), sale.view().state)?;
            let late = LateLots::find(sale, &mut plan, &placed, by_number);
            Ok((look_alikes(sale, &plan), late, plan))
        });
        let (look_alikes, late, mut plan) = match planning.await {
            Ok(planned) => source.require_sound(Vec::new()).map(|()| planned)?,
            Err(faults) => return Err(source.require_sound(faults).expect_err("there are faults")),
        };
        late.give_closes(office, &sale, &mut plan).await?;
        let of_charges =
            lot_charges::check_changes(office, &sale, &plan.entries, may_change_charges_after_bids).await?;
        if !sale.terms().rehearsal {
            let has_new_seller =
                |new: &&Arc<Entry>| sale.catalogue().get(&new.lot).is_none_or(|old| old.seller != new.seller);
            let given = plan.entries.iter().filter(has_new_seller).filter_map(|entry| entry.seller.as_ref()).collect();
            codes::check_not_erased(office, given).await?;
        }
        let of_sellers = own_lots::warnings_of_new_sellers(office, &sale, &plan.entries).await?;
        let warnings = capped(
            of_charges
                .into_iter()
                .chain(of_sellers)
                .chain(source.warnings.iter().cloned())
                .chain(late.warning())
                .chain(warning_of_closes(&sale, &plan))
                .chain(look_alikes),
        );
        let Plan { entries, added, amended, unchanged, order } = plan;
        let catalogue = sale.catalogue();
        let new = entries.iter().filter(|entry| catalogue.get(&entry.lot).is_none()).collect();
        catalogue.closings(new, order.as_deref(), sale.terms(), sale.view().state, office.now())?;
        let changes =
            entries.iter().filter_map(|new| Some((new.lot.clone(), catalogue.get(&new.lot)?.changes(new).collect())));
        let changes = changes.collect();
        let reordered = order.is_some();
        let lots = dry_run.then(|| entries.clone());
        let change = CatalogueChange { added, amended, unchanged, reordered, changes, lots, warnings };
        let is_rehearsal = sale.terms().rehearsal;
        if dry_run || (entries.is_empty() && order.is_none()) {
            return Ok(change);
        }
        let sellers = entries.iter().filter(|_| !is_rehearsal).filter_map(|entry| entry.seller.clone());
        codes::make_sellers(office, sellers.collect(), by).await?;
        let import = rand::random();
        let planned = Planned::new(&sale, entries, order);
        drop(sale);
        match planned.commit(office, id, import, ticket.unwrap_or(import), by).await {
            Err(error) if error.is_refused_as(&[Code::ImportOvertaken]) && tries < TRIES => {
                tokio::time::sleep(Duration::from_millis(rand::random_range(0..20 * tries))).await;
            }
            Err(error) => return Err(error),
            Ok(()) => return office.until_confirmed(id, Reach::EveryGateway).await.map(|()| change),
        }
    }
    unreachable!("the last try returns")
}

fn look_alikes(sale: &Sale, plan: &Plan) -> Vec<String> {
    let is_renamed = |new: &&Arc<Entry>| sale.catalogue().get(&new.lot).is_none_or(|old| old.seller != new.seller);
    let renamed: Vec<_> = plan.entries.iter().filter(is_renamed).collect();
    if renamed.is_empty() {
        return Vec::new();
    }
    let amended: HashSet<_> = renamed.iter().map(|entry| &entry.lot).collect();
    let others: Vec<_> = sale.catalogue().iter().filter(|entry| !amended.contains(&entry.lot)).collect();
    numbering::look_alikes(renamed.into_iter(), &others)
}

/// A checked change, which stands only if the sale is still as it was.
pub struct Planned {
    revision: u64,
    entries: Vec<Arc<Entry>>,
    order: Option<Vec<LotNumber>>,
    brings_items: bool,
}

impl Planned {
    pub fn new(sale: &Sale, entries: Vec<Arc<Entry>>, order: Option<Vec<LotNumber>>) -> Self {
        let brings_items = entries.iter().any(|new| !new.items.is_empty() && sale.catalogue().get(&new.lot).is_none());
        Self { revision: sale.revision(), entries, order, brings_items }
    }

    /// `import` must be new each time.
    pub async fn commit(self, office: &Office, id: &SaleId, import: u64, ticket: u64, by: &Actor) -> Result<()> {
        let Self { revision, entries, order, brings_items } = self;
        let mut offset = 0;
        for slice in slices(&entries) {
            office.send_to_sale(id, SaleCommand::Stage { import, offset, entries: slice.to_vec() }, by).await?;
            offset += slice.len();
        }
        let entries = entries.len();
        if brings_items {
            holds::carry_out(office, id, ticket, HoldPurpose::Import { import, revision, entries, order }, by).await
        } else {
            office.send_to_sale(id, SaleCommand::Adopt { import, revision, entries, order }, by).await
        }
    }
}
