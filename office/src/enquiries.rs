//! Requests for condition reports and valuations, and the staff's answers.

use gavel_proto::{
    Code, LotKey, LotNumber, Refusal, RequestId, SaleId, Timestamp,
    action::Actor,
    catalogue::check_text,
    client::{check_email, plain_email, share_an_email},
    enquiry::{Answer, Enquiry, EnquiryKind},
    notice::{Notice, Recipient, Topic},
};
use gavel_rules::refusals::PublicRefusal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Error, LiveOffice, Result,
    house::authors::Author,
    lots::{self, Viewer},
    paging::{Page, Paging},
    stock::fingerprint,
};

pub const PHOTOGRAPHS_IN_AN_ENQUIRY: usize = 4;
const MOST_KEPT: usize = 2_000;
const MOST_PHOTOGRAPHS_KEPT: usize = 1_000;
const MOST_UNANSWERED_FROM_ONE_EMAIL: usize = 30;
const ANSWERS_KEPT_MS: u64 = 90 * 24 * 3_600_000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEnquiry {
    id: RequestId,
    kind: EnquiryKind,
    name: String,
    email: String,
    phone: Option<String>,
    #[serde(default)]
    message: String,
    /// With `lot`, for a condition report.
    sale: Option<SaleId>,
    lot: Option<LotNumber>,
    /// Each in base64.
    #[serde(default)]
    pub photographs: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct EnquiryReply {
    enquiry: String,
    kind: EnquiryKind,
    at: Timestamp,
    name: String,
    email: String,
    phone: Option<String>,
    message: String,
    sale: Option<SaleId>,
    lot: Option<LotNumber>,
    lot_title: Option<String>,
    /// How many it has.
    photographs: usize,
    answer: Option<AnswerReply>,
}

#[derive(Serialize, ToSchema)]
struct AnswerReply {
    text: String,
    at: Timestamp,
    by_name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EnquiryState {
    Open,
    Answered,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum EnquiryAction {
    /// Mails this to whoever asked.
    Answer {
        text: String,
    },
    Delete {},
}

/// Checks it, and that the house has room for it, before any of its photographs is read.
pub async fn admit(office: &LiveOffice, new: &NewEnquiry) -> Result<Enquiry> {
    let NewEnquiry { id, kind, name, email, phone, message, sale, lot, photographs } = new;
    let email = email.trim();
    check_text("name", name, 1..=300)?;
    check_email(email)?;
    phone.iter().try_for_each(|phone| check_text("phone", phone, 0..=100))?;
    check_text("message", message, usize::from(*kind == EnquiryKind::Valuation)..=4_000)?;
    if photographs.len() > PHOTOGRAPHS_IN_AN_ENQUIRY {
        return Err(Error::invalid(format!("photographs: give at most {PHOTOGRAPHS_IN_AN_ENQUIRY}")));
    }
    let lot = match (kind, sale.as_ref().zip(lot.as_ref())) {
        (EnquiryKind::Valuation, _) => None,
        (EnquiryKind::ConditionReport, None) => {
            return Err(Error::invalid("a condition report needs a sale and a lot"));
        }
        (EnquiryKind::ConditionReport, Some((sale, lot))) => {
            let entry = office.find_in_sale(sale, |sale| lots::entry(sale, lot, Viewer::Public)).await?;
            Some((LotKey::new(sale, lot), entry.title.clone()))
        }
    };
    let enquiry = Enquiry {
        id: format!("{:016x}", fingerprint(&(id, plain_email(email), message, photographs))),
        kind: *kind,
        at: office.now(),
        name: name.trim().into(),
        email: email.into(),
        phone: phone.clone().filter(|phone| !phone.trim().is_empty()),
        message: message.clone(),
        lot,
        photographs: photographs.len(),
        answer: None,
    };
    make_room(office, &enquiry).await.map(|()| enquiry)
}

/// The enquiry is saved first, so that no photograph is ever left which nothing names. A repeat stores them again.
pub async fn add(office: &LiveOffice, enquiry: &Enquiry, jpegs: Vec<Vec<u8>>) -> Result<()> {
    if !office.store().add_enquiry(enquiry, MOST_KEPT).await? {
        return Err(PublicRefusal::TooManyEnquiries.into());
    }
    for (jpeg, number) in jpegs.into_iter().zip(1..) {
        let storing = office.files().put_enquiry_photograph(&enquiry.id, number, jpeg);
        storing.await.map_err(|_| Error::unavailable("a photograph could not be stored"))?;
    }
    Ok(())
}

/// The latest first.
pub async fn list(office: &LiveOffice, state: Option<EnquiryState>, paging: &Paging) -> Result<Page<EnquiryReply>> {
    let house = office.house().await?;
    let is_wanted = |it: &Enquiry| state.is_none_or(|state| (state == EnquiryState::Answered) == it.answer.is_some());
    let wanted = kept(office).await?.into_iter().filter(is_wanted).enumerate().skip(paging.skipped()?);
    Ok(paging.take(wanted, |(place, _)| place.to_string()).map(|(_, enquiry)| {
        let Enquiry { id, kind, at, name, email, phone, message, lot, photographs, answer } = enquiry;
        let (key, lot_title) = lot.unzip();
        let (sale, lot) = key.map(|LotKey { sale, lot }| (sale, lot)).unzip();
        let answer =
            answer.map(|Answer { text, at, by }| AnswerReply { text, at, by_name: Author::of(&by, &house).name });
        EnquiryReply { enquiry: id, kind, at, name, email, phone, message, sale, lot, lot_title, photographs, answer }
    }))
}

pub async fn unanswered(office: &LiveOffice) -> Result<usize> {
    Ok(kept(office).await?.iter().filter(|enquiry| enquiry.answer.is_none()).count())
}

/// `number` counts from 1.
pub async fn photograph(office: &LiveOffice, id: &str, number: usize) -> Result<Vec<u8>> {
    let enquiry = office.store().enquiry(id).await?.ok_or_else(|| unknown(id))?;
    if !(1..=enquiry.photographs).contains(&number) {
        return Err(
            Refusal::not_found(Code::UnknownPhotograph, format!("it has {} photographs", enquiry.photographs)).into()
        );
    }
    office
        .files()
        .enquiry_photograph(&enquiry, number)
        .await
        .map_err(|error| Error::unreadable("the photograph", &error))
}

pub async fn act(office: &LiveOffice, id: &str, action: EnquiryAction, by: &Actor) -> Result<()> {
    let found = office.store().enquiry(id).await?;
    let EnquiryAction::Answer { text } = action else {
        return match found {
            Some(enquiry) => Ok(office.store().delete_enquiry(office.files(), &enquiry).await?),
            None => Ok(()),
        };
    };
    check_text("text", &text, 1..=10_000)?;
    let mut enquiry = found.ok_or_else(|| unknown(id))?;
    // The same answer again keeps its time, and so its Message-ID.
    let at = enquiry.answer.as_ref().filter(|earlier| earlier.text == text).map_or(office.now(), |earlier| earlier.at);
    enquiry.answer = Some(Answer { text, at, by: by.clone() });
    if !office.store().replace_enquiry(&enquiry).await? {
        return Err(unknown(id));
    }
    let recipient = Recipient::Address { name: String::new(), email: enquiry.email };
    Ok(office
        .store()
        .queue_notices(&[Notice::new(recipient, Topic::EnquiryAnswered { enquiry: enquiry.id }, at)])
        .await?)
}

/// `emails` have commas between.
pub async fn from(office: &LiveOffice, emails: &str) -> Result<Vec<Enquiry>> {
    Ok(office.store().enquiries().await?.into_iter().filter(|enquiry| share_an_email(&enquiry.email, emails)).collect())
}

pub async fn forget(office: &LiveOffice, emails: &str) -> Result<()> {
    for enquiry in from(office, emails).await? {
        office.store().delete_enquiry(office.files(), &enquiry).await?;
    }
    Ok(())
}

/// The oldest that have an answer give way. One that has none is never deleted for another.
async fn make_room(office: &LiveOffice, new: &Enquiry) -> Result<()> {
    let mut others = kept(office).await?;
    others.retain(|other| other.id != new.id);
    let waiting = others.iter().filter(|other| other.answer.is_none() && share_an_email(&other.email, &new.email));
    if waiting.count() >= MOST_UNANSWERED_FROM_ONE_EMAIL {
        return Err(PublicRefusal::TooManyEnquiries.into());
    }
    loop {
        let is_full = others.len() >= MOST_KEPT;
        let photographs: usize = others.iter().chain([new]).map(|enquiry| enquiry.photographs).sum();
        if !is_full && (photographs <= MOST_PHOTOGRAPHS_KEPT || new.photographs == 0) {
            return Ok(());
        }
        let oldest = others.iter().rposition(|other| other.answer.is_some() && (is_full || other.photographs > 0));
        let oldest = others.remove(oldest.ok_or(PublicRefusal::TooManyEnquiries)?);
        office.store().delete_enquiry(office.files(), &oldest).await?;
    }
}

/// The latest first. Those that were answered long ago are deleted on the way.
async fn kept(office: &LiveOffice) -> Result<Vec<Enquiry>> {
    let is_old =
        |it: &Enquiry| it.answer.as_ref().is_some_and(|answer| office.now().ms_since(answer.at) > ANSWERS_KEPT_MS);
    let (old, kept): (Vec<_>, Vec<_>) = office.store().enquiries().await?.into_iter().partition(is_old);
    for enquiry in &old {
        office.store().delete_enquiry(office.files(), enquiry).await?;
    }
    Ok(kept)
}

fn unknown(id: &str) -> Error {
    Refusal::not_found(Code::UnknownEnquiry, format!("there is no enquiry {id:?}; it may have been deleted")).into()
}
