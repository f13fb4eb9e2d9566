//! A sale's terms and state, as a caller may see them.

use gavel_office::{SaleSnapshot, sellers::actions::Settled};
use gavel_proto::{
    SaleId,
    sale::{SaleState, SaleView},
    terms::Terms,
};
use gavel_store::summary::SaleSummary;
use serde::Serialize;

use crate::{permissions::Operation, tokens::Caller};

#[derive(Serialize, utoipa::ToSchema)]
pub struct SaleReply {
    pub id: SaleId,
    #[serde(flatten)]
    #[schema(value_type = Terms)]
    terms: serde_json::Value,
    #[serde(flatten)]
    view: SaleView,
    /// Only after an action that concerns sellers or old balances.
    #[serde(flatten)]
    pub settled: Option<Settled>,
}

impl SaleReply {
    /// `None` if the caller may not see the sale.
    pub fn new(id: SaleId, SaleSummary { terms, view }: SaleSummary, caller: &Caller) -> Option<Self> {
        let is_staff = caller.may(Operation::SeeSecrets, &id);
        let mut terms = serde_json::to_value(terms.with_conduct_stated(view.state)).ok()?;
        // What sellers pay is between the house and its sellers.
        terms.as_object_mut()?.retain(|field, _| {
            is_staff
                || !matches!(field.as_str(), "commission_percent" | "commission" | "seller_charges" | "start_percent")
        });
        (is_staff || view.state != SaleState::Draft).then_some(Self { id, terms, view, settled: None })
    }

    pub fn of(sale: &SaleSnapshot, caller: &Caller) -> Option<Self> {
        Self::new(sale.id().clone(), SaleSummary { terms: sale.terms().clone(), view: sale.view().clone() }, caller)
    }
}
