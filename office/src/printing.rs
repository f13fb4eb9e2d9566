//! Has a worker print a page while its reader waits.

use std::time::Duration;

use gavel_proto::{Code, Refusal, RefusalKind, SaleId, client::Details, paper::Paper};
use gavel_store::papers::Request;
use gavel_words::{Words, say};
use tokio::time::{sleep, timeout};

use crate::{Error, LiveOffice, NamedFile, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_PAUSE: Duration = Duration::from_millis(25);

/// A page for that client, under the sale's letterhead or else the house's.
pub async fn headed(
    office: &LiveOffice,
    title: &str,
    details: &Details,
    sale: Option<&SaleId>,
    time_zone: String,
) -> Result<Paper> {
    let terms = match sale {
        Some(sale) => office.store().sale_summary(sale).await?.map(|summary| summary.terms),
        None => None,
    };
    let own = office.house().await?.settings.letterhead();
    Ok(Paper {
        title: title.into(),
        at: office.now(),
        time_zone: terms.as_ref().map_or(time_zone, |terms| terms.time_zone.clone()),
        rehearsal: terms.as_ref().is_some_and(|terms| terms.rehearsal),
        house: terms.as_ref().map(|terms| terms.house.clone()).filter(|house| !house.name.is_empty()).unwrap_or(own),
        name: details.name.clone(),
        address: details.address.clone(),
        facts: terms.iter().map(|terms| (say!(Words::english(), document_sale), terms.title.clone())).collect(),
        ..Paper::default()
    })
}

pub async fn print(office: &LiveOffice, name: &str, paper: Paper) -> Result<NamedFile> {
    let request = Request { id: rand::random(), paper };
    if !office.store().request_paper(&request).await? {
        return Err(Error::unavailable("too many pages wait for a worker"));
    }
    let printing = async {
        loop {
            sleep(POLL_PAUSE).await;
            if let Ok(Some(printed)) = office.store().paper(request.id).await {
                return printed;
            }
        }
    };
    let printed = timeout(TIMEOUT, printing)
        .await
        .map_err(|_| Error::unavailable("no worker printed it; check that one runs"))?;
    let pdf = printed.map_err(|error| Refusal::new(RefusalKind::Damaged, Code::NotPrinted, error))?;
    Ok(NamedFile { name: format!("{name}.pdf"), contents: pdf })
}
