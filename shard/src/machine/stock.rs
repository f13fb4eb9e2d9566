//! The handlers for a consignment.

use gavel_proto::{action::Actor, stock::ConsignmentId};
use gavel_rules::{
    message::Message,
    stock::{ConsignmentHandler, StockMessage, answer_to_a_hold},
};
use gavel_store::{LogName, block::Damage, folded::FoldedLog, format::Queued};

use super::{
    context::Context,
    partition::OwnedPartition,
    people::{LoadedLog, unreadable},
};

impl OwnedPartition {
    /// Runs one rule, and adds what it changed to the batch.
    pub fn change_consignment<T>(
        &mut self,
        id: ConsignmentId,
        by: Actor,
        context: &mut Context,
        rule: impl FnOnce(&mut ConsignmentHandler) -> T,
    ) -> Result<T, Damage> {
        let log = LogName::Consignment(id);
        let LoadedLog { folded, log_state } = &mut **self.people.get_mut(&log).expect("the caller has loaded it");
        let FoldedLog::Consignment(folded) = folded else { unreachable!("a log keeps its kind") };
        folded.damage.clone().map_or(Ok(()), Err)?;
        let mut records = Vec::new();
        let answer = rule(&mut ConsignmentHandler {
            consignment: &mut folded.state,
            records: &mut records,
            messages: &mut context.batch.commit.messages,
            partitions: context.partitions,
            now: context.now,
            by,
        });

        log_state.used_at = context.now;
        for record in &records {
            log_state.mark_dirty(self.partition, || log.clone(), &mut context.batch);
            log_state.unsaved.push(record);
        }
        Ok(answer)
    }

    pub fn tell_consignment(
        &mut self,
        consignment: ConsignmentId,
        news: StockMessage,
        by: Actor,
        context: &mut Context,
    ) {
        let told =
            self.change_consignment(consignment, by.clone(), context, |handler| handler.handle_message(news.clone()));
        let Err(damage) = told else { return };
        if let StockMessage::Hold { sale, .. } = &news {
            context.batch.commit.messages.extend(answer_to_a_hold(context.partitions, sale, Some(unreadable(damage))));
        } else {
            tracing::error!(%consignment, "a message for a consignment that cannot be read is kept aside");
            context.batch.commit.undelivered.push(Message::ToConsignment { consignment, news, by }.to_stored());
        }
    }
}
