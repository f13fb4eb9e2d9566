//! The Lua scripts. `#!lua` makes Redis refuse a whole script when memory is full, not only its first write.

use std::sync::LazyLock;

use redis::Script;

macro_rules! script {
    ($name:ident, $flags:literal, $($file:literal),*) => {
        pub static $name: LazyLock<Source> = LazyLock::new(|| {
            Source::new($flags, concat!(
                include_str!("lua/transaction.lua"),
                $(include_str!(concat!("lua/", $file, ".lua")),)*
            ))
        });
    };
}

script!(JOIN, "allow-oom", "roster", "join");
script!(LEAVE, "allow-oom", "roster", "leave");
script!(HEARTBEAT, "", "roster", "heartbeat");
script!(POLL, "no-writes", "poll");
script!(COMMIT, "", "roster", "read_credit", "list_events", "commit");
script!(CHECK_LOGS, "no-writes", "check_logs");
script!(TAKE, "", "roster", "take");
script!(FINISH, "", "roster", "finish");
script!(REQUEST_PAPER, "", "request_paper");
script!(NUMBER, "", "number");
script!(ARCHIVE, "allow-oom", "archive");
script!(CUT, "no-writes", "cut");
script!(CLAIM, "", "claim");
script!(PROLONG_CLAIM, "", "prolong_claim");
script!(RELEASE_CLAIM, "allow-oom", "release_claim");
script!(UPGRADE, "", "roster", "notice_changes", "upgrade");
script!(RESET_CLOCK, "", "roster", "reset_clock");
script!(INBOX_MARKS, "no-writes", "inbox_marks");
script!(ADD_SHORT_CODE, "", "add_short_code");
script!(TRY_SHORT_CODE, "", "try_short_code");
script!(ADD_ENQUIRY, "", "add_enquiry");
script!(REPLACE_ENQUIRY, "", "replace_enquiry");
script!(REQUEST_NOTICE, "", "request_notice");
script!(TAKE_NOTICE, "", "take_notice");
script!(PUT_BACK_NOTICE, "allow-oom", "put_back_notice");
script!(CHANGE_NOTICES, "allow-oom", "notice_changes", "change_notices");
script!(TAKE_EVENTS, "", "take_events");
script!(FINISH_EVENTS, "allow-oom", "finish_events");
script!(DUE_MAIL, "", "roster", "due_mail");
script!(EXPEL, "", "roster", "expel");
script!(TERM, "allow-oom", "term");
script!(REPORT_LOSS, "allow-oom", "roster", "report_loss");
script!(ACCEPT_LOSS, "allow-oom", "roster", "accept_loss");
script!(READ_AT_ONCE, "no-writes", "read_at_once");
script!(USE_SPARE_MEMORY, "allow-oom", "use_spare_memory");

pub struct Source {
    pub text: String,
    hash: String,
    pub only_reads: bool,
    /// The same script for a Redis that is full, if such a Redis refuses this one.
    pub when_full: Option<Box<Source>>,
}

impl Source {
    fn new(flags: &str, body: &str) -> Self {
        let when_full = flags
            .is_empty()
            .then(|| Self::new("allow-oom", &[include_str!("lua/require_spare_memory.lua"), body].concat()).into());
        let text = format!("#!lua flags={flags}\n{}{body}", include_str!("lua/keys.lua"));
        Self { hash: Script::new(&text).get_hash().into(), text, only_reads: flags == "no-writes", when_full }
    }

    /// The call, ready for its arguments.
    pub fn call(&self) -> redis::Cmd {
        let mut call = redis::cmd("EVALSHA");
        call.arg(&self.hash).arg(0);
        call
    }

    /// For a new connection, whose Redis may not have the script.
    pub fn call_in_full(&self) -> redis::Cmd {
        let mut call = redis::cmd("EVAL");
        call.arg(&self.text).arg(0);
        call
    }
}
