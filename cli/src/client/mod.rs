//! The HTTP API's client, and the commands that are built on it.

pub mod account;
mod action_id;
pub mod bank;
pub mod bidder;
pub mod changes;
pub mod clients;
pub mod clock;
mod download;
pub mod house;
mod import;
pub mod invoice;
mod lot;
pub mod mail;
mod notation;
mod output;
mod photographs;
mod preparing;
pub mod recovery;
mod reply;
pub mod report;
pub mod sale;
mod scrape;
pub mod seller;
pub mod staff;
pub mod status;
pub mod stock;
mod watch;
pub mod webhook;

use std::{net::IpAddr, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};
use clap::builder::BoolishValueParser;
use gavel_proto::catalogue::Edit;
use gavel_runtime::secrets::{ADMIN_TOKEN, Secret};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::reply::Reply;

pub const ADMIN_TOKEN_HELP: &str =
    "The admin token comes from GAVEL_ADMIN_TOKEN, or the file that GAVEL_ADMIN_TOKEN_FILE names.";
const CLERK_TOKEN: &str = "GAVEL_CLERK_TOKEN";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than a gateway keeps asking for an answer, so that its own error arrives first.
const REPLY_TIMEOUT: Duration = Duration::from_secs(40);
/// An import or an invitation of many thousands answers only when it is done.
const BULK_TIMEOUT: Duration = Duration::from_secs(900);
const READY_PAUSE: Duration = Duration::from_millis(50);

/// What every client command takes.
#[derive(clap::Args)]
#[command(after_help = ADMIN_TOKEN_HELP)]
pub struct Flags {
    /// The address of a gateway
    #[arg(long, global = true, env = "GAVEL_URL", default_value = "http://127.0.0.1:8080")]
    pub url: Url,
    /// Print JSON, for programs
    #[arg(long, global = true, env = "GAVEL_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
}

impl Flags {
    pub fn admin(&self) -> anyhow::Result<Client> {
        let token = Secret::find(ADMIN_TOKEN)?.with_context(|| {
            format!("set {ADMIN_TOKEN}, or {ADMIN_TOKEN}_FILE to a file such as gavel-data/secrets/admin-token")
        })?;
        Client::new(self.url.clone(), Some(token.expose().into()))
    }

    /// A clerk's token comes first, so that the audit trail names whoever is at the keyboard.
    pub fn staff(&self) -> anyhow::Result<Client> {
        match Secret::find(CLERK_TOKEN)? {
            Some(token) => Client::new(self.url.clone(), Some(token.expose().into())),
            None => self.admin().with_context(|| format!("there is no {CLERK_TOKEN} and no admin token to use")),
        }
    }
}

/// A path is given as its segments, so that no name can change the route.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: Option<String>,
}

/// An error in the API's own words.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    pub code: String,
    message: String,
    #[serde(skip)]
    pub changed_nothing: bool,
}

#[derive(Deserialize)]
struct ErrorReply {
    error: Refused,
}

#[derive(Deserialize)]
struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

impl Client {
    pub fn new(base: Url, token: Option<String>) -> anyhow::Result<Self> {
        Self::with_timeout(base, token, REPLY_TIMEOUT)
    }

    pub fn for_bulk(self) -> anyhow::Result<Self> {
        Self::with_timeout(self.base, self.token, BULK_TIMEOUT)
    }

    fn with_timeout(base: Url, token: Option<String>, timeout: Duration) -> anyhow::Result<Self> {
        ensure!(matches!(base.scheme(), "http" | "https"), "--url: begin with http:// or https://");
        let builder = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(timeout);
        let builder = builder.tls_built_in_root_certs(base.scheme() == "https");
        let http = if is_loopback(&base) { builder.no_proxy() } else { builder }.build()?;
        Ok(Self { http, base, token })
    }

    /// Adds those that have a value to the query of each request.
    pub fn asking(&self, query: &[(&str, Option<String>)]) -> Self {
        let mut asking = self.clone();
        for (name, value) in query.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
            asking.base.query_pairs_mut().append_pair(name, value);
        }
        asking
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    pub fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(path);
        url
    }

    pub fn socket_url(&self, sale: &str) -> String {
        self.url(&["v1", "sales", sale, "ws"]).as_str().replacen("http", "ws", 1)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> anyhow::Result<T> {
        self.json(self.request(Method::GET, path)).await
    }

    /// Every page of a list.
    pub async fn list<T: DeserializeOwned>(&self, path: &[&str]) -> anyhow::Result<Vec<T>> {
        self.find(path, &[]).await
    }

    pub async fn find<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, String)]) -> anyhow::Result<Vec<T>> {
        let mut items = Vec::new();
        let keep = |item| {
            items.push(item);
            Ok(())
        };
        self.each_found(path, query, keep).await?;
        Ok(items)
    }

    /// Every item of a list, with only one page in memory.
    pub async fn each<T: DeserializeOwned>(
        &self,
        path: &[&str],
        take: impl FnMut(T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.each_found(path, &[], take).await
    }

    async fn each_found<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, String)],
        mut take: impl FnMut(T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut after = None;
        loop {
            let page: Page<T> =
                self.json(self.request(Method::GET, path).query(query).query(&[("after", after)])).await?;
            page.items.into_iter().try_for_each(&mut take)?;
            after = page.next;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    /// Sends an action, or an invitation, under a fresh id.
    pub async fn act<T: DeserializeOwned>(&self, path: &[&str], action: impl Serialize) -> anyhow::Result<T> {
        let id = format!("{:032x}", rand::random::<u128>());
        self.post(path, &action_id::Instruction { id: &id, if_seq: None, action }).await
    }

    pub async fn download(&self, path: &[&str]) -> anyhow::Result<Vec<u8>> {
        Ok(self.granted(self.request(Method::GET, path)).await?.bytes().await?.into())
    }

    /// A document whose contents the body chooses.
    pub async fn printed(&self, path: &[&str], body: &impl Serialize) -> anyhow::Result<Vec<u8>> {
        Ok(self.granted(self.request(Method::POST, path).json(body)).await?.bytes().await?.into())
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> anyhow::Result<T> {
        self.json(self.request(Method::PUT, path).json(body)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> anyhow::Result<T> {
        self.json(self.request(Method::POST, path).json(body)).await
    }

    pub async fn upload<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, String)],
        kind: &str,
        bytes: Vec<u8>,
    ) -> anyhow::Result<T> {
        self.json(self.request(Method::POST, path).query(query).header(reqwest::header::CONTENT_TYPE, kind).body(bytes))
            .await
    }

    /// A POST with no body.
    pub async fn trigger(&self, path: &[&str]) -> anyhow::Result<()> {
        self.granted(self.request(Method::POST, path)).await.map(drop)
    }

    pub async fn is_ready(&self) -> anyhow::Result<bool> {
        Ok(self.send(self.request(Method::GET, &["readyz"])).await?.status() == StatusCode::OK)
    }

    pub async fn until_ready(&self) -> anyhow::Result<()> {
        while !self.is_ready().await.unwrap_or(false) {
            tokio::time::sleep(READY_PAUSE).await;
        }
        Ok(())
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let request = self.http.request(method, self.url(path));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let reply = self.granted(request).await?.json().await;
        reply.with_context(|| format!("{} did not answer as Gavel does", self.origin()))
    }

    /// Turns the API's error into a [`Refused`].
    async fn granted(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let response = self.send(request).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.json().await {
            Ok(ErrorReply { error }) => bail!(Refused { changed_nothing: status.is_client_error(), ..error }),
            Err(_) => bail!("{} answered {status}; check that --url names a gateway", self.origin()),
        }
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let unreached = |error| anyhow!("cannot reach {}: {}", self.origin(), anyhow::Error::new(error).root_cause());
        request.send().await.map_err(unreached)
    }

    fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }
}

/// A flag that is left out keeps its field's value.
fn edit<T>(given: Option<T>) -> Edit<T> {
    given.map_or(Edit::Keep, |value| Edit::Set(Some(value)))
}

/// To the API, a list that is left out means all of them.
fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    if list.is_empty() { None } else { Some(list) }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_segment_of_the_path() {
        let client = Client::new("http://saleroom.example/gavel/".parse().unwrap(), None).unwrap();
        assert_eq!(client.url(&["invoices", "A/1?#", "pdf"]).path(), "/gavel/invoices/A%2F1%3F%23/pdf");
    }

    #[test]
    fn only_loopback_goes_round_a_proxy() {
        for (host, expected) in [("localhost", true), ("127.0.0.2", true), ("[::1]", true), ("127.example", false)] {
            assert_eq!(is_loopback(&format!("http://{host}:8080").parse().unwrap()), expected, "{host}");
        }
    }
}
