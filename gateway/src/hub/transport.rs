//! The TCP stream under a WebSocket. It rations what is read, and holds what is unsent.

use std::{
    io,
    os::fd::AsRawFd,
    pin::Pin,
    task::{Context, Poll, ready},
};

use nix::sys::socket::{MsgFlags, send};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Data, OpCode},
};

use crate::limits;

/// Room for an ack, a state and a standing.
const USUAL_WRITE_BYTES: usize = 512;

pub struct Transport {
    stream: TcpStream,
    /// The WebSocket library reads until a message is whole, so an endless message of empty frames would hold the loop
    /// for ever. Once this is spent, reading waits with no waker: whoever renews it must poll again.
    pub bytes_left: usize,
    /// Whole frames. Freed once sent, so that every socket in turn gets memory that is still in the cache.
    unsent: Vec<u8>,
}

impl Transport {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream, bytes_left: limits::BYTES_IN_A_SECOND, unsent: Vec::new() }
    }

    /// Only buffers, so that one write carries many frames. Fails if the client has left too much unread.
    pub fn put_text(&mut self, text: &[u8]) -> io::Result<()> {
        self.make_room(text.len())?;
        let header = FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() };
        header.format(text.len() as u64, &mut self.unsent).map_err(io::Error::other)?;
        self.unsent.extend_from_slice(text);
        Ok(())
    }

    pub fn poll_send(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        // Nearly every socket has room, and asking tokio first would cost a cache miss for each screen.
        if !self.unsent.is_empty() {
            let sent = send(self.stream.as_raw_fd(), &self.unsent, MsgFlags::MSG_NOSIGNAL);
            self.unsent.drain(..sent.unwrap_or(0));
        }
        while !self.unsent.is_empty() {
            let sent = ready!(Pin::new(&mut self.stream).poll_write(context, &self.unsent))?;
            self.unsent.drain(..sent);
        }
        self.unsent = Vec::new();
        Poll::Ready(Ok(()))
    }

    fn make_room(&mut self, bytes: usize) -> io::Result<()> {
        if self.unsent.len() + bytes > limits::UNSENT_BYTES {
            return Err(io::Error::other("the client is not reading"));
        }
        self.unsent.reserve(bytes.max(USUAL_WRITE_BYTES.saturating_sub(self.unsent.len())));
        Ok(())
    }
}

impl AsyncRead for Transport {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.bytes_left == 0 {
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        let outcome = Pin::new(&mut self.stream).poll_read(context, buffer);
        self.bytes_left = self.bytes_left.saturating_sub(buffer.filled().len() - before);
        outcome
    }
}

/// For the library's own frames: pings, pongs and closes. It is never kept waiting, so it never holds half a frame.
impl AsyncWrite for Transport {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context, frames: &[u8]) -> Poll<io::Result<usize>> {
        self.make_room(frames.len())?;
        self.unsent.extend_from_slice(frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
