//! When staff should stop and check who a buyer is. Sums that are close in time count together, so that a large one cannot
//! pass in parts.

use gavel_proto::{Money, Timestamp, identity::IdentityThreshold};

use super::{Client, DAY_MS};

const DAYS_COUNTED: u64 = 30;

impl Client {
    pub fn identity_warnings(&self, thresholds: &[IdentityThreshold], now: Timestamp) -> Vec<String> {
        thresholds.iter().flat_map(|threshold| self.warnings_at(threshold, now)).flatten().collect()
    }

    fn warnings_at(&self, threshold: &IdentityThreshold, now: Timestamp) -> [Option<String>; 2] {
        let IdentityThreshold { currency, amount, cash } = threshold;
        let account = &self.account;
        let is_recent = |at: Timestamp| now.ms_since(at) < DAYS_COUNTED * DAY_MS;
        let payments = || account.payments().filter(|payment| payment.currency == *currency && is_recent(payment.at));
        let paid: Money = payments().map(|payment| payment.amount.magnitude()).sum();
        let in_cash = payments().filter(|payment| payment.columns().method.is_some_and(|method| is_cash(method)));
        let paid_in_cash: Money = in_cash.map(|payment| payment.amount.magnitude()).sum();

        let lately_here = account.purchases().filter(|(.., collected_at)| collected_at.is_none_or(is_recent));
        let lately_here: foldhash::HashSet<_> = lately_here.map(|(_, debt, _)| &debt.item).collect();
        let invoices = account.invoices().filter(|debt| debt.currency == *currency);
        let open = invoices.filter(|debt| !debt.outstanding().is_zero() || lately_here.contains(&debt.item));
        let dealings = open.map(|debt| debt.amount).sum::<Money>().max(paid);

        let name = &self.details.name;
        let lack = match &self.identity {
            Some(check) if check.is_valid(now) => None,
            Some(_) => Some("their proof of identity has expired"),
            None => Some("their identity has not been checked"),
        };
        let of_dealings = amount.filter(|&amount| dealings >= amount).zip(lack).map(|(amount, lack)| {
            let [dealings, amount] = [dealings, amount].map(|sum| currency.written(sum));
            format!("{name}'s dealings come to {dealings}, and {lack}; the house asks for proof from {amount}")
        });
        let of_cash = cash.filter(|&cash| paid_in_cash >= cash).map(|cash| {
            let [paid, cash] = [paid_in_cash, cash].map(|sum| currency.written(sum));
            let lack = lack.map(|lack| format!(", and {lack}")).unwrap_or_default();
            format!("{name} has paid {paid} in cash within {DAYS_COUNTED} days{lack}; the house's threshold for cash is {cash}")
        });
        [of_dealings, of_cash]
    }
}

fn is_cash(method: &str) -> bool {
    method.split(|letter: char| !letter.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("cash"))
}
