//! What mail waits or has failed, a test letter, trying again, and the choice on old letters.

use std::{env, time::Duration};

use gavel_proto::{
    ClientId, Code, Paddle, Refusal, SaleId, Timestamp,
    action::Actor,
    job::{self, JobId, Queue},
    notice::{Notice, Topic},
    roster::Role,
    sale::SaleCommand,
};
use gavel_rules::{held_mail::Hold, sale::RETRIES_IN_A_SLICE};
use gavel_store::{
    mail::MailRoute,
    notices::{QueuedNotice, notice_of_job},
};
use serde::Serialize;
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;

use crate::{LiveOffice, Reach, Result};

const LETTERS_LISTED: usize = 200;
const TEST_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_PAUSE: Duration = Duration::from_millis(100);

const NO_SERVER: &str = "no mail server is set";
const NO_WORKER: &str = "no worker is running";
const TOO_OLD: &str = "it has waited three days, and goes only if a manager chooses";

#[derive(Serialize, ToSchema)]
pub struct MailReply {
    /// Sign-in links, invoices, notices and other letters to clients that have yet to go.
    waiting: Waiting,
    /// Why no letter can go, if none can.
    why: Option<&'static str>,
    /// How many of those that wait go only if a manager chooses.
    old: usize,
    /// The first of those that could not go when they were written.
    held: Vec<HeldLetter>,
    pub failed: usize,
    /// The first of them.
    failures: Vec<Failure>,
}

#[derive(Serialize, ToSchema)]
struct Waiting {
    sign_in: usize,
    invoices: usize,
    notices: usize,
    /// With statements, reminders and letters to sellers.
    invitations: usize,
}

/// Which letter, and to whom.
#[derive(Serialize, ToSchema)]
struct About {
    /// A document's number, or a word such as `notice` or `invitation`.
    letter: String,
    sale: Option<SaleId>,
    paddle: Option<Paddle>,
    client: Option<ClientId>,
}

#[derive(Serialize, ToSchema)]
struct HeldLetter {
    id: String,
    #[serde(flatten)]
    about: About,
    written_at: Timestamp,
    old: bool,
    why: String,
}

#[derive(Serialize, ToSchema)]
struct Failure {
    #[serde(flatten)]
    about: About,
    error: String,
}

impl About {
    fn of(Notice { recipient, topic, .. }: &Notice) -> Self {
        let paddle = match topic {
            Topic::OfSale { letter, .. } => match letter.to {
                Some(job::Recipient::Bidder { paddle, .. }) => Some(paddle),
                Some(job::Recipient::Client(_)) | None => None,
            },
            _ => None,
        };
        Self { letter: topic.label().into(), sale: topic.sale().cloned(), paddle, client: recipient.client().cloned() }
    }
}

pub async fn overview(office: &LiveOffice) -> Result<MailReply> {
    let depths = office.last_poll().queue_depths;
    let (sign_in, to_clients) = office.store().untried_notices().await?;
    let now = office.store().redis_now().await?;
    let counts = office.store().held_counts(now).await?;
    let why = why_none_can_go(office).await?;
    let held =
        office.store().waiting_notices(LETTERS_LISTED).await?.into_iter().map(|QueuedNotice { notice, hold }| {
            HeldLetter {
                about: About::of(&notice),
                id: notice.id,
                written_at: notice.written_at,
                old: hold.is_old(now),
                why: why_it_waits(&hold, why, now),
            }
        });

    let mut failures = failures_in_sales(office).await?;
    let failed = failures.len() + counts.failed;
    for QueuedNotice { notice, hold } in office.store().failed_notices(LETTERS_LISTED).await? {
        failures.extend(hold.error().map(|error| Failure { about: About::of(&notice), error: error.into() }));
    }
    failures.truncate(LETTERS_LISTED);

    let waiting = Waiting {
        sign_in,
        invoices: depths[Queue::Mail] + counts.invoices,
        notices: depths[Queue::Notices] + counts.notices,
        invitations: to_clients + counts.to_clients,
    };
    Ok(MailReply { waiting, why, old: counts.old, held: held.collect(), failed, failures })
}

/// Gives how many letters were chosen. With no list, all that have waited three days.
pub async fn send_old(office: &LiveOffice, letters: Option<Vec<String>>) -> Result<usize> {
    // They would otherwise go up to three days after the choice, whenever a server was set.
    if let Some(why) = why_none_can_go(office).await? {
        return Err(Refusal::conflict(Code::CannotMail, format!("no letter can go yet, since {why}")).into());
    }
    Ok(office.store().decide_on_old_notices(letters, true).await?)
}

pub async fn retry(office: &LiveOffice, by: &Actor) -> Result<usize> {
    let mut retried = office.store().retry_notices().await?;
    for id in office.store().sales_with_failed_mail().await? {
        let sale = office.fresh_sale(&id).await?;
        let failed = if sale.is_sealed() { 0 } else { sale.books().failed_letters().len() };
        drop(sale);
        for _ in 0..failed.div_ceil(RETRIES_IN_A_SLICE) {
            office.change_sale(&id, SaleCommand::RetryMail, by, Reach::ThisGateway).await?;
        }
        retried += failed;
    }
    Ok(retried)
}

/// Waits for the test letter with this id. True if a mail server took it, and false if it went to the outbox.
pub async fn await_test(office: &LiveOffice, id: &str) -> Result<bool> {
    let answer = async {
        loop {
            sleep(POLL_PAUSE).await;
            if let Ok(Some(tested)) = office.store().tested(id).await {
                return tested;
            }
        }
    };
    let silent =
        |_| Err("the letter has not gone yet; check that a worker runs, and that the mail server answers".into());
    timeout(TEST_TIMEOUT, answer)
        .await
        .unwrap_or_else(silent)
        .map_err(|error| Refusal::conflict(Code::MailFailed, error).into())
}

/// Only a worker tells Redis of the mail server. Where a gateway shares its settings, it knows before any has started.
pub async fn has_mail_server(office: &LiveOffice) -> Result<bool> {
    Ok(env::var_os("GAVEL_SMTP").is_some_and(|url| !url.is_empty()) || office.store().has_mail_server().await?)
}

pub fn has_worker(office: &LiveOffice) -> bool {
    office.last_poll().roster.with_role(Role::Worker).next().is_some()
}

pub async fn why_none_can_go(office: &LiveOffice) -> Result<Option<&'static str>> {
    if !has_worker(office) {
        return Ok(Some(NO_WORKER));
    }
    Ok((office.store().mail_route().await? == MailRoute::None).then_some(NO_SERVER))
}

pub fn why_it_waits(hold: &Hold, why_none_can_go: Option<&str>, now: Timestamp) -> String {
    let why = if hold.is_old(now) { Some(TOO_OLD) } else { why_none_can_go.or(hold.error()) };
    why.unwrap_or("it goes in its turn").into()
}

async fn failures_in_sales(office: &LiveOffice) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    for id in office.store().sales_with_failed_mail().await? {
        let sale = office.fresh_sale(&id).await?;
        for &index in sale.books().failed_letters().iter().filter(|_| !sale.is_sealed()) {
            let mail = &sale.books().letters()[index];
            // One of format 1 may hold an address.
            let trouble = mail.trouble.as_ref().filter(|_| mail.letter.to.is_some());
            let error = trouble.map_or("see the sale's invoices".into(), |trouble| trouble.error.clone());
            let job = JobId { sale: id.clone(), queue: mail.letter.queue(), index };
            failures.push(Failure { about: About::of(&notice_of_job(job, mail.letter.clone(), office.now())), error });
        }
    }
    Ok(failures)
}
