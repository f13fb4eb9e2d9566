//! A proxy between one worker and Redis, which stops the worker at a chosen step of a job.
//!
//! It knows a script's call by its arguments, so a script's text may change.

use std::{cell::Cell, io, path::PathBuf};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream, UnixStream},
};

/// What a take gets from an empty list.
const NO_JOB: &[u8] = b"$-1\r\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Redis has put the job in the worker's slot, and the reply is held.
    Taken,
    /// Redis has given the document its number, and the reply is held.
    Numbered,
    /// The PDF is stored or the letter is sent, and the call that would post the completion is held.
    Done,
    /// Redis has posted the completion, and the reply is held.
    Posted,
}

pub struct JobProxy {
    pub url: String,
    listener: TcpListener,
    redis_socket: PathBuf,
    /// Every other list looks empty to the worker.
    queue: &'static str,
    /// The worker gets only so many jobs, and none until [`Self::allow`].
    jobs_allowed: Cell<usize>,
}

enum Call<'a> {
    Take { queue: &'a str },
    Number,
    Finish,
    Other,
}

/// One value of Redis's protocol.
#[derive(Default)]
struct Frame {
    bytes: Vec<u8>,
    strings: Vec<String>,
}

impl JobProxy {
    pub async fn new(redis_socket: PathBuf, queue: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("redis://{}", listener.local_addr().unwrap());
        Self { url, listener, redis_socket, queue, jobs_allowed: Cell::new(0) }
    }

    pub fn allow(&self, jobs: usize) {
        self.jobs_allowed.set(jobs);
    }

    /// Relays until the worker is at `stop`, and returns its job's id. Nothing passes after that, so the worker stays
    /// there however late it is killed. With no `stop`, it never returns.
    pub async fn relay_until(&self, stop: Option<Step>) -> String {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => connections.push(self.relay(accepted.unwrap().0, stop)),
                // An error is only the end of one connection, and the worker dials again.
                Some(ended) = connections.next() => if let Ok(job) = ended {
                    return job;
                },
            }
        }
    }

    /// One command at a time, so that each reply is known to be that command's.
    async fn relay(&self, worker: TcpStream, stop: Option<Step>) -> io::Result<String> {
        worker.set_nodelay(true)?;
        let mut worker = BufReader::new(worker);
        let mut redis = BufReader::new(UnixStream::connect(&self.redis_socket).await?);
        loop {
            let command = Frame::read(&mut worker).await?;
            let call = command.call();
            match call {
                Call::Take { queue } if queue != self.queue || self.jobs_allowed.get() == 0 => {
                    worker.write_all(NO_JOB).await?;
                    continue;
                }
                Call::Finish if stop == Some(Step::Done) => return Ok(self.job_in(&command).unwrap()),
                _ => redis.write_all(&command.bytes).await?,
            }
            let reply = Frame::read(&mut redis).await?;
            let (step, job) = match call {
                // Such as NOSCRIPT, after which the worker calls again.
                _ if reply.is_error() => (None, None),
                Call::Take { .. } => (Some(Step::Taken), self.job_in(&reply)),
                Call::Number => (Some(Step::Numbered), self.job_in(&command)),
                Call::Finish => (Some(Step::Posted), self.job_in(&command)),
                Call::Other => (None, None),
            };
            if let Some(job) = job {
                if step == stop {
                    return Ok(job);
                }
                if step == Some(Step::Taken) {
                    self.allow(self.jobs_allowed.get().saturating_sub(1));
                }
            }
            worker.write_all(&reply.bytes).await?;
        }
    }

    /// A job's id is `SALE/QUEUE/INDEX`, alone or at the start of a list's entry.
    fn job_in(&self, frame: &Frame) -> Option<String> {
        let mut first_words = frame.strings.iter().filter_map(|string| string.split(' ').next());
        first_words.find(|word| word.contains(&format!("/{}/", self.queue))).map(String::from)
    }
}

impl Frame {
    async fn read(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Self> {
        let (mut frame, mut values_left) = (Self::default(), 1);
        while values_left > 0 {
            let mut line = String::new();
            if stream.read_line(&mut line).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            frame.bytes.extend(line.as_bytes());
            values_left -= 1;
            // A nil has the length -1, and nothing follows it.
            match (&line[..1], line[1..].trim_end().parse::<usize>()) {
                ("*", Ok(length)) => values_left += length,
                ("$", Ok(length)) => {
                    let mut string = vec![0; length + "\r\n".len()];
                    stream.read_exact(&mut string).await?;
                    frame.strings.push(String::from_utf8_lossy(&string[..length]).into());
                    frame.bytes.extend(string);
                }
                _ => {}
            }
        }
        Ok(frame)
    }

    fn is_error(&self) -> bool {
        self.bytes.starts_with(b"-")
    }

    fn call(&self) -> Call<'_> {
        let is_slot_of = |slot: &str, queue: &str| slot.split_once('/').is_some_and(|(name, _)| name == queue);
        let arguments = match &self.strings[..] {
            [name, _script, keys, rest @ ..] if name.starts_with("EVAL") => &rest[keys.parse::<usize>().unwrap()..],
            _ => return Call::Other,
        };
        match arguments {
            [_epoch, slot, queue] if is_slot_of(slot, queue) => Call::Take { queue },
            [job, sale, _series, _prefix, _first] if job.starts_with(&format!("{sale}/invoices/")) => Call::Number,
            [_epoch, slot, job, _partition, _message]
                if job.split('/').nth(1).is_some_and(|queue| is_slot_of(slot, queue)) =>
            {
                Call::Finish
            }
            _ => Call::Other,
        }
    }
}
