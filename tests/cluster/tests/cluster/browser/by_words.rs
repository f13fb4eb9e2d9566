//! Using a page as a person does: by the words on its controls. Each step waits, and while a dialog is open looks
//! only in that.

use serde_json::json;

use super::Browser;

impl Browser {
    /// A button, link, tab or menu item with exactly these words, or else one that has them.
    pub async fn press_button(&self, words: &str) {
        self.click_found("control", json!([words])).await;
    }

    pub async fn press_in_row(&self, row: &str, words: &str) {
        self.click_found("controlInRow", json!([row, words])).await;
    }

    /// A date is given as `2027-01-14`, and a time as `2027-01-14T19:30`.
    pub async fn fill_in(&self, label: &str, text: &str) {
        self.retype(&self.find("field", json!([label])).await, text).await;
    }

    pub async fn value_of(&self, label: &str) -> String {
        self.find("field", json!([label])).await.prop("value").await.unwrap().unwrap()
    }

    pub async fn select(&self, label: &str, option: &str) {
        self.click_found("option", json!([label, option])).await;
    }

    /// Ticks the box, or takes its tick away.
    pub async fn tick(&self, label: &str) {
        self.click_found("field", json!([label])).await;
    }

    pub async fn tick_row(&self, row: &str) {
        self.click_found("tickOfRow", json!([row])).await;
    }

    /// Types in a combobox, and takes one of its suggestions.
    pub async fn pick(&self, label: &str, typed: &str, suggestion: &str) {
        self.fill_in(label, typed).await;
        self.click_found("suggestion", json!([suggestion])).await;
    }

    pub async fn await_toast(&self, words: &str) {
        self.await_text("#message", words).await;
    }

    pub async fn await_no_dialog(&self) {
        self.await_probe("count", json!(["dialog[open]"]), |count| *count == 0).await;
    }

    pub async fn await_no_text(&self, selector: &str, words: &str) {
        let lacks_words =
            |text: &serde_json::Value| !text.as_str().unwrap().to_lowercase().contains(&words.to_lowercase());
        self.await_probe("text", json!([selector]), lacks_words).await;
    }
}
