// Runs a few queries on made-up weather readings.
#include "query.h"

namespace {
using namespace store;

constexpr const char *stations[] = {"harbour", "airfield", "ridge", "orchard", "old-mill", "weir"};

constexpr struct {
  const char *name;
  Type type;
  double least, most;
} readings[] = {
    {"frost", Type::Bool, 0, 0},       {"day", Type::Short, 1, 366},
    {"pressure", Type::Int, 950, 1050}, {"visitors", Type::Unsigned, 0, 4000},
    {"seconds", Type::Long, 0, 4e10},  {"wind", Type::Float, 0, 35},
    {"rain", Type::Double, 0, 60},
};

constexpr const char *queries[] = {
    "group station count day sum rain max wind min pressure",
    "where station like :*r* and rain > 58 | group station count rain | order rain",
    "let chill ( wind * 2 + 5 ) / 3 | where chill > 24 and day < 30 | order chill",
    "where pressure = 1000 or visitors < 9 | group day max seconds | order day",
    "let broken rain / frost",
};

Table weather(size_t rows) {
  u64 state = 1;
  auto fraction = [&] {
    state = state * 6364136223846793005 + 1;
    return (state >> 11) * 0x1p-53;
  };
  Table table;
  Vector<String> names;
  while (names.size() < rows) names.push(stations[int(fraction() * 6)]);
  table.add("station", texts(move(names)));
  for (const auto &reading : readings) {
    Vector<double> values;
    while (values.size() < rows)
      values.push(reading.least + fraction() * (reading.most - reading.least));
    table.add(reading.name, numbers(reading.type, values));
  }
  return table;
}

} // namespace

int main() {
  Table table = weather(1000);
  for (const char *query : queries) {
    printf("%s\n", query);
    try {
      run_query(table, query).print();
    } catch (const Error &error) {
      printf("error: %s\n", error.message);
    }
  }
}
