//! The first message of a level.

use crate::{Cause, Protocol, Reader, Result, Wire, Writer};

/// What a client must know and load before it enters a level.
#[derive(Clone, Debug, PartialEq)]
pub struct ServerInfo {
    /// The protocol of all that follows.
    pub protocol: Protocol,
    /// How many client slots there are.
    pub max_clients: u8,
    /// Whether an intermission shows frags, and not kills and secrets.
    pub deathmatch: bool,
    /// The level's title.
    pub title: Vec<u8>,
    /// The models' files from number 1, which is the map.
    pub models: Vec<Vec<u8>>,
    /// The sounds' files from number 1.
    pub sounds: Vec<Vec<u8>>,
}

impl Wire for ServerInfo {
    fn write(&self, out: &mut Writer<'_>) {
        out.protocol = self.protocol;
        out.put(&self.protocol.number());
        out.put_some(self.protocol.is_rmq().then_some(self.protocol.flags));
        out.put(&self.max_clients);
        out.put(&self.deathmatch);
        out.put(&self.title);
        for names in [&self.models, &self.sounds] {
            names.iter().for_each(|name| out.put(name));
            out.put(&0u8);
        }
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let number = from.get()?;
        let mut protocol = Protocol::from_number(number)
            .ok_or_else(|| from.error(Cause::Unknown("protocol", number)))?;
        protocol.flags = from.get_if(protocol.is_rmq())?.unwrap_or(0);
        from.protocol = protocol;
        let (max_clients, deathmatch, title) = (from.get()?, from.get()?, from.get()?);
        let (models, sounds) = (read_names(from)?, read_names(from)?);
        Ok(Self { protocol, max_clients, deathmatch, title, models, sounds })
    }
}

/// An empty name ends the list.
fn read_names(from: &mut Reader<'_>) -> Result<Vec<Vec<u8>>> {
    let is_more = |name: &Result<Vec<u8>>| !name.as_ref().is_ok_and(Vec::is_empty);
    std::iter::repeat_with(|| from.get()).take_while(is_more).collect()
}
