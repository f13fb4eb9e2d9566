//! The answers to one bidder's latest bids on a lot, so that a repeat gets its first answer.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use gavel_proto::{
    Money, RequestId,
    bid::{REMEMBERED_BIDS, Verdict},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Answers {
    ring: Vec<Answer>,
    /// A byte of the hash of each id in `ring`. Nearly every id is new, and these show that without reading the ring.
    marks: [u8; REMEMBERED_BIDS],
    next: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Answer {
    pub id: RequestId,
    pub amount: Money,
    pub max: bool,
    pub verdict: Verdict,
}

impl Answers {
    pub fn find(&self, id: &RequestId) -> Option<&Answer> {
        let mark = mark(id);
        self.marks.iter().zip(&self.ring).find(|&(&other, answer)| other == mark && answer.id == *id).map(|it| it.1)
    }

    /// Replaces the oldest, once the ring is full.
    pub fn push(&mut self, answer: Answer) {
        self.marks[self.next] = mark(&answer.id);
        match self.ring.get_mut(self.next) {
            Some(oldest) => *oldest = answer,
            None => self.ring.push(answer),
        }
        self.next = (self.next + 1) % REMEMBERED_BIDS;
    }
}

fn mark(id: &RequestId) -> u8 {
    FixedState::default().hash_one(id) as u8
}
