//! What users stored with each release still opens. The folders in `tests/released` are never rewritten.

use crate::support::*;

fn copy_of(release: &str) -> Folder {
    let (folder, root) = (Folder::new(), repository("tests/released").join(release));
    for file in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        folder.write(file.path().strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn the_scenes_plan_and_goldens_of_0_1_0_open() {
    let folder = copy_of("0.1.0");
    folder.ok("batch plan.toml").ends(0, &["4 rendered"]);
    folder.ok("golden check pond.toml");
    folder.ok("golden check . --tolerance 1");
    Run::of(&mut folder.command("golden check rain.toml"))
        .ends(1, &["version changed from 0.1.0", "golden update rain.toml"]);
    folder.ok("golden update .");
    folder.ok("golden check .");
}

#[test]
fn the_scenes_plan_and_goldens_of_0_2_0_open() {
    let folder = copy_of("0.2.0");
    folder.ok("batch plan.toml").ends(0, &["4 rendered"]);
    folder.ok("golden check .");
}
