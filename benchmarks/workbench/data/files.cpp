#include "data/files.hpp"

#include "data/matrix_market.hpp"
#include "data/room.hpp"
#include "topiccomment/io/npy.hpp"

namespace bench {
namespace {

using tc::detail::as_text;
using tc::detail::map_file;

bool is_npy(const std::string& path) {
  return as_text(map_file(path).bytes).starts_with(tc::detail::npy_magic);
}

}  // namespace

tc::Matrix<float> read_dense(const std::string& path) {
  if (is_npy(path)) {
    const tc::NpyFile file(path);
    const Input view = file.view();
    require<tc::InputError>(view.rows > 0, path, ": has no rows");
    require_room(times(view.size(), 2 * sizeof(float)), path);
    for (std::size_t r = 0; r < view.rows; ++r) {
      require<tc::InputError>(tc::detail::all_finite(view.slice(r, 1).elements()), path, ": row ",
                              r, " holds a NaN or an infinite value");
    }
    return tc::Matrix<float>(view);
  }
  const SparseRows sparse = read_sparse(path);
  require_room(times(sparse.rows(), sparse.cols, 2 * sizeof(float)), path + ", as a dense matrix,");
  tc::Matrix<float> dense(sparse.rows(), sparse.cols);
  for (std::size_t r = 0; r < sparse.rows(); ++r) {
    for (std::size_t i = sparse.offsets[r]; i < sparse.offsets[r + 1]; ++i)
      dense(r, sparse.indices[i]) = sparse.values[i];
  }
  return dense;
}

SparseRows read_sparse(const std::string& path) {
  if (!is_npy(path)) return read_matrix_market(as_text(map_file(path).bytes), path);
  const tc::Matrix<float> dense = read_dense(path);
  SparseRows sparse{dense.cols()};
  for (std::size_t r = 0; r < dense.rows(); ++r) {
    for (std::size_t c = 0; c < dense.cols(); ++c) {
      if (dense(r, c) != 0) sparse.add(static_cast<std::uint32_t>(c), dense(r, c));
    }
    sparse.end_row();
  }
  return sparse;
}

}  // namespace bench
