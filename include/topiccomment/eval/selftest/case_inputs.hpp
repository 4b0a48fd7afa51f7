#pragma once

// Seeded inputs for the cases that check each operation.

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/nn/dirichlet_prior.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment::detail {

/// Row 1 is empty, row 2 holds every word, and the others a few.
template <std::floating_point T>
SparseMatrix<T> case_bags(Shape shape) {
  SparseMatrix<T> corpus(shape.cols);
  for (std::size_t r = 0; r < shape.rows; ++r) {
    std::vector<typename SparseMatrix<T>::Entry> row;
    for (std::uint32_t c = 0; c < shape.cols && r != 1; ++c) {
      const Random random = Random(2).at(r).at(c);
      if (r == 2 || random.below(shape.cols) < 5) row.push_back({c, random.uniform() + 0.5F});
    }
    corpus.add_row(row);
  }
  return corpus;
}

/// Seeded inputs for one case, the same on every device.
template <Device D>
class CaseInputs {
 public:
  using T = Scalar<D>;

  explicit CaseInputs(const D& device) : parameters(device, 1), factor(device) {
    factor.set(static_cast<T>(0.375));
  }

  Parameter<D>& parameter(Shape shape, Learning learning, double spread = 1) {
    return parameters.add(std::to_string(++names_), shape, {.spread = spread}, learning);
  }
  Variable<T> dense(Shape shape, double spread = 1) {
    return parameter(shape, Learning::dense, spread).variable();
  }

  SparseBatchView<T> bags(Shape shape) {
    const SparseMatrix<T>& corpus = corpora_.emplace_back(case_bags<T>(shape));
    batches_.emplace_back(parameters.device(), corpus, shape.rows).load(all_rows(corpus));
    return batches_.back().view();
  }

  /// Three groups in turn.
  MatrixView<const std::uint32_t> groups(std::size_t count) {
    auto& staged = groups_.emplace_back(count);
    for (std::uint32_t i = 0; i < count; ++i) staged.host.push_back(i % 3);
    staged.upload(parameters.device());
    return {staged.resident.data(), count, 1};
  }

  const DirichletPrior<D>& prior(std::size_t topics) {
    std::vector<double> alpha(topics);
    for (std::size_t k = 0; k < topics; ++k) alpha[k] = 0.2 + 2 * Random(3).at(k).uniform();
    return priors_.emplace_back(parameters.device(), alpha);
  }

  Parameters<D> parameters;
  DeviceValue<T, D> factor;

 private:
  std::size_t names_ = 0;
  std::deque<SparseMatrix<T>> corpora_;
  std::deque<SparseBatch<D>> batches_;
  std::deque<DirichletPrior<D>> priors_;
  std::deque<Staged<std::uint32_t, D>> groups_;
};

struct CaseSizes {
  std::size_t documents;
  std::size_t columns;
  std::size_t words;
};

/// The first suits central differences. The rest lie on and off every tile's edge.
inline constexpr std::array<CaseSizes, 5> case_sizes{
    {{5, 3, 7}, {1, 2, 1}, {16, 64, 192}, {67, 131, 203}, {3, 28, 1700}}};

template <Device D>
using Forward = std::function<Variable<Scalar<D>>(Tape<D>&)>;

inline std::vector<std::uint32_t> case_ids(std::size_t count, std::size_t bound) {
  std::vector<std::uint32_t> ids(count);
  for (std::size_t i = 0; i < count; ++i)
    ids[i] = static_cast<std::uint32_t>(Random(6).at(i).below(bound));
  return ids;
}

/// Lengths of 3, 1 and 2 in turn, which add up to `rows`.
inline std::vector<std::uint32_t> case_lengths(std::size_t rows) {
  std::vector<std::uint32_t> lengths;
  for (; rows > 0; rows -= lengths.back())
    lengths.push_back(static_cast<std::uint32_t>(std::min(rows, (lengths.size() + 2) % 3 + 1)));
  return lengths;
}

}  // namespace topiccomment::detail
