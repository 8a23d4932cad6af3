#include "column.h"

namespace store {
namespace {

template <class T> constexpr Type type_of = Type::Text;
template <> constexpr Type type_of<bool> = Type::Bool;
template <> constexpr Type type_of<short> = Type::Short;
template <> constexpr Type type_of<int> = Type::Int;
template <> constexpr Type type_of<unsigned> = Type::Unsigned;
template <> constexpr Type type_of<long long> = Type::Long;
template <> constexpr Type type_of<float> = Type::Float;
template <> constexpr Type type_of<double> = Type::Double;

template <class T> class Typed;

template <class Make> Box<Column> tabulate(size_t size, Make make) {
  Vector<decltype(make(0))> values;
  for (size_t row = 0; row < size; ++row) values.push(make(row));
  return box<Typed<decltype(make(0))>>(move(values));
}

template <class To, class From> Box<Column> convert(const Vector<From> &values) {
  return tabulate(values.size(), [&](size_t row) { return To(values[row]); });
}

template <class From> Box<Column> convert(const Vector<From> &values, Type to) {
  switch (to) {
  case Type::Bool: return convert<bool>(values);
  case Type::Short: return convert<short>(values);
  case Type::Int: return convert<int>(values);
  case Type::Unsigned: return convert<unsigned>(values);
  case Type::Long: return convert<long long>(values);
  case Type::Float: return convert<float>(values);
  case Type::Double: return convert<double>(values);
  case Type::Text: break;
  }
  throw Error{"a number is not text"};
}

template <class T> class Typed final : public Column {
  static constexpr bool is_text = type_of<T> == Type::Text;

public:
  explicit Typed(Vector<T> values) : values_(move(values)) {}
  Type type() const override { return type_of<T>; }
  size_t size() const override { return values_.size(); }

  void format(size_t row, char *out, size_t size) const override {
    if constexpr (is_text) snprintf(out, size, "%s", values_[row].text());
    else if constexpr (type_of<T> >= Type::Float) snprintf(out, size, "%.2f", values_[row]);
    else snprintf(out, size, "%lld", (long long)values_[row]);
  }

  Box<Column> gather(const Rows &rows) const override {
    return tabulate(rows.size(), [&](size_t at) { return values_[rows[at]]; });
  }

  Box<Column> cast(Type to) const override {
    if constexpr (is_text) throw Error{"text is not a number"};
    else return convert(values_, to);
  }

  Box<Column> apply(Operator op, const Column &right) const override {
    const Vector<T> &others = static_cast<const Typed &>(right).values_;
    auto zip = [&](auto combine) {
      return tabulate(size(), [&](size_t row) { return combine(values_[row], others[row]); });
    };
    if (op == Operator::Less) return zip([](const T &a, const T &b) { return a < b; });
    if (op == Operator::Greater) return zip([](const T &a, const T &b) { return b < a; });
    if (op == Operator::Equal) return zip([](const T &a, const T &b) { return a == b; });
    if constexpr (is_text) {
      if (op == Operator::Like)
        return zip([](const T &a, const T &b) { return glob_matches(b.text(), a.text()) != 0; });
    } else {
      switch (op) {
      case Operator::Add: return zip([](T a, T b) { return a + b; });
      case Operator::Subtract: return zip([](T a, T b) { return a - b; });
      case Operator::Multiply: return zip([](T a, T b) { return a * b; });
      case Operator::Divide:
        return zip([](T a, T b) { return b ? a / b : throw Error{"division by zero"}; });
      case Operator::And: return zip([](T a, T b) { return a && b; });
      case Operator::Or: return zip([](T a, T b) { return a || b; });
      default: break;
      }
    }
    throw Error{"the operator does not apply to this type"};
  }

  Box<Column> aggregate(Aggregate how, const Groups &groups) const override {
    auto fold = [&](auto start, auto step) -> Box<Column> {
      Vector<decltype(start(0))> totals;
      for (unsigned row : groups.first_rows) totals.push(start(row));
      for (size_t row = 0; row < size(); ++row) step(totals[groups.of_row[row]], values_[row]);
      return box<Typed<decltype(start(0))>>(move(totals));
    };
    auto first = [&](unsigned row) { return values_[row]; };
    switch (how) {
    case Aggregate::Count:
      return fold([](unsigned) { return 0LL; }, [](long long &count, const T &) { ++count; });
    case Aggregate::Min: return fold(first, [](T &least, const T &v) { if (v < least) least = v; });
    case Aggregate::Max: return fold(first, [](T &most, const T &v) { if (most < v) most = v; });
    case Aggregate::Sum:
      if constexpr (!is_text)
        return fold([](unsigned) { return 0.0; }, [](double &sum, T v) { sum += v; });
    }
    throw Error{"text has no sum"};
  }

  Groups group() const override {
    Groups groups;
    Map<T, unsigned> seen;
    for (size_t row = 0; row < size(); ++row) {
      unsigned group = seen.insert(values_[row], seen.size());
      if (group == groups.first_rows.size()) groups.first_rows.push(row);
      groups.of_row.push(group);
    }
    return groups;
  }

  Rows order() const override {
    Rows rows;
    while (rows.size() < size()) rows.push(rows.size());
    sort(rows.begin(), rows.end(), [&](unsigned a, unsigned b) { return values_[a] < values_[b]; });
    return rows;
  }

  Rows true_rows() const override {
    Rows rows;
    if constexpr (is_text) throw Error{"text is not a condition"};
    else
      for (size_t row = 0; row < size(); ++row)
        if (values_[row]) rows.push(row);
    return rows;
  }

private:
  Vector<T> values_;
};

} // namespace

Column::~Column() = default;

Box<Column> numbers(Type type, const Vector<double> &values) { return convert(values, type); }
Box<Column> texts(Vector<String> values) { return box<Typed<String>>(move(values)); }

void Table::add(const String &name, Box<Column> column) {
  names.push(name);
  columns.push(move(column));
}

const Column &Table::column(const String &name) const {
  for (size_t at = 0; at < names.size(); ++at)
    if (names[at] == name) return *columns[at];
  throw Error{"no such column"};
}

Table Table::gather(const Rows &rows) const {
  Table gathered;
  for (size_t at = 0; at < names.size(); ++at) gathered.add(names[at], columns[at]->gather(rows));
  return gathered;
}

void Table::print() const {
  for (const String &name : names) printf("%14s", name.text());
  for (size_t row = 0; row < rows(); ++row) {
    printf("\n");
    for (const Box<Column> &column : columns) {
      char cell[32];
      column->format(row, cell, sizeof cell);
      printf("%14s", cell);
    }
  }
  printf("\n\n");
}

} // namespace store
