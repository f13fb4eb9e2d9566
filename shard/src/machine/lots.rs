//! A partition's lots: which handler runs for a request, an order, an outage or a timer.

use std::{collections::BTreeSet, sync::Arc};

use gavel_proto::{
    LotKey, Paddle, Refusal, SaleId, Timestamp,
    action::LotInstruction,
    bid::Reason,
    link::{Command, LotChange, Reply, ToGateway},
    lot::{LotSummary, Standing},
    terms::Format,
};
use gavel_rules::{
    lot::{Listing, Lot, LotEvent},
    message::{Message, Order, Report},
    sale::BIDDERS_TOLD_AT_ONCE,
};
use gavel_store::{
    LogName,
    block::Damage,
    folded::{FoldedLog, FoldedLot},
};

use super::{
    OUTAGE_MS, Output,
    context::Context,
    credit::BidOnCredit,
    lot::{LoadedLot, LotHandler},
    partition::{LogState, OwnedPartition, Pending},
};

impl OwnedPartition {
    /// Gives the request back if it must wait: for the lot to load, or for a deadline that has passed to be judged.
    pub fn ask_lot(&mut self, pending: Pending, context: &mut Context) -> Option<Pending> {
        let (key, rostrum) = match &pending.command {
            Command::Lot(key, _) => (key, self.sale(&key.sale).map(|sale| sale.rostrum(&key.lot))),
            Command::Bid(key, _) => (key, None),
            _ => unreachable!("only a lot's commands come here"),
        };
        let Some(loaded) = self.lots.get_mut(key) else { return Some(pending) };
        let on_credit = BidOnCredit::of(&pending.command);
        let has_waited = on_credit.is_some_and(BidOnCredit::is_looked_up);
        let at = match loaded.lot() {
            Some(lot) if has_waited => lot.latest_time_for_bids(context.now),
            _ => context.now,
        };
        let is_due = loaded.lot().is_some_and(|lot| lot.position().is_due(at));
        if is_due && context.in_doubt_since.is_none() {
            return Some(pending);
        }
        if let Some(claim) = loaded.quota_claim(&pending, context.now)
            && !has_waited
        {
            context.claim_quota(claim, self.partition, pending);
            return None;
        }
        let partition = self.partition;
        let timers = &mut self.timers;
        let local = &mut self.local;
        if is_due {
            // The time is in doubt, so the lot cannot close. It gets a countdown, and bidding goes on.
            LotHandler { key, loaded, partition, timers, local, context }.apply_event(&LotEvent::Outage { ms: 0 });
        }
        if let Some(bid) = on_credit
            && !has_waited
            && loaded.lot().is_some_and(|lot| context.must_claim_credit(key, lot, bid, &pending.command))
        {
            context.claim_credit(key.clone(), bid, partition, pending);
            return None;
        }

        let Pending { link, ticket, command, .. } = pending;
        let reply = match command {
            Command::Bid(key, bid) => LotHandler { key: &key, loaded, partition, timers, local, context }.bid(bid, at),
            Command::Lot(key, instruction) => {
                let was_damaged = loaded.damage().is_some();
                let handler = LotHandler { key: &key, loaded, partition, timers, local, context };
                let reply = handler.act(*instruction.0, rostrum.unwrap_or_default(), at);
                if was_damaged && matches!(reply, Reply::Lot(_)) {
                    // The lot has been withdrawn, which a reading that began earlier would not show.
                    self.cancel_load(&LogName::Lot(key));
                }
                reply
            }
            _ => unreachable!("only a lot's commands come here"),
        };
        context.reply(link, ticket, reply);
        None
    }

    /// It came before the requests that wait for the lot's deadline to be judged, so it goes ahead of them.
    pub fn decide_on_credit(&mut self, pending: Pending, context: &mut Context) {
        if let Some(Pending { link, ticket, .. }) = self.ask_lot(pending, context) {
            context.reply(link, ticket, Reply::Again);
        }
        self.deliver_local(context);
    }

    /// The lot's timer may have passed while a bid waited for its credit, and the bid may have moved its deadline.
    pub fn resume_after_credit(&mut self, key: LotKey, context: &mut Context) {
        if let Some(loaded) = self.lots.get_mut(&key) {
            loaded.set_timer(&key, &mut self.timers);
            self.retry(&LogName::Lot(key), context);
        }
    }

    /// Only an action can be refused.
    pub fn apply_order(&mut self, sale: &SaleId, order: Order, context: &mut Context) -> Result<(), Refusal> {
        match order {
            Order::Act { lot, instruction } => {
                self.act_for_sale(&LotKey { sale: sale.clone(), lot }, Arc::unwrap_or_clone(instruction), context)?;
            }
            Order::List { rules, lots } => {
                for (lot, opening) in lots {
                    let key = LotKey { sale: sale.clone(), lot };
                    // A lot that has been listed before stays in memory until it closes.
                    if self.lots.get(&key).is_none_or(|loaded| loaded.damage().is_none() && loaded.lot().is_none()) {
                        self.admit(FoldedLog::empty(LogName::Lot(key.clone())), false, context);
                    }
                    let listing = Listing { rules: rules.clone(), opening };
                    self.apply_event(&key, &LotEvent::Listed(listing.into()), context);
                }
            }
            Order::Call(lot) => self.apply_event(&LotKey { sale: sale.clone(), lot }, &LotEvent::Called, context),
            Order::Pause => self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Paused, context),
            Order::Resume => self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Resumed, context),
            Order::Postpone { ms } => {
                self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Postponed { ms }, context)
            }
            Order::Recall => {
                self.apply_order(sale, Order::Pause, context)?;
                // A damaged lot may have bids.
                let has_bids = |lot: Option<&Lot>| lot.is_none_or(Lot::has_bids);
                let mut loaded = self.lots.iter().filter(|(_, it)| it.lot().is_some() || it.damage().is_some());
                if loaded.any(|(key, loaded)| key.sale == *sale && has_bids(loaded.lot())) {
                    self.local.push_back(Message::ToSale { sale: sale.clone(), report: Report::HasBids });
                }
            }
            Order::Unlist => {
                for (key, loaded) in self.lots.iter().filter(|(key, _)| key.sale == *sale) {
                    let Some(lot) = loaded.lot().filter(|lot| lot.is_listed() && lot.was_amended()) else { continue };
                    let (LotSummary { start, reserve, .. }, closes_at) = (lot.summary(), lot.amended_close());
                    let report = Report::Amended { lot: key.lot.clone(), start, reserve, closes_at };
                    self.local.push_back(Message::ToSale { sale: sale.clone(), report });
                }
                self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Unlisted, context);
            }
            Order::Discard => self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Discarded, context),
            Order::FindBidders { booked } => self.report_bidders(sale, booked, context),
        }
        Ok(())
    }

    fn act_for_sale(
        &mut self,
        key: &LotKey,
        instruction: LotInstruction,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let rostrum = self.sale(&key.sale).map(|sale| sale.rostrum(&key.lot)).unwrap_or_default();
        let now = context.now;
        match self.handler(key, context).map(|handler| handler.act(instruction, rostrum, now)) {
            Some(Reply::Lot(_)) => Ok(()),
            Some(Reply::Refused(refusal)) => Err(*refusal),
            _ => Err(Reason::NotOpen.into()),
        }
    }

    /// The reports go by the inbox even to a sale in this partition, since a batch takes only a few from there.
    fn report_bidders(&self, sale: &SaleId, booked: Vec<Paddle>, context: &mut Context) {
        let lots = self.lots.iter().filter(|(key, _)| key.sale == *sale).filter_map(|(_, loaded)| loaded.lot());
        let unclosed = lots.filter(|lot| !lot.position().state.is_closed());
        let distinct: BTreeSet<Paddle> = unclosed.flat_map(Lot::bidders).chain(booked).collect();
        let paddles: Vec<Paddle> = distinct.into_iter().collect();
        for paddles in paddles.chunks(BIDDERS_TOLD_AT_ONCE) {
            let message = Message::ToSale { sale: sale.clone(), report: Report::Bidders(paddles.to_vec()) };
            context.batch.commit.messages.push((context.partitions.of_sale(sale), message));
        }
    }

    /// For a bid that came in time and must be sent again: the lot is left open for a countdown, so that it is not late.
    pub fn leave_time_to_bid_again(&mut self, key: &LotKey, context: &mut Context) {
        self.apply_event(key, &LotEvent::Outage { ms: 0 }, context);
    }

    pub fn make_up_for_outage(&mut self, ms: u64, context: &mut Context) {
        let now = context.now;
        let is_near = |lot: &Lot| lot.position().is_due(now + lot.rules().countdown_ms);
        self.apply_to_lots(|_, lot| lot.is_some_and(is_near), &LotEvent::Outage { ms }, context);
        self.retry_all(context);
    }

    /// Bids were taken while the time was in doubt, so only the lots that fell due meanwhile get more time.
    pub fn make_up_for_doubt(&mut self, ms: u64, context: &mut Context) {
        let now = context.now;
        let is_due = |lot: &Lot| lot.position().is_due(now);
        self.apply_to_lots(|_, lot| lot.is_some_and(is_due), &LotEvent::Outage { ms }, context);
        self.retry_all(context);
    }

    /// After the cluster's clock has been set back, a countdown keeps the time that it had left. A timed lot keeps its
    /// closing time, which the house chose.
    pub fn restart_countdowns_from_the_future(&mut self, context: &mut Context) {
        let now = context.now;
        let is_ahead = |lot: &Lot| {
            let has_countdown = lot.rules().format != Format::Timed && lot.position().deadline().is_some();
            has_countdown && lot.changed_at() > now + OUTAGE_MS
        };
        for key in self.chosen_lots(|_, lot| lot.is_some_and(is_ahead)) {
            if let Some(mut handler) = self.handler(&key, context) {
                handler.change(|lot, _| ((), lot.apply_event(LotEvent::Paused, lot.changed_at())));
                handler.apply_event(&LotEvent::Resumed);
            }
        }
    }

    /// The owner before may have saved a change and died before it told anyone.
    pub fn rebroadcast(&self, vacated_at: Timestamp, context: &mut Context) {
        for (key, lot) in self.lots.iter().filter_map(|(key, loaded)| Some((key, loaded.lot()?))) {
            let concerns: Vec<(Paddle, Standing)> = match lot.changed_at() + OUTAGE_MS >= vacated_at {
                true => lot.participants().map(|paddle| (paddle, lot.standing(paddle))).collect(),
                false => continue,
            };
            let change = LotChange { key: key.clone(), view: lot.position().view(), concerns };
            context.batch.held.push(Output::Broadcast(ToGateway::Changed(Box::new(change))));
        }
    }

    /// True if the lot can leave memory.
    pub fn wake_lot(&mut self, key: &LotKey, attested: Timestamp, context: &mut Context) -> bool {
        if self.lots.get(key).and_then(|loaded| loaded.damage()).is_some_and(Damage::can_be_undone) {
            self.load(&LogName::Lot(key.clone()), context);
            return false;
        }
        self.handler(key, context).is_some_and(|handler| handler.wake(attested))
    }

    pub fn admit_lot(&mut self, key: LotKey, folded: FoldedLot, log_state: LogState, context: &mut Context) {
        let replaced = self.lots.remove(&key);
        let damage_before = replaced.as_ref().and_then(|replaced| replaced.damage().cloned());
        if let Some(damage) = folded.damage.as_ref().filter(|&damage| Some(damage) != damage_before.as_ref()) {
            tracing::error!(lot = %key, %damage, "the lot takes no bids; withdraw it, or restore a backup");
        }
        let mut loaded = LoadedLot::new(folded, log_state, replaced);
        loaded.set_timer(&key, &mut self.timers);
        loaded.recount(&mut self.lot_count);
        self.lots.insert(key.clone(), Box::new(loaded));
        if let Some(handler) = self.handler(&key, context)
            && damage_before.is_some()
        {
            handler.catch_up_after_damage();
        }
    }

    /// A damaged lot is chosen by its key alone.
    fn chosen_lots(&self, is_chosen: impl Fn(&LotKey, Option<&Lot>) -> bool) -> Vec<LotKey> {
        self.lots.iter().filter(|(key, loaded)| is_chosen(key, loaded.lot())).map(|(key, _)| key.clone()).collect()
    }

    fn apply_to_lots(
        &mut self,
        is_chosen: impl Fn(&LotKey, Option<&Lot>) -> bool,
        event: &LotEvent,
        context: &mut Context,
    ) {
        for key in self.chosen_lots(is_chosen) {
            self.apply_event(&key, event, context);
        }
    }

    fn apply_event(&mut self, key: &LotKey, event: &LotEvent, context: &mut Context) {
        if let Some(mut handler) = self.handler(key, context) {
            handler.apply_event(event);
        }
    }

    fn handler<'a>(&'a mut self, key: &'a LotKey, context: &'a mut Context) -> Option<LotHandler<'a>> {
        let loaded = self.lots.get_mut(key)?;
        let timers = &mut self.timers;
        let local = &mut self.local;
        Some(LotHandler { key, loaded, partition: self.partition, timers, local, context })
    }
}
