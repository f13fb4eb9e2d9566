//! Sellers' statements, which a gateway asks a worker to print. Nothing is owed: if one is lost, its reader asks again.

use gavel_proto::{FileHash, codec::to_json, statement::Statement};
use redis::Cmd;
use serde::{Deserialize, Serialize};

use crate::{Store, StoreError, scripts};

const QUEUE: &str = "gavel:queue:statements";
const BOUND: usize = 32;
const REPLY_KEPT_SECONDS: u64 = 60;

/// The stored PDF, or why there is none.
pub type Printed = Result<FileHash, String>;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub id: u64,
    pub statement: Statement,
}

impl Store {
    /// False if the list is full.
    pub async fn request_statement(&self, request: &Request) -> Result<bool, StoreError> {
        self.run(&scripts::REQUEST_STATEMENT, scripts::REQUEST_STATEMENT.call().arg(to_json(request)).arg(BOUND)).await
    }

    pub async fn take_statement(&self) -> Result<Option<Request>, StoreError> {
        let request: Option<Vec<u8>> = self.query(&Cmd::lpop(QUEUE, None)).await?;
        Ok(request.and_then(|request| serde_json::from_slice(&request).ok()))
    }

    pub async fn answer_statement(&self, id: u64, printed: &Printed) -> Result<(), StoreError> {
        self.query(&Cmd::set_ex(reply(id), to_json(printed), REPLY_KEPT_SECONDS)).await
    }

    pub async fn statement(&self, id: u64) -> Result<Option<Printed>, StoreError> {
        let printed: Option<Vec<u8>> = self.query(&Cmd::get(reply(id))).await?;
        Ok(printed.and_then(|printed| serde_json::from_slice(&printed).ok()))
    }
}

fn reply(id: u64) -> String {
    format!("gavel:statement:{id}")
}
