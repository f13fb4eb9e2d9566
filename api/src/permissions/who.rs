//! The kinds of caller that a permission can name.

use gavel_proto::{SaleId, house::StaffRole};

use self::Who::*;
use crate::tokens::Caller;

pub const MANAGER: &[Who] = &[Manager];
pub const OFFICE: &[Who] = &[Manager, Office];
pub const STAFF: &[Who] = &[Manager, Office, Clerk];
/// For reading only.
pub const ACCOUNTS: &[Who] = &[Manager, Office, Bookkeeper];

/// A clerk's link, the room's link or a bidder counts only in the sale that their token is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Who {
    Anyone,
    /// A caller with no token.
    Public,
    /// The admin token too.
    Manager,
    Office,
    Bookkeeper,
    /// By a link, or by role in any sale.
    Clerk,
    /// Staff of any role who have signed in.
    Named,
    Site,
    Bidder,
    Client,
    /// The saleroom's display.
    Room,
}

impl Who {
    /// `in_sale` is `None` for a route that names no sale.
    pub fn includes(self, caller: &Caller, in_sale: Option<&SaleId>) -> bool {
        match (self, caller) {
            (Anyone, _) | (Public, Caller::Public) | (Manager, Caller::Admin) | (Site, Caller::Site) => true,
            (Named, Caller::Staff { .. }) | (Client, Caller::Client { .. }) => true,
            (_, Caller::Staff { role, .. }) => matches!(
                (self, role),
                (Manager, StaffRole::Manager)
                    | (Office, StaffRole::Office)
                    | (Clerk, StaffRole::Clerk)
                    | (Bookkeeper, StaffRole::Bookkeeper)
            ),
            (Clerk, Caller::Clerk { sale, .. })
            | (Bidder, Caller::Bidder { sale, .. })
            | (Room, Caller::Room { sale }) => in_sale.is_none_or(|named| named == sale),
            _ => false,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What a refusal says is needed.
    pub fn token(self) -> &'static str {
        match self {
            Anyone | Public => "no token",
            Manager => "the admin token, or a manager's sign-in",
            Office => "the office's sign-in",
            Bookkeeper => "a bookkeeper's sign-in",
            Named => "a sign-in of the staff's",
            Client => "a client's sign-in",
            Site => "the site token",
            Clerk => "a clerk's token for this sale",
            Room => "the room's token for this sale",
            Bidder => "a bidder's token for this sale",
        }
    }
}
