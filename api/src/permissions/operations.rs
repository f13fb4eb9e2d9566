//! Who may do or see what a route or an action does not settle by itself.

use super::{
    Restricted,
    who::{
        ACCOUNTS, MANAGER, OFFICE, STAFF,
        Who::{self, *},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(test, derive(enum_map::Enum))]
pub enum Operation {
    SayHello,
    BidOnSocket,
    /// On a socket, ahead of spectators, without having bid.
    BeServedFirst,
    /// Drafts, reserves, maximums, sellers and commission.
    SeeSecrets,
    /// Without it, a bidder sees only their own.
    SeeEveryInvoice,
    /// A registered bidder's approval or limit.
    ChangeApproval,
    SeeUsualTerms,
    /// Without it, only the last four digits.
    SeeBankDetails,
    /// Of a client who has bank details.
    ChangeSellersEmail,
    /// Anyone else needs its link.
    ListRehearsal,
    /// Send or discard letters that have waited too long to go by themselves.
    DecideOnOldMail,
    /// A lot's royalty or tax scheme, once it has a bid.
    ChangeChargesAfterBids,
    /// Exchange a sign-in for a clerk's.
    TakeTheDesk,
}

impl Restricted for Operation {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::SayHello => &[Public, Manager, Office, Clerk, Bidder, Room],
            Self::BeServedFirst => &[Manager, Office, Clerk, Room],
            Self::BidOnSocket => &[Bidder],
            Self::SeeSecrets => STAFF,
            Self::SeeEveryInvoice => ACCOUNTS,
            Self::ChangeApproval => OFFICE,
            Self::SeeUsualTerms => ACCOUNTS,
            Self::SeeBankDetails => MANAGER,
            Self::ChangeSellersEmail => MANAGER,
            Self::ListRehearsal => &[Manager, Office, Clerk, Bidder],
            Self::DecideOnOldMail => MANAGER,
            Self::ChangeChargesAfterBids => MANAGER,
            Self::TakeTheDesk => STAFF,
        }
    }
}
