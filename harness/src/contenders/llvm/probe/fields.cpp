// Never run. It is compiled for its debug info, which says where the private fields of each class lie.

#include "classes.h"

auto KeepEveryClass = probe::classesToJson;
