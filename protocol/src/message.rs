//! Every message that a server sends. One table gives their numbers, their parts, and both codings.

use crate::entity::UPDATE;
use crate::{
    Angles, Cause, ClientData, EntityState, LocalSound, Protocol, Reader, Result, ServerInfo,
    Sound, StaticSound, TempEntity, Update, Wire, Write, Writer,
};
use glam::Vec3;

/// The numbers of the messages that have two forms: id's, and a wider one from protocol 666.
const STATIC: [u8; 2] = [20, 43];
const BASELINE: [u8; 2] = [22, 42];
const STATIC_SOUND: [u8; 2] = [29, 44];

macro_rules! messages {
    ($(
        $(#[$doc:meta])*
        $number:literal $name:ident $(($only:ident: $inner:ty))? $({ $($part:ident: $kind:ty),* })?
    )*) => {
        /// A message from a server, named as its `svc_` constant is. A `slot` counts clients from 0.
        #[derive(Clone, Debug, PartialEq)]
        #[allow(missing_docs, reason = "the variants explain their fields")]
        #[non_exhaustive]
        pub enum ServerMessage {
            $($(#[$doc])* $name $(($inner))? $({ $($part: $kind),* })?,)*
            /// An entity that never changes, such as a torch.
            SpawnStatic(EntityState),
            /// The look of an entity from which its updates differ.
            SpawnBaseline(u16, EntityState),
            /// An ambient sound.
            SpawnStaticSound(StaticSound),
            /// An entity in view.
            Update(Update),
            /// A piece of a message that a mod writes by hand. Reading gives the whole message.
            Raw(Write),
        }

        impl Wire for ServerMessage {
            fn write(&self, out: &mut Writer<'_>) {
                match self {
                    $(Self::$name $(($only))? $({ $($part),* })? => {
                        out.bytes(&[$number]);
                        $(out.put($only);)?
                        $($(out.put($part);)*)?
                    })*
                    Self::SpawnStatic(state) => {
                        out.put(&STATIC[usize::from(state.is_extended())]);
                        state.write(out);
                    }
                    Self::SpawnBaseline(entity, state) => {
                        out.put(&BASELINE[usize::from(state.is_extended())]);
                        out.put(entity);
                        state.write(out);
                    }
                    Self::SpawnStaticSound(sound) => {
                        out.put(&STATIC_SOUND[usize::from(sound.is_large())]);
                        sound.write(out);
                    }
                    Self::Update(update) => update.write(out),
                    Self::Raw(piece) => piece.write(out),
                }
            }

            #[doc(alias = "CL_ParseServerMessage")]
            fn read(from: &mut Reader<'_>) -> Result<Self> {
                Ok(match from.get::<u8>()? {
                    $($number => {
                        Self::$name $((from.get::<$inner>()?))? $({ $($part: from.get()?),* })?
                    })*
                    number if STATIC.contains(&number) => {
                        Self::SpawnStatic(EntityState::read(from, number == STATIC[1])?)
                    }
                    number if BASELINE.contains(&number) => {
                        let entity = from.get()?;
                        Self::SpawnBaseline(entity, EntityState::read(from, number == BASELINE[1])?)
                    }
                    number if STATIC_SOUND.contains(&number) => {
                        Self::SpawnStaticSound(StaticSound::read(from, number == STATIC_SOUND[1])?)
                    }
                    first @ UPDATE.. => Self::Update(Update::read(from, first)?),
                    number => return Err(from.error(Cause::Unknown("message", number.into()))),
                })
            }
        }
    };
}

messages! {
    /// Keeps a connection alive.
    1 Nop
    /// Ends a connection or a demo.
    2 Disconnect
    /// Sets one of the client's `STAT_` numbers.
    3 UpdateStat { stat: u8, value: i32 }
    /// The protocol's number.
    4 Version(number: u32)
    /// The entity to look out from.
    5 SetView(entity: u16)
    /// Starts a sound.
    6 Sound(sound: Sound)
    /// The game's time, which starts each frame.
    7 Time(seconds: f32)
    /// Text for the console.
    8 Print(text: Vec<u8>)
    /// Text for the client to run as commands.
    9 StuffText(text: Vec<u8>)
    /// Turns the player's view.
    10 SetAngle(angles: Angles)
    /// Starts a level.
    11 ServerInfo(info: ServerInfo)
    /// How the lights of a style flicker.
    12 LightStyle { style: u8, pattern: Vec<u8> }
    /// A name on the scoreboard; an empty one frees the row.
    13 UpdateName { slot: u8, name: Vec<u8> }
    /// A score.
    14 UpdateFrags { slot: u8, frags: i16 }
    /// The player's own state.
    15 ClientData(data: ClientData)
    /// Stops a sound: eight times the entity, plus the channel.
    16 StopSound(source: u16)
    /// A player's shirt in the high four bits, and trousers in the low four.
    17 UpdateColors { slot: u8, colours: u8 }
    /// A puff of particles, whose direction is in sixteenths.
    18 Particle { origin: Vec3, direction: [i8; 3], count: u8, colour: u8 }
    /// The player was hurt: what its armour saved, what it took, and from where.
    19 Damage { saved: u8, taken: u8, source: Vec3 }
    /// An effect.
    23 TempEntity(effect: TempEntity)
    /// Pauses or resumes.
    24 SetPause(paused: bool)
    /// Ends stage 1, 2 or 3 of the signon, which the client answers.
    25 SignonNum(stage: u8)
    /// Text for the middle of the screen.
    26 CenterPrint(text: Vec<u8>)
    /// Adds one to the kills.
    27 KilledMonster
    /// Adds one to the secrets.
    28 FoundSecret
    /// Shows the level's tally.
    30 Intermission
    /// Shows an episode's closing text.
    31 Finale(text: Vec<u8>)
    /// Starts the music.
    32 CdTrack { track: u8, looped: u8 }
    /// Shows the shareware's order form.
    33 SellScreen
    /// As a finale, without its heading.
    34 Cutscene(text: Vec<u8>)
    /// Loads a sky.
    37 Skybox(name: Vec<u8>)
    /// Flashes the screen as for a pickup.
    40 BonusFlash
    /// Fades the fog in, over hundredths of a second.
    41 Fog { density: u8, colour: [u8; 3], fade: i16 }
    /// One of the 2021 re-release's achievements.
    52 Achievement(name: Vec<u8>)
    /// A sound for this player alone.
    56 LocalSound(sound: LocalSound)
}

impl ServerMessage {
    /// How many bytes it takes.
    pub fn size(&self, protocol: Protocol) -> usize {
        Writer::measure(protocol, |out| out.put(self))
    }
}

/// The bytes of a packet or of a demo's block.
pub fn encode(messages: &[ServerMessage], protocol: Protocol) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut out = Writer::new(&mut bytes, protocol);
    messages.iter().for_each(|message| out.put(message));
    bytes
}

/// The messages in a packet or in a demo's block. A [`ServerInfo`] among them sets `protocol`.
pub fn decode(bytes: &[u8], protocol: &mut Protocol) -> Result<Vec<ServerMessage>> {
    let (mut from, mut messages) = (Reader::new(bytes, *protocol), Vec::new());
    while !from.is_empty() {
        messages.push(from.get()?);
    }
    *protocol = from.protocol;
    Ok(messages)
}
