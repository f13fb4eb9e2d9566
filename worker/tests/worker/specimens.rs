//! Settings and documents for the tests to vary.

use clap::Parser;
use gavel_proto::document::Draft;
use gavel_worker::HouseFlags;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    house: HouseFlags,
}

pub fn house(flags: &[&str]) -> Result<HouseFlags, clap::Error> {
    Line::try_parse_from(["worker"].iter().chain(flags)).map(|line| line.house)
}

/// Four lots: under the margin, premium and standard schemes, and untaxed.
pub fn draft() -> Draft {
    serde_json::from_str(include_str!("../../../render/templates/specimen.json")).unwrap()
}
