//! Bad input gets exit 2, the place and a remedy; input as people save it gets the clean result.

use crate::support::*;

#[test]
fn a_mistake_shows_its_line_a_caret_and_a_hint() {
    let expected = "\
error: unknown key `half_lif` in [water]
 --> scene.toml:2:1
  |
2 | half_lif = 2
  | ^^^^^^^^
  |
  = help: did you mean `half_life`?

";
    assert_eq!(Folder::with("[water]\nhalf_lif = 2\n").fails("render scene.toml -o out.gif", &[]).stderr, expected);
}

#[test]
fn all_mistakes_are_found_in_one_run() {
    let folder = Folder::with(
        "fps = 'fast'\n[background]\nimage = 'gone.jpg'\n[water]\nspeed = -1\n[[drop]]\nraduis = 1\n[[stroke]]\n[[rian]]",
    );
    let found = folder.fails("check scene.toml --json", &["gone.jpg"]).json();
    let lines: Vec<_> =
        found["scenes"][0]["diagnostics"].as_array().unwrap().iter().map(|one| one["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, [1, 3, 5, 7, 8, 9]);
}

#[test]
fn each_kind_of_mistake_names_its_cause() {
    let cases = [
        ("[[drop]]\nat = [960, 540]", "\"960px\""),
        ("[[drop]]\nat = [0,5, 0,5]", "decimals take a point"),
        ("[[drop]]\nat = [0.5, -0.1]", "outside the picture"),
        ("[[drop]]\nradius = 12", "\"12px\""),
        ("[[drop]]\ntime = 9", "past the end of the scene"),
        ("[[drop]]\nend = 2", "without `every`"),
        ("[[rain]]\nstart = 3\nend = 2", "not after the start"),
        ("[[rain]]\nrate = { keys = [[1, 2], [1, 3]] }", "rising order"),
        ("[[rain]]\nrate = { keys = [[1, 2]], easy = 'in' }", "unknown key `easy`"),
        ("[[stroke]]\npath = [[2, 2], [3, 2]]", "never enters the picture"),
        ("[[oscillator]]\nfrequency = 30", "the highest frequency here is 9."),
        ("[water]\nspeed = '2'", "without quotes"),
        ("[water]\nspeed = 1,5", "decimal point"),
        ("[water]\nspeed = .5", "digit before its point"),
        ("[water]\nedges = 'reflects'", "did you mean \"reflect\"?"),
        ("[water]\nedges = 'wrap'\nhorizon = 0.5", "with a horizon"),
        ("[water]\nfps = 30", "belongs at the top"),
        ("horizon = 0.5", "belongs under [water]"),
        ("[background]\ncolour = 'red'", "did you mean `color`?"),
        ("[background]\ncolor = 'red'\npattern = 'tiles'", "together with `color`"),
        ("[background]\nimage = \"photos\\tarn.jpg\"", "\\t makes a tab"),
        ("[background]\nimage = \"photos\\lake.jpg\"", "forward slashes"),
        ("[background]\npattern = “tiles”", "curly quotes"),
        ("size = 1920x1080", "in quotes"),
        ("size = '0x10'", "at least one whole pixel"),
        ("loop = True", "lower case"),
        ("duration = 0.001", "less than one frame"),
        ("[drop]\n[drop]", "double brackets"),
    ];
    for (scene, cause) in cases {
        Folder::with(scene).fails("check scene.toml", &["--> scene.toml:", "^", "= help:", cause]);
    }
}

#[test]
fn a_mistake_in_a_flag_points_at_the_flag() {
    let folder = Folder::with("[[rain]]\n[[rain]]");
    folder.fails("check scene.toml --set water.sped=2", &["--set water.sped=2", "did you mean `speed`?"]);
    folder.fails("check scene.toml --set rain.rate=2", &["more than one [[rain]]", "rain.0.rate"]);
    folder.fails("check scene.toml --set rain.3.rate=2", &["no item `3`"]);
    folder.fails("check scene.toml --set speed", &["needs a key and a value"]);
    folder.fails("check scene.toml --fps -3", &["--fps -3", "out of range"]);
    folder.fails("render scene.toml -o f/ --frames 230..241", &["frame 240 is past the end", "0..240"]);
    folder.fails("render scene.toml -o still.png", &["--frames N"]);
    folder.fails("render scene.toml -o out.avi", &["cannot tell the format", "gif"]);
    folder.fails("render scene.toml -o -", &["--format"]);
    folder.fails("render scene.toml -o f/ --quality 9", &["lossless"]);
    folder.fails("render missing.toml -o out.gif", &["cannot read missing.toml"]);
    assert_eq!(folder.list(""), ["scene.toml"]);
}

#[test]
fn doubtful_scenes_warn_and_fail_only_when_strict() {
    let folder = Folder::with("[background]\nimage = 'b.png'\n[[drop]]\ntime = 3\nat = [0.05, 0.5]");
    folder.save("b.png", &busy(160, 90));
    folder.write("empty.toml", "");
    folder.ok("check scene.toml --strict");
    for (arguments, warning) in [
        ("scene.toml --size 90x160", "cropped away"),
        ("scene.toml --duration 2", "cut off"),
        ("emp*.toml", "nothing moves"),
    ] {
        folder.ok(&format!("check {arguments}")).ends(0, &["warning", warning]);
        folder.fails(&format!("check {arguments} --strict"), &[warning]);
        assert_eq!(folder.ok(&format!("check {arguments} --quiet")).stderr, "");
    }
}

#[test]
fn a_scene_as_people_save_it_gives_the_clean_result() {
    let clean = "size = \"64x36\"\nduration = 0.5\n[background]\nimage = \"my photos/湖 100%.png\"\nfit = \"cover\"\n[[drop]]\nat = [0.25, 0.5]\nradius = 0.1\n";
    let folder = Folder::new();
    folder.save("in/my photos/湖 100%.png", &busy(80, 50));
    let render = |bytes: Vec<u8>| {
        folder.write("in/scene.toml", bytes);
        folder.ok("render in/scene.toml -o - --format RGBA").stdout
    };
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let edits = [
        ("size", "\u{feff}size"),
        ("\n", "\r\n"),
        ("64x36", "64 × 36"),
        ("\"64x36\"", "[64, 36]"),
        ("cover", "Cover"),
        ("[[drop]]", "[drop]"),
        ("0.5\n[b", "\"500ms\"\n[b"),
        ("[0.25, 0.5]", "[\"25%\", \"25px\"]"),
        ("\"my photos/湖 100%.png\"", "'my photos\\湖 100%.png'"),
    ];
    let expected = render(clean.into());
    for variant in edits
        .map(|(from, to)| clean.replace(from, to).into_bytes())
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert!(render(variant.clone()) == expected, "{}", String::from_utf8_lossy(&variant));
    }
    folder.write("latin.toml", b"# caf\xe9\n");
    folder.fails("check latin.toml", &["latin.toml:1:6", "not UTF-8"]);
}

#[test]
fn flags_change_a_scene_as_editing_it_would_and_pixels_keep_their_meaning() {
    let folder =
        Folder::with("size = '200x100'\n[background]\ncolor = 'red'\n[[drop]]\nat = ['50px', '50px']\nradius = '5px'");
    folder.save("b.png", &busy(20, 20));
    folder.write("edited.toml", "size = '100x50'\nfps = 10\nduration = 1\nseed = 4\n[background]\npattern = 'pebbles'\n[[drop]]\nat = [0.25, 0.5]\nradius = 0.05\n[[rain]]\nrate = 20");
    let flags = "--size 100x50 --fps 10 --duration 1s --seed 4 --set background.pattern=pebbles --set rain.0.rate=20";
    assert!(
        folder.ok(&format!("render scene.toml {flags} -o - --format rgba")).stdout
            == folder.ok("render edited.toml -o - --format rgba").stdout
    );
    folder.write("deep/scene.toml", "");
    folder.ok("check deep/scene.toml --background b.png");
}

#[test]
fn each_limit_is_refused_with_the_value_and_the_limit() {
    let cases = [
        ("size = '16385x1'", "16,385 pixels a side is over the limit of 16,384"),
        ("size = '9000x8000'", "72,000,000 pixels a frame is over the limit of 70,000,000"),
        ("duration = 40000", "1,200,000 frames is over the limit of 1,000,000"),
        ("[water]\ndetail = 4000", "grid cells is over the limit of 16,000,000"),
        (
            "fps = 1\nduration = 1\nloop = true\n[water]\nhalf_life = 1000\nspeed = 20",
            "cells times steps is over the limit",
        ),
        ("duration = 60\n[[rain]]\nrate = 1e7", "600,000,000 impacts is over the limit of 100,000,000"),
        ("[[rain]]\nrate = 1e6\nradius = 1", "touched by impacts and droplets is over the limit"),
        ("[background]\nimage = 'giant.gif'", "3,600,000,000 pixels a picture is over the limit of 250,000,000"),
        (
            &format!("size = '8k'\n{}", "[[text]]\ntext = 'a'\nsize = 8\n".repeat(4)),
            "pixels in all layers is over the limit",
        ),
        (&"#".repeat(16_000_001), "16,000,001 bytes a scene file is over the limit of 16,000,000"),
    ];
    for (scene, message) in cases {
        let folder = Folder::with(scene);
        folder.write(
            "giant.gif",
            b"GIF89a\x60\xea\x60\xea\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
        );
        #[cfg(target_os = "linux")]
        folder.shell("ulimit -v 1000000; exec \"$0\" render scene.toml -o out.gif --threads 2").ends(2, &[message]);
        folder.fails("check scene.toml", &[message]);
    }
}
