use crate::{assert_refused, printed, read};

const CLEAN: &str = "; ünïcode\n@\"größe 𝄞\" = constant [3 x i8] c\"a\nb\"\n@last = global i8 1\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn text_as_people_save_it_reads_as_clean_text_does() {
    let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    for saved in [
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n").trim_end().into(),
        CLEAN.replace('\n', "\r").into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(CLEAN, u16::to_le_bytes),
        windows.into(),
    ] {
        assert_eq!(printed(saved), printed(CLEAN));
    }
}

#[test]
fn an_error_is_placed_by_characters_in_any_encoding() {
    let text = "\u{feff}@a = global i8 1\r\n@\"é\" = wrong\r\n";
    for saved in [text.into(), utf16(text, u16::to_le_bytes)] {
        assert_eq!(read(saved).err().unwrap().line_and_column(), Some((2, 8)));
    }
}

#[test]
fn bitcode_that_a_shell_saved_as_text_is_recognised() {
    assert_refused(utf16("\u{feff}BC└▐5", u16::to_le_bytes), "saved as text", "-o FILE");
}

#[test]
fn bytes_that_are_no_utf8_stay_as_they_are_and_broken_utf16_is_refused() {
    for mark in [&b""[..], b"\xef\xbb\xbf"] {
        let text = [mark, b"@g = constant [1 x i8] c\"\xf6\""].concat();
        assert_eq!(printed(text), "@g = constant [1 x i8] c\"\\F6\"\n");
    }
    assert_refused(*b"\xff\xfe;\0\0\xd8", "not valid UTF-16", "damaged");
}
