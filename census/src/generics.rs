//! Names without their generic arguments.

pub(crate) fn without_generics(path: &str) -> String {
    let mut depth = 0_usize;
    let mut previous = ' ';
    let is_outside = |&letter: &char| {
        let was_outside = depth == 0;
        match letter {
            '<' => depth += 1,
            '>' if previous != '-' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = letter;
        was_outside && depth == 0
    };
    path.chars().filter(is_outside).collect()
}
