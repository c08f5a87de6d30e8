//! The library's errors as Python's exceptions.

use pyo3::{
    exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError},
    import_exception,
    prelude::*,
};
use taquin::{Error, api::Reason};

import_exception!(taquin._errors, LimitError);
import_exception!(taquin._errors, UnsolvableError);

pub fn exception(error: impl Into<Error>) -> PyErr {
    in_row(error.into(), None)
}

/// The Python exception for `error`. If the error is about one `row` of a batch, the message names
/// it.
pub fn in_row(error: Error, row: Option<usize>) -> PyErr {
    let place = row.map(|row| format!("row {row}: ")).unwrap_or_default();
    let remedy = error.remedy().map(|remedy| format!("; {remedy}")).unwrap_or_default();
    let message = format!("{place}{error}{remedy}");
    let limit = |reason: Reason, lower_bound: Option<usize>, stats: Option<taquin::api::Stats>| {
        let generated = stats.map_or(0, |stats| stats.counts.generated);
        LimitError::new_err((message.clone(), reason.name(), lower_bound, generated, row))
    };
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        Error::Unsolvable(_) => UnsolvableError::new_err(message),
        Error::Limit(it) => limit(it.reason, it.lower_bound, it.stats),
        Error::Unproven(it) => {
            limit(it.reason.unwrap_or(Reason::Effort), Some(it.lower_bound), Some(it.stats))
        }
        Error::Tables(_) | Error::Gpu(_) | Error::Threads(_) => PyOSError::new_err(message),
        Error::TooLittleMemory(_) => PyMemoryError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}
