//! Values that several groups of arguments read.

use std::ffi::OsString;
use std::time::Duration;

/// An environment variable. One that is empty counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text)
        .or_else(|error| humantime::parse_duration(&format!("{text}s")).or(Err(error)))
}
