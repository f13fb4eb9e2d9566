//! Everything that a shard writes, in one fenced script.

use gavel_proto::{
    LotKey, Paddle, SaleId, Timestamp,
    codec::to_json,
    job::{ByQueue, Job, JobId},
    roster::{Epoch, Partition},
};
use gavel_rules::message::Message;
use redis::Cmd;

use crate::{LogName, Store, StoreError, history::Struck, keys, scripts};

/// Lua's `unpack` stops at 7,999 values.
const FIELDS_IN_A_COMMAND: usize = 1_000;

#[derive(Debug, Clone, Default)]
pub struct Commit {
    /// One more than the shard's last, so that a repeat is recognised.
    pub number: u64,
    /// The sign of life: up to this time, bidders could reach the shard's lots.
    pub alive_at: Timestamp,
    pub lots: Vec<LotWrite>,
    pub sales: Vec<SaleWrite>,
    /// Logs that a new owner must now load (true), or need no longer.
    pub activity: Vec<(Partition, LogName, bool)>,
    /// How many messages leave the front of each inbox.
    pub consumed: Vec<(Partition, usize)>,
    pub posts: Vec<(Partition, Message)>,
    /// Messages for a damaged log, kept for whoever repairs it.
    pub undelivered: Vec<String>,
    /// Jobs whose completion this commit records.
    pub settled: Vec<JobId>,
    /// For each queue, in order.
    pub offers: ByQueue<Vec<Job>>,
    pub queue_bound: usize,
    /// Each is expelled only if its count of heartbeats is still this.
    pub expulsions: Vec<(Epoch, u64)>,
    pub releases: Vec<Partition>,
    /// Each is taken if it has no owner, and otherwise inherited when its owner lets go.
    pub claims: Vec<Partition>,
    pub leaving: bool,
}

#[derive(Debug, Clone)]
pub struct LotWrite {
    pub key: LotKey,
    pub block: Vec<u8>,
    pub summary: Option<Vec<u8>>,
    pub newcomers: Vec<Paddle>,
    /// Attempts that no longer count.
    pub struck: Vec<(u64, Struck)>,
}

#[derive(Debug, Clone)]
pub struct SaleWrite {
    pub id: SaleId,
    pub block: Vec<u8>,
    pub summary: Option<Vec<u8>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitResult {
    /// With how many of the first offers each queue holds.
    Saved(ByQueue<usize>),
    /// The shard has been expelled. This send wrote nothing.
    Fenced,
}

impl Store {
    /// Repeats the commit until Redis says what became of it.
    pub async fn commit(&self, shard: Epoch, commit: Commit) -> Result<CommitResult, StoreError> {
        let call = call(shard, commit);
        let accepted: Option<Vec<usize>> = Self::retry_until_ok(|| self.run(&scripts::COMMIT, &call)).await?;
        Ok(accepted.map_or(CommitResult::Fenced, |accepted| {
            CommitResult::Saved(ByQueue::from_fn(|queue| accepted.get(queue as usize).copied().unwrap_or(0)))
        }))
    }
}

/// The arguments, in the order in which `commit.lua` reads them.
fn call(shard: Epoch, commit: Commit) -> Cmd {
    let mut call = scripts::COMMIT.call();
    call.arg(shard.0).arg(commit.number).arg(commit.alive_at.0).arg(commit.lots.len() + commit.sales.len());
    for LotWrite { key, block, .. } in &commit.lots {
        call.arg(keys::lot_log(key)).arg(block);
    }
    for SaleWrite { id, block, .. } in &commit.sales {
        call.arg(LogName::Sale(id.clone()).key()).arg(block);
    }
    add_plain_commands(&mut call, &commit);
    add_each(&mut call, &commit.sales, |sale| sale.id.to_string());
    add_each(&mut call, &commit.consumed, |(partition, count)| (partition.0, *count));
    add_each(&mut call, &commit.posts, |(partition, message)| (partition.0, to_json(message)));
    add_each(&mut call, &commit.settled, JobId::to_string);
    call.arg(commit.queue_bound).arg(commit.offers.len());
    for (queue, offers) in &commit.offers {
        call.arg(queue.name());
        add_each(&mut call, offers, |job| format!("{} {}", job.id, to_json(job)));
    }
    add_each(&mut call, &commit.expulsions, |(epoch, heartbeats)| (epoch.0, *heartbeats));
    add_each(&mut call, &commit.releases, |partition| partition.0);
    add_each(&mut call, &commit.claims, |partition| partition.0);
    call.arg(commit.leaving);
    call
}

fn add_each<T, A: redis::ToRedisArgs>(call: &mut Cmd, items: &[T], arguments: impl Fn(&T) -> A) {
    items.iter().fold(call.arg(items.len()), |call, item| call.arg(arguments(item)));
}

fn add_plain_commands(call: &mut Cmd, commit: &Commit) {
    let mut summaries: Vec<_> = commit.lots.iter().filter_map(|lot| Some((&lot.key, lot.summary.as_ref()?))).collect();
    summaries.sort_by_key(|(key, _)| &key.sale);
    let by_sale = summaries.chunk_by(|a, b| a.0.sale == b.0.sale);
    let summaries: Vec<_> = by_sale.flat_map(|lots| lots.chunks(FIELDS_IN_A_COMMAND)).collect();

    let newcomers = commit.lots.iter().flat_map(|LotWrite { key, newcomers, .. }| {
        newcomers.iter().map(|&paddle| ("SADD", keys::paddle_lots(&key.sale, paddle), key.lot.to_string()))
    });
    let activity = commit.activity.iter().map(|(partition, log, is_active)| {
        (if *is_active { "SADD" } else { "SREM" }, keys::active(*partition), log.to_string())
    });
    let undelivered = commit.undelivered.iter().map(|message| ("RPUSH", keys::UNDELIVERED.into(), message.clone()));
    let additions: Vec<(&str, String, String)> = newcomers.chain(activity).chain(undelivered).collect();
    let sales: Vec<_> =
        commit.sales.iter().filter_map(|sale| Some((sale.id.as_str(), sale.summary.as_ref()?))).collect();

    let struck: Vec<_> = commit.lots.iter().flat_map(|lot| lot.struck.iter().map(move |it| (&lot.key, it))).collect();

    call.arg(summaries.len() + additions.len() + sales.len() + struck.len());
    for (key, (attempt, how)) in struck {
        call.arg(4).arg("HSET").arg(keys::struck_attempts(key)).arg(attempt).arg(*how == Struck::Voided);
    }
    for lots in summaries {
        call.arg(2 + 2 * lots.len()).arg("HSET").arg(keys::lot_summaries(&lots[0].0.sale));
        lots.iter().fold(&mut *call, |call, (key, summary)| call.arg(key.lot.as_str()).arg(summary));
    }
    for addition in additions {
        call.arg(3).arg(addition);
    }
    for sale in sales {
        call.arg(4).arg("HSET").arg(keys::SALE_SUMMARIES).arg(sale);
    }
}
