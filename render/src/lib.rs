//! Prints a document as a PDF. The same document always gives the same bytes.

mod fonts;
mod labels;
mod own_template;
mod stickers;
mod template_data;
mod world;

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Arc};

use anyhow::{Context, anyhow};
use gavel_proto::{
    Money, Timestamp,
    document::{DocumentKind, Draft, Numbered},
    paper::Paper,
};
use gavel_words::Words;
use typst::{
    WorldExt,
    diag::SourceDiagnostic,
    foundations::{Bytes, Datetime, Smart},
    layout::{Frame, FrameItem},
    syntax::Source,
};
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;

pub use crate::template_data::one_line;
use crate::{
    fonts::Fonts,
    world::{Sandbox, Templates},
};

const TEMPLATE: &str = include_str!("../templates/invoice.typ");
const SPECIMEN: &str = include_str!("../templates/specimen.json");
/// typst's cache keeps what any of this many renders has used. Unswept, it grows by about 1 MB with each.
const CACHED_RENDERS: usize = 4;
const LINES_OF_A_SHORT_INVOICE: usize = 5;

// How the house's documents look.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct StyleFlags {
    /// A typst file to use in place of the built-in invoice
    #[arg(long, env = "GAVEL_TEMPLATE", value_name = "FILE")]
    pub template: Option<PathBuf>,
    /// A folder of fonts that the template may name
    #[arg(long, env = "GAVEL_FONTS", value_name = "DIR")]
    pub fonts: Option<PathBuf>,
}

pub struct Renderer {
    templates: Templates,
    fonts: Fonts,
}

#[derive(Debug, Clone)]
pub struct Document {
    pub draft: Arc<Draft>,
    /// The number of the invoice that a credit note cites.
    pub credits: Option<String>,
    pub numbered: Numbered,
    /// What had been paid when it was made.
    pub paid: Money,
}

/// What the office has set for all its documents.
#[derive(Debug, Clone)]
pub struct Letterhead {
    /// Such as "VAT".
    pub tax_name: String,
    pub logo: Option<Arc<[u8]>>,
}

impl Default for Letterhead {
    fn default() -> Self {
        Self { tax_name: "Tax".into(), logo: None }
    }
}

#[derive(Debug)]
pub struct Printed {
    pub pdf: Vec<u8>,
    pages: usize,
    /// Characters that no font has, each once. They are printed as boxes.
    pub missing_glyphs: String,
}

impl Renderer {
    /// A house's own template is tried here, so that a fault shows before the sale and not after the hammer.
    pub fn new(house: &StyleFlags) -> anyhow::Result<Self> {
        let fonts = Fonts::new(house.fonts.as_deref())?;
        let Some(path) = &house.template else {
            return Ok(Self { templates: Templates::new(TEMPLATE.into()), fonts });
        };
        let template =
            fs::read_to_string(path).with_context(|| format!("--template: cannot read {}", path.display()))?;
        let version = own_template::check_version(&template);
        let renderer = Self { templates: Templates::new(template), fonts };
        match (version, renderer.print_specimens()) {
            (Ok(()), Ok(())) => Ok(renderer),
            (Err(fault), Ok(())) | (Ok(()), Err(fault)) => Err(fault),
            (Err(version), Err(printing)) => Err(anyhow!("{version}; {printing:#}")),
        }
    }

    fn print_specimens(&self) -> anyhow::Result<()> {
        for specimen in Document::specimens()? {
            self.print(&specimen, &Letterhead::default()).context("cannot print a specimen with this --template")?;
        }
        Ok(())
    }

    /// Keeps a core busy for milliseconds or, with hundreds of lots, far longer: never call it on a loop.
    pub fn print(&self, document: &Document, letterhead: &Letterhead) -> anyhow::Result<Printed> {
        let issued = document.numbered.issued_at.in_zone(&document.draft.time_zone);
        let logo = letterhead.logo.clone().map(Bytes::new);
        let print = |is_one_page| {
            let data = template_data::for_template(
                Words::english(),
                document,
                &letterhead.tax_name,
                logo.is_some(),
                is_one_page,
            );
            self.typeset(&self.templates.invoice, (data, logo.clone()), &document.numbered.number, issued.date())
        };
        // Counting its own pages costs typst a second pass, so a short invoice is first tried as a single page.
        let is_short = self.templates.invoice.text() == TEMPLATE
            && document.draft.lines.len() + document.draft.extras.len() <= LINES_OF_A_SHORT_INVOICE;
        match print(is_short)? {
            printed if is_short && printed.pages > 1 => print(false),
            printed => Ok(printed),
        }
    }

    pub fn print_paper(&self, paper: &Paper, letterhead: &Letterhead) -> anyhow::Result<Printed> {
        let date = paper.at.in_zone(&paper.time_zone).date();
        if !paper.labels.is_empty() {
            return self.typeset(&self.templates.stickers, (stickers::template_data(paper)?, None), &paper.title, date);
        }
        let logo = letterhead.logo.clone().map(Bytes::new);
        let data = template_data::for_paper(Words::english(), paper, &letterhead.tax_name, logo.is_some());
        self.typeset(&self.templates.paper, (data, logo), &paper.title, date)
    }

    fn typeset(
        &self,
        template: &Source,
        (data, logo): (String, Option<Bytes>),
        ident: &str,
        issued: jiff::civil::Date,
    ) -> anyhow::Result<Printed> {
        let date = Datetime::from_ymd(issued.year().into(), issued.month() as u8, issued.day() as u8);
        let sandbox = self.templates.sandbox(template, self.fonts.for_text(&data), (data, logo), date);
        let options = PdfOptions {
            ident: Smart::Custom(ident.into()),
            timestamp: date.map(typst_pdf::Timestamp::new_utc),
            tagged: false,
            ..PdfOptions::default()
        };
        let printed = typst::compile::<PagedDocument>(&sandbox).output.and_then(|pages| {
            let mut missing = BTreeSet::new();
            for page in pages.pages().iter() {
                find_missing_glyphs(&page.frame, &mut missing);
            }
            Ok(Printed {
                pdf: typst_pdf::pdf(&pages, &options)?,
                pages: pages.pages().len(),
                missing_glyphs: missing.into_iter().collect(),
            })
        });
        comemo::evict(CACHED_RENDERS);
        printed.map_err(|faults| {
            anyhow!(faults.iter().map(|fault| describe(fault, &sandbox)).collect::<Vec<_>>().join("; "))
        })
    }
}

impl Document {
    /// An invoice with every tax scheme, and a credit note with nothing that may be left out.
    fn specimens() -> serde_json::Result<[Self; 2]> {
        let invoice: Draft = serde_json::from_str(SPECIMEN)?;
        let mut credit_note =
            Draft { kind: DocumentKind::CreditNote, rehearsal: true, house: Default::default(), ..invoice.clone() };
        credit_note.buyer.address = None;
        credit_note.lines.truncate(1);
        let specimen = |draft, number: &str, credits| Self {
            draft: Arc::new(draft),
            credits,
            numbered: Numbered { number: number.into(), issued_at: Timestamp::default() },
            paid: Money::ZERO,
        };
        Ok([specimen(invoice, "INV-1", None), specimen(credit_note, "TEST-CN-1", Some("TEST-1".into()))])
    }
}

/// Glyph 0 is the box that every font keeps for a character that it lacks.
fn find_missing_glyphs(frame: &Frame, missing: &mut BTreeSet<char>) {
    for (_, item) in frame.items() {
        match item {
            FrameItem::Group(group) => find_missing_glyphs(&group.frame, missing),
            FrameItem::Text(run) => {
                let boxes = run.glyphs.iter().filter(|glyph| glyph.id == 0);
                missing.extend(boxes.filter_map(|glyph| run.text.get(glyph.range())).flat_map(str::chars));
            }
            _ => {}
        }
    }
}

fn describe(fault: &SourceDiagnostic, sandbox: &Sandbox) -> String {
    match sandbox.range(fault.span).and_then(|range| sandbox.template().lines().byte_to_line(range.start)) {
        Some(line) => format!("line {} of the template: {}", line + 1, fault.message),
        None => fault.message.to_string(),
    }
}
