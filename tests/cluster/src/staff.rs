//! The admin or a clerk, acting on one sale.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Reply, Sale};

/// An action without an `id` is sent under a fresh one.
pub struct Staff(Sale);

impl Staff {
    pub fn admin(sale: &Sale) -> Self {
        Self(sale.clone())
    }

    pub async fn clerk(sale: &Sale, name: &str) -> Self {
        let clerk = sale.api.post(&sale.path("/clerks"), &json!({"name": name})).await;
        Self(sale.through(sale.api.with_token(clerk["token"].as_str())))
    }

    pub async fn on_sale(&self, action: Value) -> Value {
        self.try_on_sale(action.clone()).await.expect_success(&action.to_string()).json()
    }

    pub async fn on_lot(&self, lot: &str, action: Value) -> Value {
        self.try_on_lot(lot, action.clone()).await.expect_success(&action.to_string()).json()
    }

    pub async fn try_on_sale(&self, action: Value) -> Reply {
        self.send("/actions", action).await
    }

    pub async fn try_on_lot(&self, lot: &str, action: Value) -> Reply {
        self.send(&format!("/lots/{lot}/actions"), action).await
    }

    async fn send(&self, route: &str, mut action: Value) -> Reply {
        action.as_object_mut().unwrap().entry("id").or_insert(rand::random::<u64>().to_string().into());
        self.0.api.try_send(Method::POST, &self.0.path(route), &action).await.unwrap()
    }
}

#[track_caller]
pub fn assert_conflict(reply: &Reply, code: &str) {
    assert_eq!((reply.status, reply.json()["error"]["code"].as_str()), (409, Some(code)), "{}", reply.text());
}
