#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/cpu/block_product.hpp"
#include "topiccomment/models/settings.hpp"

namespace topiccomment::detail {

/// A row of zeros stays zeros.
inline void scale_to_unit_length(MatrixView<float> vectors) {
  for (std::size_t r = 0; r < vectors.rows; ++r) {
    float* row = vectors.row(r);
    const float length = std::sqrt(exact_dot(row, row, vectors.cols));
    if (length == 0) continue;
    for (std::size_t c = 0; c < vectors.cols; ++c) row[c] /= length;
  }
}

/// Subtracts `centre` from each row and scales it to unit length.
inline void centre_and_normalise(MatrixView<float> vectors, const Matrix<float>& centre) {
  for (std::size_t r = 0; r < vectors.rows; ++r) {
    for (std::size_t c = 0; c < vectors.cols; ++c) vectors(r, c) -= centre(0, c);
  }
  scale_to_unit_length(vectors);
}

inline Matrix<float> rotate(const Matrix<float>& vectors, const Matrix<float>& rotation) {
  const std::size_t size = rotation.rows();
  Matrix<float> rotated(vectors.rows(), size);
  cpu::multiply_add<float>(best_instruction_set(),
                           {vectors.view().data, size, 1, rotation.view().data, size,
                            rotated.view().data, size, vectors.rows(), size, size});
  return rotated;
}

/// What is fitted after the network, to turn its raw vectors into readable, comparable ones.
struct TopicSpace {
  Representation representation = Representation::posterior_mean;
  Matrix<float> centre{};  ///< 1 x topics
  /// topics x topics; it makes the axes topics. It changes no score, except that it also whitens
  /// sums of word vectors.
  Matrix<float> rotation{};
  Matrix<std::uint32_t> topic_words{};  ///< Term ids for each topic, best first.

  Matrix<float> project(Matrix<float> raw) const {
    if (representation != Representation::hidden) centre_and_normalise(raw.view(), centre);
    Matrix<float> vectors = rotate(raw, rotation);
    if (representation == Representation::word_vectors) scale_to_unit_length(vectors.view());
    return vectors;
  }
};

}  // namespace topiccomment::detail
