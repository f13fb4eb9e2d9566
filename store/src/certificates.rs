//! What gateways share to get certificates by ACME. No backup holds any of it: keys stay on the machine, and a restored
//! cluster orders anew.

use std::time::Duration;

use redis::Cmd;

use crate::{Store, StoreError, keys};

const CHALLENGE_SECONDS: u64 = 600;
const FAILURES_SECONDS: i64 = 86_400;

impl Store {
    pub async fn certificate(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.query(&Cmd::hget(keys::CERTIFICATES, name)).await
    }

    /// Also ends the order.
    pub async fn put_certificate(&self, name: &str, pem: &str) -> Result<(), StoreError> {
        self.query::<()>(&Cmd::hset(keys::CERTIFICATES, name, pem)).await?;
        self.query(&Cmd::del(&[keys::acme_order(name), keys::acme_failures(name)])).await
    }

    /// True if no other gateway may order for that long.
    pub async fn claim_order(&self, name: &str, time: Duration) -> Result<bool, StoreError> {
        let mut claim = Cmd::set(keys::acme_order(name), 1);
        Ok(self.query::<Option<()>>(claim.arg("NX").arg("EX").arg(time.as_secs())).await?.is_some())
    }

    /// Holds every gateway back for a pause, which depends on how many orders have failed in a row.
    pub async fn fail_order(&self, name: &str, pause: impl FnOnce(u32) -> Duration) -> Result<(), StoreError> {
        let (key, mut count) = (keys::acme_failures(name), redis::pipe());
        let (failures,) = self.pipeline(count.incr(&key, 1).expire(&key, FAILURES_SECONDS).ignore()).await?;
        self.query(&Cmd::set_ex(keys::acme_order(name), 1, pause(failures).as_secs())).await
    }

    pub async fn acme_account(&self, directory: &str) -> Result<Option<String>, StoreError> {
        self.query(&Cmd::hget(keys::ACME_ACCOUNTS, directory)).await
    }

    /// `None` forgets it.
    pub async fn set_acme_account(&self, directory: &str, credentials: Option<&str>) -> Result<(), StoreError> {
        self.query(&match credentials {
            Some(credentials) => Cmd::hset(keys::ACME_ACCOUNTS, directory, credentials),
            None => Cmd::hdel(keys::ACME_ACCOUNTS, directory),
        })
        .await
    }

    pub async fn challenge(&self, domain: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.query(&Cmd::get(keys::acme_challenge(domain))).await
    }

    pub async fn put_challenge(&self, domain: &str, digest: &[u8]) -> Result<(), StoreError> {
        self.query(&Cmd::set_ex(keys::acme_challenge(domain), digest, CHALLENGE_SECONDS)).await
    }
}
