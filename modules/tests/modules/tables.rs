//! Loot tables: reading spreadsheets, and their odds.

use pegasus_modules::loot::{Dice, ItemOdds, Tables};

const HEADER: &str = "table,base_credit,credit_spread,item,rate,group\n";
pub(crate) const EXAMPLE: &str = "table,base_credit,credit_spread,item,rate,group
grunt,20,10,shells,0.5,
grunt,,,medkit,25%,
ogre,50,0,axe,0.3,weapon
ogre,,,launcher,0.1,weapon
ogre,,,@grunt,1,
";

fn with_header(rows: &str) -> Tables {
    Tables::parse(format!("{HEADER}{rows}").as_bytes()).unwrap()
}

/// Every table's credits and odds on one line, or the error.
fn summary(file: impl AsRef<[u8]>) -> String {
    let tables = match Tables::parse(file.as_ref()) {
        Ok(tables) => tables,
        Err(error) => return error.to_string(),
    };
    let each = tables.iter().map(|table| {
        let odds = table.odds().into_iter().map(|odds| format!(" {} {}", odds.item, odds.chance));
        format!("{} {:?}{}", table.name(), table.credits(), odds.collect::<String>())
    });
    each.collect::<Vec<_>>().join("; ")
}

#[test]
fn reads_a_sheet_however_it_was_saved() {
    let clean = summary(EXAMPLE);
    assert_eq!(
        clean,
        "grunt 15..=25 shells 0.5 medkit 0.25; ogre 50..=50 shells 0.5 medkit 0.25 axe 0.3 launcher 0.1"
    );
    let each_row = |change: fn(&str) -> String| EXAMPLE.lines().map(change).collect::<String>();
    let semicolons = EXAMPLE.replace(',', ";").replace('.', ",");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(summary(utf16(format!("\u{feff}{}", EXAMPLE.replace(',', "\t")))), clean);
    for saved in [
        format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")),
        EXAMPLE.replace('\n', "\r"),
        EXAMPLE.trim_end().into(),
        format!("```csv\n{}```", EXAMPLE.replace("grunt,,", "grunt.,,")),
        format!("sep=:\n{}", EXAMPLE.replace(',', ":")),
        format!("\"sep=;\"\r\nLoot, by table; v2\n\n{semicolons};;;;;\n"),
        semicolons.replace("25%", "25,0\u{a0}%"),
        EXAMPLE.replace("0.3", "\"0,3\"").replace("0.1", "1E-01").replace("20", "２０.0"),
        EXAMPLE.replace(HEADER, " Table ,Base Credits,credit-spread,ITEM,Drop rate,Group,Notes\n"),
        EXAMPLE
            .replace("rate", "Rate (%)")
            .replace("0.5", "50")
            .replace("0.3", "30")
            .replace("0.1", "10")
            .replace(",1,", ",100,"),
        EXAMPLE.replace("ogre,,,launcher", "\n  \n# heavy\n OGRE ,50,0,launcher"),
        EXAMPLE.replace("@grunt", "'@ Grunt"),
        each_row(|row| format!("\"{}\"\n", row.replace(',', "\", \""))),
        each_row(|row| row.rsplit(',').collect::<Vec<_>>().join(",") + ",\n"),
    ] {
        assert_eq!(summary(&saved), clean, "{saved}");
    }
}

#[test]
fn names_are_one_line_of_text_in_one_spelling() {
    let rows = "a,,,\"Big,\n \"\"axe\"\"!\",1\na,,,\x1b[31mred\0,1\na,,,e\u{301}pe\u{301}e,0.5\na,,,ÉPÉE,0.5";
    assert_eq!(summary(HEADER.to_owned() + rows), "a 0..=0 Big, \"axe\"! 1 .[31mred 1 épée 0.75");
    let windows = [HEADER.as_bytes(), b"a,,,\xe9p\xe9e d\x92or,1"].concat();
    assert_eq!(summary(windows), "a 0..=0 épée d’or 1");
}

#[test]
fn thousands_are_read_where_the_sheet_shows_its_decimal_mark() {
    for (credits, rate) in [
        ("1,500", "0.5"),
        ("1.500", "0,5"),
        ("1 500", "50%"),
        ("1,500.00", "50%"),
        ("1500,000", "50%"),
    ] {
        let file = format!("{}a;{credits};0;x;{rate}", HEADER.replace(',', ";"));
        assert_eq!(summary(file), "a 1500..=1500 x 0.5", "{credits}");
    }
}

#[test]
fn a_fault_names_its_row_and_column() {
    for (rows, error) in [
        (
            "\n\na,1,0,x,1.5",
            "row 4, column rate: the rate 1.5 is above 1; for a percentage, write 1.5%",
        ),
        ("a,1,0,x,-1", "row 2, column rate: the rate -1 is outside 0 to 1"),
        ("a,1,0,x,101%", "row 2, column rate: the rate 101% is outside"),
        ("a,1,0,x,NaN", "row 2, column rate: `NaN` is not a rate"),
        ("a,1,0,x,", "row 2, column rate: `x` has no rate"),
        ("a,1,0,x,0,5", "row 2, column rate: `0,5` may be one rate or two cells"),
        ("a,1,0,x,1,5%,", "row 2, column rate: `1,5%` may be one rate or two cells"),
        ("a,1,0,x,0.6,g\na,,,y,0.5,G", "row 3, column rate: the group `G` comes to 110% here"),
        ("a,1,0,,0.5", "row 2, column item: the row has a rate but no item"),
        ("a,1,0,@b,1", "row 2, column item: there is no table named `b`"),
        (
            "a,,,@b,1\nb,,,@c,1\nc,,,@b,0",
            "row 4, column item: the tables form a cycle: b -> c -> b",
        ),
        ("a,1,0,\"x\ny\",1\n,,,y,1", "row 3, column table: the cell is empty"),
        ("a,1.5,0,x,1", "row 2, column base_credit: credits are whole, not 1.5"),
        ("a,1.000,0,x,1", "row 2, column base_credit: `1.000` may mean 1000 or a fraction"),
        ("a,1,-2,x,1", "row 2, column credit_spread: -2 is outside 0 to 10000000"),
        ("a,1,0,x,1\na,2,,y,1", "row 3, column base_credit: the first row of `a` gives 1, not 2"),
        ("a,1,0,x,1,g,h", "row 2, column 7: the header ends before this cell"),
        ("a,1,0,x,1,\"g\na,,,y,1,", "row 2, column group: a quote opens here and never closes"),
        ("", "there are no rows below the header"),
    ] {
        let got = summary(HEADER.to_owned() + rows);
        assert!(got.starts_with(error), "{rows}: {got}");
    }
    for (file, error) in [
        ("", "no header row has the columns"),
        ("PK\x03\x04", "this is a workbook"),
        ("Title\ntable,base_credit,item,rate", "row 2, column credit_spread: the header lacks"),
        (&EXAMPLE.replace("group", "Rate"), "row 1, column rate: the header has this column twice"),
    ] {
        assert!(summary(file).starts_with(error), "{file}: {}", summary(file));
    }
}

#[test]
fn limits_hold_at_their_edge() {
    let nested = |tables: usize, copies: usize, forwards: bool| {
        let row = |n| format!("t{n},,,@t{},1\n", n + 1).repeat(copies);
        let mut rows: Vec<_> = (1..tables).map(row).chain([format!("t{tables},,,x,1\n")]).collect();
        if !forwards {
            rows.reverse();
        }
        summary(HEADER.to_owned() + &rows.concat())
    };
    for forwards in [true, false] {
        assert!(nested(64, 1, forwards).ends_with("x 1"));
        assert!(nested(65, 1, forwards).ends_with("deeper than the limit of 64"));
    }
    assert!(nested(60, 2, true).ends_with("one kill reaches over the limit of 20000 rows"));
    let shared = "big,,,x,1\n".repeat(1000);
    let users: String = (0..1000).map(|n| format!("t{n},,,@big,1\n")).collect();
    assert!(summary([HEADER, &shared, &users].concat()).ends_with("limit of 1000000 rows"));
    assert!(summary(format!("{HEADER}a,,,{},1", "x".repeat(128))).ends_with("limit of 127 bytes"));
    assert!(summary(vec![b' '; Tables::MAX_FILE_BYTES + 1]).ends_with("limit of 4 MiB"));
}

#[test]
fn a_million_kills_agree_with_the_exact_chances() {
    let tables = with_header(
        "boss,100,21,gem,0.5,\nboss,,,gem,0.2,prize\nboss,,,@chest,0.7,prize\nboss,,,@chest,0.1,
        chest,9,0,gem,0.5,\nchest,,,key,0.001,\nchest,,,nothing,0,",
    );
    let boss = tables.get("boss").unwrap();
    // Worked by hand: three independent ways to miss the gem, and two to miss the key.
    let gem = 1.0 - 0.5 * (1.0 - 0.2 - 0.7 * 0.5) * (1.0 - 0.1 * 0.5);
    let worked = [(gem, 1.1), (1.0 - 0.9993 * 0.9999, 0.0008), (0.0, 0.0)];
    let seen = boss.simulate(1_000_000, &mut Dice::new(1));
    assert_eq!((boss.odds().len(), seen.items.len()), (3, 3));
    for ((exact, seen), (chance, per_kill)) in boss.odds().iter().zip(&seen.items).zip(worked) {
        assert!((exact.chance - chance).abs() + (exact.per_kill - per_kill).abs() < 1e-12);
        let sigma = (chance * (1.0 - chance) / 1e6).sqrt();
        println!("{}: exact {chance}, seen {}, sigma {sigma:.6}", exact.item, seen.chance);
        assert!((seen.chance - chance).abs() <= 4.0 * sigma, "{seen:?}");
        assert!((seen.per_kill - per_kill).abs() <= 4.0 * (per_kill / 1e6).sqrt(), "{seen:?}");
    }
    assert_eq!((seen.least_credits, seen.most_credits), (90, 110), "`@` gives no credits");
    assert!((seen.mean_credits - 100.0).abs() < 0.03);
}

#[test]
fn a_group_drops_at_most_one_and_credits_are_never_negative() {
    let tables = with_header("a,2,10,x,0.1,g\na,,,y,0.2,g\na,,,z,0.7,g");
    let (mut dice, mut counts) = (Dice::new(1), [0; 8]);
    for _ in 0..8000 {
        let loot = tables.get("A").unwrap().roll(&mut dice);
        assert_eq!(loot.items.len(), 1);
        counts[loot.credits as usize] += 1;
    }
    assert!(counts.iter().all(|count| (880..1120).contains(count)), "{counts:?}");
}

#[test]
fn counts_the_kills_for_even_and_near_certain_odds() {
    for (chance, kills) in
        [(1.0, Some((1, 1))), (0.5, Some((1, 5))), (0.01, Some((69, 299))), (0.0, None)]
    {
        let odds = ItemOdds { item: "x", chance, per_kill: chance };
        assert_eq!(odds.kills_for(0.5).zip(odds.kills_for(0.95)), kills);
    }
}

#[test]
fn a_row_that_adds_up_the_rates_is_called_a_sum() {
    let sheet = b"table,base_credit,credit_spread,item,rate\nogre,5,0,axe,0.5\nTotal,5,0,,0.5";
    let error = Tables::parse(sheet).unwrap_err().to_string();
    assert!(error.starts_with("row 3, column table: this looks like a sum"), "{error}");
}
