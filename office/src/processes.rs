//! Takes the running process from one step to the next. Any gateway may do so at any time: a step is planned from the
//! logs alone, and the house's log refuses it if another has been taken since.

use gavel_proto::{
    Code,
    action::Actor,
    house::HouseCommand,
    process::{Orders, Process, Step},
};
use gavel_rules::process::Running;

use crate::{
    Error, HouseSnapshot, Office, Patience, Result,
    clients::{erasure, merging},
    sellers::{payouts, settling},
};

/// How often a request may lose its turn to another.
pub(crate) const MOST_TURNS: usize = 200;
/// How often each gateway calls [`Watch::look`].
pub const LOOK_EVERY_MS: u64 = 1_000;
const BETWEEN_LOOKS_MS: u64 = 10;
/// A process that has stood still for this many looks has probably lost its gateway.
const LOOKS_OF_A_STALL: usize = 150;
const MOST_LOOKS: usize = 2_500;

/// Finds a process that nobody is carrying on, so that each finishes or is undone whatever is killed.
#[derive(Default)]
pub struct Watch {
    last_turn: Option<u64>,
}

impl Watch {
    /// True if a process has not moved since the last look. The caller then [carries it on](Office::carry_on).
    pub fn look(&mut self, house: &HouseSnapshot) -> bool {
        let turn = house.processes.running.is_some().then_some(house.processes.turn);
        turn.is_some() && std::mem::replace(&mut self.last_turn, turn) == turn
    }
}

impl Office {
    /// Takes the running process, if there is one, to its end.
    pub async fn carry_on(&self) -> Result<()> {
        let turn = self.house().await?.processes.turn;
        self.carry_on_from(turn).await
    }

    /// The house, once no process is running. A plan that is made from later reads begins at its turn.
    pub(crate) async fn idle_house(&self) -> Result<HouseSnapshot> {
        let mut last_turn = 0;
        let mut looks_since = 0;
        for _ in 0..MOST_LOOKS {
            let house = self.house().await?;
            if house.processes.running.is_none() {
                return Ok(house);
            }
            looks_since = if house.processes.turn == last_turn { looks_since + 1 } else { 0 };
            last_turn = house.processes.turn;
            if looks_since < LOOKS_OF_A_STALL {
                self.pause(BETWEEN_LOOKS_MS).await;
                continue;
            }
            match self.carry_on_from(last_turn).await {
                // That refusal is another request's.
                Ok(()) | Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Err(busy())
    }

    /// False if the turn has passed. That may be this request's own doing, since a command can arrive twice, so the caller
    /// reads again what is left to do.
    pub(crate) async fn run(&self, turn: u64, process: Process, orders: Orders, by: &Actor) -> Result<bool> {
        let has_begun = self.take_step(turn, Step::Begin { process, orders }, by).await?;
        if has_begun {
            self.carry_on_from(turn + 1).await?;
        }
        Ok(has_begun)
    }

    /// Returns once the process that was running at that turn has ended.
    async fn carry_on_from(&self, first_turn: u64) -> Result<()> {
        loop {
            let processes = &self.house().await?.processes;
            let is_the_same = |running: &&Running| processes.turn - running.sends as u64 <= first_turn;
            let Some(running) = processes.running.as_ref().filter(is_the_same) else { return Ok(()) };
            self.await_inboxes(&running.partitions, Patience::OfAWriter).await?;
            let steps = match self.next_steps(running).await {
                Err(Error::Refused(refusal)) => {
                    self.take_step(processes.turn, Step::GiveUp, &running.by).await?;
                    return Err(refusal.into());
                }
                steps => steps?,
            };
            for (turn, step) in (processes.turn..).zip(steps) {
                if !self.take_step(turn, step, &running.by).await? {
                    break;
                }
            }
        }
    }

    /// A refusal gives the process up, so one that holds a client never refuses.
    async fn next_steps(&self, running: &Running) -> Result<Vec<Step>> {
        let sends = running.sends;
        Ok(match &running.process {
            Process::Merge { request, from, into, retiring } => {
                vec![Box::pin(merging::next_step(self, sends, request, [into, from], retiring)).await?]
            }
            Process::Erase { request, client, even_if_blocked } => {
                vec![Box::pin(erasure::next_step(self, sends, request, client, *even_if_blocked)).await?]
            }
            Process::Settle { request, sale } => Box::pin(settling::next_steps(self, sends, request, sale)).await?,
            Process::PayOut { request, sale, method, held_back } if sends == 0 => {
                vec![Box::pin(payouts::plan(self, request, sale, method, held_back)).await?]
            }
            Process::PayOut { .. } | Process::EnterBankLines | Process::GiveSellerCodes => vec![Step::End],
        })
    }

    async fn take_step(&self, turn: u64, step: Step, by: &Actor) -> Result<bool> {
        match self.ask_house(HouseCommand::Process { turn, step }, by).await {
            Err(error) if error.is_refused_as(&[Code::StepOvertaken]) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

pub(crate) fn busy() -> Error {
    Error::Unavailable("the office is busy with other merges, payouts or imports".into())
}

/// `None` if the check was refused. Any other error leaves the step for later.
pub(crate) fn unless_refused<T>(checked: Result<T>) -> Result<Option<T>> {
    match checked {
        Err(Error::Refused(_)) => Ok(None),
        checked => checked.map(Some),
    }
}
