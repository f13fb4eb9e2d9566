//! A workbook in which more than one sheet could be the catalogue.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Browser, Screen, assert_sound, drop_sheet, visit_stage};
use crate::browser::{NO_WORKER, take_turn, vases};
use gavel_cluster_tests::{Cluster, Sale};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Each sheet has a name, and rows with commas between their cells.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut listed, mut related) = (String::new(), String::new());
    for (n, (name, rows)) in (1..).zip(sheets) {
        let cell = |text| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
        let row =
            |line: &str| format!("<row>{}</row>", String::from_iter(line.split(',').map(str::to_owned).map(cell)));
        let rows = String::from_iter(rows.lines().map(row));
        add(&format!("xl/worksheets/{n}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
        listed += &format!("<sheet name='{name}' sheetId='{n}' r:id='r{n}'/>");
        related += &format!("<Relationship Id='r{n}' Type='{RELATIONS}/worksheet' Target='worksheets/{n}.xml'/>");
    }
    add("xl/workbook.xml", format!("<workbook xmlns:r='{RELATIONS}'><sheets>{listed}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{related}</Relationships>"));
    archive.finish().unwrap().into_inner()
}

#[tokio::test]
async fn the_office_chooses_a_worksheet_and_one_of_two_columns_and_can_have_both_forgotten() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = Sale::draft(&cluster.admin(), "evening", json!({}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    let file = workbook(&[
        ("Last year", "Lot,Title,Start\n2,A rug,10"),
        ("This year", "Lot,Title,Start,Opening bid\n2,A clock,20,30"),
    ]);
    visit_stage(&office, &sale, "catalogue").await;
    office.await_text("#lots", "Vase 1").await;
    drop_sheet(&office, "sales.xlsx", &file).await;
    office.await_text("#import-faults", "choose the worksheet").await;
    assert_sound(&office).await;
    office.choose("[name=sheet]", "1").await;
    office.await_text("#import-faults", "both give start").await;
    assert_sound(&office).await;
    office.choose("[name=column-start]", "3").await;
    office.click("#import").await;
    office.await_text("#lots", "A clock").await;
    assert_eq!(sale.lot("2").await["start"], 3_000);

    office.reload().await;
    office.await_text("#lots", "A clock").await;
    drop_sheet(&office, "again.xlsx", &file).await;
    office.await_text("#import-preview", "1 unchanged").await;
    office.press_button("Forget them").await;
    office.await_text("#import-faults", "choose the worksheet").await;
}
