//! A sale's lots in their running order, and the planning of a change to them.

mod categories;

use std::{collections::hash_map::Entry as Slot, ops::Range, sync::Arc};

use foldhash::{HashMap, HashSet};
use gavel_proto::{
    Code, LotNumber, Money, Percent, Refusal, Timestamp,
    catalogue::{Edit, Entry, EntryPatch},
    sale::SaleState,
    terms::{Format, Terms},
};

use self::categories::Categories;
use crate::charges::share;

/// A timed sale spreads over every partition; the other formats keep all their lots on one loop.
pub const MOST_TIMED_LOTS: usize = 100_000;
pub const MOST_CALLED_LOTS: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Catalogue {
    order: Vec<LotNumber>,
    /// With each one's place in the order.
    entries: HashMap<LotNumber, (usize, Arc<Entry>)>,
    categories: Categories,
}

/// A checked change to a catalogue.
#[derive(Debug, Default)]
pub struct Plan {
    /// New and amended lots, in the order given.
    pub entries: Vec<Arc<Entry>>,
    pub added: Vec<LotNumber>,
    pub amended: Vec<LotNumber>,
    pub unchanged: usize,
    /// The whole running order, unless new lots simply go last.
    pub order: Option<Vec<LotNumber>>,
}

/// What is wrong with the patch at that place in an import.
pub type Fault = (usize, Refusal);

pub type Closing<'a> = (&'a Entry, Option<Timestamp>);

impl Catalogue {
    pub fn get(&self, lot: &LotNumber) -> Option<&Arc<Entry>> {
        self.entries.get(lot).map(|(_, entry)| entry)
    }

    pub fn place_of(&self, lot: &LotNumber) -> Option<usize> {
        self.entries.get(lot).map(|(place, _)| *place)
    }

    pub fn order(&self) -> &[LotNumber] {
        &self.order
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.order.iter().map(|lot| &self.entries[lot].1)
    }

    /// Far quicker than by the running order.
    pub(super) fn in_any_order(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values().map(|(_, entry)| entry)
    }

    /// Names the first lot that asks for a rate which these terms lack.
    pub(super) fn check_rates(&self, terms: &Terms) -> Result<(), Refusal> {
        let asking = self.entries.values().filter(|(_, entry)| !entry.has_its_rates(terms));
        asking.min_by_key(|(place, _)| place).map_or(Ok(()), |(_, entry)| Ok(entry.check_rates(terms)?))
    }

    /// The low estimate of a new lot that has no start.
    pub fn estimate_to_start_from(&self, patch: &EntryPatch) -> Option<Money> {
        let needs_start = patch.start.is_none() && self.get(&patch.lot).is_none();
        if needs_start { patch.estimate_low.clone().over(None) } else { None }
    }

    /// Starts each new lot that has no start at a share of its low estimate, rounded down to a whole unit.
    pub fn give_starts(&self, patches: &mut [EntryPatch], percent: Percent, terms: &Terms) {
        let unit = 10_u64.pow(terms.currency.decimals());
        for patch in patches {
            if let Some(estimate) = self.estimate_to_start_from(patch) {
                let Money(exact) = share(estimate, percent);
                patch.start = Some(Money(if exact < unit { exact } else { exact - exact % unit }));
            }
        }
    }

    /// Checks every patch, and names every fault. Too slow for a loop when there are many.
    pub fn plan(&self, mut patches: Vec<EntryPatch>, terms: &Terms, state: SaleState) -> Result<Plan, Vec<Fault>> {
        self.spell_categories_alike(&mut patches);
        let mut plan = Plan::default();
        let mut faults = Vec::new();
        let mut placings = Vec::new();
        let mut seen = HashSet::default();
        for (index, mut patch) in patches.into_iter().enumerate() {
            let lot = patch.lot.clone();
            if !seen.insert(lot.clone()) {
                faults.push((index, invalid(format!("lot {lot} appears again; give each lot once"))));
                continue;
            }
            placings.extend(patch.after.take().map(|after| (index, lot.clone(), after)));
            let old = self.get(&lot).map(AsRef::as_ref);
            match patch.over(old).map_err(Refusal::from).and_then(|new| allowed(old, new, terms, state)) {
                Ok(new) if Some(&new) == old => plan.unchanged += 1,
                Ok(new) => {
                    if old.is_some() { &mut plan.amended } else { &mut plan.added }.push(lot);
                    plan.entries.push(Arc::new(new));
                }
                Err(refusal) => faults.push((index, refusal)),
            }
        }
        for (index, lot, after) in &placings {
            if lot == after || !(seen.contains(after) || self.entries.contains_key(after)) {
                faults.push((*index, invalid(format!("after: there is no other lot {after} to follow"))));
            }
        }
        if !faults.is_empty() {
            faults.sort_by_key(|fault| fault.0);
            return Err(faults);
        }
        if !placings.is_empty() {
            let appended = || self.order.iter().chain(&plan.added);
            let order = placed(appended().collect(), placings.iter().map(|(_, lot, after)| (lot, after)));
            plan.order = order.iter().ne(appended()).then_some(order);
        }
        Ok(plan)
    }

    /// So that a plan shows what adopting it will give, and another spelling alone amends nothing.
    fn spell_categories_alike(&self, patches: &mut [EntryPatch]) {
        let mut categories = self.categories.clone();
        for patch in patches.iter() {
            let old = self.get(&patch.lot).and_then(|old| old.particulars.category.as_ref());
            if let (Some(old), Edit::Set(new)) = (old, &patch.category)
                && new.as_ref() != Some(old)
            {
                categories.remove(old);
            }
        }
        for patch in patches {
            if let Some(spelling) = patch.category.given().and_then(|name| categories.add(name)) {
                patch.category = Edit::Set(Some(spelling));
            }
        }
    }

    /// Checks that new lots fit the sale, and gives when each closes. Those of a draft have no time yet, and are left out.
    pub fn closings<'a>(
        &self,
        added: Vec<&'a Arc<Entry>>,
        order: Option<&[LotNumber]>,
        terms: &Terms,
        state: SaleState,
        now: Timestamp,
    ) -> Result<Vec<Closing<'a>>, Refusal> {
        check_size(self.order.len() + added.len(), terms.format)?;
        if state == SaleState::Draft {
            return Ok(Vec::new());
        }
        let places: HashMap<&LotNumber, usize> = order.into_iter().flatten().zip(0..).collect();
        (self.order.len()..)
            .zip(added)
            .map(|(last, entry)| closing(entry, places.get(&entry.lot).copied().unwrap_or(last), terms, now))
            .collect()
    }

    /// Names the first lot that could not close. It goes by the map, which is far quicker than by the order.
    pub(super) fn check_closings(
        &self,
        terms: &Terms,
        now: Timestamp,
        has_closed: impl Fn(&LotNumber) -> bool,
    ) -> Result<(), Refusal> {
        let is_sound =
            |place, entry| closing_time(entry, place, terms).map_or(terms.format != Format::Timed, |at| at > now);
        let unsound =
            self.entries.values().filter(|(place, entry)| !is_sound(*place, entry) && !has_closed(&entry.lot));
        let first = unsound.min_by_key(|(place, _)| place);
        first.map_or(Ok(()), |(place, entry)| closing(entry, *place, terms, now).map(drop))
    }

    pub(super) fn adopt(&mut self, entries: Vec<Arc<Entry>>, order: Option<&Vec<LotNumber>>) {
        let replaced = entries.iter().filter_map(|entry| self.entries.get(&entry.lot));
        replaced.filter_map(|(_, old)| old.particulars.category.as_ref()).for_each(|old| self.categories.remove(old));
        self.entries.reserve(entries.len());
        for mut entry in entries {
            // Logs of formats 1 and 2 may hold several spellings.
            if let Some(spelling) = entry.particulars.category.as_ref().and_then(|name| self.categories.add(name)) {
                Arc::make_mut(&mut entry).particulars.category = Some(spelling);
            }
            match self.entries.entry(entry.lot.clone()) {
                Slot::Occupied(known) => known.into_mut().1 = entry,
                Slot::Vacant(new) => {
                    self.order.push(entry.lot.clone());
                    new.insert((self.order.len() - 1, entry));
                }
            }
        }
        if let Some(order) = order {
            self.order.clone_from(order);
            self.note_places(0..order.len());
        }
    }

    pub(super) fn place(&mut self, lot: &LotNumber, after: Option<&LotNumber>) {
        let Some(from) = self.place_of(lot) else { return };
        let to = after.and_then(|after| self.place_of(after)).map_or(0, |after| after + usize::from(after < from));
        let lot = self.order.remove(from);
        self.order.insert(to, lot);
        self.note_places(from.min(to)..from.max(to) + 1);
    }

    pub(super) fn remove(&mut self, lots: &[LotNumber]) {
        for (_, entry) in lots.iter().filter_map(|lot| self.entries.remove(lot)) {
            entry.particulars.category.iter().for_each(|category| self.categories.remove(category));
        }
        self.order.retain(|lot| self.entries.contains_key(lot));
        self.note_places(0..self.order.len());
    }

    /// `numbers` are in running order.
    pub(super) fn renumber(&mut self, numbers: Vec<LotNumber>) {
        let renumbered = std::mem::take(&mut self.entries).into_values().map(|(place, mut entry)| {
            if entry.lot != numbers[place] {
                Arc::make_mut(&mut entry).lot = numbers[place].clone();
            }
            (numbers[place].clone(), (place, entry))
        });
        self.entries = renumbered.collect();
        self.order = numbers;
    }

    pub(super) fn amend(
        &mut self,
        lot: &LotNumber,
        start: Money,
        reserve: Option<Money>,
        closes_at: Option<Timestamp>,
    ) {
        if let Some((_, entry)) = self.entries.get_mut(lot) {
            *entry =
                Arc::new(Entry { start, reserve, closes_at: closes_at.or(entry.closes_at), ..Entry::clone(entry) });
        }
    }

    pub(super) fn postpone(&mut self, ms: u64) {
        for (_, entry) in self.entries.values_mut().filter(|(_, entry)| entry.closes_at.is_some()) {
            Arc::make_mut(entry).closes_at = entry.closes_at.map(|time| (time + ms).min(Timestamp::LATEST));
        }
    }

    pub(super) fn forget_closes_between(&mut self) {
        for (_, entry) in self.entries.values_mut().filter(|(_, entry)| entry.closes_between) {
            *entry = Arc::new(Entry { closes_at: None, closes_between: false, ..Entry::clone(entry) });
        }
    }

    fn note_places(&mut self, places: Range<usize>) {
        for place in places {
            if let Some(entry) = self.entries.get_mut(&self.order[place]) {
                entry.0 = place;
            }
        }
    }
}

pub(super) fn check_size(lots: usize, format: Format) -> Result<(), Refusal> {
    let most = if format == Format::Timed { MOST_TIMED_LOTS } else { MOST_CALLED_LOTS };
    if lots > most {
        return Err(Refusal::conflict(Code::TooManyLots, format!("a sale of this format holds {most} lots; split it")));
    }
    Ok(())
}

/// When the lot at this place in the running order closes; only a timed sale fixes that in advance.
pub(super) fn closing_time(entry: &Entry, place: usize, terms: &Terms) -> Option<Timestamp> {
    let staggered = terms.first_closes_at.map(|first| first + place as u64 * terms.stagger_ms);
    if terms.format == Format::Timed { entry.closes_at.or(staggered) } else { None }
}

fn closing<'a>(entry: &'a Entry, place: usize, terms: &Terms, now: Timestamp) -> Result<Closing<'a>, Refusal> {
    let lot = &entry.lot;
    match closing_time(entry, place, terms) {
        None if terms.format != Format::Timed => Ok((entry, None)),
        None => Err(Refusal::conflict(
            Code::NoClosingTime,
            format!("lot {lot} has no closing time; give it closes_at, or give the sale first_closes_at"),
        )),
        Some(time) if time <= now => Err(Refusal::conflict(
            Code::ClosesInThePast,
            format!("lot {lot} would close in the past; give a later closes_at or first_closes_at"),
        )),
        time => Ok((entry, time)),
    }
}

fn allowed(old: Option<&Entry>, new: Entry, terms: &Terms, state: SaleState) -> Result<Entry, Refusal> {
    if let Some(item) = old.filter(|old| old.seller != new.seller).and_then(|old| old.items.first()) {
        return Err(invalid(format!("seller: lot {} is item {item}, so its seller is that item's", new.lot)));
    }
    // A sale that was opened in format 1 may have such a lot, whose title must still be open to mending.
    if old.is_none_or(|old| old.changes_charges(&new)) || state == SaleState::Draft {
        new.check_rates(terms)?;
    }
    match (old.map(|old| old.binding_change(&new)), state) {
        (None, SaleState::Ended) => {
            Err(Refusal::conflict(Code::SaleEnded, "the sale has ended, so it takes no new lot"))
        }
        (_, SaleState::Draft) | (None | Some(None), _) => Ok(new),
        (Some(Some(field)), _) => Err(Refusal::conflict(
            Code::SaleOpen,
            format!(
                "{field}: an import cannot change it once the sale is open; for start, reserve and closes_at, use the lot action amend"
            ),
        )),
    }
}

/// Makes each placing in turn. The list is linked so that many placings take no longer than one pass.
fn placed<'a>(
    lots: Vec<&'a LotNumber>,
    placings: impl Iterator<Item = (&'a LotNumber, &'a LotNumber)>,
) -> Vec<LotNumber> {
    let places: HashMap<_, _> = lots.iter().copied().zip(0_usize..).collect();
    let head = lots.len();
    let mut next: Vec<usize> = (1..=head).chain([0]).collect();
    let mut previous: Vec<usize> = [head].into_iter().chain(0..head).collect();
    for (lot, after) in placings.map(|(lot, after)| (places[lot], places[after])) {
        next[previous[lot]] = next[lot];
        previous[next[lot]] = previous[lot];
        (previous[lot], next[lot]) = (after, next[after]);
        previous[next[after]] = lot;
        next[after] = lot;
    }
    let chain = std::iter::successors(Some(next[head]), |&place| Some(next[place]));
    chain.take(head).map(|place| lots[place].clone()).collect()
}

fn invalid(message: String) -> Refusal {
    gavel_proto::Invalid(message).into()
}
