//! One listening port, lent to other processes over a Unix socket. They accept from it directly, even from other
//! network namespaces, so no byte passes through the lender, and no connection is lost when a borrower is replaced.

use std::{
    convert::Infallible,
    io::{self, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::fd::AsFd,
    path::Path,
};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use tokio::{
    io::{AsyncReadExt, Interest},
    net::{TcpListener, UnixListener, UnixStream},
};

const ONE_DESCRIPTOR: usize = rustix::cmsg_space!(ScmRights(1));

/// Lasts as long as the lender does.
pub struct Loan(UnixStream);

/// Gives the port to whoever connects, so the folder of `borrowers` must be closed to strangers.
pub async fn lend(port: std::net::TcpListener, borrowers: UnixListener) -> io::Result<Infallible> {
    loop {
        let (borrower, _) = borrowers.accept().await?;
        let (mut space, descriptors) = ([MaybeUninit::uninit(); ONE_DESCRIPTOR], [port.as_fd()]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        if sendmsg(&borrower, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL).is_ok() {
            tokio::spawn(Loan(borrower).ended());
        }
    }
}

pub async fn borrow(path: &Path) -> io::Result<(TcpListener, Loan)> {
    let lender = UnixStream::connect(path).await?;
    let receive = || {
        let mut space = [MaybeUninit::uninit(); ONE_DESCRIPTOR];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        recvmsg(&lender, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)?;
        let port = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        port.ok_or_else(|| io::Error::other("it sent no port"))
    };
    let port = lender.async_io(Interest::READABLE, receive).await?;
    Ok((TcpListener::from_std(port.into())?, Loan(lender)))
}

impl Loan {
    /// Ends when the other side has gone.
    pub async fn ended(mut self) {
        self.0.read_u8().await.ok();
    }
}
