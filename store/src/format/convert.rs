//! Conversions between stored types and the live types that the rest of Gavel uses. They name every field and variant,
//! so a live type that changes stops this crate from compiling until its stored form has been decided.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::{
    Amount, BidderId, BidderKey, Currency, FileHash, LotNumber, Money, Paddle, Percent, RequestId, SaleId, StaffId,
    Timestamp, codec::AsJson, house::UsualTerms, journal::EntryId,
};
use serde::{Deserialize, Serialize};

/// Every stored type can be read.
pub trait IntoLive {
    type Live;

    fn into_live(self) -> Self::Live;
}

/// Only the current version's types need to be written.
pub trait FromLive: IntoLive {
    fn from_live(live: &Self::Live) -> Self;
}

/// Declares structs that a later version has replaced, and so are only read. Fields that came later follow a `+`, and
/// take their defaults.
macro_rules! superseded_structs {
    ($($(#[$meta:meta])* $name:ident = $live:ty { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? } $(+ $later:ident)*)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* $field: $type,)*
        }

        impl $crate::format::IntoLive for $name {
            type Live = $live;

            #[inline]
            fn into_live(self) -> $live {
                Self::Live { $($field: self.$field.into_live(),)* $($later: Default::default(),)* }
            }
        }
    )*};
}

/// Declares structs that have the same fields as their live types.
macro_rules! stored_structs {
    ($($(#[$meta:meta])* $name:ident = $live:ty { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        superseded_structs! { $(#[$meta])* $name = $live { $($(#[$field_meta])* $field: $type),* } }

        impl $crate::format::FromLive for $name {
            #[inline]
            fn from_live(Self::Live { $($field,)* }: &$live) -> Self {
                Self { $($field: <$type>::from_live($field),)* }
            }
        }
    )*};
}

/// Declares enums that a later version has replaced, and so are only read.
macro_rules! superseded_enums {
    ($($(#[$meta:meta])* $name:ident = $live:ty {
        $($variant:ident
            $(($only:ident: $only_type:ty))?
            $({ $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? } $(+ $later:ident)*)?
        ),* $(,)?
    })*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        // Each mirrors a live type, and exists only while one record is converted.
        #[allow(clippy::large_enum_variant, clippy::enum_variant_names)]
        $(#[$meta])*
        pub enum $name {
            $($variant $(($only_type))? $({ $($(#[$field_meta])* $field: $type,)* })?,)*
        }

        impl $crate::format::IntoLive for $name {
            type Live = $live;

            #[inline]
            fn into_live(self) -> $live {
                type Live = $live;
                match self {
                    $(Self::$variant $(($only))? $({ $($field,)* })? => {
                        Live::$variant $(($only.into_live()))? $({ $($field: $field.into_live(),)* $($later: Default::default(),)* })?
                    })*
                }
            }
        }
    )*};
}

/// Declares enums that have the same variants as their live types. A variant's one unnamed field is given a name here.
macro_rules! stored_enums {
    ($($(#[$meta:meta])* $name:ident = $live:ty {
        $($variant:ident
            $(($only:ident: $only_type:ty))?
            $({ $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })?
        ),* $(,)?
    })*) => {$(
        superseded_enums! {
            $(#[$meta])* $name = $live { $($variant $(($only: $only_type))? $({ $($(#[$field_meta])* $field: $type),* })?),* }
        }

        impl $crate::format::FromLive for $name {
            #[inline]
            fn from_live(live: &$live) -> Self {
                type Live = $live;
                match live {
                    $(Live::$variant $(($only))? $({ $($field,)* })? => {
                        Self::$variant $((<$only_type>::from_live($only)))? $({ $($field: <$type>::from_live($field),)* })?
                    })*
                }
            }
        }
    )*};
}

/// Single values, whose encodings the frozen samples in the tests hold in place.
macro_rules! stored_as_they_are {
    ($($type:ty)*) => {$(
        impl IntoLive for $type {
            type Live = Self;

            #[inline]
            fn into_live(self) -> Self {
                self
            }
        }

        impl FromLive for $type {
            #[inline]
            fn from_live(live: &Self) -> Self {
                live.to_owned()
            }
        }
    )*};
}

stored_as_they_are!(Amount EntryId StaffId UsualTerms);
stored_as_they_are!(gavel_proto::ReceiverId gavel_proto::roster::Partition);
stored_as_they_are!(gavel_proto::stock::ConsignmentId gavel_proto::stock::ItemId);
stored_as_they_are!(bool i64 u32 u64 usize String BTreeMap<String, u64>);
stored_as_they_are!(BidderId BidderKey Currency FileHash LotNumber Money Paddle Percent RequestId SaleId Timestamp);

/// Stored as `S`, and live in an `Arc`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shared<S>(S);

macro_rules! stored_inside {
    ($($stored:ty => $live:ty: |$owned:ident| $into:expr, |$borrowed:ident| $from:expr;)*) => {$(
        impl<S: IntoLive> IntoLive for $stored {
            type Live = $live;

            #[inline]
            fn into_live(self) -> $live {
                let $owned = self;
                $into
            }
        }

        impl<S: FromLive> FromLive for $stored {
            #[inline]
            fn from_live($borrowed: &$live) -> Self {
                $from
            }
        }
    )*};
}

stored_inside! {
    Option<S> => Option<S::Live>: |stored| stored.map(S::into_live), |live| live.as_ref().map(S::from_live);
    Vec<S> => Vec<S::Live>: |stored| stored.into_iter().map(S::into_live).collect(), |live| live.iter().map(S::from_live).collect();
    Shared<S> => Arc<S::Live>: |stored| stored.0.into_live().into(), |live| Self(S::from_live(live));
    AsJson<S> => AsJson<S::Live>: |stored| S::into_live(*stored.0).into(), |live| S::from_live(live).into();
}

impl<A: IntoLive, B: IntoLive> IntoLive for (A, B) {
    type Live = (A::Live, B::Live);

    fn into_live(self) -> Self::Live {
        (self.0.into_live(), self.1.into_live())
    }
}

impl<A: FromLive, B: FromLive> FromLive for (A, B) {
    fn from_live((a, b): &Self::Live) -> Self {
        (A::from_live(a), B::from_live(b))
    }
}
