#include "data/synthetic.hpp"

#include <algorithm>
#include <cmath>

#include "topiccomment/core/top_k.hpp"

namespace bench {
namespace {

constexpr std::size_t rows_a_tile = 1024;

void add_zipf_row(SparseRows& counts, double mean_tokens, tc::Random random) {
  constexpr double stop_words = 20;  // the commonest words, which a tokeniser leaves out
  constexpr std::uint64_t prime = 2'654'435'761;  // scatters the ranks over the columns
  const double range = std::log1p(static_cast<double>(counts.cols) / stop_words);
  const double tokens = mean_tokens * std::exp(random.normal() / 2 - 1.0 / 8);
  std::vector<std::uint32_t> words(static_cast<std::size_t>(std::ceil(tokens)));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const double rank = stop_words * std::expm1(range * random.at(i).uniform());
    words[i] = static_cast<std::uint32_t>(static_cast<std::uint64_t>(rank) * prime % counts.cols);
  }
  std::ranges::sort(words);
  for (const std::uint32_t word : words) counts.add(word, 1);
  counts.end_row();
}

}  // namespace

tc::Matrix<float> gaussian(Threads& threads, tc::Shape shape, tc::Random random, float spread) {
  tc::Matrix<float> matrix(shape.rows, shape.cols);
  threads.for_tiles(matrix.view().size(), 65'536, [&, all = matrix.view()](Tile tile) {
    for (std::size_t i = tile.begin; i < tile.end; ++i) all[i] = spread * random.at(i).normal();
  });
  return matrix;
}

tc::Matrix<float> unit_vectors(Threads& threads, tc::Shape shape, tc::Random random,
                               Input centres) {
  tc::Matrix<float> vectors = gaussian(threads, shape, random.at(0));
  threads.for_tiles(shape.rows, rows_a_tile, [&](Tile tile) {
    for (std::size_t r = tile.begin; r < tile.end; ++r) {
      float* row = &vectors(r, 0);
      if (centres.rows > 0) {
        const float* centre = centres.row(random.at(1).at(r).below(centres.rows));
        for (std::size_t c = 0; c < shape.cols; ++c) row[c] += 1.5F * centre[c];
      }
      const float length = std::sqrt(tc::detail::exact_dot(row, row, shape.cols));
      for (std::size_t c = 0; c < shape.cols; ++c) row[c] = length > 0 ? row[c] / length : 1;
    }
  });
  return vectors;
}

SparseRows zipf_counts(Threads& threads, tc::Shape shape, std::size_t tokens, tc::Random random,
                       bool ragged) {
  std::vector parts(tc::detail::ceil_div(shape.rows, rows_a_tile), SparseRows{shape.cols});
  threads.for_tiles(shape.rows, rows_a_tile, [&](Tile tile) {
    for (std::size_t r = tile.begin; r < tile.end; ++r) {
      const std::size_t stretch = !ragged ? 1 : r == 0 ? 20 : r % 3 != 1;
      add_zipf_row(parts[tile.index], static_cast<double>(stretch * tokens), random.at(r));
    }
  });
  SparseRows counts{shape.cols};
  for (const SparseRows& part : parts) counts.add_rows(part, 0, part.rows());
  return counts;
}

}  // namespace bench
