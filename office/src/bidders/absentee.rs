//! Importing absentee bids from written forms.

use std::collections::BTreeMap;

use foldhash::HashMap;
use gavel_proto::{
    Code, FileHash, Invalid, LotKey, LotNumber, Money, Paddle, Refusal, RefusalKind, RequestId, SaleId,
    action::{Actor, LotAction, LotInstruction},
    bid::Reason,
    link::{Command, Reply},
    lot::{LotSummary, Standing},
    notice::{Notice, Recipient, Topic},
};
use gavel_rules::{increments::Scale, sale::Sale};
use gavel_sheets::people::AbsenteeBid;
use gavel_store::summary::Found;
use serde::Serialize;

use crate::{
    Error, LiveOffice, Result,
    bidders::credit,
    capped,
    imports::Source,
    lots::{self, Viewer},
};

/// One is used up only when another bid takes the room first.
const FURTHER_IDS: usize = 8;

#[derive(Serialize, utoipa::ToSchema)]
pub struct Entered {
    dry_run: bool,
    bids: Vec<Bid>,
    warnings: Vec<String>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Bid {
    lot: LotNumber,
    paddle: Paddle,
    /// As it counts: on a ladder, an amount between two rungs falls to the lower.
    amount: Money,
    /// As the form has it, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    amount_sent: Option<Money>,
    /// `entered`, `leading`, `outbid`, or why it did not count. Absent in a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
}

impl Bid {
    fn as_sent(&self) -> Money {
        self.amount_sent.unwrap_or(self.amount)
    }
}

/// One fault refuses the file. Its bids are then decided one by one, in its order, as the earlier of two equal wins.
pub async fn import(
    office: &LiveOffice,
    id: &SaleId,
    forms: Vec<AbsenteeBid>,
    source: Source,
    dry_run: bool,
    request: Option<&RequestId>,
    actor: &Actor,
) -> Result<Entered> {
    if office.fresh_sale(id).await?.is_draft() {
        return Err(Refusal::conflict(
            Code::NotOpen,
            "the sale is a draft; open it, and then import its absentee bids",
        )
        .into());
    }
    let numbers: Vec<LotNumber> = forms.iter().map(|form| form.lot.clone()).collect();
    let summaries = office.store().lot_summaries(id, &numbers).await?.into_iter().map(Found::summary);
    let sale = office.fresh_sale(id).await?;
    let checked: Vec<_> = forms.iter().zip(summaries).map(|(form, lot)| check(form, lot, &sale)).collect();
    let currency = sale.terms().currency.clone();
    drop(sale);
    source.require_sound(
        checked.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref().err()?.clone()))).collect(),
    )?;

    let mut bids: Vec<Bid> = checked.into_iter().flatten().collect();

    let fallen = bids.iter().filter_map(|bid| {
        let sent = currency.written(bid.amount_sent?);
        let counted = currency.written(bid.amount);
        Some(format!("Lot {}: paddle {}'s {sent} is between two steps, and counts as {counted}.", bid.lot, bid.paddle))
    });
    let warnings = capped(source.warnings.iter().cloned().chain(fallen));
    let mut refusals = Vec::new();
    let mut latest = HashMap::default();
    for bid in bids.iter().filter(|_| !dry_run) {
        refusals.push(match enter(office, id, request, actor, bid).await {
            Ok(summary) => {
                latest.insert(bid.lot.clone(), summary);
                None
            }
            Err(Error::Refused(refusal)) if refusal.kind != RefusalKind::Damaged => Some(refusal.code.to_string()),
            Err(error) => return Err(error),
        });
    }
    // Only now is it known who leads: a later row may have beaten an earlier one.
    for (bid, refusal) in bids.iter_mut().zip(refusals) {
        let result = match latest.get(&bid.lot).map(|summary| summary.standing(bid.paddle)) {
            Some(Standing::Entered) => "entered",
            Some(Standing::Leading) => "leading",
            _ => "outbid",
        };
        bid.result = Some(refusal.unwrap_or_else(|| result.into()));
    }
    Ok(Entered { dry_run, bids, warnings, source })
}

/// Mails each bidder those of their bids that counted.
pub async fn confirm(office: &LiveOffice, id: &SaleId, entered: &mut Entered) -> Result<()> {
    let sale = office.fresh_sale(id).await?;
    let mut by_paddle = BTreeMap::<Paddle, Vec<_>>::new();
    for bid in entered.bids.iter().filter(|bid| matches!(bid.result.as_deref(), Some("entered" | "leading" | "outbid")))
    {
        let title = sale.catalogue().get(&bid.lot).map(|entry| entry.title.clone()).unwrap_or_default();
        by_paddle.entry(bid.paddle).or_default().push((bid.lot.clone(), (title, bid.amount)));
    }
    let bidders: Vec<_> = by_paddle.keys().filter_map(|paddle| sale.register().holder(*paddle)).cloned().collect();
    let mut notices = Vec::new();
    for bidder in office.with_details(id, &bidders).await? {
        if bidder.email.is_none() {
            entered
                .warnings
                .push(format!("Paddle {} ({}) has no email address, so is not mailed.", bidder.paddle, bidder.name));
            continue;
        }
        let topic =
            Topic::AbsenteeBids { sale: id.clone(), bids: by_paddle.remove(&bidder.paddle).unwrap_or_default() };
        notices.push(Notice::new(Recipient::Bidder { sale: id.clone(), id: bidder.id.clone() }, topic, office.now()));
    }
    Ok(office.store().queue_notices(&notices).await?)
}

fn check(form: &AbsenteeBid, lot: Option<LotSummary>, sale: &Sale) -> Result<Bid, Refusal> {
    let invalid = |message: &str| Refusal::from(Invalid(message.into()));
    let entry = lots::entry(sale, &form.lot, Viewer::Staff).map_err(|missing| invalid(&missing.message))?;
    form.amount.check_bid("amount")?;
    let by_paddle = form.paddle.map(|it| sale.register().holder(it));
    let by_id = form.id.as_ref().map(|it| sale.register().get(it.key()));
    let bidder = match (by_paddle, by_id) {
        (None, None) => Err(invalid("give the bidder's paddle or id")),
        (Some(one), Some(other)) if one != other => Err(invalid("the paddle and the id are not the same bidder's")),
        (Some(found), _) | (_, Some(found)) => {
            found.ok_or_else(|| invalid("the sale has no such bidder; register them first"))
        }
    }?;
    // A clerk may have asked for less than the start.
    let least = lot.as_ref().map_or(entry.start, |lot| lot.start.min(lot.view.ask));
    let scale = Scale::of(sale.terms());
    let amount = scale.round(form.amount, lot.as_ref().map_or(entry.start, |lot| lot.view.ask));
    let amount_sent = (amount != form.amount).then_some(form.amount);
    match () {
        () if !bidder.entrant().approved => Err(Reason::NotApproved.into()),
        () if sale.entrant(&form.lot, bidder.id.key()).is_some_and(|it| it.is_seller) => Err(Reason::OwnLot.into()),
        () if bidder.bid_limit.is_some_and(|limit| form.amount > limit) => Err(Reason::OverLimit.into()),
        () if lot.is_some_and(|lot| lot.view.state.is_closed()) => Err(Reason::Closed.into()),
        () if sale.rostrum(&entry.lot).paused => Err(Reason::Paused.into()),
        () if form.amount < least => Err(invalid(&format!(
            "amount: lot {} starts at {}; raise the bid, or delete the row",
            form.lot,
            sale.terms().currency.written(least)
        ))),
        () => Ok(Bid { lot: form.lot.clone(), paddle: bidder.paddle, amount, amount_sent, result: None }),
    }
}

/// Gives the lot as it is afterwards. The id is made from the bid, so that importing the file again enters nothing twice.
/// An id keeps its answer, so a bid that once lacked the credit takes a further id when there is room.
async fn enter(
    office: &LiveOffice,
    sale: &SaleId,
    request: Option<&RequestId>,
    actor: &Actor,
    bid: &Bid,
) -> Result<LotSummary> {
    let form = format!("{} {}{}", bid.paddle, bid.as_sent().0, request.map(|id| format!(" {id}")).unwrap_or_default());
    let id = format!("form-{}", &FileHash::of(form.as_bytes()).as_str()[..32]);
    let mut answer = enter_as(&id, office, sale, actor, bid).await;
    for further in 1..=FURTHER_IDS {
        let lacked_credit = answer.as_ref().is_err_and(|error| error.is_refused_as(&[Code::OverCredit]));
        if !lacked_credit || !credit::has_room(office, sale, &bid.lot, bid.paddle, bid.amount).await? {
            break;
        }
        answer = enter_as(&format!("{id}-{further}"), office, sale, actor, bid).await;
    }
    answer
}

async fn enter_as(id: &str, office: &LiveOffice, sale: &SaleId, actor: &Actor, bid: &Bid) -> Result<LotSummary> {
    let lot = &bid.lot;
    let action = LotAction::AbsenteeBid { paddle: bid.paddle, amount: bid.as_sent() };
    let instruction = LotInstruction::new(actor.clone(), id.parse()?, None, action);
    let format = office.cached_sale(sale).await?.terms().format;
    let partition = office.partitions().of_lot(sale, format, lot);
    match office.ask(partition, Command::Lot(LotKey::new(sale, lot), instruction.into())).await? {
        Reply::Lot(summary) => Ok(*summary),
        _ => Err(Error::OutcomeUnknown),
    }
}
