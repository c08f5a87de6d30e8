//! Lengths of time, such as `250ms` or `1h 30min`.

use std::time::Duration;

use humantime::DurationError;

/// Reads a duration as a sum of terms, each a number and a unit: `1h 30min`.
///
/// Terms are parsed singly, since `humantime` panics on a sum that overflows by exactly one second.
pub(crate) fn read_duration(text: &str) -> Result<Duration, DurationError> {
    let (mut rest, mut sum) = (text.trim(), Duration::ZERO);
    loop {
        let unit = rest.trim_start_matches(|letter: char| !letter.is_alphabetic());
        let after = unit.trim_start_matches(char::is_alphabetic);
        let term = humantime::parse_duration(&rest[..rest.len() - after.len()])?;
        sum = sum.checked_add(term).ok_or(DurationError::NumberOverflow)?;
        rest = after;
        if rest.is_empty() {
            return Ok(sum);
        }
    }
}

/// Serde's adapter for a duration that may be absent.
pub(crate) mod optional_duration {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use super::{Duration, read_duration};

    pub fn serialize<S: Serializer>(time: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
        time.map(|time| humantime::format_duration(time).to_string()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Duration>, D::Error> {
        // Parse a JSON number as text: 0 is accepted, and any other gets an error that lists units.
        let text = match serde_json::Value::deserialize(from)? {
            serde_json::Value::Null => return Ok(None),
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        read_duration(&text).map(Some).map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_added_and_an_overflow_is_an_error() {
        for text in ["0", "250ms", " 1h30min ", "1.5 s 2µs", "18446744073709551615s 999ms"] {
            assert_eq!(read_duration(text), Ok(humantime::parse_duration(text).unwrap()));
        }
        for text in ["", "5", "1s 5", "1s, 2s", "-1s", "18446744073709551615s 1000ms"] {
            assert!(read_duration(text).is_err(), "{text}");
        }
    }
}
