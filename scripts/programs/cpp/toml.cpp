// Holds a file as the tree of toml++.

#include <cstdio>
#include <deque>
#include <fstream>
#include <toml++/toml.h>

static size_t Tables, Arrays, Keys, Strings;
// With this the heap peaks when the tree is whole, and not while the parser has a part of it.
static std::deque<const toml::node *> Index;

static void count(const toml::node &Node) {
  Index.push_back(&Node);
  Strings += Node.is_string();
  if (const toml::table *Table = Node.as_table()) {
    ++Tables;
    Keys += Table->size();
    for (const auto &[Key, Inner] : *Table)
      count(Inner);
  } else if (const toml::array *Array = Node.as_array()) {
    ++Arrays;
    for (const toml::node &Inner : *Array)
      count(Inner);
  }
}

int main(int, char **Argv) {
  std::ifstream File(Argv[1]);
  auto Root = std::make_unique<toml::table>(toml::parse(File));
  count(*Root);
  printf("toml::v3::table %zu\ntoml::v3::array %zu\n", Tables, Arrays);
  printf("toml::v3::key %zu\ntoml::v3::value<std::string> %zu\n", Keys, Strings);
}
