#pragma once

// The arguments of each kernel. Every pointer is to the memory of the device that runs it, and
// matrices are row-major. A kernel writes all of each output, unless its comment says "adds".

#include <cstddef>
#include <cstdint>
#include <variant>

#include "topiccomment/core/hit.hpp"
#include "topiccomment/core/sparse_matrix.hpp"

namespace topiccomment::detail {
struct ScoreSearch;
}

namespace bench {

namespace tc = topiccomment;

using Input = tc::MatrixView<const float>;
using Output = tc::MatrixView<float>;

/// Compressed sparse rows: row r owns entries offsets[r] to offsets[r + 1], by rising index.
struct Sparse : tc::CsrView<float> {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t entries = 0;
};

/// result = sparse . dense
struct SparseProduct {
  Sparse sparse;                     ///< batch x words
  Input dense;                       ///< words x dim
  Output result;                     ///< batch x dim
  tc::SparseBatchView<float> batch;  ///< `sparse` in both layouts, as the library holds it.
};

/// The same sum with other shapes. `sparse` has a row for each word in the batch and a column for
/// each document, and `dense` is the gradient from above, batch x dim.
struct SparseGradient : SparseProduct {};

/// For each query, the rows of highest query . row, best first. Ties go to the lower row.
struct TopK {
  Input pool;                    ///< rows x dim
  Input queries;                 ///< batch x dim
  tc::MatrixView<tc::Hit> hits;  ///< batch x min(k, rows)
};

/// The same by query . row + query_terms . terms + bias.
struct ScoreSearch : TopK {
  Sparse terms;                            ///< rows x words
  Sparse query_terms;                      ///< batch x words
  const float* bias;                       ///< One for each row.
  const tc::detail::ScoreSearch* indexed;  ///< The library's index of all this, on the host.
};

/// loss[d] = -sum_w targets[d, w] log softmax(weights . input[d] + bias)[w]. It also adds the
/// gradients of the losses' sum to the last three.
struct Softmax {
  Input input;                         ///< batch x dim
  Input weights;                       ///< words x dim
  const float* bias;                   ///< One for each word.
  tc::SparseBatchView<float> targets;  ///< batch x words
  Output loss;                         ///< batch x 1
  Output input_gradient;               ///< batch x dim
  Output weight_gradient;              ///< words x dim
  Output bias_gradient;                ///< words x 1
};

/// One step of a layer-normalised LSTM:
///
///     i, f, o, g = input . input_weights + hidden . recurrent_weights, each through its norm
///     next_cell = sigmoid(f + 1) cell + sigmoid(i) tanh(g)
///     next_hidden = sigmoid(o) tanh(norm(next_cell))
///
/// where norm(x) = gain (x - mean) / sqrt(variance + 1e-5) + shift, over a row's units.
struct LstmStep {
  Input input;                    ///< batch x dim
  Input hidden, cell;             ///< batch x units
  Input input_weights;            ///< dim x 4 units
  Input recurrent_weights;        ///< units x 4 units
  Input gain, shift;              ///< 5 x units: for i, f, o, g and the cell
  Output next_hidden, next_cell;  ///< batch x units
};

using AnyTask = std::variant<SparseProduct, SparseGradient, TopK, ScoreSearch, Softmax, LstmStep>;

template <class T>
concept Task = std::constructible_from<AnyTask, std::in_place_type_t<T>>;

/// Tells the kernels apart.
template <Task T>
inline constexpr std::size_t kernel_id = AnyTask(T{}).index();

}  // namespace bench
