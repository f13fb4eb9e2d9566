//! Many stored documents as one PDF, to print in one go.

use std::sync::Arc;

use gavel_proto::{Code, Refusal, RefusalKind};
use gavel_runtime::threads::run_blocking;
use krilla::{
    Document,
    pdf::{Pdf, PdfDocument},
};

use super::invoices::{self, Reader};
use crate::{Error, LiveOffice, NamedFile, Result};

/// All are in memory at once.
const MOST_BOUND: usize = 200;

/// Their pages are copied as they were issued, in the order of `numbers`.
pub async fn bind(office: &LiveOffice, numbers: &[&str]) -> Result<NamedFile> {
    if !(1..=MOST_BOUND).contains(&numbers.len()) {
        return Err(Error::invalid(format!("there are {} numbers; give 1 to {MOST_BOUND}", numbers.len())));
    }
    let mut files = Vec::new();
    for number in numbers {
        let sale = invoices::sale_of(office, number).await?;
        files.push(invoices::pdf(office, &sale, number, &Reader::Staff).await?);
    }
    Ok(NamedFile { name: "documents.pdf".into(), contents: run_blocking(|| join(files)).await? })
}

fn join(files: Vec<NamedFile>) -> Result<Vec<u8>, Refusal> {
    let damaged = |message: String| Refusal::new(RefusalKind::Damaged, Code::NotPrinted, message);
    let mut bound = Document::new();
    for NamedFile { name, contents } in files {
        let pdf = Pdf::new(contents).map_err(|fault| damaged(format!("{name} cannot be read: {fault:?}")))?;
        let pages: Vec<usize> = (0..pdf.pages().len()).collect();
        bound.embed_pdf_pages(&PdfDocument::new(Arc::new(pdf)), &pages);
    }
    bound.finish().map_err(|fault| damaged(format!("the documents cannot be joined: {fault}")))
}
