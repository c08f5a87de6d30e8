//! Lengths of time, such as `250ms` or `1h 30min`.

use std::time::Duration;

use humantime::DurationError;

/// Reads a sum of terms, each a number and a unit.
///
/// `humantime` panics on a sum that overflows by exactly one second, so it is given one term at a
/// time.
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
