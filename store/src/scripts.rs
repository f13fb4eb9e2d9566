//! The Lua scripts. `#!lua` makes Redis refuse a whole script when memory is full, not only its first write.

use std::sync::LazyLock;

use redis::Script;

macro_rules! script {
    ($name:ident, $file:literal $(, $flags:literal)?) => {
        pub static $name: LazyLock<Source> = LazyLock::new(|| {
            Source::new(concat!("#!lua", $(" flags=", $flags,)? "\n", include_str!("lua/keys.lua"), include_str!($file)))
        });
    };
}

script!(JOIN, "lua/join.lua");
script!(LEAVE, "lua/leave.lua", "allow-oom");
script!(HEARTBEAT, "lua/heartbeat.lua");
script!(POLL, "lua/poll.lua", "no-writes");
script!(COMMIT, "lua/commit.lua");
script!(TAKE, "lua/take.lua");
script!(FINISH, "lua/finish.lua");
script!(REQUEST_STATEMENT, "lua/request_statement.lua");
script!(NUMBER, "lua/number.lua");
script!(ARCHIVE, "lua/archive.lua", "allow-oom");
script!(CUT, "lua/cut.lua", "no-writes");
script!(CLAIM, "lua/claim.lua");

pub struct Source {
    pub text: &'static str,
    hash: String,
}

impl Source {
    fn new(text: &'static str) -> Self {
        Self { text, hash: Script::new(text).get_hash().into() }
    }

    /// The call, ready for its arguments.
    pub fn call(&self) -> redis::Cmd {
        let mut call = redis::cmd("EVALSHA");
        call.arg(&self.hash).arg(0);
        call
    }
}
