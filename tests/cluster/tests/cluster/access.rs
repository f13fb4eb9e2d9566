//! Every route and message against every kind of token.

use std::{fs, sync::LazyLock};

use jsonwebtoken::{EncodingKey, Header};
use reqwest::Method;
use serde_json::{Value, json};

use crate::people::{client, member};
use gavel_cluster_tests::{Cluster, Plan, Role, SECRETS, Sale, Socket, now_ms, plain_lots};

static PERMISSIONS: LazyLock<String> =
    LazyLock::new(|| fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/permissions.txt")).unwrap());
const SITE_TOKEN: &str = SECRETS[1].1;
const TOKEN_SECRET: &str = SECRETS[2].1;
const UNUSABLE: [&str; 4] = ["expired", "wrongly signed", "unsigned", "garbage"];
const USABLE: [&str; 8] = ["nobody", "admin", "site", "clerk", "bidder", "minted", "other clerk", "other bidder"];

fn mint(secret: &str, sale: &str, expires_in_s: i64) -> String {
    let claims = json!({"sub": "bidder-0", "sale": sale, "exp": now_ms() as i64 / 1_000 + expires_in_s});
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(secret.as_bytes())).unwrap()
}

async fn clerk_token(sale: &Sale) -> String {
    sale.api.post(&sale.path("/clerks"), &json!({"name": "Clerk"})).await["token"].as_str().unwrap().into()
}

async fn sale_and_tokens(cluster: &Cluster) -> (Sale, Vec<(&'static str, Option<String>)>) {
    let sale = Sale::draft(&cluster.admin(), "ours", json!({}), plain_lots(1)).await;
    let other = Sale::draft(&cluster.admin(), "theirs", json!({}), plain_lots(1)).await;
    let ([bidder], [other_bidder]) = (sale.bidders().await, other.bidders().await);
    sale.open().await;
    // The header {"alg":"none"} in front of a true token's claims.
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", bidder.token.split('.').nth(1).unwrap());
    let tokens = [
        ("admin", SECRETS[0].1.into()),
        ("site", SITE_TOKEN.into()),
        ("clerk", clerk_token(&sale).await),
        ("bidder", bidder.token),
        ("minted", mint(TOKEN_SECRET, "ours", 600)),
        ("other clerk", clerk_token(&other).await),
        ("other bidder", other_bidder.token),
        ("expired", mint(TOKEN_SECRET, "ours", -1)),
        ("wrongly signed", mint("another-houses-secret", "ours", 600)),
        ("unsigned", unsigned),
        ("garbage", "garbage".into()),
    ];
    (sale, tokens.into_iter().map(|(kind, token)| (kind, Some(token))).chain([("nobody", None)]).collect())
}

#[tokio::test]
async fn each_route_admits_only_the_tokens_that_it_names() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let (sale, tokens) = sale_and_tokens(&cluster).await;
    let (admin, staff, bidders) = (&["admin"][..], &["admin", "clerk"][..], &["bidder", "minted"][..]);
    let action = |name: &str| json!({"id": name, "action": name});
    let table: &[(&str, Value, &[&str])] = &[
        ("GET /v1/cluster", Value::Null, admin),
        ("GET /v1/sales", Value::Null, &USABLE),
        ("GET ", Value::Null, &USABLE),
        ("PUT /v1/sales/new", json!({"title": "New", "currency": "GBP", "format": "live"}), admin),
        ("POST /open", Value::Null, admin),
        ("POST /archive", json!({"confirm": "ours"}), admin),
        ("POST /links", Value::Null, admin),
        ("POST /clerks", json!({"name": "Second"}), admin),
        ("POST /actions", action("announce"), staff),
        ("POST /actions", json!({"id": "r", "action": "reissue", "number": "INV-1"}), admin),
        ("POST /bidders", json!([{"id": "new", "name": "New"}]), &["admin", "site"]),
        ("POST /bidders", json!([{"id": "bidder-0", "bid_limit": 5_000}]), admin),
        ("POST /bidders", json!([{"id": "bidder-0", "credit_limit": 50_000}]), admin),
        ("GET /bidders", Value::Null, admin),
        ("GET /me", Value::Null, bidders),
        ("POST /lots", json!([]), admin),
        ("GET /lots", Value::Null, &USABLE),
        ("GET /lots/1", Value::Null, &USABLE),
        ("POST /lots/1/bids", json!({"id": "k", "amount": 100}), bidders),
        ("GET /lots/1/bids", Value::Null, staff),
        ("POST /lots/1/actions", action("fair_warning"), staff),
        ("POST /lots/1/actions", action("cancel_sale"), admin),
        ("POST /lots/1/actions", json!({"id": "s", "action": "sell", "paddle": 101, "amount": 1}), admin),
        ("POST /lots/1/actions", json!({"id": "a", "action": "amend", "reserve": 1}), admin),
        ("GET /invoices", Value::Null, &["admin", "bidder", "minted"]),
        ("GET /audit", Value::Null, admin),
        ("GET /lots/1/audit", Value::Null, staff),
        ("POST /absentee-bids", json!([]), staff),
        ("POST /lots/9/photographs", Value::Null, admin),
        ("GET /results.csv", Value::Null, admin),
        ("GET /invoices.csv", Value::Null, admin),
        ("GET /bidders.csv", Value::Null, admin),
        ("GET /sellers.csv", Value::Null, admin),
        ("GET /documents", Value::Null, admin),
        ("GET /settlement", Value::Null, admin),
        ("GET /payouts.csv?id=run", Value::Null, admin),
        ("GET /sellers/V1/receipt", Value::Null, admin),
        ("GET /lots/1/correction", Value::Null, admin),
        (
            "POST /actions",
            json!({"id": "c", "action": "charge", "paddle": 101, "description": "x", "amount": 1}),
            admin,
        ),
        ("POST /actions", json!({"id": "d", "action": "cancel_charges", "paddle": 101}), admin),
        ("POST /actions", action("write_to_sellers"), admin),
        ("POST /actions", action("settle"), admin),
        ("POST /actions", action("pay_out"), admin),
        ("POST /actions", action("confirm_balances"), admin),
        ("POST /actions", action("clear_balances"), admin),
        ("GET /v1/clients/bidder-0/account", Value::Null, admin),
        ("GET /v1/journal.csv", Value::Null, admin),
        ("GET /v1/invoices/INV-1/pdf", Value::Null, &["admin", "bidder", "minted", "other bidder"]),
    ];
    for (route, body, admitted) in table {
        let (method, path) = route.split_once(' ').unwrap();
        let path = if path.starts_with("/v1") { path.into() } else { sale.path(path) };
        // The admin goes last, so that what the others ask for is still a change.
        for (kind, token) in tokens.iter().rev() {
            let api = sale.api.with_token(token.as_deref());
            let status = api.try_send(method.parse::<Method>().unwrap(), &path, body).await.unwrap().status;
            let expected: &[u16] = match *kind {
                kind if admitted.contains(&kind) => &[200, 404, 409],
                kind if kind == "nobody" || UNUSABLE.contains(&kind) => &[401],
                _ => &[403],
            };
            assert!(expected.contains(&status), "{route} {body} with the {kind} token gave {status}");
        }
    }
}

/// A line of the snapshot of permissions.
struct Row {
    subject: &'static str,
    allowed: Vec<&'static str>,
    /// For an action.
    body: Value,
}

/// Each section's title and rows.
fn snapshot() -> Vec<(&'static str, Vec<Row>)> {
    let row = |line: &'static str| {
        let mut columns = line.split("  ").map(str::trim).filter(|column| !column.is_empty());
        Row {
            subject: columns.next().unwrap(),
            allowed: columns.next().unwrap().split(", ").collect(),
            body: columns.next().map_or(Value::Null, |body| serde_json::from_str(body).unwrap()),
        }
    };
    let sections = PERMISSIONS.split("\n[").skip(1).map(|section| section.split_once("]\n").unwrap());
    sections.map(|(title, lines)| (title, lines.lines().map(row).collect())).collect()
}

async fn sale_and_every_caller(cluster: &Cluster) -> (Sale, Vec<(&'static str, Option<String>)>) {
    let (sale, mut tokens) = sale_and_tokens(cluster).await;
    for (kind, role) in [
        ("manager", "manager"),
        ("office", "office"),
        ("named clerk", "clerk"),
        ("bookkeeper", "bookkeeper"),
        ("removed", "manager"),
    ] {
        tokens.push((kind, member(&sale.api, &kind.replace(' ', "-"), role).await.token().map(Into::into)));
    }
    sale.api.act("/v1/staff/removed", json!({"action": "remove"})).await;
    tokens.push(("client", client(cluster, "Ada", "ada@example.com").await.token().map(Into::into)));
    (sale, tokens)
}

/// In the snapshot's words.
fn counts_as(kind: &str, names_a_sale: bool) -> &'static [&'static str] {
    match kind {
        "admin" => &["manager"],
        "manager" => &["manager", "named"],
        "office" => &["office", "named"],
        "named clerk" => &["clerk", "named"],
        "bookkeeper" => &["bookkeeper", "named"],
        "other clerk" | "other bidder" if names_a_sale => &[],
        "clerk" | "other clerk" => &["clerk"],
        "bidder" | "minted" | "other bidder" => &["bidder"],
        "site" => &["site"],
        "client" => &["client"],
        _ => &[],
    }
}

/// Sends one request as each caller, and expects only those whom the row allows to get past the permissions.
async fn check_row(sale: &Sale, callers: &[(&str, Option<String>)], route: &str, row: &Row) {
    let (method, pattern) = route.split_once(' ').unwrap();
    let words = pattern.split('/').map(|word| match word {
        "{sale}" => "ours",
        _ if word.starts_with('{') => "1",
        _ => word,
    });
    let path = words.collect::<Vec<_>>().join("/");
    let mut body = row.body.clone();
    if body.is_object() {
        body["id"] = row.subject.into();
    }
    let is_for_anyone = row.allowed == ["anyone"];
    for (kind, token) in callers {
        // Its own sign-out has just ended the client's session.
        let has_signed_out = *kind == "client" && path == "/v1/staff/me/sign-out";
        let is_unusable = UNUSABLE.contains(kind) || *kind == "removed" || has_signed_out;
        if is_unusable && is_for_anyone {
            continue;
        }
        let is_named = counts_as(kind, pattern.contains("{sale}")).iter().any(|who| row.allowed.contains(who));
        let expected = match *kind {
            // Any member of staff passes the route, but the desk is for clerking.
            "bookkeeper" if path == "/v1/staff/me/desk" => Some(403),
            _ if is_for_anyone || is_named => None,
            _ if is_unusable => Some(401),
            "nobody" => Some(401),
            _ => Some(403),
        };
        let api = sale.api.with_token(token.as_deref());
        let reply = api.try_send(method.parse().unwrap(), &path, &body).await.unwrap();
        let refusal = [401, 403].contains(&reply.status).then_some(reply.status);
        assert!(
            refusal == expected && reply.status < 500,
            "{method} {path} {body} as {kind} gave {}: {}",
            reply.status,
            reply.text()
        );
    }
}

#[tokio::test]
async fn every_route_admits_those_whom_the_snapshot_names_and_no_other() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let (sale, callers) = sale_and_every_caller(&cluster).await;
    let (_, mut routes) = snapshot().into_iter().find(|(title, _)| *title == "routes").unwrap();
    assert!(routes.len() > 60);

    let described = sale.api.get("/openapi.json").await;
    for (pattern, methods) in described["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap().iter().filter(|(name, _)| *name != "parameters") {
            let route = format!("{} {pattern}", method.to_uppercase());
            let row = routes.iter().find(|row| row.subject == route);
            assert_eq!(operation["x-allowed"], json!(row.map(|row| &row.allowed)), "{route} in /openapi.json");
        }
    }

    routes.sort_by_key(|row| row.subject.ends_with("/sign-out"));
    for row in &routes {
        check_row(&sale, &callers, row.subject, row).await;
    }
}

#[tokio::test]
async fn every_action_admits_those_whom_the_snapshot_names_and_no_other() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let (sale, callers) = sale_and_every_caller(&cluster).await;
    let mut checked = 0;
    for (route, actions) in snapshot().iter().filter(|(title, _)| title.ends_with("/actions")) {
        for row in actions {
            check_row(&sale, &callers, route, row).await;
            checked += 1;
        }
    }
    assert!(checked > 30);
}

#[tokio::test]
async fn each_role_may_do_what_the_manual_says() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let (sale, _) = sale_and_tokens(&cluster).await;
    let action = |name: &str| json!({"id": name, "action": name});
    let by_least_role = [
        (2, "POST /v1/sales/ours/lots/1/actions", action("fair_warning")),
        (2, "GET /v1/sales/theirs/lots/1/audit", Value::Null),
        (1, "POST /v1/sales/ours/lots/1/actions", action("cancel_sale")),
        (
            1,
            "POST /v1/clients/bidder-0/actions",
            json!({"id": "p", "action": "pay", "invoice": "INV-1", "method": "card"}),
        ),
        (1, "GET /v1/clients", Value::Null),
        (1, "POST /v1/clients/bidder-0/actions", action("sign_out")),
        (0, "POST /v1/clients/bidder-0/actions", json!({"id": "c", "action": "reverse", "entry": "bidder-0:1"})),
        (0, "POST /v1/clients/bidder-0/actions", json!({"id": "m", "action": "merge", "into": "nobody"})),
        (0, "POST /v1/clients/nobody/actions", action("erase")),
        (0, "POST /v1/sales/ours/archive", json!({"confirm": "ours"})),
        (1, "POST /v1/sales/ours/links", Value::Null),
        (1, "GET /v1/recovery", Value::Null),
        (0, "POST /v1/recovery/actions", action("confirm_staff")),
        (0, "POST /v1/staff", json!([])),
        (0, "PUT /v1/house", json!({})),
        (0, "GET /v1/changes", Value::Null),
    ];
    for (rank, role) in ["manager", "office", "clerk"].into_iter().enumerate() {
        let api = member(&sale.api, role, role).await;
        for (least, route, body) in &by_least_role {
            let (method, path) = route.split_once(' ').unwrap();
            let status = api.try_send(method.parse().unwrap(), path, body).await.unwrap().status;
            assert!(
                if rank <= *least { [200, 404, 409].contains(&status) } else { status == 403 },
                "{route} {body} as {role} gave {status}"
            );
        }
    }
}

#[tokio::test]
async fn a_socket_watches_with_any_token_of_its_sale_and_bids_only_with_a_bidders() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let (sale, tokens) = sale_and_tokens(&cluster).await;
    for (kind, token) in tokens {
        let mut socket = Socket::connect(sale.api.address, &sale.id).await;
        socket.send(json!({"type": "hello", "token": token})).await;
        if UNUSABLE.contains(&kind) || matches!(kind, "site" | "other clerk" | "other bidder") {
            socket.expect(json!({"type": "close", "code": if UNUSABLE.contains(&kind) { 4401 } else { 4403 }})).await;
            assert_eq!(socket.seen(json!({})).len(), 2, "{kind} gets an error and a close, and nothing else");
            continue;
        }
        socket.send(json!({"type": "watch", "lots": ["1"]})).await;
        socket.expect(json!({"type": "lot", "lot": "1"})).await;
        socket.offer(kind, "1", 100).await;
        let is_bidder = matches!(kind, "bidder" | "minted");
        socket.expect(if is_bidder { json!({"type": "ack"}) } else { json!({"code": "not_a_bidder"}) }).await;
    }
    assert_eq!(sale.attempts("1").await.len(), 2);
}

#[tokio::test]
async fn a_token_that_expires_on_an_open_socket_bids_again_once_it_is_renewed() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let (sale, _) = sale_and_tokens(&cluster).await;
    let mut socket = Socket::connect(sale.api.address, &sale.id).await;
    let token = mint(TOKEN_SECRET, "ours", 5);
    socket.send(json!({"type": "hello", "token": token})).await;
    socket.expect(json!({"type": "welcome"})).await;
    sale.api.with_token(Some(&token)).await_status(&sale.path("/me"), 401).await;

    socket.offer("late", "1", 100).await;
    socket.expect(json!({"type": "error", "code": "token_expired"})).await;
    socket.send(json!({"type": "hello", "token": mint(TOKEN_SECRET, "ours", 600)})).await;
    assert_eq!(socket.bid("late", "1", 100).await["result"], "accepted");
}

#[tokio::test]
async fn no_secret_reserve_or_maximum_reaches_a_log_a_metric_or_the_public() {
    let cluster = Cluster::up(Plan { settings: &[("GAVEL_LOG", "trace")], workers: 0, ..Plan::ONE_OF_EACH }).await;
    let lots =
        json!([{"lot": "1", "title": "Urn", "start": 100, "reserve": 987_654_321_123_u64, "seller": "Lady Quietly"}]);
    let sale = Sale::draft(&cluster.admin(), "discreet", json!({}), lots).await;
    let [leader, rival] = sale.bidders().await;
    sale.open().await;
    let (mut own, mut other) = (sale.join(Some(&leader)).await, sale.join(Some(&rival)).await);
    other.send(json!({"type": "watch", "lots": ["1"]})).await;
    own.send(json!({"type": "bid", "id": "m", "lot": "1", "amount": 876_543_210_987_u64, "max": true})).await;
    own.ack("m").await;
    assert_eq!(other.bid("k", "1", 200).await["result"], "outbid");
    other.expect(json!({"type": "lot", "price": 201})).await;

    let mut shown = vec![cluster.processes[0].output(), Value::from(other.seen(json!({}))).to_string()];
    assert!(shown[0].contains("decided"), "bids are logged at this level");
    for role in [Role::Gateway, Role::Shard] {
        shown.push(format!("{:?}", cluster.metrics(role).await));
    }
    for path in ["", "/lots", "/lots/1", "/me"] {
        shown.push(sale.api_of(&rival).get(&sale.path(path)).await.to_string());
    }
    let secrets = SECRETS.map(|(_, secret)| secret).into_iter();
    for secret in secrets.chain(["987654321123", "876543210987", "Quietly", &leader.token]) {
        assert!(shown.iter().all(|text| !text.contains(secret)), "{secret} was shown");
    }
    let for_staff = sale.lot("1").await.to_string();
    assert!(["987654321123", "876543210987", "Quietly"].iter().all(|secret| for_staff.contains(secret)));
}
