//! Checks the constraint string of inline assembly against the signature it is called with.

/// What the constraints ask of the signature.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Demands {
    pub(super) results: usize,
    pub(super) arguments: usize,
}

pub(super) fn demands(constraints: &[u8]) -> Result<Demands, &'static str> {
    let mut demands = Demands::default();
    let mut outputs_over = false;
    let mut seen_clobber = false;
    for constraint in constraints.split(|&byte| byte == b',').filter(|_| !constraints.is_empty()) {
        let (role, rest) = match constraint {
            [role @ (b'=' | b'~' | b'!'), rest @ ..] => (Some(*role), rest),
            _ => (None, constraint),
        };
        let codes = &rest[rest.iter().take_while(|byte| b"*&%".contains(byte)).count()..];
        let unclosed = codes.iter().rposition(|&byte| byte == b'{')
            > codes.iter().rposition(|&byte| byte == b'}');
        if codes.is_empty() || unclosed || role == Some(b'~') && rest[0] != b'{' {
            return Err("a constraint of this inline assembly is malformed");
        }
        match role {
            Some(b'=') if outputs_over => return Err("the output constraints must come first"),
            Some(b'=') if rest[0] == b'*' => demands.arguments += 1,
            Some(b'=') => demands.results += 1,
            Some(b'~') => seen_clobber = true,
            _ if seen_clobber => return Err("the clobbers must be the last constraints"),
            Some(_) => {}
            None => demands.arguments += 1,
        }
        outputs_over |= role != Some(b'=');
    }
    Ok(demands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indirect_output_is_an_argument_and_a_label_is_neither() {
        assert_eq!(demands(b"=&r,=*m,0,!i,~{memory}"), Ok(Demands { results: 1, arguments: 2 }));
        assert_eq!(demands(b""), Ok(Demands::default()));
    }

    #[test]
    fn malformed_or_misordered_constraints_are_refused() {
        for constraints in ["r,", "=", "~memory", "{ax", "r,=r", "~{cc},r"] {
            assert!(demands(constraints.as_bytes()).is_err(), "{constraints}");
        }
    }
}
