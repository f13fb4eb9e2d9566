//! A TCP way to a test's Redis that can be cut.

use std::path::PathBuf;

use tokio::{
    io::{copy, copy_bidirectional, sink},
    net::{TcpListener, TcpStream, UnixStream},
    sync::watch,
    task::JoinSet,
};

pub struct Cable {
    pub url: String,
    is_cut: watch::Sender<bool>,
    _carrying: JoinSet<()>,
}

impl Cable {
    pub async fn to(redis_socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, (is_cut, state)) = (format!("redis://{}", listener.local_addr().unwrap()), watch::channel(false));
        let accepting = async move {
            while let Ok((node, _)) = listener.accept().await {
                tokio::spawn(carry(node, UnixStream::connect(&redis_socket).await.unwrap(), state.clone()));
            }
        };
        Self { url, is_cut, _carrying: JoinSet::from_iter([accepting]) }
    }

    /// The worst cut: commands still arrive and run, but no reply comes back, and no connection is closed.
    pub fn cut(&self) {
        self.is_cut.send_replace(true);
    }

    /// Resets the connections that lost replies.
    pub fn mend(&self) {
        self.is_cut.send_replace(false);
    }
}

async fn carry(mut node: TcpStream, mut redis: UnixStream, mut is_cut: watch::Receiver<bool>) {
    node.set_nodelay(true).unwrap();
    tokio::select! {
        biased;
        _ = is_cut.wait_for(|&is_cut| is_cut) => {}
        _ = copy_bidirectional(&mut node, &mut redis) => return,
    }
    let ((mut replies, mut commands), mut nowhere) = (redis.split(), sink());
    tokio::select! {
        _ = is_cut.wait_for(|&is_cut| !is_cut) => {}
        _ = copy(&mut node, &mut commands) => {}
        _ = copy(&mut replies, &mut nowhere) => {}
    }
}
