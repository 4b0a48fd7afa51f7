// Shows the test what a file was read as: it declines every matrix, and gives it as the reason.

#include "variant.hpp"

namespace {

void show(const bench::SparseProduct& task, bench::Threads& /*threads*/) {
  const bench::Sparse& sparse = task.sparse;
  std::string entries;
  for (std::size_t r = 0; r < sparse.rows; ++r) {
    for (std::size_t i = sparse.offsets[r]; i < sparse.offsets[r + 1]; ++i)
      entries += bench::join(r + 1, ',', sparse.indices[i] + 1, '=', sparse.values[i], ' ');
  }
  throw bench::Declined(entries);
}

const bench::Variant variant("show", show);

}  // namespace
