//! Costs that the house passes on to a seller. They change no balance until a statement charges them.

use gavel_proto::{Code, Money, Percent, Refusal, RequestId, SaleId, bid::Reason};
use serde::{Deserialize, Serialize};

use super::{Account, AccountChange, AccountHandler};

/// A statement is one record.
const MOST_IN_A_SALE: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expense {
    /// That of the action which made it.
    pub id: RequestId,
    pub sale: SaleId,
    pub description: String,
    pub amount: Money,
    pub tax_percent: Percent,
    pub is_cancelled: bool,
}

impl Account {
    pub fn expenses(&self, sale: &SaleId) -> impl Iterator<Item = &Expense> {
        self.open.expenses.iter().filter(move |expense| expense.sale == *sale)
    }
}

impl AccountHandler<'_> {
    pub(super) fn add_expense(&mut self, expense: Expense) -> Result<(), Refusal> {
        if self.account.open.expenses.iter().any(|other| other.id == expense.id) {
            return Err(Reason::IdReused.into());
        }
        if self.account.expenses(&expense.sale).count() >= MOST_IN_A_SALE {
            let message = format!("a seller has at most {MOST_IN_A_SALE} expenses in one sale; add some together");
            return Err(Refusal::conflict(Code::TooManyCharges, message));
        }
        self.record(AccountChange::Incurred(expense));
        Ok(())
    }

    pub(super) fn cancel_expense(&mut self, id: RequestId) -> Result<(), Refusal> {
        if self.account.open.expenses.iter().all(|expense| expense.id != id) {
            return Err(Refusal::not_found(Code::UnknownExpense, format!("this client has no expense {id}")));
        }
        self.record(AccountChange::Waived(id));
        Ok(())
    }
}
