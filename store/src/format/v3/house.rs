//! The house's log, as JSON.

use gavel_proto::{
    Currency, Money, ReceiverId, RequestId, SaleId, StaffId, Timestamp,
    house::{self, UsualTerms},
    identity, recovery,
    stock::ConsignmentId,
    webhook,
};
use gavel_rules::{house as rules, webhooks};

use super::{Actor, process::ProcessFact};
use crate::format::convert::Shared;

stored_structs! {
    HouseRecord = rules::HouseRecord { at: Timestamp, by: Actor, fact: HouseFact }
    ClerkLink = house::ClerkLink { session: u64, sale: SaleId, name: String, expires_at: Timestamp }
    Rewind = recovery::Rewind { backup_taken_at: Option<Timestamp>, era: u64, sales: Vec<SaleId> }
    IdentityThreshold = identity::IdentityThreshold { currency: Currency, amount: Option<Money>, cash: Option<Money> }
    SettingsPatch = house::SettingsPatch {
        #[serde(skip_serializing_if = "Option::is_none")] name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] address: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] tax_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] payment_terms: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] tax_name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] logo: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] conditions: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] privacy_notice: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] viewing: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] collection: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] accent_colour: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] page_colour: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] video_service: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] approve_known_clients: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")] usual_terms: Option<UsualTerms>,
        #[serde(skip_serializing_if = "Option::is_none")] seller_conditions: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] seller_payment_days: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")] identity_thresholds: Option<Vec<IdentityThreshold>>,
    }
}

stored_enums! {
    HouseFact = rules::HouseFact {
        Configured(patch: Shared<SettingsPatch>),
        Staff { id: StaffId, role: Option<StaffRole> },
        SignedOut { id: StaffId, generation: u64 },
        ClerkLinked(link: ClerkLink),
        SessionEnded(session: u64),
        Acted { id: RequestId, staff: StaffId, action: StaffAction },
        Webhook { name: ReceiverId, change: ReceiverChange },
        Rewound(rewind: Rewind),
        Recovered(action: RecoveryAction),
        Process(fact: ProcessFact),
        ConsignmentNumbered { request: u64, consignment: ConsignmentId },
    }
    #[serde(tag = "action")]
    RecoveryAction = recovery::RecoveryAction { ConfirmStaff {}, ConfirmPayouts { sale: SaleId }, Finish { task: Task } }
    Task = recovery::Task { Sales, Payments, BankDetails, Blocks, Erasures, Settings, Links }
    ReceiverChange = webhooks::ReceiverChange {
        Added { url: String, events: Vec<EventKind>, secret: String },
        Amended { url: String, events: Vec<EventKind> },
        Tested { id: RequestId },
        Rotated { id: RequestId, secret: String },
        Removed { id: RequestId },
    }
    EventKind = webhook::EventKind {
        LotSold, LotUnsold, InvoiceIssued, CreditNoteIssued, PaymentReceived, PaymentRefunded, PaymentReversed,
        ClientCreated,
    }
    StaffRole = house::StaffRole { Manager, Office, Clerk, Bookkeeper }
    #[serde(tag = "action")]
    StaffAction = house::StaffAction { Link {}, SignOut {}, Remove {} }
}
