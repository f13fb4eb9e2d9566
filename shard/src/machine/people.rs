//! The handlers for clients and for the house.

use gavel_proto::{
    ClientId, Code, Refusal, RefusalKind, Timestamp,
    action::Actor,
    client::ClientCommand,
    link::{Command, Reply},
};
use gavel_rules::{
    client::{ClientEffects, ClientFact, ClientHandler},
    house::{HouseFact, HouseHandler},
};
use gavel_store::{LogName, beside::Write, block::Damage, commit::LogWrite, folded::FoldedLog};

use super::{
    batch::Batch,
    context::Context,
    partition::{LogState, OwnedPartition, Pending},
};

/// Far less than a sale's: an import passes through thousands, and a new owner would have to load each.
const LINGER_MS: u64 = 500;
/// A long log, such as a dealer's, costs more to load again than to keep.
const LINGER_MS_FOR_EACH_BLOCK: u64 = 20;

/// A client, a consignment or the house.
pub(super) struct LoadedLog {
    pub folded: FoldedLog,
    pub log_state: LogState,
}

impl OwnedPartition {
    /// Gives the request back if its log must be loaded first.
    pub fn ask_people(&mut self, log: &LogName, pending: Pending, context: &mut Context) -> Option<Pending> {
        if !self.people.contains_key(log) {
            return Some(pending);
        }
        let answer = match pending.command {
            Command::Client(_, ref command, _) if self.people[log].must_defer(command) => {
                context.reply(pending.link, pending.ticket, Reply::Again);
                return None;
            }
            Command::Client(id, command, by) => {
                if *command.0 == ClientCommand::Reintroduce {
                    self.people[log].write_lookups(&mut context.batch);
                }
                self.change_client(&id, by, context, |handler| handler.command(*command.0))
            }
            Command::House(command, by) => self.change_house(by, context, |handler| handler.command(*command.0)),
            Command::Consignment(id, command, by) => {
                self.change_consignment(id, by, context, |handler| handler.command(*command.0))
            }
            _ => unreachable!("the commands of sales and lots have handlers of their own"),
        };
        let answer = answer.map_err(unreadable).flatten();
        context.reply(
            pending.link,
            pending.ticket,
            answer.map_or_else(|refusal| Reply::Refused(refusal.into()), |()| Reply::Done),
        );
        None
    }

    pub fn admit_people(&mut self, folded: FoldedLog, log_state: LogState, context: &mut Context) {
        let log = folded.name();
        if let Some(damage) = folded.damage() {
            tracing::error!(%log, %damage, "the log takes no changes; restore a backup");
        } else if matches!(log, LogName::Client(_) | LogName::Consignment(_)) && folded.blocks() > 0 {
            context.batch.commit.redeliveries.push((self.partition, log.clone()));
        }
        let mut loaded = LoadedLog { folded, log_state };
        self.timers.set(&mut loaded.log_state.timer, Some(loaded.log_state.used_at + LINGER_MS), || log.clone());
        self.people.insert(log, Box::new(loaded));
    }

    /// True if the log can leave memory.
    pub fn wake_people(&mut self, log: &LogName, attested: Timestamp) -> bool {
        let Some(LoadedLog { log_state, folded }) = self.people.get_mut(log).map(AsMut::as_mut) else { return false };
        let leaves_at = log_state.used_at
            + (folded.blocks() as u64 * LINGER_MS_FOR_EACH_BLOCK).clamp(LINGER_MS, super::partition::LINGER_MS);
        self.timers.set(&mut log_state.timer, Some(leaves_at).filter(|&time| time > attested), || log.clone());
        leaves_at <= attested
    }

    /// Runs one rule, and adds what it changed to the batch.
    pub fn change_client<T>(
        &mut self,
        id: &ClientId,
        by: Actor,
        context: &mut Context,
        rule: impl FnOnce(&mut ClientHandler) -> T,
    ) -> Result<T, Damage> {
        let log = LogName::Client(id.clone());
        let LoadedLog { folded, log_state } = &mut **self.people.get_mut(&log).expect("the caller has loaded it");
        let FoldedLog::Client(folded) = folded else { unreachable!("a log keeps its kind") };
        folded.damage.clone().map_or(Ok(()), Err)?;
        let client = &mut folded.state;
        let mut effects = ClientEffects::default();
        let batch = &mut context.batch;
        let details = client.details.clone();
        let lookups = client.lookups();
        let revocations = client.revocations.len();
        let answer = rule(&mut ClientHandler {
            client,
            effects: &mut effects,
            partitions: context.partitions,
            now: context.now,
            by,
        });

        log_state.used_at = context.now;
        for record in &effects.records {
            log_state.mark_dirty(self.partition, || log.clone(), batch);
            log_state.unsaved.push(record);
            match &record.fact {
                ClientFact::Entered(place) => batch.commit.beside.push(Write::place(&place.sale, &place.bidder, id)),
                ClientFact::Account(changes) => batch.commit.beside.append(&mut Write::account(client, changes)),
                _ => {}
            }
        }
        let beside = &mut batch.commit.beside;
        let now_found_by = client.lookups();
        beside.extend((client.details != details).then(|| Write::details(&log, id.as_str(), &client.details)));
        beside.extend(
            lookups.symmetric_difference(&now_found_by).map(|it| Write::lookup(it, id, now_found_by.contains(it))),
        );
        beside.extend(client.revocations[revocations..].iter().map(Write::revocation));
        beside.extend(effects.notices.iter().flat_map(Write::notice));
        batch.commit.events.append(&mut effects.events);
        // Even within the partition they go by the inbox, where none can overtake another.
        batch.commit.messages.append(&mut effects.messages);
        Ok(answer)
    }

    fn change_house<T>(
        &mut self,
        by: Actor,
        context: &mut Context,
        rule: impl FnOnce(&mut HouseHandler) -> T,
    ) -> Result<T, Damage> {
        let LoadedLog { folded, log_state } =
            &mut **self.people.get_mut(&LogName::House).expect("the caller has loaded it");
        let FoldedLog::House(folded) = folded else { unreachable!("a log keeps its kind") };
        folded.damage.clone().map_or(Ok(()), Err)?;
        let house = &mut folded.state;
        let mut records = Vec::new();
        let batch = &mut context.batch;
        let revocations = house.revocations.len();
        let answer = rule(&mut HouseHandler {
            house,
            records: &mut records,
            messages: &mut batch.commit.messages,
            partitions: context.partitions,
            now: context.now,
            by,
        });

        log_state.used_at = context.now;
        for record in &records {
            log_state.mark_dirty(self.partition, || LogName::House, batch);
            log_state.unsaved.push(record);
            if let HouseFact::Staff { id, .. } = &record.fact {
                batch.commit.beside.push(Write::details(&LogName::House, id.as_str(), &house.staff[id].details));
            }
            if let HouseFact::Webhook { name, change } = &record.fact {
                batch.commit.change_receiver(name, change, record.at);
            }
        }
        batch.commit.beside.extend(house.revocations[revocations..].iter().map(Write::revocation));
        Ok(answer)
    }
}

impl LoadedLog {
    fn must_defer(&self, command: &ClientCommand) -> bool {
        matches!(&self.folded, FoldedLog::Client(folded) if folded.damage.is_none() && folded.state.must_defer(command))
    }

    fn write_lookups(&self, batch: &mut Batch) {
        if let FoldedLog::Client(folded) = &self.folded
            && folded.damage.is_none()
        {
            let client = &folded.state;
            batch.commit.beside.extend(client.lookups().iter().map(|lookup| Write::lookup(lookup, &client.id, true)));
        }
    }

    pub fn seal(&mut self, log: LogName, batch: &mut Batch) {
        let cursor = match &mut self.folded {
            FoldedLog::Client(folded) => {
                batch.commit.beside.push(Write::client_changed(&folded.state.id));
                &mut folded.cursor
            }
            FoldedLog::Consignment(folded) => {
                batch.commit.beside.push(Write::consignment_changed(folded.state.id));
                &mut folded.cursor
            }
            FoldedLog::House(folded) => &mut folded.cursor,
            _ => unreachable!("sales and lots are kept apart"),
        };
        let block = cursor.seal(&mut self.log_state.unsaved);
        batch.commit.others.push(LogWrite { log, block, length: cursor.blocks });
    }
}

pub(super) fn unreadable(damage: Damage) -> Refusal {
    Refusal::new(RefusalKind::Damaged, Code::Damaged, format!("the log cannot be read, as {damage}"))
}
