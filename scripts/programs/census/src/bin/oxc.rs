use census_of_crates::{expect_count, input};
use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryExpression, CallExpression, Function, IdentifierReference};
use oxc_ast_visit::Visit;

#[derive(Default)]
struct Counter {
    identifiers: usize,
    calls: usize,
    functions: usize,
    operators: usize,
}

impl<'a> Visit<'a> for Counter {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::IdentifierReference(_) => self.identifiers += 1,
            AstKind::CallExpression(_) => self.calls += 1,
            AstKind::Function(_) => self.functions += 1,
            AstKind::BinaryExpression(_) => self.operators += 1,
            _ => {}
        }
    }
}

fn main() {
    let text = input();
    let arena = oxc_allocator::Allocator::new();
    let program =
        oxc_parser::Parser::new(&arena, &text, oxc_span::SourceType::cjs()).parse().program;
    irweigh_subject::snapshot("program", &program);

    let mut counter = Counter::default();
    counter.visit_program(&program);
    expect_count::<IdentifierReference>("program", counter.identifiers);
    expect_count::<CallExpression>("program", counter.calls);
    expect_count::<Function>("program", counter.functions);
    expect_count::<BinaryExpression>("program", counter.operators);
}
