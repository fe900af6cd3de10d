//! The page around the front end. Its modules are data addresses in an import map, so one file holds them all.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

/// A file under `web/`: its path there, and its text.
pub type Asset = (&'static str, &'static str);

#[macro_export]
macro_rules! assets {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$((
            concat!($folder, "/", $name),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/", $folder, "/", $name)),
        )),*]
    };
}

const SHARED: &[Asset] = assets!("report":
    "base.css", "diagram.css", "views.css",
    "canvas.js", "charts.js", "coverage.js", "dom.js", "findings.js", "inspector.js", "main.js", "overview.js",
    "player.js", "results.js", "sequence.js", "shell.js", "simulation.js", "steps.js", "trace.js", "tree.js",
);

/// Nothing but the page itself, and its own server, is ever loaded.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; \
                      img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'";

const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E\
                    %3Cpath d='M12 1l11 11-11 11L1 12z' fill='%234f5bd5'/%3E%3Cpath d='M7.5 12l3.2 3.2 5.8-6' \
                    fill='none' stroke='white' stroke-width='2.2'/%3E%3C/svg%3E";

/// A page up to the start of its body. It runs the module `main`, which is among the shared assets or these.
pub fn head(main: &str, assets: &[Asset]) -> String {
    let of_type = |ending| SHARED.iter().chain(assets).filter(move |(name, _)| name.ends_with(ending));
    let style: String = of_type(".css").map(|(_, text)| *text).collect();
    let address = |text| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    let imports = json!({"imports": of_type(".js").map(|(name, text)| (*name, address(text))).collect::<Json>()});
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>runthrough</title>
<link rel="icon" href="{ICON}">
<style>{style}</style>
<script type="importmap">{imports}</script>
<script type="module">import "{main}";</script>
<body>
<noscript>This page needs JavaScript.</noscript>
"#
    )
}
