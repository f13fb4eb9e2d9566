//! Fetches the sale's invoices as the workers finish them.

use std::{collections::HashSet, path::Path};

use anyhow::Context;
use gavel_proto::{Currency, Money, SaleId};
use serde::Deserialize;

use crate::client::Client;

pub struct Invoices<'a> {
    client: &'a Client,
    sale: &'a SaleId,
    folder: &'a Path,
    saved: HashSet<String>,
}

#[derive(Deserialize)]
struct Invoice {
    number: String,
    lots: Vec<String>,
    currency: Currency,
    total: Money,
}

impl<'a> Invoices<'a> {
    pub fn new(client: &'a Client, sale: &'a SaleId, folder: &'a Path) -> Self {
        Self { client, sale, folder, saved: HashSet::new() }
    }

    pub fn count(&self) -> usize {
        self.saved.len()
    }

    pub async fn fetch_new(&mut self) -> anyhow::Result<()> {
        match self.next().await {
            Ok(Some((invoice, pdf))) => self.save(invoice, pdf).await?,
            Ok(None) => {}
            // A process may be restarting, and the next look tries again.
            Err(error) => tracing::warn!("cannot fetch an invoice yet: {error:#}"),
        }
        Ok(())
    }

    async fn next(&self) -> anyhow::Result<Option<(Invoice, Vec<u8>)>> {
        let issued: Vec<Invoice> = self.client.list(&["v1", "sales", self.sale.as_str(), "invoices"]).await?;
        let Some(invoice) = issued.into_iter().find(|invoice| !self.saved.contains(&invoice.number)) else {
            return Ok(None);
        };
        let pdf = self.client.download(&["v1", "invoices", &invoice.number, "pdf"]).await?;
        Ok(Some((invoice, pdf)))
    }

    async fn save(&mut self, Invoice { number, lots, currency, total }: Invoice, pdf: Vec<u8>) -> anyhow::Result<()> {
        let path = self.folder.join(format!("{}.pdf", number.replace('/', "-")));
        tokio::fs::write(&path, pdf).await.with_context(|| format!("cannot write {}", path.display()))?;
        let total = currency.written(total);
        say!("  Invoice for lot {}, {total} with premium and tax: {}", lots.join(", "), path.display());
        self.saved.insert(number);
        Ok(())
    }
}
