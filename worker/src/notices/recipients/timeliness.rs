//! Whether a sale's news is still true.

use gavel_proto::{
    SaleId,
    job::{self, Recipient},
    lot::{LotState, LotView},
    notice::Topic,
    sale::SaleState,
};
use gavel_store::{Store, StoreError};

pub(super) async fn is_timely(store: &Store, topic: &Topic) -> Result<bool, StoreError> {
    let (job, letter) = match topic {
        Topic::OfSale { job, letter } => (job, letter),
        Topic::SaleCancelled { sale, lot, .. } => {
            let summary = store.lot_summaries(sale, std::slice::from_ref(lot)).await?.remove(0).summary();
            return Ok(summary.is_none_or(|summary| summary.view.state != LotState::Sold));
        }
        Topic::EnquiryAnswered { enquiry } => return Ok(store.enquiry(enquiry).await?.is_some()),
        _ => return Ok(true),
    };
    let has_ended = async || {
        let sale = store.sale_summary(&job.sale).await?;
        Ok::<_, StoreError>(sale.is_some_and(|sale| sale.view.state == SaleState::Ended))
    };
    let lot = lot_of(store, &job.sale, &letter.topic).await?;
    let leads =
        |lot: LotView| matches!(letter.to, Some(Recipient::Bidder { paddle, .. }) if lot.leader == Some(paddle));
    Ok(match letter.topic {
        job::Topic::Document { .. } => true,
        job::Topic::Outbid { .. } | job::Topic::ComingUp { .. } => {
            lot.is_none_or(|lot| !lot.state.is_closed() && !leads(lot))
        }
        // Once the sale has ended, the invoice says it.
        job::Topic::Won { .. } => {
            !has_ended().await? && lot.is_none_or(|lot| lot.state == LotState::Sold && leads(lot))
        }
        job::Topic::Approved | job::Topic::StartChanged { .. } => !has_ended().await?,
    })
}

/// The lot that a letter is about, as it is now.
pub async fn lot_of(store: &Store, sale: &SaleId, topic: &job::Topic) -> Result<Option<LotView>, StoreError> {
    let (job::Topic::Outbid { lot, .. } | job::Topic::ComingUp { lot, .. } | job::Topic::Won { lot, .. }) = topic
    else {
        return Ok(None);
    };
    Ok(store.lot_summaries(sale, std::slice::from_ref(lot)).await?.remove(0).summary().map(|summary| summary.view))
}
