//! Moves as text: the lines of a batch, and the flags of `pegasus trace`.

use glam::Vec3;
use pegasus_bsp::{Bounds, HullSize, Sweep, Trace, limits};
use pegasus_text::{decode, readable};

/// Whether a box got all the way. One that starts in solid did not, whatever its fraction.
pub fn is_clear(trace: &Trace) -> bool {
    trace.fraction == 1.0 && !trace.start_solid
}

/// Reads one move from each line: twelve numbers for its start, end, mins and maxs. Blank lines
/// and comments from `#` or `//` are skipped. An error names the line and the cause.
pub fn read_batch(file: &[u8]) -> Result<Vec<Sweep>, String> {
    const MAX_LINES: usize = 4_000_000;
    let text = decode(file);
    let mut sweeps = Vec::new();
    for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
        if index == MAX_LINES {
            return Err(format!("line {}: a batch may have {MAX_LINES} lines", index + 1));
        }
        let sweep = read_line(&String::from_utf8_lossy(line));
        sweeps.extend(sweep.map_err(|cause| format!("line {}: {cause}", index + 1))?);
    }
    Ok(sweeps)
}

fn read_line(line: &str) -> Result<Option<Sweep>, String> {
    let line =
        line.find(['#', '/']).filter(|&at| is_comment(&line[at..])).map_or(line, |at| &line[..at]);
    if words(line).next().is_none() {
        return Ok(None);
    }
    let [start, end, mins, maxs] = vectors(line, "start, end, mins and maxs")?;
    Ok(Some(Sweep::new(start, end, ordered(mins, maxs)?)))
}

fn is_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

/// Reads three numbers, apart by spaces or commas.
pub fn read_place(text: &str) -> Result<Vec3, String> {
    vectors(text, "x, y and z").map(|[place]| place)
}

/// Reads a box: its mins and maxs, or `point`, `player` or `large` for a hull's own.
pub fn read_box(text: &str) -> Result<Bounds, String> {
    let mut named = ["point", "player", "large"].into_iter().zip(HullSize::ALL);
    if let Some((_, size)) = named.find(|(name, _)| text.eq_ignore_ascii_case(name)) {
        return Ok(size.bounds());
    }
    let [mins, maxs] = vectors(text, "mins and maxs; or else point, player or large")?;
    ordered(mins, maxs)
}

/// The flags that give `pegasus trace` this very move, in a form that no shell needs quoted.
pub fn sweep_flags(sweep: &Sweep) -> String {
    let [start, end, mins, maxs] = [sweep.start, sweep.end, sweep.mins, sweep.maxs]
        .map(|Vec3 { x, y, z }| format!("{x},{y},{z}"));
    format!("--from={start} --to={end} --box={mins},{maxs}")
}

/// Quotes and brackets part words too, so that vectors can be pasted from QuakeC or a `.map`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = |letter: char| letter.is_whitespace() || ",;'\"()\x1a\u{feff}".contains(letter);
    text.split(parts).filter(|word| !word.is_empty())
}

fn vectors<const N: usize>(text: &str, meaning: &str) -> Result<[Vec3; N], String> {
    let (mut vectors, mut found) = ([Vec3::ZERO; N], 0);
    for word in words(text) {
        let expected = |what| format!("expected {what}, found `{}`", excerpt(word));
        let number: f32 =
            word.parse().map_err(|_| expected(format!("{} numbers ({meaning})", 3 * N)))?;
        if number.is_nan() || number.abs() > limits::COORDINATE as f32 {
            return Err(expected(format!("a number within {} of zero", limits::COORDINATE)));
        }
        if let Some(vector) = vectors.get_mut(found / 3) {
            vector[found % 3] = number;
        }
        found += 1;
    }
    if found == 3 * N {
        Ok(vectors)
    } else {
        let hint = if found > 3 * N && text.contains(',') { "; a decimal mark is `.`" } else { "" };
        Err(format!("expected {} numbers ({meaning}), found {found}{hint}", 3 * N))
    }
}

fn excerpt(word: &str) -> String {
    readable(&word.as_bytes()[..word.floor_char_boundary(40)])
}

fn ordered(mins: Vec3, maxs: Vec3) -> Result<Bounds, String> {
    let Some(axis) = (0..3).find(|&axis| mins[axis] > maxs[axis]) else {
        return Ok(Bounds { mins, maxs });
    };
    let (name, low, high) = (["x", "y", "z"][axis], mins[axis], maxs[axis]);
    Err(format!("the box has mins above maxs: in {name}, {low} is more than {high}"))
}
