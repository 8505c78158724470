//! Text as editors save it.

/// Editors on Windows put this character at the start of a file.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The text of a file after its [`BYTE_ORDER_MARK`], if it has one.
pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches(BYTE_ORDER_MARK)
}
