//! A worker with one slot for each list. It makes the calls of worker/src/job_loop.rs and runner.rs, and prints nothing.

use gavel_proto::{
    FileHash, Timestamp,
    document::Rendered,
    job::{Completion, Job, Queue, Work},
    roster::{Epoch, HEARTBEAT_MS},
};
use rand::Rng;

use crate::world::{Call, Input, World};

const IDLE_MS: u64 = 100;
const MOST_ORPHANINGS: u32 = 5;

impl World {
    pub fn start_worker(&mut self, me: Epoch) {
        self.call(me, 0, Call::Beat(Timestamp::default()));
        Queue::ALL.into_iter().for_each(|queue| self.call(me, 0, Call::Take(queue)));
    }

    pub fn drive_worker(&mut self, me: Epoch, input: Input) {
        match input {
            Input::Leased(sent_at) => self.call(me, HEARTBEAT_MS, Call::Beat(sent_at)),
            Input::Taken(queue, None) => self.call(me, IDLE_MS, Call::Take(queue)),
            Input::Taken(_, Some((Job { id, work }, orphaned))) => {
                self.audit.handed_out(&id, &work);
                match work {
                    Work::Render { draft, .. } => self.call(me, 0, Call::Number(id, draft, orphaned)),
                    Work::Send(_) => self.call(me, 20, Call::Finish(id, Completion::MailSent)),
                }
            }
            Input::Numbered(job, numbered, orphaned) => {
                let completion = if orphaned >= MOST_ORPHANINGS || self.faults.spoils(&job, self.now) {
                    Completion::Failed { error: "it cannot be printed".into(), numbered: Some(numbered) }
                } else {
                    let file = FileHash::of(numbered.number.as_bytes());
                    Completion::InvoiceReady { numbered, rendered: Rendered { file, missing_glyphs: String::new() } }
                };
                let render_ms = self.rng.random_range(5..400);
                self.call(me, render_ms, Call::Finish(job, completion));
            }
            _ => {}
        }
    }
}
