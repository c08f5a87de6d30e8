//! Any bytes as the start of a table file.
#![no_main]

use taquin::store::Header;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = Header::decode(data);
    // Behind a good magic and version, the bytes reach the decoder proper.
    let mut page = Header::default().encode();
    page[12..].iter_mut().zip(data).for_each(|(byte, fuzzed)| *byte = *fuzzed);
    if let Ok(header) = Header::decode(&page) {
        assert_eq!(header.encode(), page);
    }
});
