//! Quake's CRC.

/// CRC-16/CCITT-FALSE, as in the header of a `progs.dat` and the name of an `.ent` file.
#[doc(alias = "CRC_Block")]
pub fn crc16(text: &[u8]) -> u16 {
    let shift = |crc: u16, _| crc << 1 ^ if crc & 0x8000 == 0 { 0 } else { 0x1021 };
    text.iter().fold(0xffff, |crc, &byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift))
}

#[test]
fn gives_the_standard_check_value() {
    assert_eq!(crc16(b"123456789"), 0x29b1);
}
