// Each program here prints its own count of some classes, a line for each.

#include "tree.h"

#include <cstdio>

int main() {
  std::unique_ptr<tree::Module> Whole = tree::makeModule(3000);
  for (const auto &[Name, Count] : tree::Made)
    printf("tree::%s %lu\n", Name.c_str(), Count);
}
