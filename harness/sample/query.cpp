#include "query.h"

namespace store {
namespace {

Rows repeated(size_t times, unsigned step) {
  Rows rows;
  while (rows.size() < times) rows.push(rows.size() * step);
  return rows;
}

struct Expression {
  virtual ~Expression() = default;
  virtual Box<Column> evaluate(const Table &table) const = 0;
};

struct Literal final : Expression {
  Box<Column> value;
  explicit Literal(Box<Column> value) : value(move(value)) {}
  Box<Column> evaluate(const Table &table) const override {
    return value->gather(repeated(table.rows(), 0));
  }
};

struct Field final : Expression {
  String name;
  explicit Field(const String &name) : name(name) {}
  Box<Column> evaluate(const Table &table) const override {
    return table.column(name).gather(repeated(table.rows(), 1));
  }
};

struct Binary final : Expression {
  Operator op;
  Box<Expression> left, right;
  Binary(Operator op, Box<Expression> left, Box<Expression> right)
      : op(op), left(move(left)), right(move(right)) {}
  Box<Column> evaluate(const Table &table) const override {
    Box<Column> a = left->evaluate(table), b = right->evaluate(table);
    if (a->type() < b->type()) a = a->cast(b->type());
    if (b->type() < a->type()) b = b->cast(a->type());
    return a->apply(op, *b);
  }
};

struct Stage {
  virtual ~Stage() = default;
  virtual Table run(Table table) const = 0;
};

struct Where final : Stage {
  Box<Expression> condition;
  Table run(Table table) const override {
    return table.gather(condition->evaluate(table)->true_rows());
  }
};

struct Order final : Stage {
  Box<Expression> key;
  Table run(Table table) const override { return table.gather(key->evaluate(table)->order()); }
};

struct Let final : Stage {
  String name;
  Box<Expression> value;
  Table run(Table table) const override {
    table.add(name, value->evaluate(table));
    return table;
  }
};

struct Group final : Stage {
  struct Total {
    Aggregate how;
    String column;
  };
  String key;
  Vector<Total> totals;
  Table run(Table table) const override {
    Groups groups = table.column(key).group();
    Table grouped;
    grouped.add(key, table.column(key).gather(groups.first_rows));
    for (const Total &total : totals)
      grouped.add(total.column, table.column(total.column).aggregate(total.how, groups));
    return grouped;
  }
};

constexpr struct {
  const char *word;
  Operator op;
  int binding;
} operators[] = {
    {"or", Operator::Or, 1},      {"and", Operator::And, 2},    {"<", Operator::Less, 3},
    {">", Operator::Greater, 3},  {"=", Operator::Equal, 3},    {"like", Operator::Like, 3},
    {"+", Operator::Add, 4},      {"-", Operator::Subtract, 4}, {"*", Operator::Multiply, 5},
    {"/", Operator::Divide, 5},
};

class Parser {
public:
  explicit Parser(const char *query) : rest_(query) {
    aggregates_.insert("count", Aggregate::Count);
    aggregates_.insert("sum", Aggregate::Sum);
    aggregates_.insert("min", Aggregate::Min);
    aggregates_.insert("max", Aggregate::Max);
    take();
  }

  Vector<Box<Stage>> stages() {
    Vector<Box<Stage>> stages;
    do stages.push(stage());
    while (accept("|"));
    if (word_.size()) throw Error{"expected `|` or the end of the query"};
    return stages;
  }

private:
  String take() {
    while (*rest_ == ' ') ++rest_;
    const char *start = rest_;
    while (*rest_ && *rest_ != ' ') ++rest_;
    String word(start, rest_ - start);
    swap(word, word_);
    return word;
  }

  bool accept(const char *word) { return word_ == word && (take(), true); }

  Box<Stage> stage() {
    if (accept("where")) {
      auto where = box<Where>();
      where->condition = expression(0);
      return where;
    }
    if (accept("order")) {
      auto order = box<Order>();
      order->key = expression(0);
      return order;
    }
    if (accept("let")) {
      auto let = box<Let>();
      let->name = take();
      let->value = expression(0);
      return let;
    }
    if (!accept("group")) throw Error{"expected where, order, let or group"};
    auto group = box<Group>();
    group->key = take();
    while (Aggregate *how = aggregates_.find(word_)) {
      take();
      group->totals.push({*how, take()});
    }
    return group;
  }

  Box<Expression> expression(int binding) {
    Box<Expression> left = operand();
    for (bool more = true; more;) {
      more = false;
      for (const auto &known : operators)
        if (known.binding > binding && accept(known.word)) {
          left = box<Binary>(known.op, move(left), expression(known.binding));
          more = true;
        }
    }
    return left;
  }

  Box<Expression> operand() {
    String word = take();
    switch (word.text()[0]) {
    case 0: throw Error{"the query ends too soon"};
    case '(': {
      Box<Expression> inner = expression(0);
      if (!accept(")")) throw Error{"expected `)`"};
      return inner;
    }
    case ':': {
      Vector<String> text;
      text.push(word.text() + 1);
      return box<Literal>(texts(move(text)));
    }
    case '0' ... '9': {
      Vector<double> number;
      number.push(0);
      for (const char *digit = word.text(); *digit; ++digit)
        number[0] = 10 * number[0] + (*digit - '0');
      return box<Literal>(numbers(Type::Int, number));
    }
    default: return box<Field>(word);
    }
  }

  const char *rest_;
  String word_;
  Map<String, Aggregate> aggregates_;
};

} // namespace

Table run_query(const Table &input, const char *query) {
  Table table = input.gather(repeated(input.rows(), 1));
  for (const Box<Stage> &stage : Parser(query).stages()) table = stage->run(move(table));
  return table;
}

} // namespace store
