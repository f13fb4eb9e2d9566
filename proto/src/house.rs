//! The house's settings, its staff and its clerks' links.

use serde::{Deserialize, Serialize};

use crate::{
    FileHash, Invalid, SaleId, StaffId, Timestamp,
    catalogue::check_text,
    client::check_email,
    identity::{IdentityThreshold, check_thresholds},
    statement::PrintedSettings,
};

const MOST_PAYMENT_DAYS: u32 = 365;

/// Some of a sale's terms, as the API takes them.
pub type UsualTerms = serde_json::Map<String, serde_json::Value>;

macro_rules! settings {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
        pub struct Settings {
            $($(#[$meta])* pub $field: $type,)*
        }

        /// An omitted field keeps its value.
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct SettingsPatch {
            $($(#[$meta])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Settings {
            pub fn apply(&mut self, patch: &SettingsPatch) {
                $(if let Some(new) = &patch.$field {
                    self.$field.clone_from(new);
                })*
            }

            /// The part of the patch that would change something.
            pub fn changes(&self, patch: SettingsPatch) -> SettingsPatch {
                SettingsPatch { $($field: patch.$field.filter(|new| *new != self.$field),)* }
            }
        }
    };
}

settings! {
    name: String,
    address: String,
    tax_id: String,
    payment_terms: String,
    /// Such as "VAT".
    tax_name: String,
    /// As `POST /house/logo` sets it. Empty takes it away.
    logo: String,
    /// The conditions of sale. Each change is a new version.
    conditions: String,
    privacy_notice: String,
    /// Printed on the receipt for a seller's goods.
    seller_conditions: String,
    /// How long after a sale its sellers are told to expect their money. 0 tells them no date.
    seller_payment_days: u32,
    identity_thresholds: Vec<IdentityThreshold>,
    viewing: String,
    collection: String,
    /// As `#6b1d24`: of links and buttons, and of the page behind them. Empty is Gavel's own.
    accent_colour: String,
    page_colour: String,
    /// The one site whose player a sale may show, as `https://player.example.com`.
    video_service: String,
    approve_known_clients: bool,
    /// What a new sale has where its own terms are silent.
    #[schema(value_type = Option<Object>)]
    usual_terms: UsualTerms,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StaffRole {
    Manager,
    Office,
    Clerk,
    /// Reads the accounts, and changes nothing.
    Bookkeeper,
}

/// A member of staff to add or amend. A new one needs a name and a role.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StaffPatch {
    pub id: StaffId,
    pub name: Option<String>,
    pub email: Option<String>,
    pub role: Option<StaffRole>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum StaffAction {
    /// Gives a code to sign in with.
    Link {},
    SignOut {},
    Remove {},
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClerkLink {
    pub session: u64,
    pub sale: SaleId,
    pub name: String,
    pub expires_at: Timestamp,
}

/// A rewrite of Redis's files, which hold whatever has been overwritten.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Purge {
    /// How many erasures had ended before it began.
    pub erasures: u64,
    /// Their sign-in codes, which hold addresses, had expired too.
    pub is_after_codes: bool,
}

/// Each is safe to send twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HouseCommand {
    Configure(Box<SettingsPatch>),
    PutStaff(Vec<StaffPatch>),
    Act {
        id: crate::RequestId,
        staff: StaffId,
        action: StaffAction,
    },
    AddClerkLink(ClerkLink),
    /// A member of staff's, or a clerk's link.
    EndSession(u64),
    Webhook(crate::ReceiverId, crate::webhook::ReceiverCommand),
    Recover(crate::recovery::RecoveryAction),
    Process {
        turn: u64,
        step: crate::process::Step,
    },
    Purged(Purge),
    /// Gives the next consignment's number to the request that has this fingerprint, once.
    NumberConsignment(u64),
}

impl Settings {
    pub fn tax_name(&self) -> &str {
        if self.tax_name.trim().is_empty() { "Tax" } else { &self.tax_name }
    }

    pub fn logo(&self) -> Option<FileHash> {
        self.logo.parse().ok()
    }

    /// One of the usual terms, if the house has set it.
    pub fn usual<T: serde::de::DeserializeOwned>(&self, term: &str) -> Option<T> {
        T::deserialize(self.usual_terms.get(term)?).ok()
    }

    /// For what belongs to no sale, and so has no payment terms.
    pub fn letterhead(&self) -> crate::terms::House {
        let Self { name, address, tax_id, .. } = self;
        crate::terms::House {
            name: name.clone(),
            address: address.clone(),
            tax_id: tax_id.clone(),
            payment_terms: String::new(),
        }
    }

    pub fn printed(&self) -> PrintedSettings {
        PrintedSettings { tax_name: self.tax_name().into(), logo: self.logo() }
    }
}

impl SettingsPatch {
    pub fn check(&self) -> Result<(), Invalid> {
        for (field, text, longest) in [
            ("name", &self.name, 300),
            ("address", &self.address, 1_000),
            ("tax_id", &self.tax_id, 100),
            ("payment_terms", &self.payment_terms, 4_000),
            ("tax_name", &self.tax_name, 20),
            ("conditions", &self.conditions, 100_000),
            ("privacy_notice", &self.privacy_notice, 50_000),
            ("seller_conditions", &self.seller_conditions, 50_000),
            ("video_service", &self.video_service, 300),
            ("viewing", &self.viewing, 4_000),
            ("collection", &self.collection, 4_000),
        ] {
            text.iter().try_for_each(|text| check_text(field, text, 0..=longest))?;
        }
        if self.seller_payment_days > Some(MOST_PAYMENT_DAYS) {
            return Err(Invalid(format!("seller_payment_days: give at most {MOST_PAYMENT_DAYS}")));
        }
        self.identity_thresholds.iter().try_for_each(|thresholds| check_thresholds(thresholds))
    }
}

impl StaffPatch {
    pub fn check(&self) -> Result<(), Invalid> {
        self.name.iter().try_for_each(|name| check_text("name", name, 1..=100))?;
        self.email.as_deref().filter(|email| !email.is_empty()).into_iter().try_for_each(check_email)
    }
}
