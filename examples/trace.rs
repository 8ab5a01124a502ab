//! Drops a player's box at a map's start, and asks how far it can walk along each axis.
//!
//! `cargo run --example trace -- e1m1.bsp`, or a `.map`.

use glam::Vec3;
use pegasus_bsp::{Geometry, HullSize, Map, Sweep, parse_entities};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a .bsp or .map file")?;
    let load = if path.to_lowercase().ends_with(".map") { Map::from_source } else { Map::from_bsp };
    let map = load(&std::fs::read(&path)?)?;

    let entities = parse_entities(map.entities())?;
    let player = entities.iter().find(|it| it.get("classname") == Some(b"info_player_start"));
    let start = player.ok_or("the map has no info_player_start")?.origin();

    let size = HullSize::Player.bounds();
    let fall = Sweep::new(start, start - Vec3::Z * 256.0, size);
    let standing = map.world().trace(Vec3::ZERO, &fall).end;
    println!("the player stands at {standing}");

    let solids = map.solids(Geometry::Leaves)?;
    for direction in [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y] {
        let walk = Sweep::new(standing, standing + direction * 4096.0, size);
        let engine = map.world().trace(Vec3::ZERO, &walk).end.distance(standing);
        let exact = solids.trace(0, Vec3::ZERO, &walk).end.distance(standing);
        println!("towards {direction}: {engine:.2} units in the engine, {exact:.2} exactly");
    }
    Ok(())
}
