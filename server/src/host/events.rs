//! Messages as the JSON of `--events`.

use crate::{Destination, Event, Message, json_text};
use pegasus_protocol::{Protocol, Write};
use serde_json::{Value, json};

/// A run of `Write*` calls to one destination makes one event, of at most this many values.
const MAX_VALUES: usize = 16;

impl Event {
    /// A message is `lost` if the engine would throw it away.
    pub(crate) fn of(to: Destination, message: &Message, lost: bool) -> Self {
        let (kind, mut data) = kind_and_data(to, message);
        if lost {
            data["lost"] = true.into();
        }
        Self { kind, client: to.client(), data }
    }

    /// Takes in the value of the `next` event, if both are of one run of writes.
    pub(crate) fn absorb(&mut self, next: &mut Self) -> bool {
        let same = |key| self.data.get(key) == next.data.get(key);
        if (self.kind, next.kind, self.client) != ("message", "message", next.client)
            || !(same("channel") && same("lost"))
        {
            return false;
        }
        let bytes: u64 =
            [&*self, next].iter().filter_map(|event| event.data["bytes"].as_u64()).sum();
        match self.data.get_mut("values") {
            Some(Value::Array(values)) if values.len() < MAX_VALUES => {
                values.push(next.data["values"][0].take());
                self.data["bytes"] = bytes.into();
                true
            }
            _ => false,
        }
    }
}

fn kind_and_data(to: Destination, message: &Message) -> (&'static str, Value) {
    let text = |kind, text| (kind, json!({ "text": json_text(text) }));
    match message {
        Message::Print(line) | Message::Chat(line) => text("print", line),
        Message::CenterPrint(lines) => text("centerprint", lines),
        Message::StuffCmd(commands) => text("stuffcmd", commands),
        Message::Sound { entity, channel, name, origin, volume, attenuation } => (
            "sound",
            json!({
                "entity": entity.0,
                "name": json_text(name),
                "origin": origin.to_array(),
                "channel": channel,
                "volume": volume,
                "attenuation": attenuation,
            }),
        ),
        Message::AmbientSound { origin, name, volume, attenuation } => (
            "ambientsound",
            json!({
                "origin": origin.to_array(),
                "name": json_text(name),
                "volume": volume,
                "attenuation": attenuation,
            }),
        ),
        Message::LocalSound(name) => ("localsound", json!({ "name": json_text(name) })),
        Message::Particle { origin, direction, colour, count } => (
            "particle",
            json!({
                "origin": origin.to_array(),
                "direction": direction.to_array(),
                "colour": colour,
                "count": count,
            }),
        ),
        Message::Explosion { origin, colour, colours } => (
            "explosion",
            json!({ "origin": origin.to_array(), "colour": colour, "colours": colours }),
        ),
        Message::LightStyle { style, pattern } => {
            ("lightstyle", json!({ "style": style, "pattern": json_text(pattern) }))
        }
        Message::Static { model, frame, origin, .. } => (
            "static",
            json!({ "model": json_text(model), "frame": frame, "origin": origin.to_array() }),
        ),
        Message::Damage { taken, saved, .. } => {
            ("damage", json!({ "taken": taken, "saved": saved }))
        }
        Message::View(angles) => ("view", json!({ "angles": angles.to_array() })),
        Message::Write(write) => ("message", write_data(to, write)),
    }
}

fn write_data(to: Destination, write: &Write) -> Value {
    let channel = match to {
        Destination::Broadcast => "broadcast",
        Destination::One(_) => "one",
        Destination::All | Destination::Each => "all",
        Destination::Init => "init",
    };
    let value = match write {
        Write::Byte(whole) | Write::Char(whole) | Write::Short(whole) | Write::Long(whole) => {
            json!(whole)
        }
        Write::Coord(float) | Write::Angle(float) => json!(float),
        Write::String(text) => json_text(text).into(),
        Write::Entity(number) => json!(number),
    };
    json!({ "channel": channel, "values": [value], "bytes": write.size(Protocol::NETQUAKE) })
}
