// Standard containers over several element types, virtual calls, and exceptions through both.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace {
std::uint32_t draw() {
  static std::uint32_t state = 7;
  state = state * 1664525 + 1013904223;
  return state >> 20;
}
} // namespace

// Elements of equal sizes and unequal types.
template <class First, class Second> struct Record {
  First first;
  Second second;
  Record(std::uint32_t number = 0) : first(number), second(number % 5) {}
  explicit operator double() const { return double(first) + double(second); }
  bool operator<(const Record &other) const { return first < other.first; }
};

template <class Range> double checksum(const Range &range) {
  double sum = 0, place = 0;
  for (const auto &element : range) sum += ++place * double(element);
  return sum;
}

template <class T> void exercise(const char *name) {
  std::vector<T> row;
  std::deque<T> queue;
  std::list<T> chain;
  std::map<int, T> sorted;
  std::unordered_map<int, T> hashed;
  for (int step = 0; step < 700; ++step) {
    T element(draw());
    row.insert(row.begin() + draw() % (row.size() + 1), element);
    step % 3 ? queue.push_back(element) : queue.push_front(element);
    chain.push_front(element);
    sorted[draw() % 90] = hashed[draw() % 90] = element;
  }
  std::sort(row.begin(), row.end());
  std::rotate(row.begin(), row.begin() + 77, row.end());
  queue.erase(queue.begin() + 5, queue.begin() + 300);
  chain.sort();
  row.resize(900);
  try {
    row.push_back(sorted.at(draw() % 90 + 90));
  } catch (const std::out_of_range &) {
    row.push_back(hashed[3]);
  }
  std::printf("%s %.0f %.0f %.0f %zu\n", name, checksum(row), checksum(queue), checksum(chain),
              sorted.size() + hashed.size());
}

struct Meter {
  virtual ~Meter() = default;
  virtual double reading() const = 0;
  virtual std::string unit() const { return "count"; }
};

struct Labelled {
  virtual ~Labelled() = default;
  virtual int label() const { return 1; }
};

template <class T> struct Gauge : Labelled, Meter {
  std::vector<T> samples{T(draw()), T(draw()), T(draw())};
  double reading() const override { return checksum(samples); }
  int label() const override { return sizeof(T); }
};

struct Broken final : Meter {
  double reading() const override { throw std::runtime_error(unit()); }
  std::string unit() const override { return "nothing"; }
};

std::unique_ptr<Meter> make_meter(unsigned kind) {
  switch (kind % 4) {
  case 0: return std::make_unique<Gauge<int>>();
  case 1: return std::make_unique<Gauge<float>>();
  case 2: return std::make_unique<Gauge<double>>();
  default: return std::make_unique<Broken>();
  }
}

// These do the same, and yet C++ promises that their addresses differ.
int twice(int number) { return 2 * number + int(draw() % 1); }
int doubled(int number) { return 2 * number + int(draw() % 1); }

int main() {
  exercise<int>("int");
  exercise<unsigned>("unsigned");
  exercise<float>("float");
  exercise<long>("long");
  exercise<double>("double");
  exercise<Record<int, float>>("int and float");
  exercise<Record<float, int>>("float and int");
  exercise<Record<long, double>>("long and double");
  exercise<Record<double, long>>("double and long");

  Gauge<long> local;
  const Meter &known = local;
  std::printf("%.0f %s\n", known.reading(), known.unit().c_str());
  for (unsigned kind = 0; kind < 8; ++kind) {
    std::shared_ptr<Meter> meter = make_meter(kind);
    std::function<double()> read = [meter] { return meter->reading(); };
    try {
      double reading = read();
      std::printf("%.0f %d\n", reading, dynamic_cast<const Labelled &>(*meter).label());
    } catch (const std::exception &error) {
      std::printf("read %s\n", error.what());
    }
  }
  int (*volatile functions[])(int) = {twice, doubled};
  std::printf("%d %d\n", functions[0] == functions[1], functions[1](21));
}
