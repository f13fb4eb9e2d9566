//! Carries out what a process orders of a client. Nobody waits for an answer: the process reads the log afterwards.

use gavel_proto::{
    account::is_rehearsal_account,
    client::{ClientAction, ClientPatch, Origin},
    process::{AccountOrder, ClientOrder, Hold},
};

use super::{ClientFact, ClientHandler};
use crate::message::{ClientMessage, MergeMessage, Message};

impl ClientHandler<'_> {
    pub fn carry_out(&mut self, order: ClientOrder) {
        match order {
            ClientOrder::Hold(hold) => {
                self.stop_paddles(&hold, true);
                self.record(ClientFact::Held(Some(hold)));
            }
            ClientOrder::Release => self.release(),
            ClientOrder::MergeInto { request, into, consigned_in } => {
                self.merge_into(into.clone(), &consigned_in);
                self.record(ClientFact::Acted { id: request, action: ClientAction::Merge { into } });
            }
            ClientOrder::Erase { request, even_if_blocked } => {
                self.record(ClientFact::Held(None));
                self.erase();
                self.record(ClientFact::Acted { id: request, action: ClientAction::Erase { even_if_blocked } });
            }
            ClientOrder::SetSellerCode(code) => self.set_seller_code(code),
            ClientOrder::DropSellerCode(code) => {
                self.record(ClientFact::SellerCodeDropped(code));
                self.tell_sales(&self.seller_codes().unwrap_or(ClientMessage::SellerCodes(Vec::new())));
            }
            // A client of that id has been made since the plan, which is then made again.
            ClientOrder::CreateSeller(_) if self.client.exists() => {}
            ClientOrder::CreateSeller(code) => {
                let patch = ClientPatch { name: Some(code.clone()), ..ClientPatch::of(self.client.id.clone()) };
                if self.create(patch, Origin::Seller).is_ok() {
                    self.set_seller_code(Some(code));
                }
            }
            ClientOrder::Account(order) => self.order_account(order),
            ClientOrder::Block => match self.client.merged_into.clone() {
                Some(client) => {
                    let partition = self.partitions.of_client(&client);
                    let passed_on = Message::FromProcess { client, order, by: self.by.clone() };
                    self.effects.messages.push((partition, passed_on));
                }
                None if self.client.is_current() => {
                    self.amend(ClientPatch { blocked: Some(true), ..ClientPatch::of(self.client.id.clone()) });
                }
                None => {}
            },
        }
    }

    pub(super) fn erase(&mut self) {
        self.sign_out();
        self.record(ClientFact::Erased);
        self.tell_sales(&ClientMessage::Erased);
        for alias in self.client.aliases.clone() {
            self.tell_client(alias, MergeMessage::Erase);
        }
    }

    fn release(&mut self) {
        if let Some(hold) = self.client.hold.clone() {
            self.stop_paddles(&hold, false);
            self.record(ClientFact::Held(None));
        }
    }

    fn stop_paddles(&mut self, hold: &Hold, are_stopped: bool) {
        match hold {
            Hold::Merge(retiring) => {
                for retirement in retiring {
                    self.tell_sale(&retirement.sale, &retirement.bidder, ClientMessage::Retired(are_stopped));
                }
            }
            Hold::Erasure => self.tell_sales(&ClientMessage::Blocked(are_stopped || self.client.is_blocked)),
        }
    }

    fn set_seller_code(&mut self, code: Option<String>) {
        if code == self.client.seller_code {
            return;
        }
        if let Some(former) = self.client.seller_code.clone() {
            self.record(ClientFact::SellerCodeKept(former));
        }
        self.record(ClientFact::SellerCode(code));
        if let Some(codes) = self.seller_codes() {
            self.tell_sales(&codes);
        }
    }

    /// An order that the account refuses changes nothing, and its process reports that it was left out.
    fn order_account(&mut self, order: AccountOrder) {
        let has_other_bank =
            matches!(&order, AccountOrder::PayOut(payout) if payout.payee.bank != self.client.details.bank);
        if !has_other_bank || is_rehearsal_account(&self.client.id) {
            self.in_account(|account| account.carry_out(order)).ok();
        }
    }
}
