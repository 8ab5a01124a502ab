//! Entity text.

use pegasus_bsp::{limits, parse_entities};

use crate::support::assert_refused;

#[test]
fn pairs_keep_their_order_duplicates_and_bytes() {
    let text = b"// none\r\n{\r\n\"a\" \"1\"\r\n\"b\"\t\"}\\n\xe1\"\r\na 2 }{}";
    let entities = parse_entities(text).unwrap();
    let pairs: [(&[u8], &[u8]); 3] = [(b"a", b"1"), (b"b", b"}\\n\xe1"), (b"a", b"2")];
    assert_eq!((entities[0].line, &entities[0].pairs[..]), (2, &pairs[..]));
    assert_eq!((entities[0].get("a"), entities[0].get("c")), (Some(&b"2"[..]), None));
    assert_eq!((entities.len(), entities[1].line, entities[1].pairs.len()), (2, 5, 0));
}

#[test]
fn faults_name_their_line() {
    for (text, message) in [
        ("{}\nstray", "line 2: expected `{` to start an entity, found `stray`"),
        ("{}\n{\n\"a\" \"b\"\n", "line 2: the entity that starts here has no closing `}`"),
        ("{\n\"a\"\n}", "line 2: the key `a` has no value"),
        ("{\n\"a\" \"b\"\n{\n}", "line 3: an entity starts inside another"),
    ] {
        assert_refused(parse_entities(text.as_bytes()), message);
    }
}

#[test]
fn limits_hold_at_their_edge() {
    let mut text = b"{}".repeat(limits::ENTITIES);
    assert_eq!(parse_entities(&text).unwrap().len(), limits::ENTITIES);
    text.extend(b"{}");
    assert_refused(parse_entities(&text), "more than 131072 entities");
    assert_refused(parse_entities(&vec![0; limits::TEXT_BYTES + 1]), "bytes of text");
}
