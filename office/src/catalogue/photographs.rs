//! Placing a photograph among a lot's others.

use std::num::NonZeroUsize;

use gavel_proto::{LotKey, action::Actor, catalogue::EntryPatch};
use gavel_rules::sale::Sale;

use crate::{
    LiveOffice, Result,
    catalogue::importing::{self, ImportOptions},
    imports::Source,
};

pub async fn place(
    office: &LiveOffice,
    key: LotKey,
    added: String,
    place: Option<NonZeroUsize>,
    by: &Actor,
) -> Result<()> {
    let LotKey { sale, lot } = key;
    let patch = move |sale: &Sale| {
        let images = placed(sale.catalogue().get(&lot).map_or(&[], |entry| &entry.images), &added, place);
        vec![EntryPatch { images: Some(images), ..EntryPatch::of(lot.clone()) }]
    };
    importing::change(office, &sale, patch, &Source::default(), ImportOptions::of(by)).await?;
    Ok(())
}

/// `place` counts from 1. It replaces the picture there; past the last, it is added. One that is among them already moves there.
pub(crate) fn placed(images: &[String], added: &String, place: Option<NonZeroUsize>) -> Vec<String> {
    let mut images = images.to_vec();
    match (images.iter().position(|image| image == added), place.map(|place| place.get() - 1)) {
        (Some(_), None) => {}
        (Some(from), Some(to)) => {
            let moved = images.remove(from);
            images.insert(to.min(images.len()), moved);
        }
        (None, Some(to)) if to < images.len() => images[to].clone_from(added),
        (None, _) => images.push(added.clone()),
    }
    images
}
