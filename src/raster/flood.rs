//! A still lake, painted below a line, that mirrors what is above it.

use super::canvas::{Canvas, Plane};
use super::colour::Colour;
use crate::math::{Mix, smoothstep};

/// The water's own colour, which shows more the more steeply it is seen.
const DEEP: Colour = Colour::hex(0x101826);
/// Rows are averaged over this share of their distance from the shore, as on real water.
const SMEAR: f64 = 0.012;

/// Floods the rows from `shore` down, as far as `water` covers them, with the rows from `top` to it.
pub fn paint(canvas: &mut Canvas, top: usize, shore: usize, water: &Plane<u8>) {
    let (size, above) = (canvas.size, shore.saturating_sub(top));
    if above == 0 {
        return;
    }
    let land = Canvas { size, pixels: canvas.pixels[..shore * size.width].to_vec() };
    let depth = (size.height - shore) as f64;
    // A lake deeper than the picture above it is high stretches the reflection to fill it.
    let stretch = (above as f64 / depth).min(1.0);
    canvas.repaint(|y, row| {
        let Some(below) = y.checked_sub(shore).map(|rows| rows as f64) else { return };
        let near = below / depth;
        let mirror = 0.94 - 0.36 * near - 0.2 * (1.0 - smoothstep(0.0, 0.02, near));
        let taps = [-1.0, -0.35, 0.35, 1.0].map(|side| {
            let height = (below * stretch * (1.0 + side * SMEAR)).min(above as f64 - 1.0);
            let low = height as usize;
            (land.row(shore - 1 - low), land.row(shore - 1 - (low + 1).min(above - 1)), height - low as f64)
        });
        for (x, pixel) in row.iter_mut().enumerate().filter(|(x, _)| water.at(*x, y) > 0) {
            let read = |row: &[u32]| Colour::of(row[x]).premultiplied();
            let sum =
                taps.iter().fold(Colour::default(), |sum, &(low, high, share)| sum + read(low).mix(read(high), share));
            let lake = DEEP.mix(sum * 0.25, mirror);
            *pixel = Colour::of(*pixel).premultiplied().mix(lake, f64::from(water.at(x, y)) / 255.0).straight().pixel();
        }
    });
}
