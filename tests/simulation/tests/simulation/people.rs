//! The office's work on clients, and the checks of their logs.

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{
    ClientId, RequestId, SaleId,
    action::Actor,
    client::{ClientAction, ClientCommand, ClientPatch, Details, Origin, Place},
    codec::to_json,
    link::{Command, Reply},
};
use gavel_rules::{
    account::AccountChange,
    client::{Client, ClientFact, ClientRecord},
    house::{House, HouseRecord},
};
use gavel_store::{
    LogName,
    beside::Write,
    block::Cursor,
    commit::{Commit, LogWrite},
    format::Queued,
};
use rand::{Rng, seq::IndexedRandom};

use crate::{
    accounts::CashBook,
    audit::Audit,
    clients::{PADDLES, bidder_id},
    redis::Redis,
    tally::Tally,
    world::{PARTITIONS, World},
};

const NAME: &str = "Renamed";

#[derive(Default)]
pub struct People {
    clients: BTreeMap<ClientId, (Cursor, Client)>,
    house: (Cursor, House),
    /// Each survivor, with the sales that had not ended.
    merges: Vec<(ClientId, Vec<SaleId>)>,
    holds: usize,
    actions: BTreeSet<RequestId>,
    names: BTreeSet<String>,
    /// The details, by hash and field, that a new name has ever reached.
    renamed: BTreeSet<(String, String)>,
    pub cash_book: CashBook,
}

impl World {
    pub fn change_a_client(&mut self, sales: &[SaleId]) {
        let id = bidder_id(*PADDLES.choose(&mut self.rng).unwrap());
        let is_registered =
            |sale: &SaleId| self.audit.sale(sale).is_some_and(|it| it.register().get(id.key()).is_some());
        if !sales.iter().all(is_registered) {
            return;
        }
        let entered = |id| {
            self.audit
                .people
                .clients
                .get(id)
                .filter(|(_, client)| client.exists())
                .map(|(_, client)| client.places.iter().filter(|it| it.bidder == *id).count())
        };
        let entered = entered(&id);
        let place = |index: usize| Place { sale: sales[index].clone(), bidder: id.clone(), rehearsal: false };
        let (request, patch) = (self.clients.new_id(), ClientPatch::of(id.clone()));
        let command = match (entered, self.rng.random_range(0..24)) {
            (None, _) => ClientCommand::Create {
                patch: ClientPatch { name: Some("Ada".into()), ..patch },
                origin: Origin::Bidder,
                place: Some(place(0)),
            },
            (Some(count), _) if count < sales.len() => ClientCommand::Enter { place: place(count), earlier: 0 },
            (_, 0..5) => ClientCommand::Act { id: request, action: ClientAction::SignOut {} },
            (_, 5) => ClientCommand::SignIn { generation: u64::MAX },
            (_, 6..15) => ClientCommand::Put(ClientPatch { blocked: Some(self.one_in(2)), ..patch }),
            _ => ClientCommand::Put(ClientPatch { name: Some(format!("{NAME} {request}")), ..patch }),
        };
        self.begin(PARTITIONS.of_client(&id), Command::Client(id, command.into(), Actor::Admin));
    }
}

impl People {
    pub fn clients(&self) -> impl Iterator<Item = &Client> + Clone {
        self.clients.values().map(|(_, client)| client)
    }

    pub fn house(&self) -> &House {
        &self.house.1
    }

    /// `unended` are the sales that have not ended.
    pub fn saved(&mut self, commit: &Commit, unended: &[SaleId], is_traced: bool) {
        for LogWrite { log, block, .. } in commit.others.iter().filter(|it| !matches!(it.log, LogName::Consignment(_)))
        {
            let LogName::Client(id) = log else {
                let (cursor, house) = &mut self.house;
                for record in cursor.read::<HouseRecord>(block).unwrap_or_else(|damage| panic!("one order: {damage}")) {
                    if is_traced {
                        println!("  saved for the house: {record:?}");
                    }
                    house.apply(&record);
                }
                continue;
            };
            let (cursor, client) =
                self.clients.entry(id.clone()).or_insert_with(|| (Cursor::default(), Client::new(id.clone())));
            for record in
                cursor.read::<ClientRecord>(block).unwrap_or_else(|damage| panic!("one order: {log}: {damage}"))
            {
                if is_traced {
                    println!("  saved for {log}: {record:?}");
                }
                assert!(!has_a_name(&record.fact), "erasable: {log} has a name in {record:?}");
                if let ClientFact::Acted { id, .. } = &record.fact {
                    assert!(self.actions.insert(id.clone()), "logged once: {id} is in {log} twice");
                }
                match &record.fact {
                    ClientFact::MergedInto(Some(into)) => self.merges.push((into.clone(), unended.to_vec())),
                    ClientFact::Held(Some(_)) => self.holds += 1,
                    _ => {}
                }
                self.cash_book.saved(&record);
                client.apply(&record);
            }
        }
        let mut codes = BTreeSet::new();
        for code in self.clients().filter(|it| it.merged_into.is_none()).flat_map(Client::seller_codes) {
            assert!(codes.insert(code), "one code: two clients have {code}");
        }
        for write in &commit.beside {
            if let Write::Field { hash, field, value } = write
                && let Ok(Details { name, .. }) = Details::from_stored(value.as_bytes())
            {
                self.renamed.extend(name.starts_with(NAME).then(|| (hash.clone(), field.clone())));
                self.names.insert(name);
            }
        }
    }

    pub fn answered(&self, id: &ClientId, command: &ClientCommand, reply: &Reply) {
        let client = self.clients.get(id).map(|(_, client)| client);
        let is_saved = match command {
            ClientCommand::Act { id, .. } => self.actions.contains(id),
            ClientCommand::Put(ClientPatch { name: Some(name), .. }) => self.names.contains(name),
            ClientCommand::Account(command) => self.cash_book.has_saved(command),
            ClientCommand::Enter { place, .. } => client.is_some_and(|client| client.places.contains(place)),
            _ => client.is_some(),
        };
        assert!(is_saved || matches!(reply, Reply::Refused(_)), "told is saved: {command:?} for {id} is in no log");
    }

    pub fn check_sales_agree(&self, audit: &Audit, redis: &Redis) {
        let clients = || self.clients.values().map(|(_, client)| client);
        for client in clients() {
            let holders =
                clients().filter(|other| other.merged_into.is_none() && other.ids().any(|id| *id == client.id));
            assert_eq!(holders.count(), 1, "clients agree: {client:?} is not part of exactly one client");
            assert_eq!(client.hold, None, "finishes: client {} is still held", client.id);
        }
        for client in clients().filter(|client| client.merged_into.is_none()) {
            let name = |log, id: &ClientId| redis.details(&log, id.as_str()).map(|details| details.name);
            for sale in audit.sales() {
                let places: Vec<&Place> = client.places_in(sale.id()).collect();
                let live = places.iter().filter(|it| !sale.register().is_retired(it.bidder.key())).count();
                let mut merges = self.merges.iter().filter(|(into, _)| client.ids().any(|id| id == into));
                let most = if merges.all(|(_, unended)| unended.contains(sale.id())) { 1 } else { places.len() };
                assert!(
                    (places.len().min(1)..=most).contains(&live),
                    "one paddle: {live} in {} for {client:?}",
                    sale.id()
                );
            }
            for Place { sale, bidder, .. } in &client.places {
                let is_blocked = audit.sale(sale).unwrap().register().is_blocked(bidder.key());
                assert_eq!(is_blocked, client.is_blocked || client.is_erased, "clients agree: {sale} and {client:?}");
                let [copy, own] =
                    [LogName::Sale(sale.clone()), LogName::Client(bidder.clone())].map(|log| name(log, bidder));
                // A late repeat of the registration writes the sale's copy again, as any registration does.
                let Write::Field { hash, field, .. } =
                    Write::details(&LogName::Sale(sale.clone()), bidder.as_str(), &Details::default())
                else {
                    unreachable!()
                };
                let is_registered_again = copy.as_deref() == Some("Ada") && self.renamed.contains(&(hash, field));
                assert!(
                    copy == own || is_registered_again || (*bidder != client.id && !client.is_erased),
                    "clients agree: {sale} has {copy:?} for {own:?}"
                );
                assert_eq!(
                    copy.as_deref() == Some("Erased"),
                    client.is_erased,
                    "erasable: {sale} has {copy:?} for {client:?}"
                );
            }
        }
    }

    pub fn count(&self, tally: &mut Tally) {
        let count = |is_such: fn(&Client) -> bool| self.clients.values().filter(|(_, client)| is_such(client)).count();
        self.cash_book.count(tally);
        tally.count("clients blocked", count(|client| client.is_blocked));
        tally.count("clients merged", count(|client| client.merged_into.is_some()));
        let ended = count(|client| client.is_erased && client.merged_into.is_none()) + 2 * self.merges.len();
        tally.count("holds that were undone", self.holds.saturating_sub(ended));
        tally.count("clients erased", count(|client| client.is_erased));
    }
}

/// A statement and a payout keep whom they were for, as an invoice does.
fn has_a_name(fact: &ClientFact) -> bool {
    let ClientFact::Account(changes) = fact else { return to_json(fact).contains(NAME) };
    let is_issued =
        |change: &AccountChange| matches!(change, AccountChange::Settled(_) | AccountChange::PaidOut { .. });
    changes.iter().any(|change| !is_issued(change) && to_json(change).contains(NAME))
}
