use census_of_crates::{expect_count, input, weigh};
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, Stmt};

#[derive(Default)]
struct Counter {
    statements: usize,
    expressions: usize,
}

impl Visitor<'_> for Counter {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statements += 1;
        walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.expressions += 1;
        walk_expr(self, expression);
    }
}

fn main() {
    let parsed = ruff_python_parser::parse_module(&input()).unwrap();
    let mut counter = Counter::default();
    counter.visit_body(parsed.suite());
    expect_count::<Stmt>("parsed", counter.statements);
    expect_count::<Expr>("parsed", counter.expressions);
    weigh("parsed", parsed);
}
