//! Any text as a line on the socket. What a client would send for it must mean the same.
#![no_main]

use taquin::{api::Defaults, protocol::Message};

libfuzzer_sys::fuzz_target!(|line: &str| {
    if let Message::Request(request) = Message::from_line(line, &Defaults::default()) {
        let sent = request.to_line().unwrap();
        let Message::Request(again) = Message::from_line(&sent, &Defaults::default()) else {
            panic!("{sent}")
        };
        assert_eq!((again.task, again.options), (request.task, request.options));
    }
});
