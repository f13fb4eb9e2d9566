//! What the office's staff ask for. Each errand is the product's own function, and is sent again, to any gateway, until
//! one answers. Earlier sends go on meanwhile.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gavel_office::{
    Error, Office, Result,
    accounts::bank::{self, ConfirmedLine},
    clients::{erasure, merging},
    sellers::{codes, payouts, settling},
};
use gavel_proto::{
    ClientId, Currency, Money, RequestId, SaleId,
    account::AccountAction,
    action::Actor,
    client::{Bank, ClientCommand},
    journal::EntryKind,
};
use gavel_rules::client::Client;
use rand::{
    Rng,
    seq::{IndexedRandom, IteratorRandom},
};

use crate::{
    payouts::Told,
    stock::{self, StockErrand},
    world::{Scheduled, World},
};

/// Lots have the first three.
pub const SELLER_CODES: [&str; 4] = ["V1", "V2", "V3", "V4"];
const MOST_AT_ONCE: usize = 4;
/// Few, so that staff often enter one line for two clients.
const BANK_LINES: u32 = 6;
const BY: Actor = Actor::Admin;

#[derive(Debug, Clone)]
pub enum Errand {
    Account(ClientId, AccountAction),
    SetBank(ClientId, Bank),
    GiveCode(ClientId, String),
    MakeSellers,
    Merge(ClientId, ClientId),
    Erase(ClientId),
    Bank(Vec<ConfirmedLine>),
    Settle(SaleId),
    PayOut(SaleId),
    /// Asks for a run's file again and again, from the moment that the run is asked for.
    FetchFile(SaleId, RequestId),
    Stock(StockErrand),
}

#[derive(Default)]
pub struct Errands {
    all: Vec<(RequestId, Errand, Rc<Cell<bool>>)>,
    sends: usize,
    /// How many statements there were before the last of the closing rounds.
    statements_before: Option<usize>,
    has_closed: bool,
    pub told: Rc<RefCell<Told>>,
}

impl Errands {
    pub fn unanswered(&self) -> impl Iterator<Item = &Errand> {
        self.all.iter().filter(|(.., is_answered)| !is_answered.get()).map(|(_, errand, _)| errand)
    }
}

impl World {
    pub fn run_an_errand(&mut self, sales: &[SaleId]) {
        if self.errands.unanswered().count() >= MOST_AT_ONCE {
            return;
        }
        let is_ready = |it: &&Client| it.exists() && (it.places.is_empty() || it.places.len() >= sales.len());
        let clients: Vec<&Client> = self.audit.people.clients().filter(is_ready).collect();
        let (Some(&client), Some(&other)) = (clients.choose(&mut self.rng), clients.choose(&mut self.rng)) else {
            return;
        };
        let id = client.id.clone();
        let sale = sales.choose(&mut self.rng).unwrap().clone();
        let debtor = clients.iter().find_map(|it| {
            let number = it
                .account
                .unpaid()
                .find_map(|debt| it.account.number_of(&debt.item).filter(|_| debt.item.sale().is_some()))?;
            Some((it.id.clone(), number.to_owned()))
        });
        let unbanked =
            clients.iter().find(|it| it.is_current() && it.seller_codes().count() > 0 && it.details.bank.is_none());
        let errand = match (self.rng.random_range(0..40), debtor, unbanked) {
            (0..10, Some((debtor, invoice)), _) => Errand::Account(debtor, pay(None, Some(invoice))),
            (0..14, _, Some(seller)) => Errand::SetBank(seller.id.clone(), bank_account(self.rng.random())),
            (0..3, ..) => Errand::MakeSellers,
            (3..18, ..) => Errand::Account(id, move_money(client, &sale, &mut self.rng)),
            (18, ..) => Errand::SetBank(id, bank_account(self.rng.random())),
            (19..21, ..) => Errand::GiveCode(id, SELLER_CODES.choose(&mut self.rng).unwrap().to_string()),
            (21..23, ..) => Errand::Merge(id, other.id.clone()),
            (23, ..) => Errand::Erase(id),
            (24..28, ..) => {
                let first = self.rng.random_range(0..BANK_LINES);
                Errand::Bank(vec![bank_line(first, &id), bank_line((first + 1) % BANK_LINES, &other.id)])
            }
            (28..34, ..) => Errand::Settle(sale),
            _ => Errand::PayOut(sale),
        };
        self.begin_errand(errand);
    }

    /// Once all else is quiet, each sale is settled and then paid out. False once that has been done. A statement may pay
    /// for its seller's lot in another sale, so settling goes round until it makes nothing.
    pub fn close_the_office(&mut self, sales: &[SaleId]) -> bool {
        if self.errands.has_closed {
            return false;
        }
        let statements = self.audit.people.clients().map(|client| client.account.statements().len()).sum();
        self.errands.has_closed = self.errands.statements_before.replace(statements) == Some(statements);
        let errand = if self.errands.has_closed { Errand::PayOut } else { Errand::Settle };
        sales.iter().for_each(|sale| self.begin_errand(errand(sale.clone())));
        true
    }

    pub fn send_errand(&mut self, index: usize) {
        if !self.errands.all[index].2.get() {
            self.send_errand_once(index);
            self.after(300..2_500, Scheduled::SendErrand(index));
        }
    }

    pub fn send_errand_once(&mut self, index: usize) {
        let Some(&gateway) = self.gateways.keys().choose(&mut self.rng) else { return };
        let (id, errand, is_answered) = self.errands.all[index].clone();
        let told = self.errands.told.clone();
        self.errands.sends += 1;
        let send: RequestId = format!("send-{}", self.errands.sends).parse().unwrap();
        self.spawn(gateway, async move |office| {
            if matches!(carry_out(office, &errand, [&id, &send], &told).await, Ok(()) | Err(Error::Refused(_))) {
                is_answered.set(true);
            }
        });
    }

    pub fn begin_errand(&mut self, errand: Errand) {
        let index = self.errands.all.len();
        let id: RequestId = format!("errand-{index}").parse().unwrap();
        self.audit.trace(format_args!("{}: {id} is {errand:?}", self.now));
        self.errands.all.push((id.clone(), errand.clone(), Rc::default()));
        self.send_errand(index);
        match errand {
            Errand::Account(_, action) => self.audit.people.cash_book.asked(id, action),
            Errand::PayOut(sale) => self.begin_errand(Errand::FetchFile(sale, id)),
            Errand::Merge(from, _) => self.repeat_a_payment_of(&from),
            _ => {}
        }
    }

    /// All through the merge, as a till that never had its answer would.
    fn repeat_a_payment_of(&mut self, client: &ClientId) {
        let is_theirs =
            |errand: &Errand| matches!(errand, Errand::Account(payer, AccountAction::Pay { .. }) if payer == client);
        let Some(index) = self.errands.all.iter().rposition(|(_, errand, _)| is_theirs(errand)) else { return };
        self.tally.count("payments repeated during a merge", 1);
        for _ in 0..12 {
            self.after(0..400, Scheduled::RepeatErrand(index));
        }
    }
}

async fn carry_out(office: &Office, errand: &Errand, [id, send]: [&RequestId; 2], told: &RefCell<Told>) -> Result<()> {
    match errand {
        Errand::Account(client, action) => office.act_on_account(client, None, id, action, &BY).await.map(drop),
        Errand::SetBank(client, bank) => {
            office.change_client(client, ClientCommand::SetBank(Some(bank.clone())), &BY).await
        }
        Errand::GiveCode(client, code) => codes::give(office, &[(client.clone(), Some(code.clone()))], &BY).await,
        Errand::MakeSellers => {
            codes::make_sellers(office, SELLER_CODES[..2].iter().map(|it| it.to_string()).collect(), &BY).await
        }
        Errand::Merge(from, into) => merging::merge(office, from, into, id, &BY).await,
        Errand::Erase(client) => erasure::erase(office, client, id, true, &BY).await,
        Errand::Bank(lines) => bank::enter(office, lines, send, &BY).await.map(drop),
        Errand::Settle(sale) => {
            let settled = settling::settle(office, sale, id, &BY).await?;
            told.borrow_mut().settled(id, settled.statements);
            Ok(())
        }
        Errand::PayOut(sale) => {
            payouts::pay_out(office, sale, id, None, &[], &BY).await?;
            let file = payouts::file(office, sale, id).await?;
            told.borrow_mut().file(id, file);
            Ok(())
        }
        Errand::Stock(errand) => stock::carry_out(office, errand, id, send).await,
        Errand::FetchFile(sale, run) => {
            for _ in 0..12 {
                match payouts::file(office, sale, run).await {
                    Ok(file) => told.borrow_mut().file(run, file),
                    Err(_) => office.pause(5).await,
                }
            }
            Ok(())
        }
    }
}

fn move_money(client: &Client, sale: &SaleId, rng: &mut impl Rng) -> AccountAction {
    let amount = Money(rng.random_range(1..200));
    let entry = client.account.entries().iter().map(|(entry, _)| entry).choose(rng);
    match (rng.random_range(0..6), entry) {
        (0, _) => AccountAction::Refund { currency: Currency::new("GBP"), amount, method: "card".into(), sale: None },
        (1, Some(entry)) => AccountAction::Reverse { entry: entry.id.clone() },
        (2, _) => AccountAction::Collect { sale: sale.clone(), lots: None },
        _ => pay(
            Some(amount),
            entry.filter(|it| it.kind() == EntryKind::Invoice).and_then(|it| it.columns().document.cloned()),
        ),
    }
}

fn pay(amount: Option<Money>, invoice: Option<String>) -> AccountAction {
    let currency = Some(Currency::new("GBP"));
    AccountAction::Pay { currency, amount, method: "card".into(), invoice, reference: None, paid_at: None }
}

fn bank_account(number: u16) -> Bank {
    Bank { holder: "A Seller".into(), account: format!("{number:08}"), code: "20-00-00".into() }
}

pub fn bank_line(number: u32, client: &ClientId) -> ConfirmedLine {
    ConfirmedLine {
        line: format!("{number:032x}"),
        date: "2027-01-15".into(),
        currency: Currency::new("GBP"),
        amount: Money(20 + u64::from(number)),
        client: Some(client.clone()),
        invoice: None,
        same_as: None,
    }
}
