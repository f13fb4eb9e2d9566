//! Who may do each action. No match here has a wildcard, so a new action does not compile until it has a permission.

use gavel_office::stock::actions::ItemAction;
use gavel_proto::{
    account::{AccountAction, SettlementAction},
    action::{LotAction, SaleAction},
    client::ClientAction,
};

use super::{
    Restricted,
    who::{MANAGER, OFFICE, STAFF, Who},
};
use crate::extract::Either;

/// One at a time, or by an import.
pub(super) const ABSENTEE_BIDS: &[Who] = STAFF;

impl Restricted for LotAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::FloorBid { .. } => STAFF,
            Self::AbsenteeBid { .. } => ABSENTEE_BIDS,
            Self::SetAsk { .. } => STAFF,
            Self::FairWarning { .. } => STAFF,
            Self::Hammer { .. } => STAFF,
            Self::Pass { .. } => STAFF,
            Self::Withdraw { .. } => STAFF,
            Self::VoidBid { .. } => STAFF,
            Self::Reopen { .. } => STAFF,
            Self::Amend { .. } => OFFICE,
            Self::Sell { .. } => OFFICE,
            Self::CancelSale { .. } => OFFICE,
        }
    }
}

impl Restricted for SaleAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::Start { .. } => STAFF,
            Self::Next { .. } => STAFF,
            Self::Pause { .. } => STAFF,
            Self::Resume { .. } => STAFF,
            Self::Announce { .. } => STAFF,
            Self::Move { .. } => STAFF,
            Self::Invoice { .. } => STAFF,
            Self::Remove { .. } => OFFICE,
            Self::ReturnToDraft { .. } => OFFICE,
            Self::Postpone { .. } => OFFICE,
            Self::BookTelephone { .. } => OFFICE,
            Self::CancelTelephone { .. } => OFFICE,
            Self::Reissue { .. } => OFFICE,
            Self::NumberLots { .. } => OFFICE,
            Self::Default { .. } => MANAGER,
            Self::RetryInvoice { .. } => OFFICE,
            Self::ResendMail { .. } => OFFICE,
            Self::Charge { .. } => OFFICE,
            Self::CancelCharges { .. } => OFFICE,
            // Both are always refused. Those who could once take them are told what replaces them.
            Self::RecordPayment { .. } => OFFICE,
            Self::CancelPayment { .. } => MANAGER,
        }
    }
}

impl Restricted for SettlementAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::WriteToSellers { .. } => OFFICE,
            Self::Settle { .. } => MANAGER,
            Self::PayOut { .. } => MANAGER,
            Self::ConfirmBalances { .. } => MANAGER,
            Self::ClearBalances { .. } => MANAGER,
        }
    }
}

impl Restricted for ClientAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::Invite { .. } => OFFICE,
            Self::SignOut { .. } => OFFICE,
            Self::CheckIdentity { .. } => OFFICE,
            Self::ClearIdentity { .. } => OFFICE,
            Self::Merge { .. } => MANAGER,
            Self::Erase { .. } => MANAGER,
        }
    }
}

impl Restricted for AccountAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::Pay { .. } => OFFICE,
            Self::Collect { .. } => OFFICE,
            Self::Uncollect { .. } => OFFICE,
            Self::Remind { .. } => OFFICE,
            Self::Expense { .. } => OFFICE,
            Self::CancelExpense { .. } => OFFICE,
            Self::Refund { .. } => MANAGER,
            Self::Reverse { .. } => MANAGER,
            Self::ConfirmBalance { .. } => MANAGER,
            Self::ClearBalance { .. } => MANAGER,
        }
    }
}

impl Restricted for ItemAction {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::Allocate { .. } => OFFICE,
            Self::Release { .. } => OFFICE,
            Self::Move { .. } => OFFICE,
            Self::Return { .. } => OFFICE,
            Self::TakeBack { .. } => OFFICE,
        }
    }
}

impl<A: Restricted, B: Restricted> Restricted for Either<A, B> {
    fn allowed(&self) -> &'static [Who] {
        match self {
            Self::Usual(action) => action.allowed(),
            Self::Other(action) => action.allowed(),
        }
    }
}
