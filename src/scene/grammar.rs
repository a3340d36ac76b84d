//! Every key of a scene, with the form and the range of its value. The reader takes its ranges and
//! its suggestions from here, and a test holds the scene reference to it.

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

pub const EASES: &[&str] = &["linear", "smooth", "in", "out", "step"];
/// About three years, which is a million frames at the lowest rate.
pub const LONGEST: f64 = 1e8;

use Form::*;

const START: Key = key("start", Time(0.0, LONGEST), "When it begins");
const END: Key = key("end", Time(0.0, LONGEST), "When it stops");
const RADIUS: Key = key("radius", Length(0.0, 2.0), "Its size, as a share of the frame's shorter side");
const STRENGTH: Key = key("strength", Animated(-1000.0, 1000.0), "How hard it hits; 1 is normal");
const ANGLE: Form = Animated(-1e6, 1e6);
const AMOUNT: Form = Animated(0.0, 10.0);

pub const TOP: Section = Section {
    name: "",
    repeated: false,
    children: SECTIONS,
    keys: &[
        key("size", Size, "The frame, such as \"1920x1080\" or \"1080p\""),
        key("fps", Rate, "Frames a second, such as 30 or \"30000/1001\""),
        key("duration", Time(0.0, LONGEST), "The length, in seconds or such as \"500ms\""),
        key("loop", Bool, "Whether the last frame leads into the first without a seam"),
        key("seed", Whole(0, u64::MAX as i128), "Picks the rain and the wind"),
    ],
};

pub const SECTIONS: &[Section] = &[
    Section {
        name: "background",
        repeated: false,
        children: &[],
        keys: &[
            key("image", File, "A picture: PNG, JPEG, WebP, TIFF, BMP or GIF"),
            key("color", Colour, "One colour, or \"transparent\""),
            key("gradient", Colours, "Two or more colours, evenly spaced"),
            key("pattern", Choice(&["tiles", "pebbles", "dusk"]), "A built-in picture"),
            key("angle", Number(-360.0, 360.0), "Where a gradient runs to, in degrees anticlockwise from the right"),
            key("fit", Choice(&["cover", "contain", "stretch", "tile"]), "How the picture meets the frame"),
            key("focus", Place, "The place on the picture that the crop centres on"),
            key("matte", Colour, "Behind transparency in formats without alpha, and beside a contained picture"),
        ],
    },
    Section {
        name: "water",
        repeated: false,
        children: &[],
        keys: &[
            key("model", Choice(&["capillary", "classic"]), "Real ripples, or the integer pond of 1990s demos"),
            key("speed", Number(0.01, 20.0), "How fast waves travel; 1 is normal"),
            key("half_life", Time(0.02, 1000.0), "The time in which waves fall to half height"),
            key("edges", Choice(&["open", "reflect", "wrap"]), "What waves do at the frame's edge"),
            key("detail", Whole(16, 4000), "Cells across the frame's shorter side"),
            key("horizon", Height, "The water lies below this line and is seen in perspective"),
            key("pitch", Number(5.0, 85.0), "Degrees by which the camera looks down at the nearest water"),
            key("flood", Bool, "Paint a lake below the horizon that reflects the picture above it"),
            key("mask", File, "A picture that is white over water and black or clear over land"),
            key("mask_invert", Bool, "Swap the mask's water and land"),
            key("land", Polygons, "Polygons of land"),
            key("damping", Whole(0, 255), "Classic pond: what is left of 256 after each frame"),
            key("divisor", Whole(1, 65_535), "Classic pond: the height difference that moves a pixel by one"),
        ],
    },
    Section {
        name: "light",
        repeated: false,
        children: &[],
        keys: &[
            key("refraction", AMOUNT, "How far waves displace the picture"),
            key("caustics", AMOUNT, "Light gathered under crests"),
            key("sky", AMOUNT, "The sky's reflection on slopes"),
            key("glint", AMOUNT, "The sun's sparkle"),
            key("fringe", Animated(0.0, 5.0), "Colour dispersion"),
            key("angle", ANGLE, "Where the light comes from, in degrees anticlockwise from the right"),
            key("sky_color", Colour, "The colour of the reflected sky"),
        ],
    },
    Section {
        name: "drop",
        repeated: true,
        children: &[],
        keys: &[
            key("time", Time(0.0, LONGEST), "When it lands"),
            key("at", MovingPlace, "Where it lands"),
            RADIUS,
            STRENGTH,
            key("every", Time(1e-4, LONGEST), "The time between drips, which makes it a tap"),
            key("start", Time(0.0, LONGEST), "When a tap begins; the same as `time`"),
            key("end", Time(0.0, LONGEST), "When a tap stops"),
        ],
    },
    Section {
        name: "rain",
        repeated: true,
        children: &[],
        keys: &[
            key("rate", Animated(0.0, 1e7), "Drops a second, if the whole frame were water"),
            RADIUS,
            STRENGTH,
            START,
            END,
        ],
    },
    Section {
        name: "stroke",
        repeated: true,
        children: &[],
        keys: &[
            key("path", Places, "Two or more places that it passes through"),
            RADIUS,
            STRENGTH,
            key("ease", Choice(EASES), "How it gathers and loses speed"),
            START,
            END,
        ],
    },
    Section {
        name: "oscillator",
        repeated: true,
        children: &[],
        keys: &[
            key("at", MovingPlace, "Where it bobs"),
            key("frequency", Number(0.001, 1e4), "Rings a second"),
            key("phase", Number(-360.0, 360.0), "Its lead in its cycle, in degrees"),
            RADIUS,
            STRENGTH,
            START,
            END,
        ],
    },
    Section {
        name: "wind",
        repeated: true,
        children: &[],
        keys: &[
            key("strength", Animated(0.0, 100.0), "How hard it blows; 1 is a breeze"),
            key("angle", ANGLE, "Where it blows to, in degrees anticlockwise from the right"),
            START,
            END,
        ],
    },
];

/// The keys of `[background]` that give way when the command line sets `paint`.
pub fn replaced_by(paint: &str) -> Option<&'static [&'static str]> {
    Some(match paint {
        "image" => &["color", "gradient", "pattern", "angle"],
        "color" => &["image", "gradient", "pattern", "angle", "fit", "focus"],
        "gradient" => &["image", "color", "pattern", "fit", "focus"],
        "pattern" => &["image", "color", "gradient", "angle", "fit", "focus"],
        _ => return None,
    })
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
