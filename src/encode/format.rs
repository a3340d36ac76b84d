//! The output formats, and what each can hold.

use clap::ValueEnum;

/// A kind of output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// PNG frames, or one still
    Png,
    /// Animated GIF
    Gif,
    /// Bare frames, four bytes a pixel with straight alpha
    Rgba,
    /// Bare frames, three bytes a pixel
    #[value(alias = "rgb")]
    Rgb24,
}

impl Format {
    /// The name that `--format` takes, which is also its extension.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::from_str(name, true).ok()
    }

    pub(crate) fn all_names() -> String {
        Self::value_variants().iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }

    /// Browsers play a GIF frame of under 20 ms for 100 ms.
    pub(crate) fn highest_rate(self) -> Option<u64> {
        (self == Self::Gif).then_some(50)
    }

    pub(crate) fn is_lossy(self) -> bool {
        self == Self::Gif
    }
}
