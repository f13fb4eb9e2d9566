//! How each browser is started.

use std::{net::SocketAddr, path::Path, process::Command};

use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Process, eventually};

const CHROMIUM_FLAGS: [&str; 7] = [
    "--headless",
    // The sandbox cannot start as root or in most containers.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    // Neither a page nor Chromium's own services can reach another host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // Chromium's own toolbars would each keep a renderer busy.
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Chromium,
    /// Safari's engine. It has no `devtools`, `preload` or downloads, and an error while a page loads is not heard.
    WebKit,
}

impl Engine {
    /// The browser keeps all its files in `folder`, and lives as long as the processes.
    pub async fn start_driver(self, cluster: &mut Cluster, address: SocketAddr, folder: &Path) -> Vec<Process> {
        let program = match self {
            Self::Chromium => "chromedriver",
            Self::WebKit => "WebKitWebDriver",
        };
        let mut command = Command::new(program);
        command.arg(format!("--port={}", address.port()));
        command.envs(["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, folder)));
        if self == Self::Chromium {
            return vec![cluster.site.start(program, &mut command)];
        }
        let (screen, display) = start_virtual_screen(cluster).await;
        command.env("DISPLAY", display).env("GDK_BACKEND", "x11").env("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
        vec![cluster.site.start(program, &mut command), screen]
    }

    pub fn capabilities(self, folder: &Path) -> Value {
        let timeouts = json!({"script": 90_000});
        match self {
            Self::Chromium => json!({
                "goog:loggingPrefs": {"browser": "SEVERE"},
                "goog:chromeOptions": {
                    "args": CHROMIUM_FLAGS,
                    "prefs": {"download.default_directory": folder.join("downloads")},
                },
                "timeouts": timeouts,
            }),
            Self::WebKit => json!({"proxy": {"proxyType": "direct"}, "timeouts": timeouts}),
        }
    }
}

/// WebKitGTK has no headless mode. Xvfb picks a free display, and prints its number when it is ready.
async fn start_virtual_screen(cluster: &mut Cluster) -> (Process, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
    let screen = cluster.site.start("xvfb", &mut command);
    let printed_number = async || screen.output().lines().find_map(|line| line.parse::<u32>().ok());
    let number = eventually("a display", printed_number, Option::is_some).await.unwrap();
    (screen, format!(":{number}"))
}
