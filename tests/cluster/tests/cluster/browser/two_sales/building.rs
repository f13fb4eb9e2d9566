//! Building a catalogue from a spreadsheet and by hand.

use std::{fs, io::Cursor};

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use super::{Browser, Screen, assert_sound, choose_from_menu, confirm, drop_sheet, numbers, turn_to};
use gavel_cluster_tests::{Cluster, Sale, assert_has};

/// In Windows' encoding, under a title, with headings that Gavel does not know, a typo and a template's empty rows.
const UNTIDY: &[u8] = b"Winter sale, final final;;;;;;\n\
    Ref;Object;Low estimate;Reserve;Vendor;Qty;Shelf\n\
    1;A longcase clokc;300;275;V1;1;A\n\
    2;A S\xe8vres vase;200;;v1;1;A\n\
    3;Six chairs;120;;V2;6;B\n\
    4;Entered twice;50;;V2;1;B\n\
    ;;;;;;C\n";
const NEXT_HEADER: &str = "Ref;Object;Low estimate;Reserve;Vendor;Qty;Shelf\n";
const HEIC: &[u8] = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic";

/// A picture is known again by its width.
pub fn jpeg(width: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let picture = RgbImage::from_fn(width, 48, |x, y| Rgb([(x * 3) as u8, (y * 5) as u8, 40]));
    picture.write_to(&mut bytes, ImageFormat::Jpeg).unwrap();
    bytes.into_inner()
}

pub async fn widths(sale: &Sale, lot: &str) -> Vec<u32> {
    let mut widths = Vec::new();
    for address in sale.lot(lot).await["images"].as_array().unwrap() {
        let file = sale.api.try_get(address.as_str().unwrap()).await.unwrap().body;
        widths.push(image::load_from_memory(&file).unwrap().width());
    }
    widths
}

pub async fn drop_photographs(office: &Browser, cluster: &Cluster, files: &[(&str, &[u8])]) {
    let write = |&(name, contents): &(&str, &[u8])| {
        let path = cluster.site.path(name);
        fs::write(&path, contents).unwrap();
        path
    };
    office.await_probe("count", json!(["#photograph-files:enabled"]), |inputs| inputs == 1).await;
    let input =
        office.devtools("Runtime.evaluate", json!({"expression": "document.querySelector('#photograph-files')"}));
    let chosen =
        json!({"objectId": input.await["result"]["objectId"], "files": Vec::from_iter(files.iter().map(write))});
    office.devtools("DOM.setFileInputFiles", chosen).await;
}

pub async fn import_an_untidy_sheet(office: &Browser, sale: &Sale) {
    drop_sheet(office, "winter.csv", UNTIDY).await;
    office.await_text("#import-faults", "choose its encoding").await;
    assert_sound(office).await;
    office.choose("dialog [name=encoding]", "windows-1252").await;
    office.await_text(".first-rows", "A Sèvres vase").await;
    office.await_text("#import-faults", "choose its column under “Columns”").await;
    office.choose("[name=column-lot]", "0").await;
    office.await_text("#import-faults", "No column gives the title").await;
    office.choose("[name=column-title]", "1").await;
    office.await_text(".first-rows", "Object Title").await;
    office.choose("[name=column-start]", "2").await;
    office.await_text("#import-preview", "4 new lots").await;
    office.await_text("#import-preview", "No client has the seller’s code V1, v1, V2").await;
    office.await_text("#import-faults", "Sellers V1 and v1").await;
    office.await_text("#import-faults", "the quantity is over 1").await;
    assert_sound(office).await;
    assert!(sale.lots().await.is_empty());
    office.click("#import").await;
    office.await_text("#message", "4 lots added").await;
    assert_has(&sale.lot("3").await, json!({"start": 12_000, "estimate_low": 12_000, "quantity": 6}));
}

/// This one is in UTF-8, which the remembered encoding must not garble.
pub async fn import_the_next_sheet_as_remembered(office: &Browser) {
    let sheet = format!("{NEXT_HEADER}1;A café table;80;;V3;1;A\n");
    drop_sheet(office, "spring.csv", sheet.as_bytes()).await;
    office.await_text("dialog", "were remembered").await;
    office.click("#import").await;
    office.await_text("#lots", "A café table").await;
}

pub async fn drop_in_photographs(office: &Browser, cluster: &Cluster, sale: &Sale) {
    let [first, second, third] = [60, 61, 62].map(jpeg);
    let cut = &third[..third.len() - 100];
    turn_to(office, "Photographs").await;
    drop_photographs(office, cluster, &[("1.jpg", &first), ("2.heic", HEIC), ("3.jpg", cut)]).await;
    for fault in ["2.heic is HEIC. Export it as JPEG", "3.jpg is cut short"] {
        office.await_text("#photograph-report", fault).await;
    }
    assert_sound(office).await;
    assert!(widths(sale, "1").await.is_empty());

    drop_photographs(office, cluster, &[("1 (2).jpg", &second), ("001-1.JPG", &first), ("Lot 2.jpg", &third)]).await;
    office.await_text("#photograph-report", "3 photographs added").await;
    assert_eq!((widths(sale, "1").await, widths(sale, "2").await), (vec![60, 61], vec![62]));
}

pub async fn mend_the_catalogue(office: &Browser, sale: &Sale) {
    turn_to(office, "Catalogue").await;
    office.press_button("Edit lot 1").await;
    office.fill("dialog [name=title]", "A longcase clock").await;
    office.fill_in("Condition report", "It lacks a <b class=planted>finial").await;
    office.fill_in("High estimate", "100").await;
    office.press_button("Remove photograph 1").await;
    confirm(office, "Save the lot").await;
    office.await_text("dialog .refusal", "The low estimate is above the high one").await;
    office.fill_in("High estimate", "500").await;
    confirm(office, "Save the lot").await;
    office.await_no_dialog().await;
    assert_has(&sale.lot("1").await, json!({"title": "A longcase clock", "estimate_high": 50_000, "reserve": 27_500}));
    assert_eq!(widths(sale, "1").await, [61]);

    office.press_button("Entered twice").await;
    office.await_text("#lot-figures", "Start £50").await;
    assert_sound(office).await;
    choose_from_menu(office, "More", "Remove").await;
    confirm(office, "Remove").await;
    office.await_no_dialog().await;

    choose_from_menu(office, "More for lot 3", "Move").await;
    office.fill_in("Put after lot", "1").await;
    confirm(office, "Move").await;
    office.await_toast("Lot 3 now runs after lot 1").await;
    assert_eq!(numbers(&sale.lots().await), ["1", "3", "2"]);
}

pub async fn add_a_late_lot_on_a_phone(office: &Browser, sale: &Sale) {
    office.resize(Screen::Phone).await;
    office.click("#add-lot").await;
    office.await_text("dialog [name=lot]", "4").await;
    for (label, text) in [("Lot number", "2"), ("Title", "Its cover"), ("Start", "40")] {
        office.fill_in(label, text).await;
    }
    office.pick("Seller", "v1", "seller-v1").await;
    office.pick("Category", "China", "Add “China”").await;
    office.choose_file(".chooser input", "IMG_0001.heic", HEIC).await;
    office.await_text("dialog", "IMG_0001.heic is HEIC").await;
    for (count, input, width) in [(1, ".camera input", 70), (2, ".chooser input", 71)] {
        office.choose_file(input, &format!("IMG_{width}.jpg"), &jpeg(width)).await;
        office.await_probe("count", json!([".gallery li"]), |shown: &Value| shown == count).await;
    }
    office.press_button("Move photograph 2 earlier").await;
    confirm(office, "Add the lot").await;
    office.await_text("dialog .refusal", "There is a lot 2 already").await;
    office.fill_in("Lot number", "2a").await;
    confirm(office, "Add the lot").await;
    office.await_toast("Lot 2A is added").await;
    office.await_no_dialog().await;
    assert_sound(office).await;
    office.resize(Screen::Desktop).await;
    assert_eq!(widths(sale, "2A").await, [71, 70]);
    assert_has(&sale.lot("2A").await, json!({"start": 4_000, "category": "China", "seller": "v1"}));
    assert_eq!(sale.lot("2").await["title"], "A Sèvres vase");
}

pub async fn import_the_export(office: &Browser) {
    turn_to(office, "Results").await;
    choose_from_menu(office, "Export", "Catalogue, CSV").await;
    let (name, exported) = office.await_download("csv").await;
    turn_to(office, "Catalogue").await;
    drop_sheet(office, &name, &exported).await;
    office.await_text("#import-preview", "0 new lots, 0 amended, 4 unchanged.").await;
    assert!(!office.text("#import-preview").await.contains("order changes"));
    office.press_button("Cancel").await;
}
