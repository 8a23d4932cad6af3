// Holds a file as the tree of nlohmann's JSON library.

#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

static size_t countValues(const nlohmann::json &Value) {
  size_t Count = 1;
  if (Value.is_structured())
    for (const nlohmann::json &Inner : Value)
      Count += countValues(Inner);
  return Count;
}

int main(int, char **Argv) {
  std::ifstream File(Argv[1]);
  auto Root = std::make_unique<nlohmann::json>(nlohmann::json::parse(File));
  printf("basic_json %zu\n", countValues(*Root));
  // Its destructor allocates, and would move the peak to a tree that is half gone.
  Root.release();
}
