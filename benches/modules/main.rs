//! What the four modules add to a frame with 16 clients: `cargo bench --bench modules`.
//!
//! One game runs on four servers that differ only in their use of the modules. They take turns, and
//! each is given its quickest turn, so a busy machine slows none of them more than another.

use anyhow::{Result, anyhow};
use glam::Vec3;
use pegasus_bsp::Sketch;
use pegasus_modules::{Module, Modules};
use pegasus_server::{Action, Extensions, Files, Level, Options, Server};
use pegasus_vm::{Entity, Program};
use std::sync::Arc;
use std::time::Instant;

const CLIENTS: u32 = 16;
const TURNS: u32 = 100;
/// 10 s of game time, so that every turn holds its share of everything periodic.
const FRAMES: u32 = 720;

const SOURCE: &str = concat!(
    include_str!("../../qc/defs.qc"),
    include_str!("../../qc/status_bar.qc"),
    include_str!("../../qc/loot.qc"),
    include_str!("../../qc/doors.qc"),
    include_str!("../../qc/player_list.qc"),
    include_str!("game.qc"),
);

fn server(extensions: Extensions, modules: u32) -> Result<Server> {
    let compiled = pegasus_qcc::compile_text(SOURCE, &Default::default());
    let compiled = compiled.into_result().map_err(|errors| anyhow!(errors))?;
    let program = Program::new(compiled.progs.verify()?, compiled.source_map);
    let map = Sketch::new().room(Vec3::new(-1024.0, -512.0, 0.0), Vec3::splat(1024.0)).build()?;
    let mut options = Options::default();
    options.clients = CLIENTS;
    options.cvars.push(("modules".into(), modules.to_string()));
    let mut files = Files::default();
    files.add_embedded("loot.csv", include_bytes!("../../qc/demo/loot.csv"));
    options.files = Arc::new(files);
    let mut server = Server::new(program, Level::new("room", map), options, extensions)?;
    server.start()?;
    let join = |slot| (Entity(slot), Action::Join(format!("Player {slot}").into()));
    server.frame(&(1..=CLIENTS).map(join).collect::<Vec<_>>())?;
    Ok(server)
}

fn main() -> Result<()> {
    let installed = || Extensions::default().with(Modules::default());
    let mut games = [
        ("not installed", server(Extensions::default(), 0)?, f64::MAX),
        ("installed, never called", server(installed(), 0)?, f64::MAX),
        ("all four", server(installed(), 1)?, f64::MAX),
        ("all four and player ID", server(installed(), 2)?, f64::MAX),
    ];
    for _ in 0..TURNS {
        for (_, server, best) in &mut games {
            let started = Instant::now();
            (0..FRAMES).try_for_each(|_| server.frame(&[]))?;
            *best = best.min(started.elapsed().as_secs_f64() * 1e6 / f64::from(FRAMES));
        }
    }
    let bare = games[0].2;
    for (name, _, best) in &games {
        println!("{name:24} {best:6.2} µs a frame, {:+.2} µs, {:.2}x", best - bare, best / bare);
    }
    for module in Module::ALL {
        let messages = games[2].1.extension::<Modules>().traffic(module).messages;
        let seconds = f64::from(TURNS * FRAMES) / 72.0;
        println!("{:24} {:6.1} messages a second", module.name(), messages as f64 / seconds);
    }
    Ok(())
}
