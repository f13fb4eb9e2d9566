//! A certificate with its chain and key, as one PEM text.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use rustls::{
    ServerConfig,
    crypto::ring::Ticketer,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

/// Times are in Unix seconds.
pub struct Certificate {
    pub config: Arc<ServerConfig>,
    pub expires_at: i64,
    /// When a third of its life is left.
    pub renew_at: i64,
}

impl Certificate {
    pub fn read(pem: &[u8]) -> anyhow::Result<Self> {
        // Notepad puts a byte order mark in front, which would hide the first line.
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
        let chain: Vec<_> = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().context("it is not PEM")?;
        let leaf = chain
            .first()
            .context("it holds no certificate; put the certificate, its chain and its key in it, as PEM")?;
        let life = x509_parser::parse_x509_certificate(leaf).context("its certificate is damaged")?.1.validity.clone();
        let key = PrivateKeyDer::from_pem_slice(pem)
            .map_err(|_| anyhow!("it holds no private key; add the key to it, as PEM and without a password"))?;
        let mut config = gavel_runtime::tls::server()
            .with_single_cert(chain, key)
            .context("its key does not suit its first certificate; put the site's own before the chain")?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        // Tickets let a browser's next connection skip the signature, and cost the server no memory.
        config.ticketer = Ticketer::new()?;
        config.send_tls13_tickets = 1;
        let (from, expires_at) = (life.not_before.timestamp(), life.not_after.timestamp());
        Ok(Self { config: Arc::new(config), expires_at, renew_at: expires_at - (expires_at - from) / 3 })
    }
}
