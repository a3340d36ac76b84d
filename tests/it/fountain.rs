//! The fountain, against the closed form of a throw.

use image::{Rgba, RgbaImage};
use millpond::Pass;

use crate::support::*;

/// White droplets on black water that shows nothing of its waves.
fn thin_jet(water: &str, keys: &str) -> String {
    let start = "size = '400x400'\n[background]\ncolor = 'black'\n[light]\nsky = 0\nglint = 0";
    format!(
        "{start}\n[water]\n{water}\n[[fountain]]\nspeed = 1\ngravity = 2\nspread = 0\nspeed_variance = 0\nsize = 0.004\nstreak = 0\n{keys}"
    )
}

/// The left, top, right and bottom of what is lit.
fn bounds(picture: &RgbaImage) -> [f64; 4] {
    let lit = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] > 100)
        .map(|(x, y, _)| (f64::from(x) + 0.5, f64::from(y) + 0.5));
    lit.fold([1e9, 1e9, 0.0, 0.0], |[left, top, right, bottom], (x, y)| {
        [x.min(left), y.min(top), x.max(right), y.max(bottom)]
    })
}

#[test]
fn height_and_range_are_those_of_a_throw() {
    for (elevation, wind) in [(90.0f64, 0.0), (60.0, 0.0), (30.0, 0.0), (60.0, 0.3)] {
        let (sin, cos) = libm::sincos(elevation.to_radians());
        let (height, range) = (sin * sin / 4.0, sin * cos + wind * sin * sin / 2.0);
        let [_, top, right, _] = bounds(
            &film(&thin_jet("horizon = 0.3", &format!("at = [0.2, 0.8]\nelevation = {elevation}\nwind = [{wind}, 0]")))
                .frame(45),
        );
        assert!(
            (320.0 - top - 400.0 * height).abs() < 2.0 && (right - 80.0 - 400.0 * range).abs() < 2.0,
            "at {elevation}: {top}, {right}"
        );
    }
}

#[test]
fn a_droplet_makes_its_ripple_where_and_when_it_lands_but_not_on_land_or_after_its_life() {
    let jet = "at = [0.2, 0.7]\nelevation = 45\nangle = 45";
    let mut film = Film::new(&thin_jet("", jet), Pass::Height);
    // It flies for 0.707 s, and half a frame along the diagonal.
    assert_eq!(film.heights(21).rms(), 0.0);
    let [x, y, ..] = film.heights(22).spread();
    assert!((x - 80.0 - 141.4).abs() < 1.0 && (y - 280.0 + 141.4).abs() < 1.0, "{x}, {y}");
    assert_eq!(heights(&thin_jet("land = [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]", jet), 60).rms(), 0.0);
    assert_eq!(heights(&thin_jet("", &format!("{jet}\nlife = 0.5")), 60).rms(), 0.0);
    assert!(heights(&thin_jet("", &format!("{jet}\nlife = 0.5\nlife_variance = 0.3")), 60).rms() > 0.0);
}

#[test]
fn jets_spread_and_stop_as_asked() {
    let lit = |keys: &str, frame| {
        bounds(
            &film(&thin_jet("", &format!("elevation = 45\n{keys}")).replace("speed = 1", "speed = 0.8")).frame(frame),
        )
        .map(|edge| (edge / 16.0).round() * 16.0)
    };
    assert_eq!(lit("jets = 4", 30), [64.0, 64.0, 336.0, 336.0]);
    assert_eq!(lit("jets = [{ angle = 0 }, { angle = 90 }]", 30), [192.0, 64.0, 336.0, 208.0]);
    assert!(lit("jets = [{ spread = 20 }]", 30)[1] < 170.0);
    assert!(lit("end = 0.5", 30)[2] > 0.0 && lit("end = 0.5", 36)[2] == 0.0 && lit("start = 1", 29)[2] == 0.0);
}

#[test]
fn droplets_change_over_their_life_are_streaked_and_may_have_a_texture() {
    let folder = Folder::new();
    folder.save("t.png", &RgbaImage::from_pixel(4, 4, Rgba([0, 255, 0, 255])));
    let frame = |keys: &str, streak: &str| {
        folder.write(
            "scene.toml",
            thin_jet("", &format!("at = [0.1, 0.5]\nelevation = 45\n{keys}")).replace("streak = 0", streak),
        );
        folder.film("scene.toml", Pass::Color).frame(30)
    };
    let coloured = frame("color = { keys = [[0.3, 'red'], [0.6, 'blue']] }", "");
    assert!(
        largest_difference(&coloured[(60, 200)].0, &[255, 0, 0, 255]) <= 2
            && coloured[(220, 200)][2] > 240
            && coloured[(220, 200)][0] == 0,
        "{:?}",
        coloured[(220, 200)]
    );
    assert_eq!(frame("opacity = { keys = [[0.3, 1], [0.6, 0]] }", "")[(220, 200)].0, [0, 0, 0, 255]);
    assert!(matches!(frame("texture = 't.png'", "")[(60, 200)].0, [0, 240..=255, 0, 255]));
    let covered = |streak| frame("rate = 10", streak).pixels().filter(|pixel| pixel[0] > 0).count();
    assert!(covered("streak = 0.04") > 2 * covered("streak = 0"));
}

#[test]
fn spray_in_flight_wraps_round_a_loop() {
    let keys = "jets = 3\nrate = 300\nrate_variance = 100\n[water]\nhalf_life = 0.2";
    let mut looped = film(&format!("size = '200x200'\nduration = 0.5\nloop = true\n[[fountain]]\n{keys}"));
    assert_seamless(&(0..15).map(|frame| looped.frame(frame)).collect::<Vec<_>>());
}

#[test]
fn too_many_droplets_are_refused() {
    Folder::with("[[fountain]]\nrate = 1e7")
        .fails("check scene.toml", &["droplets in the air is over the limit of 2,000,000"]);
}
