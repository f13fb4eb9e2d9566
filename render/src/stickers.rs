//! What the template of items' labels reads.

use gavel_proto::paper::{Label, Paper};
use qrcode::{QrCode, render::svg};
use serde_json::json;

use crate::one_line;

/// More would not fit.
const TITLE_LETTERS: usize = 90;

pub fn template_data(paper: &Paper) -> anyhow::Result<String> {
    let sticker = |Label { number, title, note, url }: &Label| {
        let title: String = one_line(title).chars().take(TITLE_LETTERS).collect();
        let code = QrCode::new(url)?.render::<svg::Color>().module_dimensions(1, 1).build();
        Ok(json!({ "number": number, "title": title, "note": one_line(note), "code": code }))
    };
    let labels = paper.labels.iter().map(sticker).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(json!({ "title": paper.title, "labels": labels }).to_string())
}
