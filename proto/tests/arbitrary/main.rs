//! What comes off a link or a socket can neither panic its reader nor make it allocate much.

mod noise;

use gavel_proto::{
    codec,
    link::{ToGateway, ToShard},
    socket::FromClient,
};
use proptest::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

fn samples(name: &str) -> Vec<serde_json::Value> {
    let mut all: serde_json::Value = serde_json::from_str(include_str!("samples.json")).unwrap();
    serde_json::from_value(all[name].take()).unwrap()
}

fn frames<T: Serialize + DeserializeOwned>(name: &str) -> Vec<Vec<u8>> {
    let encode = |sample| {
        let mut bytes = Vec::new();
        codec::encode_into(&serde_json::from_value::<T>(sample).unwrap(), &mut bytes);
        bytes
    };
    samples(name).into_iter().map(encode).collect()
}

fn client_messages() -> Vec<Vec<u8>> {
    let texts = samples("from_client").into_iter().map(|sample| sample.to_string());
    texts.inspect(|text| drop(FromClient::parse(text).unwrap())).map(String::into_bytes).collect()
}

/// As each end reads a frame: message after message, to its end or its first fault.
fn read_frame<T: DeserializeOwned>(mut frame: &[u8]) {
    while !frame.is_empty() {
        let before = frame.len();
        let Ok(_) = codec::decode_next::<T>(&mut frame) else { return };
        assert!(frame.len() < before, "a message of no bytes would be read for ever");
    }
}

proptest! {
    #![proptest_config(noise::config())]

    #[test]
    fn a_shard_reads_any_frame_cheaply(frame in noise::around(frames::<ToShard>("to_shard"))) {
        noise::assert_cheap(|| read_frame::<ToShard>(&frame));
    }

    #[test]
    fn a_gateway_reads_any_frame_cheaply(frame in noise::around(frames::<ToGateway>("to_gateway"))) {
        noise::assert_cheap(|| read_frame::<ToGateway>(&frame));
    }

    #[test]
    fn any_text_from_a_client_is_read_cheaply_or_refused_with_a_cause(bytes in noise::around(client_messages())) {
        let text = String::from_utf8_lossy(&bytes);
        noise::assert_cheap(|| match FromClient::parse(&text) {
            Ok(FromClient::Bid(_, offer)) => assert!((1..=10_u64.pow(13)).contains(&offer.amount.0)),
            Ok(_) => {}
            Err(invalid) => assert!(!invalid.0.is_empty()),
        });
    }
}

#[test]
#[should_panic = "bytes at once"]
fn a_large_allocation_is_noticed() {
    noise::assert_cheap(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(2 << 20))));
}
