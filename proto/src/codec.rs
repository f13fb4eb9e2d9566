//! The only module that knows bincode.

use bincode::config::{Config, standard};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

/// The largest link message or stored block.
pub const LARGEST_MESSAGE_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
#[error("cannot decode: {0}")]
pub struct Undecodable(#[from] bincode::error::DecodeError);

pub fn encode_into<T: Serialize>(value: &T, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, bytes, config()).expect("a vector takes any value of ours");
}

/// Decodes one value from the front of `bytes`, and moves `bytes` past it. Strings are borrowed while they are
/// checked, so a false length cannot make it allocate.
pub fn decode_next<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Undecodable> {
    let (value, used) = bincode::serde::borrow_decode_from_slice(bytes, config())?;
    *bytes = &bytes[used..];
    Ok(value)
}

pub fn to_json<T: Serialize>(value: &T) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

fn config() -> impl Config {
    standard().with_limit::<LARGEST_MESSAGE_BYTES>()
}

/// Travels as JSON inside bincode. For rare messages: they can then gain fields, and use serde's tags and defaults.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AsJson<T>(pub Box<T>);

impl<T> From<T> for AsJson<T> {
    fn from(value: T) -> Self {
        Self(Box::new(value))
    }
}

impl<T> std::ops::Deref for AsJson<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize> Serialize for AsJson<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            to_json(&self.0).serialize(serializer)
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for AsJson<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Box::deserialize(deserializer).map(Self);
        }
        serde_json::from_str(<&str>::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}
