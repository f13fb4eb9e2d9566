//! Bytes that many ask for: compressed once, shared between replies, and named by their hash.

use std::io::{Read, Write};

use axum::{
    body::Bytes,
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};

const HASH_DIGITS: usize = 20;

#[derive(Clone)]
pub struct Asset {
    pub hash: String,
    content_type: &'static str,
    /// Nearly every client takes gzip, so only this is kept.
    compressed: Bytes,
}

/// Marks a reply whose body takes no memory of its own.
#[derive(Clone)]
pub struct Shared;

impl Asset {
    pub fn new(content_type: &'static str, contents: &[u8]) -> Self {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let compressed = encoder.write_all(contents).and_then(|()| encoder.finish()).expect("a vector takes any bytes");
        let hash = blake3::hash(contents).to_hex()[..HASH_DIGITS].into();
        Self { hash, content_type, compressed: compressed.into_boxed_slice().into() }
    }

    pub fn reply(&self, request: &HeaderMap, cache_control: &'static str) -> Response {
        // Weak, since it stands for both encodings.
        let tag = [(header::ETAG, format!("W/\"{}\"", self.hash))];
        let caching = [(header::CACHE_CONTROL, cache_control), (header::VARY, "accept-encoding")];
        let kind = (header::CONTENT_TYPE, self.content_type);
        if listed(request, header::IF_NONE_MATCH).any(|known| known.contains(&self.hash)) {
            (StatusCode::NOT_MODIFIED, tag, caching).into_response()
        } else if listed(request, header::ACCEPT_ENCODING).any(is_gzip) {
            let encoding = [kind, (header::CONTENT_ENCODING, "gzip")];
            (tag, caching, encoding, axum::Extension(Shared), self.compressed.clone()).into_response()
        } else {
            let mut contents = Vec::new();
            GzDecoder::new(&self.compressed[..]).read_to_end(&mut contents).expect("it was compressed here");
            (tag, caching, [kind], contents).into_response()
        }
    }
}

fn listed(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(','))
}

fn is_gzip(encoding: &str) -> bool {
    let (name, weight) = encoding.split_once(';').unwrap_or((encoding, ""));
    name.trim().eq_ignore_ascii_case("gzip") && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
}
