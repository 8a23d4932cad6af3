use census_of_crates::{expect_count, input, weigh};
use syn::visit::{Visit, visit_expr};

struct Counter(usize);

impl Visit<'_> for Counter {
    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.0 += 1;
        visit_expr(self, expression);
    }
}

fn main() {
    let file = syn::parse_file(&input()).unwrap();
    let mut counter = Counter(0);
    counter.visit_file(&file);
    expect_count::<syn::Expr>("file", counter.0);
    weigh("file", file);
}
