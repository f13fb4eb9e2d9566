//! A mail server that takes every letter.

use std::{io, net::SocketAddr};

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

/// Serves for as long as it is polled.
pub async fn take_mail(address: SocketAddr, letters: &mut Vec<String>) {
    let listener = TcpListener::bind(address).await.unwrap();
    while let Ok((stream, _)) = listener.accept().await {
        // A sender may be killed in mid-conversation.
        let _ = converse(stream, letters).await;
    }
}

pub fn header<'a>(letter: &'a str, name: &str) -> &'a str {
    let value = letter.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    value.unwrap_or_else(|| panic!("there is no {name} in {letter}"))
}

async fn converse(stream: TcpStream, letters: &mut Vec<String>) -> io::Result<()> {
    let (reading, mut writing) = stream.into_split();
    let mut lines = BufReader::new(reading).lines();
    writing.write_all(b"220 ready\r\n").await?;
    while let Some(command) = lines.next_line().await? {
        if command == "DATA" {
            writing.write_all(b"354 go on\r\n").await?;
            let mut letter = Vec::new();
            loop {
                match lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)? {
                    line if line == "." => break,
                    line => letter.push(line),
                }
            }
            letters.push(letter.join("\n"));
        }
        writing.write_all(if command == "QUIT" { "221 goodbye\r\n" } else { "250 ok\r\n" }.as_bytes()).await?;
    }
    Ok(())
}
