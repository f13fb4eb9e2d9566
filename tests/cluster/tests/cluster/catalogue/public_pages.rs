//! The pages as a search engine or a chat reads them, with no script.

use std::io::Cursor;

use gavel_cluster_tests::{Api, Sale, Staff, assert_has, plain_lots};
use image::{ImageFormat, Rgb, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};

use super::add_photograph;
use crate::imports::cluster;

const MARKUP: &str = "</script><b>\"Urn\" & lid";

async fn page(api: &Api, path: &str) -> String {
    api.with_token(None).try_get(path).await.unwrap().expect_success(path).text()
}

fn data_in(page: &str) -> Value {
    serde_json::from_str(page.split_once("application/ld+json\">").unwrap().1.split_once("</script>").unwrap().0)
        .unwrap()
}

#[tokio::test]
async fn a_lots_page_has_its_text_as_text_its_picture_and_its_result_and_no_secret() {
    let cluster = cluster().await;
    let lot = json!({"lot": "5A", "title": MARKUP, "description": MARKUP, "condition": MARKUP, "start": 10_000, "reserve": 77_777,
        "estimate_low": 80_000, "estimate_high": 120_000, "seller": "secret-seller"});
    let terms = json!({"title": MARKUP, "premium": [{"from": 0, "percent": "25"}], "first_closes_at": 4_023_541_800_000_u64, "time_zone": "Europe/London"});
    let sale = Sale::draft(&cluster.admin(), "spring", terms, json!([lot])).await;
    let (api, photograph) = (&sale.api, add_photograph(&sale, "5A").await);
    for path in ["/sales/spring", "/sales/spring/lots/5A", "/sales/none", "/sales/No%20such"] {
        let reply = api.try_get(path).await.unwrap();
        assert!(reply.status == 404 && !reply.text().contains("Urn"), "{path}");
    }
    let [ann] = sale.bidders().await;
    sale.open().await;
    for path in ["/", "/sales/spring", "/sales/spring/lots/5a?utm_source=chat"] {
        let page = page(api, path).await;
        assert!(page.contains("Urn") && page.contains("Monday 1 July 2097, 19:30 BST"), "{page}");
        assert!(
            ["<b>", "777", "secret-seller", "/office", "noindex"].iter().all(|secret| !page.contains(secret)),
            "{page}"
        );
    }
    let open = page(api, "/sales/spring/lots/5A").await;
    let image = format!("property=\"og:image\" content=\"http://{}{photograph}/preview.jpg\"", api.address);
    for phrase in ["<title>Lot 5A: ", "og:title", &image, "Estimate £800.00 – £1,200.00", "Buyer’s premium 25%"] {
        assert!(open.contains(phrase), "{phrase} is not in {open}");
    }
    assert_has(&data_in(&open), json!({"@type": "Product", "name": MARKUP}));

    sale.bid(&ann, "5A", json!({"id": "bid", "amount": 90_000})).await;
    Staff::admin(&sale).on_lot("5A", json!({"action": "hammer"})).await;
    sale.await_end().await;
    let sold = page(api, "/sales/spring/lots/5A").await;
    assert!(sold.contains("Sold for £900.00"), "{sold}");
    assert_has(&data_in(&sold)["offers"], json!({"price": "900.00", "availability": "https://schema.org/SoldOut"}));
}

#[tokio::test]
async fn a_clerked_sale_is_placed_at_the_houses_address_and_a_timed_one_online() {
    let cluster = cluster().await;
    let api = &cluster.admin();
    api.put("/v1/house", &json!({"name": "Marsh & Hale", "address": "14 Corn Street,\nLudlow\n\nSY8 1DA"})).await;
    let clerked = json!({"format": "clerked", "starts_at": 4_023_541_800_000_u64, "first_closes_at": null});
    Sale::draft(api, "room", clerked, plain_lots(1)).await.open().await;
    Sale::draft(api, "web", json!({}), plain_lots(1)).await.open().await;
    let online = |sale| json!({"@type": "VirtualLocation", "url": format!("http://{}/sales/{sale}", api.address)});

    let in_the_room = page(api, "/sales/room").await;
    let address = json!({"@type": "PostalAddress", "name": "14 Corn Street, Ludlow, SY8 1DA"});
    let place = json!({"@type": "Place", "name": "Marsh & Hale", "address": address});
    assert_eq!(data_in(&in_the_room)["location"], json!([place, online("room")]));
    assert_eq!(data_in(&in_the_room)["startDate"], "2097-07-01T18:30:00+00:00");
    assert!(in_the_room.contains("<p>14 Corn Street, Ludlow, SY8 1DA</p>"), "{in_the_room}");

    let timed = data_in(&page(api, "/sales/web").await);
    assert_eq!(timed["location"], online("web"));
    assert_eq!(timed["eventAttendanceMode"], "https://schema.org/OnlineEventAttendanceMode");
}

#[tokio::test]
async fn the_picture_that_a_chat_is_given_is_under_600_kb_however_noisy_the_photograph() {
    let cluster = cluster().await;
    let sale = Sale::draft(&cluster.admin(), "rugs", json!({}), plain_lots(1)).await;
    let mut seed = 1_u64;
    let mut noise = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 56) as u8
    };
    let mut jpeg = Cursor::new(Vec::new());
    let pixels = RgbImage::from_fn(1_200, 1_200, |_, _| Rgb([noise(), noise(), noise()]));
    pixels.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    let upload = sale.api.request(Method::POST, &sale.path("/lots/1/photographs")).body(jpeg.into_inner());
    let stored: Value = upload.send().await.unwrap().json().await.unwrap();
    sale.open().await;
    let bytes_at = async |path: &str| sale.api.try_get(path).await.unwrap().expect_success(path).body.len();
    assert!(bytes_at(&format!("{}/1200.jpg", stored["url"].as_str().unwrap())).await > 600_000, "too little noise");

    let tag = format!("property=\"og:image\" content=\"http://{}", sale.api.address);
    for path in ["/", "/sales/rugs", "/sales/rugs/lots/1"] {
        let page = page(&sale.api, path).await;
        let (image, _) = page.split_once(&tag).unwrap().1.split_once('"').unwrap();
        assert!(bytes_at(image).await < 600_000, "{path}");
    }
}

#[tokio::test]
async fn a_lots_page_leads_to_its_neighbours() {
    let cluster = cluster().await;
    let api = &cluster.admin();
    Sale::draft(api, "real", json!({}), plain_lots(2)).await.open().await;
    let first = page(api, "/sales/real/lots/1").await;
    assert!(first.contains("rel=\"next\" href=\"/sales/real/lots/2\""));
    assert!(!first.contains("rel=\"prev\" href=\"/sales"));
    let last = page(api, "/sales/real/lots/2").await;
    assert!(last.contains("rel=\"prev\" href=\"/sales/real/lots/1\""));
    assert!(!last.contains("rel=\"next\" href=\"/sales"));
}

#[tokio::test]
async fn crawlers_reach_every_public_lot_and_no_draft_or_rehearsal() {
    let cluster = cluster().await;
    let api = &cluster.admin();
    Sale::draft(api, "draft", json!({}), plain_lots(1)).await;
    Sale::draft(api, "trial", json!({"rehearsal": true}), plain_lots(1)).await.open().await;
    let real = Sale::draft(api, "real", json!({}), plain_lots(60)).await;
    real.open().await;
    assert!(page(api, "/robots.txt").await.contains(&format!("Sitemap: http://{}/sitemap.xml", api.address)));
    let sitemap = page(api, "/sitemap.xml").await;
    assert_eq!(sitemap.matches("<loc>").count(), 62, "{sitemap}");
    assert!(sitemap.contains("/sales/real/lots/60</loc>"));
    assert!(page(api, "/sales/real").await.contains("href=\"/sales/real?page=2\""));
    assert!(page(api, "/sales/real?page=2").await.contains("href=\"/sales/real/lots/60\""));
    assert!(page(api, "/sales/real/?page=2").await.contains("href=\"/sales/real/lots/60\""));
    assert!(page(api, "/sales/trial/lots/1").await.contains("content=\"noindex\""));

    Staff::admin(&real).on_sale(json!({"action": "return_to_draft"})).await;
    assert_eq!(page(api, "/sitemap.xml").await.matches("<loc>").count(), 1);
    assert_eq!(api.try_get("/sales/real").await.unwrap().status, 404);
}

#[tokio::test]
async fn colours_must_be_readable_and_video_must_come_from_the_houses_service() {
    let cluster = cluster().await;
    let api = &cluster.admin();
    let put = async |path, body| api.try_send(Method::PUT, path, &body).await.unwrap();
    for (field, value) in [
        ("accent_colour", "red;}"),
        ("accent_colour", "#ffff00"),
        ("page_colour", "#202020"),
        ("video_service", "https://a;script-src"),
    ] {
        let reply = put("/v1/house", json!({field: value})).await;
        assert!(reply.status == 400 && reply.text().contains(field), "{}", reply.text());
    }
    api.put("/v1/house", &json!({"accent_colour": "#123456", "video_service": "https://player.example.com/any"})).await;
    let terms = json!({"title": "A", "currency": "GBP", "format": "live", "video_url": "https://player.example.com.example.org/1"});
    assert_eq!(put("/v1/sales/other", terms).await.status, 400);
    Sale::draft(api, "filmed", json!({"video_url": "https://player.example.com/1"}), plain_lots(1)).await.open().await;

    let reply = api.request(Method::GET, "/sales/filmed").send().await.unwrap();
    assert!(
        reply.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .ends_with("; frame-src https://player.example.com")
    );
    assert!(
        reply.text().await.unwrap().contains("/house.css")
            && page(api, "/house.css").await.contains("--accent: #123456")
    );
}
