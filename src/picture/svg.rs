//! What all SVG pictures share.

pub(super) const INK: &str = "#1f2933";
pub(super) const FAINT: &str = "#9aa5b1";
pub(super) const ACCENT: &str = "#c2410c";
pub(super) const SECOND: &str = "#1d6fa5";

/// A self-contained picture. With a `paper` colour, it reads the same on any page.
pub(super) fn document(
    (width, height): (usize, usize),
    title: &str,
    paper: &str,
    body: &str,
) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" \
         fill=\"{INK}\">\n<title>{title}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{paper}\"/>\n{body}</svg>\n"
    )
}

/// A line of text. `anchor` is `start`, `middle` or `end`.
pub(super) fn text(
    (x, y): (usize, usize),
    size: usize,
    anchor: &str,
    words: impl std::fmt::Display,
) -> String {
    format!(
        "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" text-anchor=\"{anchor}\">{words}</text>\n"
    )
}

/// A rectangle with more `attributes`.
pub(super) fn rect(
    (x, y): (usize, usize),
    (width, height): (usize, usize),
    attributes: &str,
) -> String {
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" {attributes}/>\n")
}
