//! The server, on levels and mods of a few lines each.

mod engine_stops;
mod entities;
mod entity_index;
mod files;
mod physics;
mod rooms;
mod saves;
mod script;
mod sending;
mod snapshots;

use glam::Vec3;
use pegasus_bsp::Sketch;
use pegasus_server::{Action, Extensions, Level, Options, Server};
use pegasus_vm::{Entity, Fault, Program};
use std::sync::Arc;

const PLAYER: Entity = Entity(1);

/// What every test's mod starts with.
const BASICS: &str = r#"
void(entity e, float movetype_, vector place) embody = {
    e.solid = SOLID_SLIDEBOX; e.movetype = movetype_; e.health = 100;
    setsize(e, VEC_HULL_MIN, VEC_HULL_MAX); setorigin(e, place);
};
void() PutClientInServer = { embody(self, MOVETYPE_WALK, '0 0 25'); };
void() func_wall = { self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; setmodel(self, self.model); };
void() worldspawn = {};
"#;

/// A hall whose floor is at height 0.
fn hall() -> Sketch {
    Sketch::new().room([-512., -512., 0.], [512., 512., 2400.])
}

fn program(source: &str) -> Arc<Program> {
    let text = [include_str!("../../../qc/defs.qc"), BASICS, source].concat();
    let compiled = pegasus_qcc::compile_text(text, &Default::default()).into_result();
    let compiled = compiled.unwrap_or_else(|errors| panic!("{errors}"));
    Program::new(compiled.progs.verify().unwrap(), compiled.source_map)
}

fn new_server(source: &str, level: &Sketch, options: Options) -> Result<Server, Fault> {
    let level = Level::new("test", level.build().unwrap());
    Server::new(program(source), level, options, Extensions::default())
}

fn try_start(source: &str, level: &Sketch, options: Options) -> Result<Server, Fault> {
    let mut server = new_server(source, level, options)?;
    server.start()?;
    Ok(server)
}

fn start(source: &str, level: &Sketch, fps: f64) -> Server {
    let mut options = Options::default();
    (options.fps, options.events) = (fps, true);
    try_start(source, level, options).unwrap()
}

fn act(server: &mut Server, actions: impl IntoIterator<Item = Action>) {
    server.frame(&Vec::from_iter(actions.into_iter().map(|action| (PLAYER, action)))).unwrap();
}

fn join_at(server: &mut Server, place: impl Into<Vec3>) {
    act(server, [Action::Join(b"Tester".to_vec()), Action::Teleport(place.into())]);
}

fn wait(server: &mut Server, seconds: f64) {
    (0..(seconds * server.options().fps).round() as u32).for_each(|_| act(server, []));
}

fn global(server: &Server, name: &str) -> f32 {
    server.vm.global(server.vm.program().global(name.as_bytes()).unwrap().offset)
}

fn of_class(server: &Server, class: &str) -> Entity {
    let is = |&entity: &Entity| {
        server.vm.string(server.entity(entity).classname).unwrap() == class.as_bytes()
    };
    server.entities().find(is).unwrap()
}
