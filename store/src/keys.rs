//! The names of Redis keys. Those that only scripts touch are in `lua/keys.lua`.

use std::{fmt, str::FromStr};

use gavel_proto::{
    BidderKey, ClientId, FileHash, Invalid, LotKey, Paddle, SaleId, access::Revocation, roster::Partition,
    stock::ConsignmentId,
};
use gavel_rules::{client::Lookup, lot::Quota};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

pub const COUNTERS: &str = "gavel:counters";
pub const HEARTBEATS: &str = "gavel:beats";
pub const FORMAT: &str = "gavel:format";
/// Each sale, scored by the version at which its log last grew.
pub const SALES: &str = "gavel:sales";
pub const SALE_SUMMARIES: &str = "gavel:sale-summaries";
/// The file that holds each archived sale.
pub const ARCHIVES: &str = "gavel:archives";
/// The sale of each document number.
pub const DOCUMENTS: &str = "gavel:documents";
/// The number and date of each document's job.
pub const NUMBERS: &str = "gavel:numbers";
pub const SERIALS: &str = "gavel:serials";
pub const HISTORY: &str = "gavel:history";
pub const MISSING: &str = "gavel:missing";
pub const INBOXES: &str = "gavel:inboxes";
pub const CONSUMED: &str = "gavel:consumed";
pub const VACATED: &str = "gavel:vacated";
/// What the key of every log begins with.
pub const LOGS: &str = "gavel:log:";
/// The field of `FORMAT` that stands from the first write of a restore to its last.
pub const RESTORING: &str = "restoring";
pub const UNDELIVERED: &str = "gavel:undelivered";
/// A certificate with its chain and key, as PEM, for each order's name.
pub const CERTIFICATES: &str = "gavel:certificates";
/// The account with each ACME directory.
pub const ACME_ACCOUNTS: &str = "gavel:acme-accounts";
/// Each client, scored by the version at which their log last grew.
pub const CLIENTS: &str = "gavel:clients";
/// Each consignment, in the same way.
pub const CONSIGNMENTS: &str = "gavel:consignments";
/// Each enquiry, by its id.
pub const ENQUIRIES: &str = "gavel:enquiries";
/// Each revocation, scored by the version of the sales that brought it.
pub const REVOCATIONS: &str = "gavel:revocations";
/// Sales of format 1 whose bidders and sellers have yet to become clients.
pub const UNADOPTED: &str = "gavel:unadopted";
/// The sales that have a letter that has failed.
pub const FAILED_MAIL: &str = "gavel:failed-mail";
/// Each notice that has yet to go, by its id. The keys in `notices` are worked out from this one.
pub const NOTICES: &str = "gavel:notices";
/// The payment for each line of a bank statement. Empty once that is reversed.
pub const BANK_LINES: &str = "gavel:bank-lines";
/// With a receiver's name: its events, each scored by when it is next tried; and how its deliveries have gone.
pub const WEBHOOK_EVENTS: &str = "gavel:webhook-events:";
pub const WEBHOOK_STATUS: &str = "gavel:webhook-status:";
/// With a kind of event: the receivers that want it.
pub const WEBHOOK_SUBSCRIBERS: &str = "gavel:webhook-subscribers:";
/// What the keys of personal details, and of sign-in codes, begin with.
pub const DETAILS: &str = "gavel:details:";
pub const CODES: &str = "gavel:code:";

/// A client's id may hold anything, and a log's name is also a file's name in a backup.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const CLIENT: &str = "@client";
const CONSIGNMENT: &str = "@consignment";
const HOUSE: &str = "@house";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum LogName {
    Sale(SaleId),
    Lot(LotKey),
    Client(ClientId),
    House,
    Consignment(ConsignmentId),
}

impl LogName {
    pub fn sale(&self) -> Option<&SaleId> {
        match self {
            Self::Sale(sale) | Self::Lot(LotKey { sale, .. }) => Some(sale),
            Self::Client(_) | Self::House | Self::Consignment(_) => None,
        }
    }

    pub(crate) fn key(&self) -> String {
        format!("{LOGS}{self}")
    }

    /// The hash of the personal details that belong with this log. All clients share one.
    pub(crate) fn details_key(&self) -> String {
        match self {
            Self::Sale(sale) | Self::Lot(LotKey { sale, .. }) => format!("{DETAILS}{sale}"),
            Self::Client(_) | Self::Consignment(_) => format!("{DETAILS}{CLIENT}"),
            Self::House => format!("{DETAILS}{HOUSE}"),
        }
    }
}

impl fmt::Display for LogName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sale(sale) => sale.fmt(f),
            Self::Lot(key) => key.fmt(f),
            Self::Client(id) => write!(f, "{CLIENT}/{}", utf8_percent_encode(id.as_str(), ESCAPED)),
            Self::House => f.write_str(HOUSE),
            Self::Consignment(id) => write!(f, "{CONSIGNMENT}/{id}"),
        }
    }
}

impl FromStr for LogName {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Ok(match text.split_once('/') {
            Some((CLIENT, id)) => Self::Client(percent_decode_str(id).decode_utf8_lossy().parse()?),
            Some((CONSIGNMENT, id)) => Self::Consignment(id.parse()?),
            None if text == HOUSE => Self::House,
            Some((sale, lot)) => Self::Lot(LotKey { sale: sale.parse()?, lot: lot.parse()? }),
            None => Self::Sale(text.parse()?),
        })
    }
}

impl From<LogName> for String {
    fn from(log: LogName) -> Self {
        log.to_string()
    }
}

impl TryFrom<String> for LogName {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

pub fn inbox(partition: Partition) -> String {
    format!("gavel:inbox:{}", partition.0)
}

pub fn lot_log(LotKey { sale, lot }: &LotKey) -> String {
    [LOGS, sale.as_str(), "/", lot.as_str()].concat()
}

pub fn lot_summaries(sale: &SaleId) -> String {
    format!("gavel:summaries:{sale}")
}

/// Attempts that were voided (1) or lapsed (0), so that a page of a lot's history need not read on to its end.
pub fn struck_attempts(key: &LotKey) -> String {
    format!("gavel:struck:{key}")
}

/// The lots on which a paddle has bid.
pub fn paddle_lots(sale: &SaleId, paddle: Paddle) -> String {
    format!("gavel:paddle:{sale}/{paddle}")
}

/// The client of each of a sale's bidders.
pub fn places(sale: &SaleId) -> String {
    format!("gavel:places:{sale}")
}

/// What the buyers' accounts say of each document, by its place in the sale's books.
pub fn paid(sale: &SaleId) -> String {
    format!("gavel:paid:{sale}")
}

/// The account that holds each of a sale's statements.
pub fn statements(sale: &SaleId) -> String {
    format!("gavel:statements:{sale}")
}

/// A member of [`REVOCATIONS`].
pub fn revocation(Revocation { key, before }: &Revocation) -> String {
    format!("{key} {before}")
}

/// A set of clients.
pub fn lookup(lookup: &Lookup) -> String {
    match lookup {
        Lookup::Email(email) => format!("gavel:email:{}", digest(email)),
        Lookup::SellerCode(code) => format!("gavel:seller-code:{}", digest(code)),
        Lookup::PlainId(id) => format!("gavel:plain-id:{}", digest(id)),
        Lookup::BlockedPhone(digits) => format!("gavel:blocked-phone:{}", digest(digits)),
        Lookup::AliasEmail(email) => format!("gavel:alias-email:{}", digest(email)),
        Lookup::AliasPhone(digits) => format!("gavel:alias-phone:{}", digest(digits)),
    }
}

/// Stands in a key's name for something personal or secret.
pub fn digest(text: &str) -> String {
    FileHash::of(text.as_bytes()).as_str()[..32].into()
}

/// How many refused bids are stored: in all under each quota's name, and for each bidder under [`refusals_field`].
pub fn refusals(sale: &SaleId) -> String {
    format!("gavel:refusals:{sale}")
}

pub fn refusals_field(bidder: BidderKey, quota: Quota) -> String {
    format!("{}/{:016x}", quota.name(), u64::from_be_bytes(bidder.0))
}

/// The logs that a new owner of the partition must load.
pub fn active(partition: Partition) -> String {
    format!("gavel:active:{}", partition.0)
}

/// Stands while one gateway orders a certificate, and for a while after a failure.
pub fn acme_order(name: &str) -> String {
    format!("gavel:acme-order:{name}")
}

pub fn acme_failures(name: &str) -> String {
    format!("gavel:acme-failures:{name}")
}

pub fn acme_challenge(domain: &str) -> String {
    format!("gavel:acme-challenge:{domain}")
}
