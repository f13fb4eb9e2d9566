//! `gavel seller`.

use gavel_proto::{
    Amount, ClientId, Currency, Money, Percent, RequestId, SaleId,
    account::{AccountAction, SettlementAction},
    client::Bank,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Client, Flags, Reply,
    action_id::ActionId,
    clients::{self, Named},
    download::Destination,
    notation::Notation,
    output::{cell, table, yes_or_blank},
};

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    id: ActionId,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Show how a sale stands with each seller
    List { sale: SaleId },
    /// Make and mail a statement for each seller who has lots that are paid for or unsold
    Settle { sale: SaleId },
    /// Record that each seller is paid what their statements leave them
    PayOut {
        sale: SaleId,
        /// How they are paid [default: "bank transfer"]
        #[arg(long)]
        method: Option<String>,
        /// Leave this seller out of the run
        #[arg(long, value_name = "CLIENT")]
        hold: Vec<ClientId>,
    },
    /// Save one run of payouts as CSV, for the bank
    Payouts {
        sale: SaleId,
        /// The id that `gavel seller pay-out` printed
        #[arg(long, value_name = "ID")]
        run: RequestId,
        #[command(flatten)]
        to: Destination,
    },
    /// Save the receipt for a seller's lots
    Receipt {
        sale: SaleId,
        seller: String,
        #[command(flatten)]
        to: Destination,
    },
    /// Mail each seller a receipt for their lots or, once the sale has ended, their results
    Write { sale: SaleId },
    /// Put a cost, such as carriage or restoration, on a seller's next statement of a sale
    Expense {
        sale: SaleId,
        client: ClientId,
        /// Before tax, as 45 or 45.50
        amount: String,
        description: String,
        /// The rate of tax on it [default: that on the sale's other charges to sellers]
        #[arg(long, value_name = "PERCENT")]
        tax_percent: Option<Percent>,
    },
    /// Cancel an expense, by the id that `gavel seller expense` printed
    CancelExpense { client: ClientId, expense: RequestId },
    /// Set where a seller is paid, and tell them
    Bank {
        client: ClientId,
        /// The name on the account
        #[arg(long, required_unless_present = "remove", requires = "account")]
        holder: Option<String>,
        /// The account's number, or an IBAN
        #[arg(long)]
        account: Option<String>,
        /// A sort code, routing number or BIC
        #[arg(long, default_value = "")]
        code: String,
        /// Remove their bank details
        #[arg(long, conflicts_with_all = ["holder", "account"])]
        remove: bool,
    },
}

#[derive(Deserialize)]
struct Settled {
    statements: Vec<String>,
    payouts: usize,
}

#[derive(Deserialize)]
struct Settlement {
    currency: Currency,
    sellers: Vec<Seller>,
}

#[derive(Deserialize)]
struct Seller {
    seller: String,
    name: String,
    has_bank: bool,
    lots: usize,
    settled_lots: usize,
    waiting: Vec<String>,
    to_settle: Option<Amount>,
    to_pay: Money,
    statements: Vec<Statement>,
}

#[derive(Deserialize)]
struct Statement {
    number: Option<String>,
}

pub async fn run(Command { task, id, flags }: Command) -> anyhow::Result<()> {
    let api = flags.admin()?.for_bulk()?;
    match task {
        Task::List { sale } => list(&api, &flags, &sale).await?,
        Task::Settle { sale } => {
            let reply: Reply<Settled> = id.send(&api, &actions_of(&sale), None, SettlementAction::Settle {}).await?;
            flags.report(&reply, &format!("Statements made: {}", reply.statements.len()));
        }
        Task::PayOut { sale, method, hold } => {
            let run = id.fixed();
            let action = SettlementAction::PayOut { method, hold };
            let reply: Reply<Settled> = run.send(&api, &actions_of(&sale), None, action).await?;
            let next = if reply.payouts == 0 {
                String::new()
            } else {
                format!(". Save the bank's file with: gavel seller payouts {sale} --run {}", run.text())
            };
            flags.report(&reply, &format!("Sellers paid: {}{next}", reply.payouts));
        }
        Task::Payouts { sale, run, to } => {
            let api = api.asking(&[("id", Some(run.to_string()))]);
            let route = ["v1", "sales", sale.as_str(), "payouts.csv"];
            to.save(&api, &flags, &route, &format!("{sale}-payouts.csv")).await?;
        }
        Task::Receipt { sale, seller, to } => {
            let route = ["v1", "sales", sale.as_str(), "sellers", &seller, "receipt"];
            to.save(&api, &flags, &route, &format!("{sale}-{seller}-receipt.pdf")).await?;
        }
        Task::Write { sale } => {
            let reply: Reply = id.send(&api, &actions_of(&sale), None, SettlementAction::WriteToSellers {}).await?;
            flags.report(&reply, "The letters are on their way.");
        }
        Task::Expense { sale, client, amount, description, tax_percent } => {
            let amount = Notation::of(&api, &sale).await?.read_amount(&amount)?;
            let expense = id.fixed();
            let action = AccountAction::Expense { sale, amount, description, tax_percent };
            let reply: Reply = expense.send(&api, &clients::actions_of(&client), None, action).await?;
            flags.report(&reply, &format!("Expense {} waits for their next statement.", expense.text()));
        }
        Task::CancelExpense { client, expense } => {
            let action = AccountAction::CancelExpense { expense };
            let reply: Reply = id.send(&api, &clients::actions_of(&client), None, action).await?;
            flags.report(&reply, "The expense is cancelled.");
        }
        Task::Bank { client, holder, account, code, .. } => {
            let bank = holder.zip(account).map(|(holder, account)| Bank { holder, account, code });
            let route = ["v1", "clients", client.as_str(), "bank"];
            let reply: Reply<Named> = api.put(&route, &json!({ "bank": bank })).await?;
            let outcome = if bank.is_some() { "set" } else { "removed" };
            flags.report(&reply, &format!("Client {}'s bank details are {outcome}.", reply.label()));
        }
    }
    Ok(())
}

fn actions_of(sale: &SaleId) -> [&str; 4] {
    ["v1", "sales", sale.as_str(), "actions"]
}

async fn list(api: &Client, flags: &Flags, sale: &SaleId) -> anyhow::Result<()> {
    let reply: Reply<Settlement> = api.get(&["v1", "sales", sale.as_str(), "settlement"]).await?;
    let headings =
        ["SELLER", "NAME", "LOTS", "SETTLED", "TO SETTLE", "TO PAY", "BANK", "STATEMENTS", "AWAIT THEIR BUYER"];
    let rows = reply.sellers.iter().map(|it| {
        let statements: Vec<String> = it.statements.iter().map(|statement| cell(&statement.number)).collect();
        [
            it.seller.clone(),
            it.name.clone(),
            it.lots.to_string(),
            it.settled_lots.to_string(),
            cell(&it.to_settle.map(|amount| reply.currency.written(amount))),
            reply.currency.written(it.to_pay),
            yes_or_blank(it.has_bank),
            statements.join(", "),
            it.waiting.join(", "),
        ]
    });
    flags.print(&reply, &table(headings, rows));
    Ok(())
}
