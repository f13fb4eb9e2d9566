//! The steps of processes in the house's log, and their orders in inboxes, as JSON.

use gavel_proto::{
    BidderId, ClientId, Currency, Money, RequestId, SaleId, Timestamp, house, journal::EntryId, process,
    roster::Partition,
};

use super::{account::Statement, client::Bank};
use crate::format::convert::Shared;

stored_structs! {
    Retirement = process::Retirement { sale: SaleId, bidder: BidderId, kept: BidderId }
    Purge = house::Purge { erasures: u64, is_after_codes: bool }
    Payee = process::Payee { seller_code: String, name: String, bank: Option<Bank> }
    Payout = process::Payout {
        run: RequestId, sale: SaleId, method: String, time_zone: String, amount: Money, payee: Payee,
    }
    BankLine = process::BankLine {
        request: RequestId, line: String, paid_at: Timestamp, time_zone: String, currency: Currency, amount: Money,
        invoice: Option<String>, same_as: Option<EntryId>,
    }
}

stored_enums! {
    ProcessFact = gavel_rules::process::ProcessFact {
        Begun { process: Process, partitions: Vec<Partition> },
        Sent { partitions: Vec<Partition> },
        Ended,
        GivenUp,
        Purged(purge: Purge),
    }
    Process = process::Process {
        Merge { request: RequestId, from: ClientId, into: ClientId, retiring: Vec<Retirement> },
        Erase { request: RequestId, client: ClientId, even_if_blocked: bool },
        Settle { request: RequestId, sale: SaleId },
        PayOut {
            request: RequestId, sale: SaleId, method: String,
            #[serde(default, skip_serializing_if = "Vec::is_empty")] held_back: Vec<ClientId>,
        },
        EnterBankLines,
        GiveSellerCodes,
    }
    ClientOrder = process::ClientOrder {
        Hold(hold: Hold),
        Release,
        MergeInto { request: RequestId, into: ClientId, consigned_in: Vec<SaleId> },
        Erase { request: RequestId, even_if_blocked: bool },
        SetSellerCode(code: Option<String>),
        DropSellerCode(code: String),
        CreateSeller(code: String),
        Account(order: AccountOrder),
        Block,
    }
    Hold = process::Hold { Merge(retiring: Vec<Retirement>), Erasure }
    AccountOrder = process::AccountOrder {
        Settle(statement: Shared<Statement>), PayOut(payout: Payout), BankLine(line: BankLine),
    }
}
