//! Work that shards send to workers, and the completions that come back.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Currency, FileHash, LotNumber, Money, SaleId,
    document::{Draft, Numbered, Rendered},
};

/// Each has a bounded list of its own, so that a dead mail server holds up no invoice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    Invoices,
    Mail,
}

impl Queue {
    pub const ALL: [Self; 2] = [Self::Invoices, Self::Mail];

    pub fn name(self) -> &'static str {
        match self {
            Self::Invoices => "invoices",
            Self::Mail => "mail",
        }
    }
}

/// The n-th document or letter of a sale.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId {
    pub sale: SaleId,
    pub queue: Queue,
    pub index: usize,
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.sale, self.queue.name(), self.index)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub work: Work,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// `credits` is the number of the invoice that a credit note cites.
    Render {
        draft: Arc<Draft>,
        credits: Option<String>,
    },
    Send(Arc<Letter>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letter {
    pub to_name: String,
    pub to_email: String,
    pub house_name: String,
    pub sale_title: String,
    pub currency: Currency,
    /// A rehearsal's mail goes only to the outbox.
    pub rehearsal: bool,
    pub topic: Topic,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Document { number: String, credits: Option<String>, total: Money, file: FileHash },
    Outbid { lot: LotNumber, title: String, price: Money },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Completion {
    InvoiceReady {
        numbered: Numbered,
        rendered: Rendered,
    },
    MailSent,
    /// A document keeps its number through failures, so that the series has no gap.
    Failed {
        error: String,
        numbered: Option<Numbered>,
    },
}
