//! The order of a frame.

use super::clients::{run_clients, update_clients};
use super::physics::run_physics;
use crate::{Action, Notice, Phase, Result, Server};
use pegasus_vm::Entity;

impl Server {
    /// Runs one frame, in which each client first does its `actions`. Before it come the console
    /// commands that the mod has left, which may change the level.
    #[doc(alias = "Host_ServerFrame")]
    pub fn frame(&mut self, actions: &[(Entity, Action)]) -> Result {
        self.run_console()?;
        self.state.commands.done = false;
        self.state.frame += 1;
        self.phase(Phase::Frame, Entity::WORLD, |server| {
            server.metered(|server| run_frame(server, actions))
        })
    }
}

fn run_frame(server: &mut Server, actions: &[(Entity, Action)]) -> Result {
    server.state.frame_time = 1.0 / server.options.fps;
    server.globals_mut().frametime = server.state.frame_time as f32;
    server.state.buffered.broadcast = 0;
    if let Some(transmitter) = &mut server.state.transmitter {
        transmitter.start_frame();
    }
    server.notify(Notice::FrameStart)?;
    if !actions.is_empty() {
        server.phase(Phase::Actions, Entity::WORLD, |server| {
            actions.iter().try_for_each(|(client, action)| server.act(*client, action))
        })?;
    }
    run_clients(server)?;
    if !server.state.paused {
        server.phase(Phase::Physics, Entity::WORLD, run_physics)?;
    }
    server.notify(Notice::FrameEnd)?;
    server.finish_writes();
    server.state.buffered.to_all = 0;
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.end_frame(&game);
    }
    update_clients(server)?;
    Ok(())
}
