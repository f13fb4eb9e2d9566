//! Decides what is asked of a client, and what their sales must be told.

use std::{collections::BTreeMap, sync::Arc};

use crate::refusals::PublicRefusal;
use gavel_proto::{
    BidderId, ClientId, Code, Currency, Invalid, LotKey, Refusal, RequestId, SaleId, Timestamp,
    account::{AccountCommand, is_rehearsal_account},
    action::Actor,
    bid::Reason,
    client::{Bank, ClientAction, ClientCommand, ClientPatch, Origin, Place, plain_email},
    notice::{Notice, Recipient, Topic},
    roster::{Partition, Partitions},
    stock::ConsignmentId,
};

use super::{Client, ClientFact, ClientRecord, Field};
use crate::{
    account::{AccountChange, AccountHandler, AccountMessage},
    message::{ClientMessage, MergeMessage, Message, Report},
    stock::StockMessage,
};

/// So that nobody can fill Redis by changing their own mind.
const OWN_RECORDS_IN_A_DAY: usize = 2_000;

/// One handler's use of a client. Each decision is applied at once, and leaves its effects for the caller to save.
pub struct ClientHandler<'a> {
    pub client: &'a mut Client,
    pub effects: &'a mut ClientEffects,
    pub partitions: Partitions,
    pub now: Timestamp,
    pub by: Actor,
}

#[derive(Debug, Default)]
pub struct ClientEffects {
    pub records: Vec<ClientRecord>,
    pub events: Vec<gavel_proto::webhook::Event>,
    pub messages: Vec<(Partition, Message)>,
    pub notices: Vec<Notice>,
}

impl Client {
    /// Whether the command must wait until the process that holds the client has ended. Half-way through a merge, the
    /// client who stays does not yet know which payments the other has taken.
    pub fn must_defer(&self, command: &ClientCommand) -> bool {
        use ClientCommand::{Account, Consign, Enter, Put, SetBank};
        self.hold.is_some() && matches!(command, Put(_) | Enter { .. } | SetBank(_) | Account(_) | Consign { .. })
    }
}

impl ClientHandler<'_> {
    /// The caller holds back those that the client [must defer](Client::must_defer).
    pub fn command(&mut self, command: ClientCommand) -> Result<(), Refusal> {
        match command {
            ClientCommand::Create { patch, .. } | ClientCommand::Put(patch) if !patch.seller_code.is_keep() => {
                Err(Invalid("seller_code: only the house's log gives one".into()).into())
            }
            ClientCommand::Create { .. } if self.client.exists() => {
                Err(Refusal::conflict(Code::ClientExists, "that id is taken"))
            }
            ClientCommand::Create { patch, origin, place } => {
                self.create(patch, origin)?;
                place.map_or(Ok(()), |place| self.enter(place, 0))
            }
            ClientCommand::Put(patch) if !self.client.exists() => self.create(patch, Origin::Office),
            ClientCommand::Put(patch) if self.would_hide_a_block(&patch) => Err(PublicRefusal::NameIsFixed.into()),
            ClientCommand::Put(patch) => self.require_changeable().map(|()| self.amend(patch)),
            ClientCommand::Enter { place, earlier } => self.enter(place, earlier),
            ClientCommand::Reintroduce => {
                if self.client.merged_into.is_none()
                    && let Some(codes) = self.seller_codes()
                {
                    self.tell_sales(&codes);
                }
                Ok(())
            }
            ClientCommand::SignIn { generation } => self.sign_in(generation),
            ClientCommand::EndSession(session) => {
                if self.client.exists() && self.client.revocations.iter().all(|it| it.key != session) {
                    self.record(ClientFact::SessionEnded(session));
                }
                Ok(())
            }
            ClientCommand::Watch { lot, is_watched, closes_at } => self.watch(lot, is_watched, closes_at),
            ClientCommand::Act { id, action } => self.act(id, action),
            ClientCommand::SetBank(bank) => self.require_current().map(|()| self.set_bank(bank)),
            ClientCommand::Account(command) => self.command_account(command),
            ClientCommand::Consign { consignment, currency, items } => self.consign(consignment, currency, items),
        }
    }

    pub fn handle_account_message(&mut self, news: AccountMessage) {
        match self.client.merged_into.clone() {
            Some(other) => self.tell_account(other, news),
            None => self.in_account(|account| account.handle_message(news)),
        }
    }

    /// An erased client's account stays in use, since their results may still be corrected.
    fn command_account(&mut self, command: AccountCommand) -> Result<(), Refusal> {
        if self.client.merged_into.is_some() || !(self.client.is_erased || is_rehearsal_account(&self.client.id)) {
            self.require_current()?;
        }
        let (answer, changes) = self.in_account(|account| (account.command(command), account.changes.clone()));
        changes.iter().for_each(|change| self.tell_stock_of(change));
        answer
    }

    fn consign(&mut self, consignment: ConsignmentId, currency: Option<Currency>, items: usize) -> Result<(), Refusal> {
        self.require_current()?;
        if !self.client.consignments.contains(&consignment) {
            self.record(ClientFact::Consigned(consignment));
            self.tell_consignment(consignment, StockMessage::Open { seller: self.client.id.clone(), currency, items });
        }
        Ok(())
    }

    fn tell_stock_of(&mut self, change: &AccountChange) {
        let AccountChange::Collected { sale, lots, is_collected } = change else { return };
        let mut told = BTreeMap::<ConsignmentId, Vec<_>>::new();
        for lot in lots.iter().map(|lot| LotKey::new(sale, lot)) {
            for item in self.client.account.items_in(&lot) {
                told.entry(item.consignment).or_default().push((item, lot.clone()));
            }
        }
        for (consignment, items) in told {
            self.tell_consignment(consignment, StockMessage::Collected { items, is_collected: *is_collected });
        }
    }

    fn tell_consignment(&mut self, consignment: ConsignmentId, news: StockMessage) {
        let message = Message::ToConsignment { consignment, news, by: self.by.clone() };
        self.effects.messages.push((self.partitions.of_consignment(consignment), message));
    }

    pub(super) fn in_account<T>(&mut self, rule: impl FnOnce(&mut AccountHandler) -> T) -> T {
        let account = Arc::make_mut(&mut self.client.account);
        let mut handler = AccountHandler::new(account, &self.client.id, self.now, &self.by);
        let answer = rule(&mut handler);
        let topics = handler.notices;
        if !handler.changes.is_empty() {
            let fact = ClientFact::Account(handler.changes);
            let record = ClientRecord { at: self.now, by: self.by.clone(), fact };
            self.effects.events.extend(crate::webhooks::events::of_client(self.client, &record));
            self.effects.records.push(record);
        }
        topics.into_iter().for_each(|topic| self.notify(topic));
        answer
    }

    fn notify(&mut self, topic: Topic) {
        self.effects.notices.push(Notice::new(Recipient::Client(self.client.id.clone()), topic, self.now));
    }

    pub(super) fn set_bank(&mut self, bank: Option<Bank>) {
        if self.client.details.bank != bank {
            self.client.details.bank = bank;
            self.record(ClientFact::BankChanged);
            self.notify(Topic::BankChanged { at: self.now });
        }
    }

    pub(super) fn create(&mut self, patch: ClientPatch, origin: Origin) -> Result<(), Refusal> {
        if is_rehearsal_account(&self.client.id) {
            patch.check()?;
        }
        if patch.name.is_none() {
            return Err(Invalid("name: that id is not known, and a new client needs one".into()).into());
        }
        self.record(ClientFact::Created(origin));
        self.client.details = patch.over(&self.client.details);
        self.amend(patch);
        Ok(())
    }

    pub(super) fn amend(&mut self, patch: ClientPatch) {
        let new = patch.over(&self.client.details);
        let old = std::mem::replace(&mut self.client.details, new.clone());
        let changed: Vec<_> = Field::ALL.into_iter().filter(|field| field.of(&old) != field.of(&new)).collect();
        let copied = changed.iter().filter(|field| field.is_in_a_sales_copy());
        let copied: Vec<_> = copied.map(|&field| (field, field.of(&new).cloned())).collect();
        if !changed.is_empty() {
            self.record(ClientFact::Amended(changed));
        }
        if !copied.is_empty() {
            self.tell_sales(&ClientMessage::Amended(copied));
        }
        // Whoever held the old address may not be this client.
        if let Some(old) = old.email.filter(|old| Some(plain_email(old)) != new.email.as_deref().map(plain_email)) {
            self.sign_out();
            let by_client = matches!(self.by, Actor::Client(_));
            let recipient = Recipient::FormerAddress { client: self.client.id.clone(), email: old };
            self.effects.notices.push(Notice::new(
                recipient,
                Topic::EmailChanged { at: self.now, by_client },
                self.now,
            ));
        }
        if let Some(is_exempt) = patch.tax_exempt.filter(|&it| it != self.client.is_tax_exempt) {
            self.record(ClientFact::TaxExempt(is_exempt));
            self.tell_sales(&ClientMessage::TaxExempt(is_exempt));
        }
        let rates = patch.rates_over(self.client.rates.own.clone());
        if rates != self.client.rates.own {
            self.record(ClientFact::Rates(rates));
        }
        if let Some(are_wanted) = patch.notices.filter(|&it| it != self.client.wants_notices) {
            self.record(ClientFact::Notices(are_wanted));
        }
        if let Some(is_blocked) = patch.blocked.filter(|&it| it != self.client.is_blocked) {
            self.record(ClientFact::Blocked(is_blocked));
            self.tell_sales(&ClientMessage::Blocked(is_blocked));
        }
    }

    fn enter(&mut self, place: Place, earlier: usize) -> Result<(), Refusal> {
        self.require_current()?;
        if self.client.places_in(&place.sale).any(|known| known.bidder == place.bidder) {
            return Ok(());
        }
        if self.client.places_in(&place.sale).count() != earlier {
            return Err(Refusal::conflict(Code::PlaceOvertaken, "they have just been registered in this sale"));
        }
        let news = [
            self.client.is_blocked.then_some(ClientMessage::Blocked(true)),
            self.client.is_tax_exempt.then_some(ClientMessage::TaxExempt(true)),
            self.seller_codes(),
        ];
        for news in news.into_iter().flatten() {
            self.tell_sale(&place.sale, &place.bidder, news);
        }
        self.record(ClientFact::Entered(place));
        Ok(())
    }

    /// `None` if they have none.
    pub(super) fn seller_codes(&self) -> Option<ClientMessage> {
        let codes: Vec<String> = self.client.seller_codes().cloned().collect();
        (!codes.is_empty()).then_some(ClientMessage::SellerCodes(codes))
    }

    fn sign_in(&mut self, generation: u64) -> Result<(), Refusal> {
        self.require_current()?;
        if generation < self.client.generation {
            return Err(Refusal::conflict(Code::SignedOut, "the client has been signed out since that code was made"));
        }
        if !self.client.has_signed_in {
            self.record(ClientFact::SignedIn);
        }
        Ok(())
    }

    /// The sale is not told when a watch ends: a worker asks before it sends.
    fn watch(&mut self, lot: LotKey, is_watched: bool, closes_at: Option<Timestamp>) -> Result<(), Refusal> {
        self.require_changeable()?;
        if self.client.watched.contains(&lot) != is_watched {
            if is_watched {
                self.report(
                    &lot.sale,
                    Report::Watched { client: self.client.id.clone(), lot: lot.lot.clone(), closes_at },
                );
            }
            self.record(ClientFact::Watched { lot, is_watched });
        }
        Ok(())
    }

    fn act(&mut self, id: RequestId, action: ClientAction) -> Result<(), Refusal> {
        if let Some((.., first)) = self.client.actions.iter().find(|(by, other, _)| (by, other) == (&self.by, &id)) {
            return if *first == action { Ok(()) } else { Err(Reason::IdReused.into()) };
        }
        self.require_current()?;
        match &action {
            ClientAction::Invite { .. } if self.client.details.email.is_none() => {
                return Err(Refusal::conflict(Code::NoEmail, format!("{} has no email address", self.client.label())));
            }
            ClientAction::Invite { .. } if !self.client.wants_notices => {
                let message = format!("{} has turned off mail that is not an invoice", self.client.label());
                return Err(Refusal::conflict(Code::MailTurnedOff, message));
            }
            ClientAction::Invite { sale } => self.notify(Topic::Invitation { sale: sale.clone() }),
            ClientAction::SignOut {} => self.sign_out(),
            ClientAction::CheckIdentity { .. } | ClientAction::ClearIdentity {} => {}
            ClientAction::Merge { .. } | ClientAction::Erase { .. } => {
                return Err(Invalid("action: only the house's log merges or erases a client".into()).into());
            }
        }
        self.record(ClientFact::Acted { id, action });
        Ok(())
    }

    /// By the time, so that it still passes every token after a restore has set the log back.
    pub(super) fn sign_out(&mut self) {
        self.record(ClientFact::SignedOut { generation: self.now.0.max(self.client.generation + 1) });
    }

    /// Under another name and email, the house's next list would take them for a stranger.
    fn would_hide_a_block(&self, patch: &ClientPatch) -> bool {
        let old = &self.client.details;
        let new = patch.over(&self.client.details);
        self.client.is_blocked
            && matches!(self.by, Actor::Client(_))
            && (&old.name, &old.email) != (&new.name, &new.email)
    }

    fn require_changeable(&self) -> Result<(), Refusal> {
        if matches!(self.by, Actor::Client(_)) && self.client.own_records_on(self.now) >= OWN_RECORDS_IN_A_DAY {
            return Err(PublicRefusal::TooManyChanges.into());
        }
        self.require_current()
    }

    fn require_current(&self) -> Result<(), Refusal> {
        let id = &self.client.id;
        match &self.client.merged_into {
            Some(other) => {
                Err(Refusal::conflict(Code::ClientMerged, format!("client {id} has been merged into {other}")))
            }
            None if self.client.is_erased => Err(erased(id)),
            None if !self.client.exists() => Err(unknown_client(id)),
            None => Ok(()),
        }
    }

    pub(super) fn tell_sales(&mut self, news: &ClientMessage) {
        for place in self.client.places.clone() {
            self.tell_sale(&place.sale, &place.bidder, news.clone());
        }
    }

    pub(super) fn tell_sale(&mut self, sale: &SaleId, bidder: &BidderId, news: ClientMessage) {
        self.report(sale, Report::FromClient { bidder: bidder.clone(), news, by: self.by.clone() });
    }

    fn report(&mut self, sale: &SaleId, report: Report) {
        self.effects.messages.push((self.partitions.of_sale(sale), Message::ToSale { sale: sale.clone(), report }));
    }

    pub(super) fn tell_client(&mut self, client: ClientId, news: MergeMessage) {
        let partition = self.partitions.of_client(&client);
        self.effects.messages.push((partition, Message::ToClient { client, news, by: self.by.clone() }));
    }

    pub(super) fn tell_account(&mut self, client: ClientId, news: AccountMessage) {
        let partition = self.partitions.of_client(&client);
        self.effects.messages.push((partition, Message::ToAccount { client, news, by: self.by.clone() }));
    }

    pub(super) fn record(&mut self, fact: ClientFact) {
        let record = ClientRecord { at: self.now, by: self.by.clone(), fact };
        self.effects.events.extend(crate::webhooks::events::of_client(self.client, &record));
        self.client.apply(&record);
        self.effects.records.push(record);
    }
}

pub fn unknown_client(id: &ClientId) -> Refusal {
    Refusal::not_found(Code::UnknownClient, format!("there is no client {id}"))
}

pub fn erased(id: &ClientId) -> Refusal {
    Refusal::conflict(
        Code::Erased,
        format!("client {id} has been erased; if they have come back, give them another id"),
    )
}
