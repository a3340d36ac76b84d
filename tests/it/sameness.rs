//! The same bytes on every run, at every thread count and SIMD level, and in any range of frames.

use crate::support::*;

const SCENES: [&str; 5] = [
    "loop = true\n[water]\nhalf_life = 0.1\n[[fountain]]\n[[fountain]]\nplane = 'under'\nblend = 'add'\nat = [0.98, 0.1]\n[[blocks]]\nrotation = 9\n[[text]]\ntext = 'Hi'",
    "[[rain]]\n[[stroke]]\npath = [[0, 0], [1, 1]]\n[light]\nfringe = 1",
    "loop = true\n[background]\npattern = 'dusk'\n[water]\nhalf_life = 0.2\nland = [[0.2, 0.7], [0.4, 0.6], [0.3, 0.9]]\n[[rain]]\n[[wind]]",
    "fps = 29.97\n[background]\ngradient = ['navy', 'transparent']\n[water]\nedges = 'wrap'\n[[rain]]\n[[oscillator]]",
    "loop = true\n[water]\nmodel = 'classic'\n[[rain]]\nrate = 30",
];

fn folders() -> impl Iterator<Item = Folder> {
    SCENES.into_iter().map(|scene| Folder::with(&format!("size = '710x400'\nduration = 0.5\n{scene}")))
}

#[test]
fn threads_change_no_byte() {
    for folder in folders() {
        for format in ["png", "gif", "gif --quality 40", "mp4"] {
            let render =
                |threads| folder.ok(&format!("render scene.toml -o - --format {format} --threads {threads}")).stdout;
            let one = render(1);
            assert!([2, 3, 16].into_iter().all(|threads| render(threads) == one), "{format}");
        }
    }
}

#[test]
fn the_simd_level_changes_no_byte() {
    for folder in folders() {
        let refusal =
            Run::of(folder.command("check scene.toml").env("MILLPOND_SIMD", "?")).ends(2, &["baseline"]).stderr;
        for format in ["png", "gif", "y4m"] {
            let line = format!("render scene.toml -o - --format {format} --frames 10..");
            let best = folder.ok(&line).stdout;
            for level in refusal.split("one of ").nth(1).unwrap().trim().split(", ") {
                assert!(
                    Run::of(folder.command(&line).env("MILLPOND_SIMD", level)).ends(0, &[]).stdout == best,
                    "{format} at {level}"
                );
            }
        }
    }
}

#[test]
fn ranges_of_frames_join_up_to_the_whole() {
    for folder in folders() {
        let render =
            |frames: &str| folder.ok(&format!("render scene.toml -o - --format rgba --frames {frames}")).stdout;
        assert!([render("..4"), render("4"), render("5..15")].concat() == render(".."));
    }
}

#[test]
fn the_library_gives_frames_in_any_order() {
    let mut film = film("size = '96x54'\n[[rain]]");
    let [first, later, again] = [20, 50, 20].map(|frame| film.frame(frame));
    assert!(first == again && first != later);
}
