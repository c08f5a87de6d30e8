//! Enums whose variants have the same name in options, in JSON and in messages.

/// Declares an enum with one name per variant for serde, clap and `name()`. Docs become CLI help.
/// A second name after `|` is also read, but never written.
macro_rules! named_enum {
    ($(#[$about:meta])* pub enum $enum:ident {
        $($(#[$meaning:meta])* $variant:ident = $name:literal $(| $alias:literal)?,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        pub enum $enum {$(
            $(#[$meaning])*
            #[serde(rename = $name $(, alias = $alias)?)]
            #[cfg_attr(feature = "cli", value(name = $name $(, alias = $alias)?))]
            $variant,
        )*}

        impl $enum {
            /// Every variant, in order.
            pub const ALL: [$enum; [$($name),*].len()] = [$($enum::$variant),*];

            /// The variant's name in options and answers.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}
pub(crate) use named_enum;
