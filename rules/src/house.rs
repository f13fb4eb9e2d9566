//! The house is the fold of its log: its settings, its staff, its clerks' links and the process that is running.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use gavel_proto::{
    Code, Invalid, ReceiverId, Refusal, RequestId, StaffId, Timestamp,
    access::{Revocation, holder_of_staff, links_given_by},
    action::Actor,
    bid::Reason,
    client::Details,
    house::{ClerkLink, HouseCommand, Settings, SettingsPatch, StaffAction, StaffPatch, StaffRole},
    recovery::{RecoveryAction, Rewind},
    roster::{Partition, Partitions},
};
use serde::{Deserialize, Serialize};

use crate::{
    message::Message,
    process::{ProcessFact, Processes},
    recent::Recent,
    recovery::Recovery,
    stock::ConsignmentNumbers,
    webhooks::{ReceiverChange, Receivers},
};

const MOST_STAFF: usize = 1_000;
const MOST_CLERK_LINKS: usize = 10_000;
const REMEMBERED_ACTIONS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HouseRecord {
    pub at: Timestamp,
    pub by: Actor,
    pub fact: HouseFact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HouseFact {
    Configured(Arc<SettingsPatch>),
    /// Added, or amended. No role means removed.
    Staff {
        id: StaffId,
        role: Option<StaffRole>,
    },
    SignedOut {
        id: StaffId,
        generation: u64,
    },
    ClerkLinked(ClerkLink),
    SessionEnded(u64),
    /// Its effects are the facts before it.
    Acted {
        id: RequestId,
        staff: StaffId,
        action: StaffAction,
    },
    Webhook {
        name: ReceiverId,
        change: ReceiverChange,
    },
    /// The store writes it, while no shard runs.
    Rewound(Rewind),
    Recovered(RecoveryAction),
    Process(ProcessFact),
    ConsignmentNumbered {
        request: u64,
        consignment: gavel_proto::stock::ConsignmentId,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct House {
    pub settings: Settings,
    /// Every version, from the first.
    pub conditions: Vec<Arc<str>>,
    /// Leavers too, so that their changes keep their name.
    pub staff: BTreeMap<StaffId, Member>,
    pub clerk_links: Vec<IssuedLink>,
    pub receivers: Receivers,
    pub recovery: Recovery,
    pub processes: Processes,
    pub consignments: ConsignmentNumbers,
    /// It only grows.
    pub revocations: Vec<Revocation>,
    actions: Recent<(Actor, RequestId, StaffId, StaffAction), REMEMBERED_ACTIONS>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Member {
    pub details: Details,
    /// `None` once they have been removed.
    pub role: Option<StaffRole>,
    pub generation: u64,
    /// Who has made a sign-in link for them in this generation, and so may hold a session in their name.
    linked_by: BTreeSet<StaffId>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IssuedLink {
    pub link: ClerkLink,
    pub at: Timestamp,
    pub by: Actor,
    pub is_revoked: bool,
}

/// One handler's use of the house. Each decision is applied at once, and leaves its records for the caller to save.
pub struct HouseHandler<'a> {
    pub house: &'a mut House,
    pub records: &'a mut Vec<HouseRecord>,
    pub messages: &'a mut Vec<(Partition, Message)>,
    pub partitions: Partitions,
    pub now: Timestamp,
    pub by: Actor,
}

impl House {
    pub fn member(&self, id: &StaffId) -> Result<&Member, Refusal> {
        let missing = || Refusal::not_found(Code::UnknownStaff, format!("there is no member of staff {id}"));
        self.staff.get(id).filter(|member| member.role.is_some()).ok_or_else(missing)
    }

    pub fn apply(&mut self, HouseRecord { at, by, fact }: &HouseRecord) {
        match fact {
            HouseFact::Configured(patch) => {
                self.settings.apply(patch);
                self.conditions.extend(patch.conditions.as_deref().map(Arc::from));
            }
            HouseFact::Staff { id, role } => {
                self.staff.entry(id.clone()).or_default().role = *role;
                if role.is_none() {
                    self.revocations.push(Revocation { key: links_given_by(id), before: at.0 });
                }
            }
            HouseFact::SignedOut { id, generation } => {
                let member = self.staff.entry(id.clone()).or_default();
                member.generation = *generation;
                member.linked_by.clear();
                self.revocations.push(Revocation { key: holder_of_staff(id), before: *generation });
            }
            HouseFact::ClerkLinked(link) => {
                self.clerk_links.retain(|issued| issued.link.expires_at > *at);
                self.clerk_links.push(IssuedLink { link: link.clone(), at: *at, by: by.clone(), is_revoked: false });
            }
            HouseFact::SessionEnded(session) => {
                self.revocations.push(Revocation::of_session(*session));
                if let Some(issued) = self.clerk_links.iter_mut().find(|issued| issued.link.session == *session) {
                    issued.is_revoked = true;
                }
            }
            HouseFact::Acted { id, staff, action } => {
                self.actions.push((by.clone(), id.clone(), staff.clone(), action.clone()));
                if let (StaffAction::Link {}, Actor::Staff(maker)) = (action, by) {
                    self.staff.entry(staff.clone()).or_default().linked_by.insert(maker.clone());
                }
            }
            HouseFact::Webhook { name, change } => self.receivers.apply(name, change, by, *at),
            HouseFact::Rewound(rewind) => {
                self.revocations.push(Revocation::of_era(rewind.era));
                self.consignments.skip_those_that_may_be_lost();
                self.clerk_links.iter_mut().for_each(|issued| issued.is_revoked = true);
                self.recovery.begin(rewind, *at, self.staff.values().any(|member| member.role.is_some()));
            }
            HouseFact::Recovered(action) => self.recovery.apply(action),
            HouseFact::Process(fact) => self.processes.apply(fact, *at, by),
            HouseFact::ConsignmentNumbered { request, consignment } => self.consignments.give(*request, *consignment),
        }
    }
}

impl HouseHandler<'_> {
    pub fn command(&mut self, command: HouseCommand) -> Result<(), Refusal> {
        match command {
            HouseCommand::Configure(patch) => {
                let changes = self.house.settings.changes(*patch);
                if changes != SettingsPatch::default() {
                    self.record(HouseFact::Configured(changes.into()));
                }
            }
            HouseCommand::PutStaff(patches) => {
                self.check_staff(&patches)?;
                patches.into_iter().for_each(|patch| self.put_staff(patch));
            }
            HouseCommand::Act { id, staff, action } => self.act(id, staff, action)?,
            HouseCommand::AddClerkLink(link) => {
                let links = || self.house.clerk_links.iter().map(|issued| &issued.link);
                if links().filter(|other| other.expires_at > self.now).count() >= MOST_CLERK_LINKS {
                    let message = format!("the house has {MOST_CLERK_LINKS} clerks' links; wait for some to expire");
                    return Err(Refusal::conflict(Code::TooManyLinks, message));
                }
                if links().all(|other| other.session != link.session) {
                    self.record(HouseFact::ClerkLinked(link));
                }
            }
            HouseCommand::EndSession(session) => self.end_session(session),
            HouseCommand::Webhook(name, command) => {
                if let Some(change) = self.house.receivers.decide(&name, command, &self.by)? {
                    self.record(HouseFact::Webhook { name, change });
                }
            }
            HouseCommand::Process { turn, step } => self.take_step(turn, step)?,
            HouseCommand::Purged(purge) => self.note_purge(purge),
            HouseCommand::NumberConsignment(request) => {
                if self.house.consignments.of(request).is_none() {
                    self.record(HouseFact::ConsignmentNumbered {
                        request,
                        consignment: self.house.consignments.next(),
                    });
                }
            }
            HouseCommand::Recover(action) => {
                if self.house.recovery.awaits(&action) {
                    self.house.recovery.check(&action)?;
                    self.record(HouseFact::Recovered(action));
                }
            }
        }
        Ok(())
    }

    fn check_staff(&self, patches: &[StaffPatch]) -> Result<(), Refusal> {
        let new: Vec<_> = patches.iter().filter(|patch| self.house.member(&patch.id).is_err()).collect();
        if let Some(StaffPatch { id, .. }) = new.iter().find(|patch| patch.name.is_none() || patch.role.is_none()) {
            return Err(Invalid(format!("{id}: a new member of staff needs a name and a role")).into());
        }
        if self.house.staff.len() + new.len() > MOST_STAFF {
            return Err(Refusal::conflict(
                Code::TooManyStaff,
                format!("a house may have {MOST_STAFF} staff, with its leavers"),
            ));
        }
        Ok(())
    }

    fn put_staff(&mut self, StaffPatch { id, name, email, role }: StaffPatch) {
        let old = self.house.staff.get(&id).cloned().unwrap_or_default();
        let email = email.or(old.details.email.clone()).filter(|email| !email.is_empty());
        let details = Details { name: name.unwrap_or(old.details.name.clone()), email, ..Details::default() };
        let role = role.or(old.role);
        if (&details, role) == (&old.details, old.role) {
            return;
        }
        // A session holds its role.
        let is_signed_out = old.role.is_some() && (role, &details.email) != (old.role, &old.details.email);
        self.house.staff.entry(id.clone()).or_default().details = details;
        self.record(HouseFact::Staff { id: id.clone(), role });
        if is_signed_out {
            self.sign_out(&id);
        }
    }

    fn act(&mut self, id: RequestId, staff: StaffId, action: StaffAction) -> Result<(), Refusal> {
        if let Some((_, _, whom, first)) =
            self.house.actions.iter().find(|(by, other, ..)| (by, other) == (&self.by, &id))
        {
            return if (whom, first) == (&staff, &action) { Ok(()) } else { Err(Reason::IdReused.into()) };
        }
        self.house.member(&staff)?;
        match action {
            StaffAction::Link {} => self.house.recovery.require_staff_confirmed()?,
            StaffAction::SignOut {} => self.sign_out(&staff),
            StaffAction::Remove {} => self.remove(&staff),
        }
        self.record(HouseFact::Acted { id, staff, action });
        Ok(())
    }

    /// A leaver may have kept any link that they made, for a clerk, a bidder or a colleague.
    fn remove(&mut self, leaver: &StaffId) {
        self.record(HouseFact::Staff { id: leaver.clone(), role: None });
        self.sign_out(leaver);
        let made = self.house.clerk_links.iter().filter(|issued| issued.by == Actor::Staff(leaver.clone()));
        let sessions: Vec<u64> = made.map(|issued| issued.link.session).collect();
        for session in sessions {
            self.end_session(session);
        }
        let linked = self.house.staff.iter().filter(|(_, member)| member.linked_by.contains(leaver));
        let colleagues: Vec<StaffId> = linked.map(|(id, _)| id.clone()).collect();
        for colleague in &colleagues {
            self.sign_out(colleague);
        }
    }

    fn sign_out(&mut self, id: &StaffId) {
        let generation = self.now.0.max(self.house.staff[id].generation + 1);
        self.record(HouseFact::SignedOut { id: id.clone(), generation });
    }

    fn end_session(&mut self, session: u64) {
        if !self.house.revocations.contains(&Revocation::of_session(session)) {
            self.record(HouseFact::SessionEnded(session));
        }
    }

    pub(crate) fn record(&mut self, fact: HouseFact) {
        let record = HouseRecord { at: self.now, by: self.by.clone(), fact };
        self.house.apply(&record);
        self.records.push(record);
    }
}
