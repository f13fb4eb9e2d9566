//! A sale's actions that concern its sellers or its old balances.

use gavel_proto::{
    Code, LotNumber, Refusal, RequestId, SaleId,
    account::{AccountAction, SettlementAction},
    action::Actor,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result, capped,
    sales::defaulters::Defaulted,
    sellers::{
        Sellers,
        payouts::{self, PaidOut},
        settling,
    },
};

/// What an action did, beside the sale's own reply.
#[derive(Default, Serialize, ToSchema)]
pub struct Settled {
    /// The numbers of those that `settle` made.
    statements: Vec<String>,
    /// How many sellers `pay_out` has paid under this id.
    payouts: usize,
    /// The lots whose sale `default` has cancelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cancelled: Vec<LotNumber>,
    warnings: Vec<String>,
}

impl From<Defaulted> for Settled {
    fn from(Defaulted { cancelled, warnings }: Defaulted) -> Self {
        Self { cancelled, warnings, ..Self::default() }
    }
}

pub async fn act(
    office: &LiveOffice,
    sale: &SaleId,
    id: &RequestId,
    action: SettlementAction,
    by: &Actor,
) -> Result<Settled> {
    office.until_adopted().await?;
    let lifting = match action {
        SettlementAction::Settle {} => {
            let settling::Settled { statements, warnings } = settling::settle(office, sale, id, by).await?;
            return Ok(Settled { statements, warnings, ..Settled::default() });
        }
        SettlementAction::PayOut { method, hold } => {
            let PaidOut { payouts, warnings } = payouts::pay_out(office, sale, id, method, &hold, by).await?;
            return Ok(Settled { payouts, warnings, ..Settled::default() });
        }
        SettlementAction::WriteToSellers {} => return write_to_sellers(office, sale).await,
        SettlementAction::ConfirmBalances {} => AccountAction::ConfirmBalance { sale: Some(sale.clone()) },
        SettlementAction::ClearBalances {} => AccountAction::ClearBalance { sale: Some(sale.clone()) },
    };
    office.lift_holds(sale, id, lifting, by).await?;
    Ok(Settled::default())
}

async fn write_to_sellers(office: &LiveOffice, id: &SaleId) -> Result<Settled> {
    let all = Sellers::read(office, id, Patience::OfAReader).await?;
    if all.sale.terms().rehearsal {
        return Err(Refusal::conflict(Code::Rehearsal, "a rehearsal writes to no seller").into());
    }
    office.store().queue_notices(&[all.sale.notice_to_sellers(office.now())]).await?;
    let unmailed = all.sellers.values().filter(|seller| seller.details.email.is_none());
    Ok(Settled {
        warnings: capped(unmailed.map(|it| format!("seller {} has no email address", it.code_and_name()))),
        ..Settled::default()
    })
}
