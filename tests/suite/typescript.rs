//! The npm package's `protocol.ts` is written by hand. These tests compare its field names and its
//! unions of strings with the Rust types that they describe.

use std::{collections::BTreeSet, fs, path::Path};

use serde::{
    Deserializer,
    de::{DeserializeOwned, Error, Visitor, value},
    forward_to_deserialize_any,
};
use taquin::{
    Algorithm, Heuristic, Metric, Notation, Options,
    api::{Reason, StageKind},
    protocol::{Answer, Status, WrittenDetour, WrittenStage},
    text::ErrorCode,
};

/// The fields of [`Answer`] that the package never sends: it has no files, pipes or GPU.
const FIELDS_NOT_IN_PACKAGE: [&str; 2] = ["line", "device"];
/// The error codes that only the daemon, or a solver with a GPU, sends.
const CODES_NOT_IN_PACKAGE: [&str; 3] = ["busy", "stopping", "device"];
/// The answers that the package makes without an [`Answer`], with fields of their own.
const PACKAGE_ONLY_ANSWERS: [&str; 2] = ["Compared", "Traced"];

type Names<'a> = BTreeSet<&'a str>;

#[test]
fn the_answers_have_the_fields_of_the_rust_answer() {
    let Some(source) = Source::read() else { return };
    let answers = source.answers().filter(|name| !PACKAGE_ONLY_ANSWERS.contains(name));
    let fields = answers.flat_map(|name| source.field_names(name)).collect();
    assert_same("the answers", fields, without(json_fields::<Answer>(), &FIELDS_NOT_IN_PACKAGE));
    assert_same("Detour", source.field_names("Detour"), json_fields::<WrittenDetour>());
    assert_same("Stage", source.field_names("Stage"), json_fields::<WrittenStage>());
}

#[test]
fn the_requests_take_every_rust_option() {
    let Some(source) = Source::read() else { return };
    let missing = &json_fields::<Options>() - &source.field_names("Conventions");
    assert!(missing.is_empty(), "Conventions in protocol.ts lacks {missing:?}");
}

#[test]
fn the_unions_have_the_names_of_the_rust_enums() {
    let Some(source) = Source::read() else { return };
    let statuses = source.answers().flat_map(|name| strings(source.status(name).unwrap()));
    assert_same("status", statuses.collect(), Status::ALL.map(Status::name).into());
    let codes = without(ErrorCode::ALL.map(ErrorCode::name).into(), &CODES_NOT_IN_PACKAGE);
    for (union, names) in [
        ("Algorithm", Algorithm::ALL.map(Algorithm::name).into()),
        ("ErrorCode", codes),
        ("Heuristic", Heuristic::ALL.map(Heuristic::name).into()),
        ("Metric", Metric::ALL.map(Metric::name).into()),
        ("Notation", Notation::ALL.map(Notation::name).into()),
        ("Reason", Reason::ALL.map(Reason::name).into()),
        ("StageKind", StageKind::ALL.map(StageKind::name).into()),
    ] {
        assert_same(union, source.union(union), names);
    }
}

#[track_caller]
fn assert_same(subject: &str, typescript: Names, rust: Names) {
    let missing = &rust - &typescript;
    let extra = &typescript - &rust;
    assert!(typescript == rust, "{subject} in protocol.ts: missing {missing:?}, extra {extra:?}");
}

/// Removes `exceptions` from `names`, and fails if an exception is not among the names.
fn without<'a>(mut names: Names<'a>, exceptions: &[&'a str]) -> Names<'a> {
    for exception in exceptions {
        assert!(names.remove(exception), "Rust has no {exception:?} to make an exception of");
    }
    names
}

/// The text of `protocol.ts` without its comments. The methods rely on Prettier's layout.
struct Source(String);

impl Source {
    /// Reads `protocol.ts`. Returns `None` in the published crate, which has no bindings.
    fn read() -> Option<Source> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        // `cargo package` adds this file.
        if root.join("Cargo.toml.orig").exists() {
            return None;
        }
        let text = fs::read_to_string(root.join("bindings/web/package/protocol.ts")).unwrap();
        let is_code = |line: &&str| !line.trim_start().starts_with(['/', '*']);
        Some(Source(text.lines().filter(is_code).collect::<Vec<_>>().join("\n")))
    }

    /// The strings of the union type called `name`.
    fn union(&self, name: &str) -> Names<'_> {
        let found = self.0.split_once(&format!("export type {name} ="));
        let (_, rest) = found.unwrap_or_else(|| panic!("protocol.ts has no type {name}"));
        strings(rest.split_once(';').unwrap().0).collect()
    }

    /// The name of every interface.
    fn interfaces(&self) -> impl Iterator<Item = &str> {
        self.0.split("export interface ").skip(1).filter_map(|it| it.split_whitespace().next())
    }

    /// The names of the interfaces that are answers, which are the ones that have a `status`.
    fn answers(&self) -> impl Iterator<Item = &str> {
        self.interfaces().filter(|name| self.status(name).is_some())
    }

    /// An interface's `extends` clause, and the name and type of each field that it declares itself.
    fn interface(&self, name: &str) -> (&str, impl Iterator<Item = (&str, &str)> + use<'_>) {
        let found = self.0.split_once(&format!("export interface {name} "));
        let (_, rest) = found.unwrap_or_else(|| panic!("protocol.ts has no interface {name}"));
        let (extends, rest) = rest.split_once('{').unwrap();
        let fields = rest.split_once("\n}").unwrap().0.split(';');
        let fields = fields.filter_map(|field| field.split_once(':'));
        (extends, fields.map(|(name, kind)| (name.trim().trim_end_matches('?'), kind)))
    }

    /// The type of an interface's own `status` field, if it declares one.
    fn status(&self, interface: &str) -> Option<&str> {
        self.interface(interface).1.find(|&(name, _)| name == "status").map(|(_, kind)| kind)
    }

    /// The names of an interface's fields, with those of every interface that it extends.
    fn field_names(&self, interface: &str) -> Names<'_> {
        let (extends, fields) = self.interface(interface);
        let words = extends.split(|c: char| !c.is_alphanumeric());
        let bases = words.filter(|&word| self.interfaces().any(|name| name == word));
        fields.map(|(name, _)| name).chain(bases.flat_map(|base| self.field_names(base))).collect()
    }
}

/// The contents of each string literal in a TypeScript type.
fn strings(kind: &str) -> impl Iterator<Item = &str> {
    kind.split('"').skip(1).step_by(2)
}

/// The names that the fields of the struct `T` have in JSON.
fn json_fields<T: DeserializeOwned>() -> Names<'static> {
    let mut names = Names::new();
    let _ = T::deserialize(FieldRecorder(&mut names));
    assert!(!names.is_empty(), "{} is not deserialized as a struct", std::any::type_name::<T>());
    names
}

/// A deserializer that records the field names that a struct asks for, and then fails.
struct FieldRecorder<'a>(&'a mut Names<'static>);

impl<'de> Deserializer<'de> for FieldRecorder<'_> {
    type Error = value::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.0.extend(fields);
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Error::custom("only field names are recorded"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
