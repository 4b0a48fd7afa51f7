#pragma once

// A kernel as the command line offers it, and one problem for it: data, right answers and cost.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "data/sparse_rows.hpp"
#include "implementation.hpp"

namespace bench {

/// Each kernel uses some of these. 0 stands for a size that is not set yet.
struct Sizes {
  std::size_t rows = 0, batch = 0, dim = 0, k = 0, words = 0, tokens = 0, query_tokens = 0;
  std::size_t units = 0, batches = 0, segments = 0, screened_dim = 0;
  /// Sparse rows are empty or very long, a search's rows tie, and logits are large.
  bool edge_cases = false;
};
using Size = std::size_t Sizes::*;

/// What a problem is made from. Whatever no file gives is synthetic.
struct Inputs {
  Sizes sizes;
  std::uint64_t seed = 0;
  bool clustered = false;
  std::map<std::string, tc::Matrix<float>> dense{};  ///< By flag, like the next.
  std::map<std::string, SparseRows> sparse{};

  /// The first `rows` rows of that flag's file, or what `make` gives.
  template <std::invocable Make>
  tc::Matrix<float> take_dense(const std::string& flag, std::size_t rows, const Make& make) {
    auto file = dense.extract(flag);
    if (!file) return make();
    if (file.mapped().rows() == rows) return std::move(file.mapped());
    return tc::Matrix<float>(file.mapped().view().slice(0, rows));
  }
  template <std::invocable Make>
  SparseRows take_sparse(const std::string& flag, std::size_t rows, const Make& make) {
    return sparse.contains(flag) ? sparse.extract(flag).mapped().slice(0, rows) : make();
  }
};

/// Bytes that one call moves. `working_set` bytes are touched between two uses of one of them,
/// which decides the cache that can serve it.
struct Traffic {
  double bytes = 0;
  double working_set = 0;
};

/// The least that one call must do.
struct Cost {
  std::vector<Traffic> reads;
  Traffic writes;
  double products;
  bool of_bytes = false;  ///< Whether the products are of bytes, not floats.
};

/// For a call that uses all of its data every time.
inline Cost steady_cost(double read, double written, double products, bool of_bytes = false) {
  return {{{read, read + written}}, {written, read + written}, products, of_bytes};
}

class Problem {
 public:
  virtual ~Problem() = default;

  /// Copies the data to a device. Timed calls take these tasks in turn.
  virtual std::vector<AnyTask> place(Arrays& arrays) const = 0;
  /// Throws WrongResult unless the outputs of the task of that turn are right.
  virtual void check(std::size_t turn, const AnyTask& task, const Arrays& arrays) const = 0;
  virtual Cost cost(Codes codes) const = 0;
};

struct SizeFlag {
  std::string name;
  Size size;
  std::string help;
  std::string alias{};
};

struct FileFlag {
  std::string name;
  enum { dense, sparse } kind;
  Size rows, cols;
  std::string help;
};

struct Kernel {
  std::string name;
  std::string help;
  std::size_t id;
  std::vector<SizeFlag> size_flags;
  std::vector<FileFlag> file_flags;
  Sizes usual;
  std::vector<Sizes> awkward;  ///< The last also stands in for `usual` on the emulator.
  /// It corrects `inputs.sizes` to what it uses.
  std::unique_ptr<Problem> (*make)(Inputs& inputs, Threads& threads);
  bool has_pool = false;
};

template <std::derived_from<Problem> P>
std::unique_ptr<Problem> make_problem(Inputs& inputs, Threads& threads) {
  return std::make_unique<P>(inputs, threads);
}

Kernel sparse_product_kernel();
Kernel sparse_gradient_kernel();
Kernel top_k_kernel();
Kernel score_search_kernel();
Kernel softmax_kernel();
Kernel lstm_step_kernel();

}  // namespace bench
