//! Input scripts: one action a line, as `FRAME CLIENT VERB ARGUMENTS`.

use crate::{Action, Server};
use glam::Vec3;
use pegasus_text::{decode, readable};
use pegasus_vm::Entity;
use std::collections::BTreeMap;
use std::str::FromStr;

/// Each verb of the engine's with its usage, which also says how many arguments it takes.
const VERBS: &[(&str, &str)] = &[
    ("join", "NAME"),
    ("leave", ""),
    ("move", "FORWARD SIDE UP"),
    ("look", "PITCH YAW"),
    ("attack", "0/1"),
    ("jump", "0/1"),
    ("impulse", "N"),
    ("god", "0/1"),
    ("ammo", ""),
    ("teleport", "X Y Z"),
    ("spawn", "CLASS X Y Z [YAW]"),
    ("wake", "[RADIUS]"),
    ("command", "TEXT"),
    ("kill", ""),
    ("connect", "SHIRT TROUSERS NAME"),
    ("console", "TEXT"),
];
/// How far `wake` reaches unless told: as far as id's monsters see.
const WAKE_RADIUS: f32 = 1000.0;

/// What clients do, frame by frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script(BTreeMap<u64, Vec<(Entity, Action)>>);

impl Script {
    /// The most that a script may have.
    pub const MAX_LINES: usize = 1_000_000;

    /// Reads a script for this server's slots and verbs. An error names the line and the cause.
    pub fn parse(file: &[u8], server: &Server) -> Result<Self, String> {
        let mut script = Self::default();
        let text = decode(file);
        for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
            if index == Self::MAX_LINES {
                return Err(format!("line {}: a script may have {index} lines", index + 1));
            }
            script
                .add(&words(line), server)
                .map_err(|cause| format!("line {}: {cause}", index + 1))?;
        }
        Ok(script)
    }

    /// The actions of a frame, in the file's order.
    pub fn actions(&self, frame: u64) -> &[(Entity, Action)] {
        self.0.get(&frame).map_or(&[], Vec::as_slice)
    }

    /// The last frame that has an action, or 0.
    pub fn last_frame(&self) -> u64 {
        self.0.last_key_value().map_or(0, |(&frame, _)| frame)
    }

    /// A line, with its end, that reads back as exactly this action.
    pub fn line(frame: u64, client: Entity, action: &Action) -> String {
        let numbers = |numbers: &[f32]| numbers.iter().map(|it| it.to_string().into()).collect();
        let whole = |number: u8| numbers(&[number.into()]);
        let (verb, arguments): (_, Vec<Vec<u8>>) = match *action {
            Action::Join(ref name) => ("join", vec![name.clone()]),
            Action::Connect(ref name, colours) => {
                ("connect", [numbers(&colours.map(f32::from)), vec![name.clone()]].concat())
            }
            Action::Leave => ("leave", Vec::new()),
            Action::Move(wish) => ("move", numbers(&wish.to_array())),
            Action::Look(pitch, yaw) => ("look", numbers(&[pitch, yaw])),
            Action::Attack(held) => ("attack", whole(held.into())),
            Action::Jump(held) => ("jump", whole(held.into())),
            Action::Impulse(impulse) => ("impulse", whole(impulse)),
            Action::God(on) => ("god", whole(on.into())),
            Action::Teleport(place) => ("teleport", numbers(&place.to_array())),
            Action::Spawn(ref class, place, yaw) => {
                ("spawn", [vec![class.clone()], numbers(&place.extend(yaw).to_array())].concat())
            }
            Action::Wake(radius) => ("wake", numbers(&[radius])),
            Action::Ammo => ("ammo", Vec::new()),
            Action::Command(ref text) => ("command", vec![text.clone()]),
            Action::Console(ref text) => ("console", vec![text.clone()]),
            Action::Verb(verb, ref arguments) => (verb, arguments.clone()),
        };
        let is_escaped = !arguments.iter().flatten().all(|&byte| is_plain(byte));
        let prefix = if is_escaped { "escaped " } else { "" };
        let arguments: String = arguments.iter().map(|word| write_word(word)).collect();
        format!("{frame} {} {prefix}{verb}{arguments}\n", client.0)
    }

    fn add(&mut self, words: &[&[u8]], server: &Server) -> Result<(), String> {
        let [frame, client, verb, arguments @ ..] = words else {
            return if words.is_empty() {
                Ok(())
            } else {
                Err("expected FRAME CLIENT VERB ARGUMENTS".into())
            };
        };
        if let (b"escaped", [verb, arguments @ ..]) = (*verb, arguments) {
            let plain =
                arguments.iter().map(|word| unescape(word)).collect::<Result<Vec<_>, _>>()?;
            let arguments: Vec<_> = plain.iter().map(Vec::as_slice).collect();
            return self.add_action([frame, client, verb], &arguments, server);
        }
        self.add_action([frame, client, verb], arguments, server)
    }

    fn add_action(
        &mut self,
        [frame, client, verb]: [&[u8]; 3],
        arguments: &[&[u8]],
        server: &Server,
    ) -> Result<(), String> {
        let frame = parse(frame, "a frame, counted from 1", |&frame: &u64| frame > 0)?;
        let slots = format!("a client from 1 to {} (see --clients)", server.options.clients);
        let client = Entity(match verb.eq_ignore_ascii_case(b"console") {
            true => parse(client, "client 0, the server", |&slot| slot == 0)?,
            false => parse(client, &slots, |&slot| server.is_client_slot(Entity(slot)))?,
        });
        let verbs = || VERBS.iter().copied().chain(server.extensions.verbs());
        let Some((verb, usage)) =
            verbs().find(|(known, _)| verb.eq_ignore_ascii_case(known.as_bytes()))
        else {
            let known: Vec<_> = verbs().map(|(known, _)| known).collect();
            return Err(format!(
                "unknown verb `{}`; the verbs are {}",
                readable(verb),
                known.join(", ")
            ));
        };
        // A name or a command at the end of the line needs no quotes around its spaces.
        let name = if usage == "TEXT" { command_text(arguments) } else { arguments.join(&b' ') };
        let whole_name = [name.as_slice()];
        let arguments = if matches!(usage, "NAME" | "TEXT") && !arguments.is_empty() {
            &whole_name
        } else {
            arguments
        };
        let most = usage.split_whitespace().count();
        if !(most - usage.matches('[').count()..=most).contains(&arguments.len()) {
            return Err(format!("expected `{}`", format!("{verb} {usage}").trim_end()));
        }
        if verb == "spawn" && server.vm.program().function(arguments[0]).is_none() {
            return Err(format!("the mod has no spawn function `{}`", readable(arguments[0])));
        }
        self.0.entry(frame).or_default().push((client, action(verb, arguments)?));
        Ok(())
    }
}

fn action(verb: &'static str, arguments: &[&[u8]]) -> Result<Action, String> {
    let number =
        |index: usize| parse(arguments[index], "a number", |number: &f32| number.is_finite());
    let vector = |x| Ok::<_, String>(Vec3::new(number(x)?, number(x + 1)?, number(x + 2)?));
    let optional =
        |index, default| if index < arguments.len() { number(index) } else { Ok(default) };
    let switch = || parse(arguments[0], "0 or 1", |&on: &u8| on <= 1).map(|on| on == 1);
    let colour = |index: usize| parse(arguments[index], "a colour from 0 to 13", |&it| it <= 13u8);
    Ok(match verb {
        "connect" => Action::Connect(arguments[2].to_vec(), [colour(0)?, colour(1)?]),
        "console" => Action::Console(arguments[0].to_vec()),
        "join" => Action::Join(arguments[0].to_vec()),
        "leave" => Action::Leave,
        "move" => Action::Move(vector(0)?),
        "look" => Action::Look(number(0)?, number(1)?),
        "attack" => Action::Attack(switch()?),
        "jump" => Action::Jump(switch()?),
        "impulse" => Action::Impulse(parse(arguments[0], "an impulse from 0 to 255", |_| true)?),
        "god" => Action::God(switch()?),
        "ammo" => Action::Ammo,
        "teleport" => Action::Teleport(vector(0)?),
        "spawn" => Action::Spawn(arguments[0].to_vec(), vector(1)?, optional(4, 0.0)?),
        "wake" => Action::Wake(optional(0, WAKE_RADIUS)?),
        "command" => Action::Command(arguments[0].to_vec()),
        "kill" => Action::Command(b"kill".to_vec()),
        _ => Action::Verb(verb, arguments.iter().map(|word| word.to_vec()).collect()),
    })
}

/// A command's words on one line again. One word alone is the whole command, quoted or not.
fn command_text(words: &[&[u8]]) -> Vec<u8> {
    let quoted = |word: &&[u8]| {
        let needs_quotes = word.is_empty() || word.iter().any(u8::is_ascii_whitespace);
        if needs_quotes && words.len() > 1 { [b"\"", *word, b"\""].concat() } else { word.to_vec() }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(&b' ')
}

fn parse<T: FromStr>(word: &[u8], expected: &str, valid: impl Fn(&T) -> bool) -> Result<T, String> {
    let value = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
    value.filter(valid).ok_or_else(|| format!("expected {expected}, found `{}`", readable(word)))
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte)
}

/// A space and the word, in quotes if it needs them.
fn write_word(word: &[u8]) -> String {
    let letter = |&byte: &u8| match is_plain(byte) {
        true => char::from(byte).to_string(),
        false => format!("\\x{byte:02x}"),
    };
    let text: String = word.iter().map(letter).collect();
    let quote = if text.is_empty() || text.contains([' ', '#']) { "\"" } else { "" };
    format!(" {quote}{text}{quote}")
}

fn unescape(word: &[u8]) -> Result<Vec<u8>, String> {
    let mut parts = word.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let digit = |index| char::from(*part.get(index)?).to_digit(16);
        let (Some(b'x'), Some(high), Some(low)) = (part.first(), digit(1), digit(2)) else {
            return Err(format!("expected `\\xNN` at each backslash in `{}`", readable(word)));
        };
        bytes.push((high << 4 | low) as u8);
        bytes.extend(&part[3..]);
    }
    Ok(bytes)
}

/// Splits at white space outside quotes, up to a word that starts with `#`.
fn words(mut line: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    loop {
        let (rest, end): (_, fn(&u8) -> bool) = match line.trim_ascii_start() {
            [] | [b'#', ..] => return words,
            [b'"', rest @ ..] => (rest, |&byte| byte == b'"'),
            rest => (rest, u8::is_ascii_whitespace),
        };
        let mut halves = rest.splitn(2, end);
        words.extend(halves.next());
        line = halves.next().unwrap_or_default();
    }
}
