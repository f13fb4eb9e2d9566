//! TLS 1.2 and 1.3, with rustls's own ciphers.

use std::sync::Arc;

use rustls::{
    CipherSuite, ClientConfig, ConfigBuilder, RootCertStore, ServerConfig,
    crypto::{
        CryptoProvider,
        ring::{self, kx_group},
    },
    server::WantsServerCert,
};

const HAS_CIPHERS: &str = "ring has ciphers for both versions";

pub fn server() -> ConfigBuilder<ServerConfig, WantsServerCert> {
    let versions = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    versions.expect(HAS_CIPHERS).with_no_client_auth()
}

pub fn client(roots: RootCertStore) -> ClientConfig {
    let versions = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    versions.expect(HAS_CIPHERS).with_root_certificates(roots).with_no_client_auth()
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but Redis, mail and tokens use it already")]
fn provider() -> Arc<CryptoProvider> {
    // Given P-384, rustls prefers it to the X25519 that browsers begin with, at a round trip and ten times the work.
    let kx_groups = vec![kx_group::X25519, kx_group::SECP256R1];
    let mut provider = CryptoProvider { kx_groups, ..ring::default_provider() };
    // The client's order decides, and this is a browser's.
    provider.cipher_suites.sort_by_key(|suite| suite.suite() != CipherSuite::TLS13_AES_128_GCM_SHA256);
    provider.into()
}
