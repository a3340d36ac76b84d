//! The classic pond, against a plain reading of its description.

use image::RgbaImage;
use millpond::Pass;

use crate::support::*;

const H: usize = 47;
/// Time, x, y, radius and strength.
const DROPS: [[f64; 5]; 5] = [
    [0.0, 0.5, 0.5, 0.1, 1.0],
    [0.05, 0.01, 0.02, 0.2, -3.3],
    [0.21, 0.99, 0.7, 0.06, 100.0],
    [0.25, 0.3, 0.3, 0.001, 7.0],
    [0.5, 1.0, 1.0, 0.3, 1.0],
];

fn reference<const W: usize>(background: &RgbaImage, damping: i32, divisor: i32, frames: usize) -> Vec<RgbaImage> {
    let store = |value: i32| value.clamp(-32768, 32767);
    let (mut current, mut previous) = ([[0; W]; H], [[0; W]; H]);
    let interior = || (1..H - 1).flat_map(|y| (1..W - 1).map(move |x| (x, y)));
    let frame = |k: usize| {
        for [_, at_x, at_y, radius, strength] in DROPS.into_iter().filter(|drop| (drop[0] * 30.0).round() == k as f64) {
            let r = (radius * H as f64).round() as i32;
            for (x, y) in interior() {
                let (i, j) = (x as i32 - (at_x * W as f64) as i32, y as i32 - (at_y * H as f64) as i32);
                let rise = if i * i + j * j <= r * r { (512.0 * strength).round() as i32 } else { 0 };
                (current[y][x], previous[y][x]) = (store(current[y][x] + rise), store(previous[y][x] + rise));
            }
        }
        for (x, y) in interior() {
            let sum = current[y - 1][x] + current[y + 1][x] + current[y][x - 1] + current[y][x + 1];
            previous[y][x] = store((sum / 2 - previous[y][x]) * damping / 256);
        }
        std::mem::swap(&mut current, &mut previous);
        let mut picture = background.clone();
        for (x, y) in interior() {
            let from_x = (x as i32 + (current[y][x + 1] - current[y][x - 1]) / divisor).rem_euclid(W as i32);
            let from_y = (y as i32 + (current[y + 1][x] - current[y - 1][x]) / divisor).rem_euclid(H as i32);
            picture[(x as u32, y as u32)] = background[(from_x as u32, from_y as u32)];
        }
        picture
    };
    (0..frames).map(frame).collect()
}

#[test]
fn every_pixel_is_as_described() {
    compare::<101>();
}

/// Beyond 2,048 pixels the pond keeps coarser track of where it is calm.
#[test]
fn every_pixel_of_a_wide_pond_is_as_described() {
    compare::<2150>();
}

fn compare<const W: usize>() {
    let drops: String = DROPS
        .iter()
        .map(|[t, x, y, r, s]| format!("[[drop]]\ntime = {t}\nat = [{x}, {y}]\nradius = {r}\nstrength = {s}\n"))
        .collect();
    for (keys, damping, divisor) in
        [("", 240, 32), ("damping = 255\ndivisor = 3", 255, 3), ("divisor = 40000", 240, 40_000)]
    {
        let folder = Folder::with(&format!(
            "size = [{W}, {H}]\n[background]\nimage = 'b.png'\n[water]\nmodel = 'classic'\n{keys}\n{drops}"
        ));
        folder.save("b.png", &busy(W as u32, H as u32));
        let mut film = folder.film("scene.toml", Pass::Color);
        for (k, expected) in reference::<W>(&busy(W as u32, H as u32), damping, divisor, 60).into_iter().enumerate() {
            assert!(film.frame(k) == expected, "frame {k} with {keys:?}");
        }
    }
}

#[test]
fn a_stroke_leaves_a_row_of_discs() {
    let scene = "size = '200x100'\n[water]\nmodel = 'classic'\n[[stroke]]\npath = [[0.1, 0.5], [0.9, 0.5]]\nend = 0.2\nradius = 0.03";
    let [_, y, across, down] = heights(scene, 6).spread();
    assert!((y - 50.5).abs() < 1.0 && across > 8.0 * down, "{y} {across} {down}");
}

#[test]
fn each_model_refuses_the_keys_of_the_other() {
    let classic = Folder::with("[water]\nmodel = 'classic'\nhalf_life = 1\nhorizon = 0.5\n[light]\nsky = 0\n[[wind]]");
    classic.fails(
        "check scene.toml",
        &["`half_life` cannot be used with the classic pond", "`horizon`", "`light`", "`wind`"],
    );
    Folder::with("[water]\ndamping = 200")
        .fails("check scene.toml", &["`damping` cannot be used with the capillary water"]);
}
