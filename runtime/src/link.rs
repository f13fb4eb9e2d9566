//! The TCP link between a gateway and a shard. After a handshake it carries frames, each a run of messages.

use std::{io, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::{SinkExt, StreamExt};
use gavel_proto::{codec::LARGEST_MESSAGE_BYTES, link::PROTOCOL_VERSION, roster::Epoch};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::mpsc,
};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

use crate::secrets::Secret;

/// A peer that leaves this many frames unread loses its link.
const UNSENT_FRAMES: usize = 4_096;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);
const MAGIC: [u8; 5] = *b"GAVEL";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// An address may since have gone to another shard, so the gateway says which it wants.
    Gateway {
        seeking: Epoch,
    },
    Shard,
}

/// The sending side of a link. Dropping it closes the link.
pub struct Outgoing {
    /// Encoded messages that wait for the next flush.
    pub frame: Vec<u8>,
    frames: mpsc::Sender<Bytes>,
}

impl Outgoing {
    /// With the receiver that [`carry`] needs.
    pub fn new() -> (Self, mpsc::Receiver<Bytes>) {
        let (frames, receiver) = mpsc::channel(UNSENT_FRAMES);
        (Self { frame: Vec::new(), frames }, receiver)
    }

    /// False if the link has closed or is too far behind, and must be dropped.
    pub fn flush(&mut self) -> bool {
        self.frame.is_empty() || self.frames.try_send(std::mem::take(&mut self.frame).into()).is_ok()
    }
}

/// Each end shows its protocol version and proves that it knows the cluster secret, without sending it.
/// Returns the other end's epoch.
pub async fn shake_hands(stream: &mut TcpStream, end: End, own: Epoch, secret: &Secret) -> io::Result<Epoch> {
    let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    let exchange = async {
        let greeting = [&own.0.to_be_bytes()[..], &rand::random::<[u8; 24]>()].concat();
        stream.write_all(&[&MAGIC[..], &PROTOCOL_VERSION.to_be_bytes(), &greeting].concat()).await?;
        if read(stream).await? != MAGIC {
            return refuse("the other end is not Gavel".into());
        }
        let version = stream.read_u32().await?;
        if version != PROTOCOL_VERSION {
            return refuse(format!("the other end has protocol version {version}, and this one {PROTOCOL_VERSION}"));
        }
        let other: [u8; 32] = read(stream).await?;
        let epoch = Epoch(u64::from_be_bytes(std::array::from_fn(|index| other[index])));
        if matches!(end, End::Gateway { seeking } if seeking != epoch) {
            return Err(io::Error::other("another shard has that address now"));
        }
        let key = secret.derive("gavel link handshake");
        let proof =
            |by_shard: bool, from: &[u8], to: &[u8]| blake3::keyed_hash(&key, &[&[by_shard.into()], from, to].concat());
        stream.write_all(proof(end == End::Shard, &greeting, &other).as_bytes()).await?;
        if proof(end != End::Shard, &other, &greeting) != read(stream).await? {
            return refuse("the other end has a different GAVEL_CLUSTER_SECRET".into());
        }
        Ok(epoch)
    };
    tokio::time::timeout(HANDSHAKE_TIMEOUT, exchange).await?
}

/// Carries frames both ways until the link fails or `outgoing` is closed. While `incoming` is full, it reads nothing.
pub async fn carry<E>(
    mut stream: TcpStream,
    mut outgoing: mpsc::Receiver<Bytes>,
    incoming: &mpsc::Sender<E>,
    event: impl Fn(BytesMut) -> E,
) -> io::Result<()> {
    let codec = || LengthDelimitedCodec::builder().max_frame_length(2 * LARGEST_MESSAGE_BYTES).new_codec();
    let (reader, writer) = stream.split();
    let (mut reader, mut writer) =
        (FramedRead::with_capacity(reader, codec(), 64 << 10), FramedWrite::new(writer, codec()));
    let reading = async {
        while let Some(frame) = reader.next().await.transpose()? {
            if incoming.send(event(frame)).await.is_err() {
                break;
            }
        }
        Ok(())
    };
    let writing = async {
        while let Some(frame) = outgoing.recv().await {
            writer.feed(frame).await?;
            if outgoing.is_empty() {
                SinkExt::<Bytes>::flush(&mut writer).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        outcome = reading => outcome,
        outcome = writing => outcome,
    }
}

async fn read<const N: usize>(stream: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await.map(|_| bytes)
}
