//! One person's browser. Every wait also fails the test on an uncaught error or a breach of the page's policy.

use std::{fs, net::SocketAddr, path::PathBuf};

use fantoccini::{Client, ClientBuilder, elements::Element, key::Key};
use hyper_util::client::legacy::connect::HttpConnector;
use reqwest::Method;
use serde_json::{Value, json};

use super::engine::Engine;
use gavel_cluster_tests::{Api, Cluster, Process, eventually};

const PROBE: &str = include_str!("probe.js");
const NETWORK_CHANGED: &str = "ERR_NETWORK_CHANGED";
/// Where the pages say what is wrong, which a failed wait shows.
const STATE_OF_PAGE: &str = "#waiting, #connection, #notice, #message, .refusal";

#[derive(Clone, Copy)]
pub enum Screen {
    Phone,
    Desktop,
}

pub struct Browser {
    engine: Engine,
    client: Client,
    /// For the commands of the driver that fantoccini lacks.
    driver: Api,
    session: String,
    gateway: SocketAddr,
    folder: PathBuf,
    _processes: Vec<Process>,
}

impl Browser {
    /// In Chromium.
    pub async fn start(cluster: &mut Cluster, screen: Screen) -> Self {
        Self::start_in(Engine::Chromium, cluster, screen).await
    }

    pub async fn start_in(engine: Engine, cluster: &mut Cluster, screen: Screen) -> Self {
        let address = cluster.site.reserve_address();
        let folder = cluster.site.path(&address.port().to_string());
        fs::create_dir_all(folder.join("downloads")).unwrap();
        let _processes = engine.start_driver(cluster, address, &folder).await;
        let driver = Api::admin(address).with_token(None);
        driver.await_status("/status", 200).await;

        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(engine.capabilities(&folder).as_object().unwrap().clone());
        let client = builder.connect(&format!("http://{address}")).await.unwrap();
        let session = format!("/session/{}", client.session_id().await.unwrap().unwrap());
        let browser = Self { engine, client, driver, session, gateway: cluster.addresses[0], folder, _processes };

        browser.resize(screen).await;
        if engine == Engine::Chromium {
            browser.preload(PROBE).await;
        }
        browser
    }

    pub async fn resize(&self, screen: Screen) {
        let (width, height) = match screen {
            Screen::Phone => (390, 844),
            Screen::Desktop => (1280, 800),
        };
        match self.engine {
            Engine::Chromium => {
                let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
                self.devtools("Emulation.setDeviceMetricsOverride", metrics).await;
            }
            Engine::WebKit => self.client.set_window_size(width, height).await.unwrap(),
        }
    }

    /// Runs a script before each later page's own.
    pub async fn preload(&self, script: &str) {
        self.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": script})).await;
    }

    /// Opens a link, or a path at the first gateway.
    pub async fn visit(&self, link: &str) {
        let url = if link.starts_with('/') { format!("http://{}{link}", self.gateway) } else { link.into() };
        let go = async || self.client.goto(&url).await;
        eventually("the page to load", go, |it| !format!("{it:?}").contains(NETWORK_CHANGED)).await.unwrap();
        self.reload_while_cut_short().await;
    }

    pub async fn reload(&self) {
        self.client.refresh().await.unwrap();
        self.reload_while_cut_short().await;
    }

    pub async fn back(&self) {
        self.client.back().await.unwrap();
    }

    /// Draws a finger between two points of the screen.
    pub async fn swipe(&self, from: (u32, u32), to: (u32, u32)) {
        for (kind, point) in [("touchStart", Some(from)), ("touchMove", Some(to)), ("touchEnd", None)] {
            let points = Vec::from_iter(point.map(|(x, y)| json!({"x": x, "y": y})));
            self.devtools("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": points})).await;
        }
    }

    /// Chromium drops its requests, even to loopback, when any interface of the machine comes or goes, as a
    /// container's does. A page that has lost a module that way never starts.
    async fn reload_while_cut_short(&self) {
        loop {
            let (requests, faults) = self.errors().await;
            if !requests.iter().any(|request| request.contains(NETWORK_CHANGED)) {
                return assert!(faults.is_empty(), "the page logged {faults:#?}");
            }
            self.client.refresh().await.unwrap();
        }
    }

    pub async fn address(&self) -> String {
        self.client.current_url().await.unwrap().into()
    }

    /// Calls a function of `probe.js`, and waits for its promise if it makes one.
    pub async fn probe(&self, function: &str, arguments: Value) -> Value {
        // WebKit's driver cannot run a script before a page's own.
        let loading = if self.engine == Engine::WebKit { PROBE } else { "" };
        let call = format!("if (!globalThis.probe) {{ {loading} }} return probe.{function}(...arguments)");
        self.client.execute(&call, arguments.as_array().unwrap().clone()).await.unwrap()
    }

    pub async fn await_probe(&self, function: &str, arguments: Value, will_do: impl Fn(&Value) -> bool) -> Value {
        let look = async || {
            self.assert_faultless().await;
            self.probe(function, arguments.clone()).await
        };
        let seen = eventually(&format!("{function} {arguments}"), look, will_do).await;
        self.assert_faultless().await;
        seen
    }

    /// What a person can read in the elements that match, with single spaces between words.
    pub async fn text(&self, selector: &str) -> String {
        self.probe("text", json!([selector])).await.as_str().unwrap().into()
    }

    /// Waits until the words are in view there, in any case, since a style may print them in capitals.
    pub async fn await_text(&self, selector: &str, words: &str) {
        let look = async || {
            self.assert_faultless().await;
            (self.text(selector).await, self.text(STATE_OF_PAGE).await)
        };
        let has_words = |(text, _): &(String, String)| text.to_lowercase().contains(&words.to_lowercase());
        eventually(&format!("{words:?} in {selector}"), look, has_words).await;
        self.assert_faultless().await;
    }

    /// Waits until the control is in view and enabled, and clicks it once.
    pub async fn click(&self, selector: &str) {
        self.click_words(selector, "").await;
    }

    /// Clicks the first of the matching controls that bears these words.
    pub async fn click_words(&self, selector: &str, words: &str) {
        self.click_found("usable", json!([selector, words])).await;
    }

    /// Clicks what a function of `probe.js` finds.
    pub async fn click_found(&self, function: &str, arguments: Value) {
        // These errors all mean that no click was made, as when the page has just redrawn the control.
        let attempt = async || {
            let control = self.find(function, arguments.clone()).await;
            let clicked = control.click().await;
            if clicked.is_err() {
                self.client.execute("probe.centre(arguments[0])", vec![json!(control)]).await?;
            }
            clicked
        };
        eventually(&format!("a click on {arguments}"), attempt, Result::is_ok).await.unwrap();
    }

    /// Replaces a field's text by typing.
    pub async fn fill(&self, selector: &str, text: &str) {
        self.retype(&self.usable(selector, "").await, text).await;
    }

    pub async fn retype(&self, field: &Element, text: &str) {
        if self.probe("setPickerValue", json!([field, text])).await == false {
            // React takes no notice of WebDriver's own way to clear a field.
            self.client.execute("arguments[0].focus()", vec![json!(field)]).await.unwrap();
            self.press_with_control('a').await;
            field.send_keys(&format!("{}{text}", Key::Backspace)).await.unwrap();
        }
    }

    pub async fn choose(&self, selector: &str, value: &str) {
        self.usable(selector, "").await.select_by_value(value).await.unwrap();
    }

    pub async fn choose_file(&self, selector: &str, name: &str, contents: &[u8]) {
        self.give_file(&self.find("first", json!([selector])).await, name, contents).await;
    }

    pub async fn give_file(&self, input: &Element, name: &str, contents: &[u8]) {
        let path = self.folder.join(name);
        fs::write(&path, contents).unwrap();
        input.send_keys(path.to_str().unwrap()).await.unwrap();
    }

    /// Presses each key in turn, wherever the focus is.
    pub async fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let strokes: Vec<Value> = keys.chars().flat_map(stroke).collect();
        self.command("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})).await;
    }

    pub async fn press_with_control(&self, key: char) {
        let control = char::from(Key::Control);
        let strokes = [("keyDown", control), ("keyDown", key), ("keyUp", key), ("keyUp", control)];
        let strokes = strokes.map(|(kind, key)| json!({"type": kind, "value": key}));
        self.command("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})).await;
    }

    /// Takes the one such file that this browser has saved, and gives its name and bytes.
    pub async fn await_download(&self, extension: &str) -> (String, Vec<u8>) {
        let look = async || {
            let mut paths = fs::read_dir(self.folder.join("downloads")).unwrap().map(|entry| entry.unwrap().path());
            paths.find(|path| path.extension().is_some_and(|found| found == extension))
        };
        let path = eventually(&format!("a saved .{extension} file"), look, Option::is_some).await.unwrap();
        let contents = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        (path.file_name().unwrap().to_str().unwrap().into(), contents)
    }

    /// What the browser has logged as an error since the last call, but for failed requests, which a page may expect.
    pub async fn faults(&self) -> Vec<String> {
        self.errors().await.1
    }

    pub async fn assert_faultless(&self) {
        let faults = self.faults().await;
        assert!(faults.is_empty(), "the page logged {faults:#?}");
    }

    pub async fn devtools(&self, method: &str, parameters: Value) -> Value {
        self.command("/goog/cdp/execute", json!({"cmd": method, "params": parameters})).await
    }

    /// Failed requests, and all the other errors.
    async fn errors(&self) -> (Vec<String>, Vec<String>) {
        if self.engine == Engine::WebKit {
            return (Vec::new(), serde_json::from_value(self.probe("takeFaults", json!([])).await).unwrap());
        }
        let (mut requests, mut faults) = (Vec::new(), Vec::new());
        for entry in self.command("/se/log", json!({"type": "browser"})).await.as_array().unwrap() {
            let message = entry["message"].as_str().unwrap().to_owned();
            // Shown only if the test fails.
            eprintln!("{message}");
            if entry["source"] == "network" { requests.push(message) } else { faults.push(message) }
        }
        (requests, faults)
    }

    async fn usable(&self, selector: &str, words: &str) -> Element {
        self.find("usable", json!([selector, words])).await
    }

    /// Waits until a function of `probe.js` gives an element.
    pub async fn find(&self, function: &str, arguments: Value) -> Element {
        let found = self.await_probe(function, arguments, Value::is_object).await;
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        Element::from_element_id(self.client.clone(), id.to_owned().into())
    }

    async fn command(&self, route: &str, body: Value) -> Value {
        let reply = self.driver.try_send(Method::POST, &format!("{}{route}", self.session), &body).await.unwrap();
        reply.expect_success(route).json()["value"].take()
    }
}
