//! Something that someone is to be told. It says who and about what; a worker finds the address, and words it as it goes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    BidderId, ClientId, FileHash, LotNumber, SaleId, Timestamp,
    codec::to_json,
    job::{self, JobId, Letter},
    stock::ConsignmentId,
    warning::Warning,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    /// It is stored and removed by this. A later notice with the same id takes its place, which bounds the queue.
    pub id: String,
    /// The same at every try, so that a mailbox can discard a repeat. A notice that takes its place has another.
    pub message_id: String,
    pub recipient: Recipient,
    pub topic: Topic,
    pub written_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    /// At the address that they have when it is sent.
    Client(ClientId),
    Bidder {
        sale: SaleId,
        id: BidderId,
    },
    /// A worker turns it into a notice for each.
    Sellers(SaleId),
    FormerAddress {
        client: ClientId,
        email: String,
    },
    UnconfirmedAddress {
        client: ClientId,
        email: String,
    },
    /// Every account that has the address which someone typed.
    AccountsAt {
        email: String,
        newcomer: Option<Newcomer>,
    },
    Address {
        name: String,
        email: String,
    },
    /// The client who has this seller code.
    Seller(String),
}

/// Someone who has asked to register. All the codes that go to one address make the same client.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Newcomer {
    pub name: String,
    pub email: String,
    pub phone: Option<String>,
    pub address: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// A letter that a sale owes in its log, which records how far it has got.
    OfSale {
        job: JobId,
        letter: Arc<Letter>,
    },
    /// The link leads on to `sale`.
    SignIn {
        sale: Option<SaleId>,
    },
    ConfirmEmail,
    Test,
    /// The gravest first.
    Warnings(Vec<Warning>),
    /// The link leads on to `sale`.
    Invitation {
        sale: Option<SaleId>,
    },
    Reminder,
    BankChanged {
        at: Timestamp,
    },
    EmailChanged {
        at: Timestamp,
        by_client: bool,
    },
    Statement {
        number: String,
    },
    /// A receipt for a seller's lots or, if the sale has ended, their results.
    Consignment {
        sale: SaleId,
        has_ended: bool,
        /// A line for each. Empty in the notice to all sellers.
        lots: Vec<String>,
    },
    GoodsReceived {
        consignment: ConsignmentId,
        time_zone: String,
    },
    /// To the lot's seller.
    SaleCancelled {
        sale: SaleId,
        lot: LotNumber,
        title: String,
    },
    /// Confirms what staff have entered for a bidder.
    AbsenteeBids {
        sale: SaleId,
        /// Each lot, with its title and the amount as it counts.
        bids: Vec<(LotNumber, (String, crate::Money))>,
    },
    EnquiryAnswered {
        enquiry: String,
    },
}

/// The first goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Someone is waiting for it.
    Urgent,
    Document,
    SaleNews,
    Ordinary,
}

impl Notice {
    /// While it waits, the same notice again takes its place.
    pub fn new(recipient: Recipient, topic: Topic, written_at: Timestamp) -> Self {
        Self::with_id(digest(&to_json(&(&recipient, &topic))), recipient, topic, written_at)
    }

    pub fn with_id(id: String, recipient: Recipient, topic: Topic, written_at: Timestamp) -> Self {
        let message_id = digest(&format!("{id} {}", written_at.0));
        Self { id, message_id, recipient, topic, written_at }
    }

    /// A letter that does not say when it was written counts from `now`.
    pub fn of_sale(job: JobId, letter: Arc<Letter>, message_id: String, now: Timestamp) -> Self {
        let id = match &letter.topic {
            job::Topic::Document { number, .. } => Self::id_of_document(&job.sale, number),
            _ => job.to_string(),
        };
        let recipient = match &letter.to {
            Some(job::Recipient::Bidder { id, .. }) => Recipient::Bidder { sale: job.sale.clone(), id: id.clone() },
            Some(job::Recipient::Client(id)) => Recipient::Client(id.clone()),
            None => Recipient::Address { name: letter.to_name.clone(), email: letter.to_email.clone() },
        };
        let written_at = letter.written_at.unwrap_or(now);
        Self { id, message_id, recipient, topic: Topic::OfSale { job, letter }, written_at }
    }

    /// All notices that carry one document share an id, so that one that is sent again takes the other's place.
    pub fn id_of_document(sale: &SaleId, number: &str) -> String {
        format!("{sale}/{number}")
    }

    pub fn priority(&self) -> Priority {
        match &self.topic {
            Topic::SignIn { .. } | Topic::ConfirmEmail | Topic::Test | Topic::Warnings(_) => Priority::Urgent,
            Topic::OfSale { letter, .. } if matches!(letter.topic, job::Topic::Document { .. }) => Priority::Document,
            Topic::OfSale { .. } => Priority::SaleNews,
            _ => Priority::Ordinary,
        }
    }
}

impl Recipient {
    /// The address that it names, if it names one.
    pub fn email(&self) -> Option<&str> {
        match self {
            Self::FormerAddress { email, .. }
            | Self::UnconfirmedAddress { email, .. }
            | Self::AccountsAt { email, .. }
            | Self::Address { email, .. } => Some(email),
            Self::Client(_) | Self::Bidder { .. } | Self::Sellers(_) | Self::Seller(_) => None,
        }
    }

    pub fn client(&self) -> Option<&ClientId> {
        match self {
            Self::Client(client) | Self::FormerAddress { client, .. } | Self::UnconfirmedAddress { client, .. } => {
                Some(client)
            }
            Self::Bidder { .. }
            | Self::Sellers(_)
            | Self::Seller(_)
            | Self::AccountsAt { .. }
            | Self::Address { .. } => None,
        }
    }
}

impl Topic {
    /// What the office's list of mail calls it.
    pub fn label(&self) -> &str {
        match self {
            Self::OfSale { letter, .. } => match &letter.topic {
                job::Topic::Document { number, .. } => number,
                _ => "notice",
            },
            Self::SignIn { .. } => "sign-in",
            Self::ConfirmEmail => "new address",
            Self::Test => "test",
            Self::Warnings(_) => "warning",
            Self::Invitation { .. } => "invitation",
            Self::Reminder => "reminder",
            Self::BankChanged { .. } => "bank details",
            Self::EmailChanged { .. } => "change of email",
            Self::Statement { number } => number,
            Self::Consignment { .. } => "consignment",
            Self::GoodsReceived { .. } => "receipt for goods",
            Self::SaleCancelled { .. } => "cancelled sale",
            Self::AbsenteeBids { .. } => "absentee bids",
            Self::EnquiryAnswered { .. } => "answer",
        }
    }

    /// The sale that it is about. If that is a rehearsal, the notice goes only to a file.
    pub fn sale(&self) -> Option<&SaleId> {
        match self {
            Self::OfSale { job, .. } => Some(&job.sale),
            Self::Invitation { sale } => sale.as_ref(),
            Self::Consignment { sale, .. } | Self::SaleCancelled { sale, .. } | Self::AbsenteeBids { sale, .. } => {
                Some(sale)
            }
            _ => None,
        }
    }

    /// Whether a client who has turned notices off goes without it.
    pub fn is_optional(&self) -> bool {
        match self {
            Self::OfSale { letter, .. } => letter.topic.is_optional(),
            Self::Invitation { .. } => true,
            _ => false,
        }
    }
}

fn digest(text: &str) -> String {
    FileHash::of(text.as_bytes()).as_str()[..32].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_reminder_takes_the_place_of_one_that_waits_but_is_no_repeat_to_a_mailbox() {
        let remind = |client: &str, at| Notice::new(Recipient::Client(client.parse().unwrap()), Topic::Reminder, at);
        let first = remind("ada", Timestamp(1));
        let second = remind("ada", Timestamp(2));
        assert_eq!(first.id, second.id);
        assert_ne!(first.message_id, second.message_id);
        assert_ne!(first.id, remind("ben", Timestamp(1)).id);
    }
}
