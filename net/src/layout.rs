//! Lays a mod's centre print, the loot panel and the status bar out as one centre print.

use crate::keys::ITEM_KEYS;
use pegasus_modules::Screen;

/// Quake cuts lines at this width.
const COLUMNS: usize = 40;
/// What fits between the top of a tall centre print and Quake's own status bar, at 320 x 200.
const ROWS: usize = 13;
/// The row at which Quake shows a short centre print.
const USUAL_ROW: usize = 3;
/// Quake's buffer holds 1,024.
const MAX_BYTES: usize = 1000;

/// `None` if the modules show nothing, or the mod's text leaves them no room.
pub(crate) fn compose(mod_text: &[u8], screen: &Screen) -> Option<Vec<u8>> {
    let mut below = loot_lines(screen);
    below.extend(screen.bar.iter().rev().flat_map(|line| wrap(line)));
    let mod_text = mod_text.trim_ascii_end();
    let above = mod_text.split(|&byte| byte == b'\n').filter(|_| !mod_text.is_empty());
    let rows = if mod_text.is_empty() { ROWS.max(below.len()) } else { ROWS };
    let spare = rows.checked_sub(above.clone().count() + below.len())?;
    let gap = |rows| std::iter::repeat_n(&[][..], rows);
    let top = spare.min(USUAL_ROW);
    let lines =
        gap(top).chain(above).chain(gap(spare - top)).chain(below.iter().map(Vec::as_slice));
    let text = lines.collect::<Vec<_>>().join(&b'\n');
    (!below.is_empty() && text.len() <= MAX_BYTES).then_some(text)
}

fn loot_lines(screen: &Screen) -> Vec<Vec<u8>> {
    let Some((_, items)) = &screen.panel else {
        return screen.in_reach().take(1).map(|_| b"Press / to loot".to_vec()).collect();
    };
    let title = match items.len().saturating_sub(ITEM_KEYS) {
        0 => "Loot".to_owned(),
        hidden => format!("Loot, with {hidden} more"),
    };
    let cell = |(key, item): (usize, &String)| {
        let drawable = |letter| if matches!(letter, ' '..='~') { letter } else { '?' };
        let item: String = item.chars().map(drawable).collect();
        format!("[{key}] {item:<0$.0$} ", COLUMNS / 2 - 5)
    };
    let cells: Vec<_> = (1..=ITEM_KEYS).zip(items).map(cell).collect();
    // Lines are centred, so columns line up only in lines of one width.
    let rows = cells.chunks(2).map(|row| format!("{:COLUMNS$}", row.concat()).into_bytes());
    let red_title = title.bytes().map(|letter| letter | 0x80).collect();
    [red_title].into_iter().chain(rows).chain([b"/ takes all, jump closes".to_vec()]).collect()
}

/// Breaks a line at spaces where it can.
fn wrap(line: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut lines) = (line.trim_ascii(), Vec::new());
    while !rest.is_empty() {
        let space = |head: &[u8]| head.iter().rposition(|&byte| byte == b' ').unwrap_or(COLUMNS);
        let (head, tail) = rest.split_at(rest.get(..=COLUMNS).map_or(rest.len(), space));
        lines.push(head.to_vec());
        rest = tail.trim_ascii_start();
    }
    lines
}
