//! The value of one field, which is JSON or the text in a table's cell.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::text::Given;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Json(&'a RawValue),
    Cell(&'a str),
}

impl<'a> Value<'a> {
    /// A cell's text, a string's contents, or any other JSON as it was written.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Value::Json(json) => text_of(json).into(),
            Value::Cell(text) => text.into(),
        }
    }

    /// This value as a number, a truth value or the name of a choice. A cell may be in any letter case,
    /// and may write a whole number as `3.0`, which pandas does in a column that has gaps.
    pub fn parse<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        match self {
            Value::Json(json) => serde_json::from_str(json.get()),
            Value::Cell(text) => {
                let text = text.to_lowercase();
                let text = text.parse::<f64>().map_or(text, |number| number.to_string());
                serde_json::from_value(serde_json::from_str(&text).unwrap_or(text.into()))
            }
        }
    }

    /// This value as a board or a goal that has yet to be parsed.
    pub fn given(self) -> Given {
        match self {
            Value::Json(json) => given(json),
            Value::Cell(text) => Given::Text(text.into()),
        }
    }

    /// This value as an `id` to echo. A cell is a number if that loses nothing, as it would of `007`.
    pub fn as_id(self) -> Option<Box<RawValue>> {
        match self {
            Value::Json(json) => Some(json.to_owned()),
            Value::Cell(text) => match text.parse::<u32>() {
                Ok(number) if number.to_string() == text => to_raw_value(&number).ok(),
                _ => to_raw_value(text).ok(),
            },
        }
    }
}

/// A string's contents, or any other value as it was written.
fn text_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into())
}

/// A board or a goal from a JSON `value`. An array holds cells, or rows of cells. Anything else is
/// text.
fn given(value: &RawValue) -> Given {
    let items = |value| serde_json::from_str::<Vec<&RawValue>>(RawValue::get(value)).ok();
    let Some(outer) = items(value) else { return Given::Text(text_of(value)) };
    let row_of = |row| match items(row) {
        Some(cells) => Some(cells.into_iter().map(text_of).collect()),
        // A row may also be a string of cells.
        None => Some(text_of(row).replace(',', " ").split_whitespace().map(String::from).collect())
            .filter(|cells: &Vec<String>| cells.len() > 1),
    };
    let rows: Option<Vec<_>> = outer.iter().copied().map(row_of).collect();
    Given::Cells(rows.unwrap_or_else(|| vec![outer.into_iter().map(text_of).collect()]))
}
