//! millpond as its users meet it: through the command and the library. One binary, to link once.

mod classic;
mod errors;
mod files;
mod gif;
mod lakes;
mod light;
mod loops;
mod pictures;
mod sameness;
mod starting;
mod support;
mod video;
mod water;
