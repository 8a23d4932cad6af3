// Columns of one type each, and tables of columns.
#pragma once
#include "containers.h"

namespace store {

enum class Type : unsigned char { Bool, Short, Int, Unsigned, Long, Float, Double, Text };
enum class Operator { Add, Subtract, Multiply, Divide, Less, Greater, Equal, And, Or, Like };
enum class Aggregate { Count, Sum, Min, Max };

using Rows = Vector<unsigned>;

struct Groups {
  Rows of_row;
  Rows first_rows;
};

class Column {
public:
  virtual ~Column();
  virtual Type type() const = 0;
  virtual size_t size() const = 0;
  virtual void format(size_t row, char *out, size_t size) const = 0;
  virtual Box<Column> gather(const Rows &rows) const = 0;
  virtual Box<Column> cast(Type to) const = 0;
  virtual Box<Column> apply(Operator op, const Column &right) const = 0;
  virtual Box<Column> aggregate(Aggregate how, const Groups &groups) const = 0;
  virtual Groups group() const = 0;
  virtual Rows order() const = 0;
  virtual Rows true_rows() const = 0;
};

Box<Column> numbers(Type type, const Vector<double> &values);
Box<Column> texts(Vector<String> values);

struct Table {
  Vector<String> names;
  Vector<Box<Column>> columns;

  void add(const String &name, Box<Column> column);
  const Column &column(const String &name) const;
  size_t rows() const { return columns.size() ? columns[0]->size() : 0; }
  Table gather(const Rows &rows) const;
  void print() const;
};

} // namespace store
