//! What we compile runs on another engine.

use crate::{Scratch, shared};

/// DarkPlaces listens on every address unless told otherwise, hence the namespace and the cvars.
pub(crate) const DARKPLACES: &str = "-n /usr/games/darkplaces-server -basedir . -nohome \
    +sv_public 0 +net_address 127.0.0.1 +developer 1";

#[test]
#[ignore = "needs ../shared and Debian's darkplaces-server"]
fn darkplaces_gets_our_checksums_from_our_kernels() {
    let scratch = Scratch::new();
    scratch.write("id1/maps/dm4.bsp", std::fs::read(shared("maps/dm4.bsp")).unwrap());
    scratch.ok("build shared/conformance/mods/kernels -o id1/progs.dat");
    let checksum = |text: &str| {
        let after = text.split_once("= checksum").expect(text).1;
        after.lines().find_map(|line| line.trim().parse::<u32>().ok()).expect(text)
    };
    for kernel in 1..=6 {
        let ours = scratch
            .ok(&format!("run id1 --map dm4 --frames 0 --set temp1={kernel} --set saved1=3"));
        let theirs = scratch
            .execute("unshare", &format!("{DARKPLACES} +temp1 {kernel} +saved1 3 +map dm4 +quit"));
        assert_eq!(
            checksum(&(theirs.stdout + &theirs.stderr)),
            checksum(&ours.stdout),
            "kernel {kernel}"
        );
    }
}
