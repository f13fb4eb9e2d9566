//! What staff may do to a lot, and why they may not.

use gavel_proto::{
    Code, Money, Paddle, Refusal, Timestamp,
    action::{LotAction, LotInstruction},
    bid::{Channel, Reason},
    bidder::Entrant,
    lot::LotState,
    terms::Format,
};

use super::{
    Lot,
    contest::Challenge,
    record::{Clock, Effect, Lead, Position, Rostrum, staff_bid},
};
use crate::charges::lowest_price;

impl Lot {
    /// Works on a copy of the position, which the caller drops on a refusal.
    pub(super) fn consider(
        &self,
        instruction: &LotInstruction,
        rostrum: Rostrum,
        next: &mut Position,
        now: Timestamp,
    ) -> Result<Effect, Refusal> {
        let LotInstruction { action, entrant, if_seq, .. } = instruction;
        if if_seq.is_some_and(|seq| seq != next.seq) {
            return Err(Refusal::conflict(Code::LotChanged, "the lot has changed since you saw it; look again"));
        }
        if !self.is_listed {
            return Err(Reason::NotOpen.into());
        }
        if let Some((paddle, amount, channel)) = staff_bid(action) {
            let bid = Challenge { paddle, amount, max: channel == Channel::Absentee, channel };
            let room = Entrant { paddle, approved: true, bid_limit: None, credit: None, is_seller: false };
            // The room is nobody, so it can leave no maximum.
            let entrant = if paddle == Paddle::ROOM { (!bid.max).then_some(room) } else { *entrant };
            let (outcome, counted) = self.weigh(bid, entrant, next, now);
            return Ok(Effect::Bid { outcome, counted });
        }
        if next.is_due(now) {
            return Err(Reason::Closed.into());
        }
        match *action {
            LotAction::FloorBid { .. } | LotAction::AbsenteeBid { .. } => {}
            LotAction::SetAsk { amount } => self.set_ask(next, amount)?,
            LotAction::FairWarning {} => self.fair_warning(next, now)?,
            LotAction::Hammer { below_reserve, .. } => hammer(next, instruction, below_reserve, now)?,
            LotAction::Pass {} => {
                require_state(next, &[LotState::Upcoming, LotState::Open, LotState::AwaitingPaddle], "passed")?;
                next.close(LotState::Passed, now);
            }
            LotAction::Withdraw {} => {
                let unsold = [LotState::Upcoming, LotState::Open, LotState::AwaitingPaddle, LotState::Passed];
                require_state(next, &unsold, "withdrawn")?;
                next.close(LotState::Withdrawn, now);
            }
            LotAction::VoidBid { attempt } if self.keeps_its_book() => {
                return Ok(Effect::Voided { attempt: self.book.find(attempt)?, lapsed: Vec::new() });
            }
            LotAction::VoidBid { attempt } => {
                require_unclosed(next)?;
                let rerun = self.steps.without(attempt, &self.rules)?;
                next.move_to(rerun.contest, &self.rules, now);
                return Ok(Effect::Voided { attempt: rerun.attempt, lapsed: rerun.lapsed });
            }
            LotAction::Amend { start, reserve, closes_at } => {
                require_unclosed(next)?;
                start.into_iter().try_for_each(|start| self.amend_start(next, start))?;
                closes_at.into_iter().try_for_each(|closes_at| self.amend_close(next, closes_at, now))?;
                reserve.into_iter().try_for_each(|reserve| self.amend_reserve(next, reserve, now))?;
            }
            LotAction::Reopen {} => self.reopen(next, rostrum)?,
            LotAction::Sell { paddle, amount } => {
                if !next.state.is_closed() {
                    return Err(Refusal::conflict(
                        Code::NotClosed,
                        "the lot has not closed; knock it down with hammer",
                    ));
                }
                require_approved(*entrant)?;
                next.contest.lead = Some(Lead { paddle, price: amount, top: amount });
                next.close(LotState::Sold, now);
            }
            LotAction::CancelSale {} => {
                require_state(next, &[LotState::Sold], "taken back from a buyer")?;
                next.close(LotState::Passed, now);
            }
        }
        Ok(Effect::Done)
    }

    fn set_ask(&self, next: &mut Position, amount: Money) -> Result<(), Refusal> {
        require_unclosed(next)?;
        if Some(amount) <= next.contest.price() {
            return Err(Refusal::conflict(Code::TooLow, "the ask must be above the standing bid"));
        }
        // A maximum that was entered would be too low at the call.
        if self.keeps_its_book() && self.has_bids() && amount > next.contest.ask {
            return Err(Refusal::conflict(
                Code::HasBids,
                "the book has a bid, so the ask cannot rise; call the lot first",
            ));
        }
        next.contest.ask = amount;
        Ok(())
    }

    fn amend_start(&self, next: &mut Position, start: Money) -> Result<(), Refusal> {
        if self.has_bids() {
            return Err(Refusal::conflict(Code::HasBids, "start: it cannot change once there is a bid"));
        }
        next.contest.ask = start;
        Ok(())
    }

    fn fair_warning(&self, next: &mut Position, now: Timestamp) -> Result<(), Refusal> {
        next.admits(false, now)?;
        next.fair_warning = true;
        if next.clock == Clock::Off && !self.rules.waits_for_hammer {
            next.set_clock(now + self.rules.countdown_ms, now);
        }
        Ok(())
    }

    fn amend_reserve(&self, next: &mut Position, reserve: Money, now: Timestamp) -> Result<(), Refusal> {
        let mut contest = next.contest;
        if self.has_bids() && reserve > contest.reserve.unwrap_or_default() {
            return Err(Refusal::conflict(Code::HasBids, "reserve: once there is a bid, it may only fall"));
        }
        contest.set_reserve(reserve, &self.rules);
        next.move_to(contest, &self.rules, now);
        Ok(())
    }

    fn amend_close(&self, next: &mut Position, closes_at: Timestamp, now: Timestamp) -> Result<(), Refusal> {
        let present = match next.clock {
            Clock::Off => return Err(Refusal::conflict(Code::NoClock, "closes_at: no clock is running on this lot")),
            Clock::ClosesAt(time) => time,
            Clock::Held { remaining_ms } => now + remaining_ms,
        };
        if closes_at <= now {
            return Err(Refusal::conflict(Code::ClosesInThePast, "closes_at: that time has passed; give a later one"));
        }
        if next.contest.lead.is_some() && closes_at < present {
            return Err(Refusal::conflict(Code::HasBids, "closes_at: once there is a bid, it may only move later"));
        }
        next.set_clock(closes_at, now);
        Ok(())
    }

    fn reopen(&self, next: &mut Position, rostrum: Rostrum) -> Result<(), Refusal> {
        if self.rules.format != Format::Clerked || !rostrum.is_current {
            return Err(Refusal::conflict(Code::NotCurrent, "only the current lot of a clerked sale can be reopened"));
        }
        if !next.state.is_closed() {
            return Err(Refusal::conflict(Code::NotClosed, "the lot is still open"));
        }
        let contest = self.book.outcome(self.steps.latest(), &self.rules);
        *next = Position { state: LotState::Open, contest, clock: Clock::Off, paused: rostrum.paused, ..*next };
        Ok(())
    }
}

fn hammer(
    next: &mut Position,
    instruction: &LotInstruction,
    below_reserve: bool,
    now: Timestamp,
) -> Result<(), Refusal> {
    if next.state != LotState::AwaitingPaddle {
        next.admits(false, now)?;
    }
    let mut lead = next.contest.lead.ok_or_else(|| Refusal::conflict(Code::NoBid, "nobody has bid; pass the lot"))?;
    match (lead.paddle, instruction.action.paddle()) {
        (Paddle::ROOM, None) => {
            return Err(Refusal::conflict(Code::PaddleNeeded, "the bid is in the room; give the buyer's paddle"));
        }
        (Paddle::ROOM, Some(paddle)) => {
            require_approved(instruction.entrant)?;
            lead.paddle = paddle;
        }
        (leader, Some(paddle)) if paddle != leader => {
            return Err(Refusal::conflict(
                Code::NotTheLeader,
                format!("the bid is with paddle {leader}, not {paddle}"),
            ));
        }
        _ => {}
    }
    if instruction.entrant.is_some_and(|entrant| entrant.is_seller && entrant.paddle == lead.paddle) {
        return Err(Reason::OwnLot.into());
    }
    if !next.contest.reserve_met() {
        let lowest = lowest_price(next.contest.reserve.unwrap_or_default(), instruction.discretion);
        if !below_reserve && lead.top < lowest {
            let message = "the reserve is not met; pass the lot, or sell it with below_reserve";
            return Err(Refusal::conflict(Code::ReserveNotMet, message));
        }
        lead.price = lead.top;
    }
    next.contest.lead = Some(lead);
    next.close(LotState::Sold, now);
    Ok(())
}

fn require_unclosed(position: &Position) -> Result<(), Refusal> {
    if position.state.is_closed() { Err(Reason::Closed.into()) } else { Ok(()) }
}

fn require_state(position: &Position, allowed: &[LotState], becoming: &str) -> Result<(), Refusal> {
    if allowed.contains(&position.state) {
        return Ok(());
    }
    let state = position.state.name().replace("awaiting_paddle", "awaiting a paddle");
    Err(Refusal::conflict(Code::WrongState, format!("the lot is {state}, so it cannot be {becoming}")))
}

fn require_approved(entrant: Option<Entrant>) -> Result<(), Refusal> {
    if entrant.is_some_and(|entrant| entrant.approved) { Ok(()) } else { Err(Reason::NotApproved.into()) }
}
