//! Finding, registering, merging and erasing clients.

pub mod actions;
pub mod erasure;
pub mod extracts;
pub mod finding;
pub mod history;
pub mod identity;
pub mod importing;
pub mod invitations;
pub mod likeness;
pub mod merging;
pub mod own_data;
pub mod paddles;
pub mod profile;
pub mod registration;
pub mod watching;

use gavel_proto::{ClientId, action::Actor, client::ClientCommand};
use gavel_rules::client::{Client, unknown_client};

use crate::{Error, Office, Result};

/// Merges can chain.
const MOST_MERGES: usize = 64;

impl Office {
    /// An alias gives the client that it was merged into.
    pub async fn client(&self, id: &ClientId) -> Result<Client> {
        let client = self.survivor(id).await?;
        if client.exists() { Ok(client) } else { Err(unknown_client(id).into()) }
    }

    /// As [`Self::client`], for a log that need be no client's: a rehearsal's account, or one that is empty.
    pub async fn survivor(&self, id: &ClientId) -> Result<Client> {
        self.follow_merges(self.client_log(id).await?).await
    }

    /// No merge is followed.
    pub async fn client_log(&self, id: &ClientId) -> Result<Client> {
        Ok(self.client_logs(std::slice::from_ref(id)).await?.remove(0).sound()?)
    }

    pub async fn follow_merges(&self, mut client: Client) -> Result<Client> {
        for _ in 0..MOST_MERGES {
            let Some(other) = &client.merged_into else { return Ok(client) };
            client = self.client_log(other).await?;
        }
        Err(Error::Unavailable(format!("client {} has been merged too many times", client.id)))
    }

    /// Changes a client, and waits until their sales and every gateway know of it.
    pub async fn change_client_everywhere(&self, id: &ClientId, command: ClientCommand, by: &Actor) -> Result<()> {
        self.change_client(id, command, by).await?;
        self.until_sales_have_heard(&[self.survivor(id).await?]).await
    }
}
