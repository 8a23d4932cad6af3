// Queries such as `where rain > 2 | group city sum rain | order rain`.
#pragma once
#include "column.h"

namespace store {

Table run_query(const Table &input, const char *query);

} // namespace store
