//! What the grammars of scenes and plans are made of.

/// The form of a value. Ranges include both ends.
#[derive(Clone, Copy)]
pub enum Form {
    Bool,
    Whole(i128, i128),
    Number(f64, f64),
    /// A number or keyframes of one.
    Animated(f64, f64),
    /// Seconds.
    Time(f64, f64),
    /// A share of the frame's shorter side.
    Length(f64, f64),
    /// A height on the picture.
    Height,
    Place,
    /// A place or keyframes of one.
    MovingPlace,
    Places,
    Polygons,
    /// Two numbers.
    Pair,
    Colour,
    Colours,
    File,
    Choice(&'static [&'static str]),
    Size,
    Rate,
    /// A length or keyframes of one.
    AnimatedLength(f64, f64),
    AnimatedColour,
    Text,
    /// The size of a file.
    Bytes,
    /// Any keys.
    Table,
    /// One value, or a list of them.
    Many(&'static Form),
    /// A whole number up to this, or a list of tables.
    CountOrTables(i128, &'static Section),
}

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub about: &'static str,
}

pub struct Section {
    /// Empty for the top of the file.
    pub name: &'static str,
    /// Whether it is written `[[name]]` and may stand many times.
    pub repeated: bool,
    pub keys: &'static [Key],
    /// The tables under it.
    pub children: &'static [Section],
}

pub const fn key(name: &'static str, form: Form, about: &'static str) -> Key {
    Key { name, form, about }
}

impl Section {
    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&'static Section> {
        self.children.iter().find(|child| child.name == name)
    }

    /// As it is written in a file.
    pub fn heading(&self) -> String {
        if self.repeated { format!("[[{}]]", self.name) } else { format!("[{}]", self.name) }
    }
}
