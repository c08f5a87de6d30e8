//! The header of a table file: its first page, which describes the rest.
//!
//! | Bytes | |
//! |---|---|
//! | 0..8 | the magic `TAQUINDB` |
//! | 8..12 | the format version, little-endian |
//! | 12..4088 | a [`Header`] in bincode, padded with zeros |
//! | 4088..4096 | the XXH3 hash of the above, little-endian |

use bincode::{Decode, Encode, config};
use twox_hash::XxHash3_64;

use super::Fault;

/// The version of the table file format, which is also part of each file's name.
pub const FORMAT_VERSION: u32 = 1;
pub(super) const HEADER_BYTES: usize = 4096;
const MAGIC: [u8; 8] = *b"TAQUINDB";
const FIELDS: std::ops::Range<usize> = 12..HEADER_BYTES - 8;

/// The header of a table file, which identifies its contents and allows them to be verified.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Header {
    /// The board's width and height.
    pub shape: (u8, u8),
    /// The goal cells of the pattern's tiles, one bit a cell; 0 in the automaton's file.
    pub cells: u32,
    /// The lowest cell that the goal's blank can reach without moving a pattern tile.
    pub blank: u8,
    /// How many entries have each heuristic value. Empty unless the file holds an additive table.
    pub histogram: Vec<u64>,
    /// The length in bytes of the file after the header.
    pub length: u64,
    /// The checksum of the file after the header.
    pub checksum: u64,
}

impl Header {
    /// Encodes the header as the 4096-byte first page of a file.
    pub fn encode(&self) -> Vec<u8> {
        let mut page = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat();
        page.extend(bincode::encode_to_vec(self, config::standard()).expect("plain data encodes"));
        page.resize(FIELDS.end, 0);
        page.extend(XxHash3_64::oneshot(&page).to_le_bytes());
        page
    }

    /// Reads the header at the start of `file`.
    pub fn decode(file: &[u8]) -> Result<Header, Fault> {
        let page = file.get(..HEADER_BYTES).ok_or(Fault::Truncated)?;
        if !page.starts_with(&MAGIC) {
            return Err(Fault::Damaged);
        }
        if page[MAGIC.len()..FIELDS.start] != FORMAT_VERSION.to_le_bytes() {
            return Err(Fault::Outdated);
        }
        let limited = config::standard().with_limit::<HEADER_BYTES>();
        let decoded = bincode::decode_from_slice(&page[FIELDS], limited);
        let (header, _): (Header, _) = decoded.map_err(|_| Fault::Damaged)?;
        if header.encode() == page { Ok(header) } else { Err(Fault::Damaged) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_reads_back_and_no_bit_of_it_can_flip_unseen() {
        let histogram = vec![1, 4, 1 << 40];
        let header =
            Header { shape: (4, 4), cells: 0xff00, blank: 0, histogram, length: 9, checksum: 7 };
        let mut page = header.encode();
        assert_eq!(Header::decode(&page), Ok(header));
        assert_eq!(Header::decode(&page[..4095]), Err(Fault::Truncated));
        for bit in 0..8 * page.len() {
            page[bit / 8] ^= 1 << (bit % 8);
            let expected =
                if (8..12).contains(&(bit / 8)) { Fault::Outdated } else { Fault::Damaged };
            assert_eq!(Header::decode(&page), Err(expected), "bit {bit}");
            page[bit / 8] ^= 1 << (bit % 8);
        }
    }
}
