#pragma once

// A corpus as bags of words in a safetensors file, so that the peers time the very same rows.

#include <cstdint>
#include <string>
#include <vector>

#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/storage/tensor_file.hpp"

inline constexpr topiccomment::detail::Format bags_format{"topiccomment benchmark corpus", 1};

/// The commenting paper's sizes.
inline constexpr std::size_t paper_words = 30'000;
inline constexpr std::size_t paper_hidden = 512;
inline constexpr std::size_t paper_topics = 100;
inline constexpr std::size_t paper_batch = 64;

/// Keeps rows `first` to `last` that are not empty, and their numbers from `first`.
inline void save_bags(const topiccomment::SparseMatrix<float>& bags, std::size_t first,
                      std::size_t last, const std::string& stem) {
  std::vector<std::uint32_t> offsets{0};
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> words;
  std::vector<float> counts;
  for (std::size_t r = first; r < last; ++r) {
    for (const auto& entry : bags.row(r)) {
      words.push_back(entry.column);
      counts.push_back(entry.value);
    }
    if (bags.row(r).empty()) continue;
    offsets.push_back(static_cast<std::uint32_t>(words.size()));
    rows.push_back(static_cast<std::uint32_t>(r - first));
  }
  topiccomment::detail::TensorWriter writer(bags_format, {});
  const std::vector<std::uint32_t> width{static_cast<std::uint32_t>(bags.cols())};
  writer.add("width", width);
  writer.add("rows", rows);
  writer.add("offsets", offsets);
  writer.add("words", words);
  writer.add("counts", counts);
  topiccomment::detail::write_file(stem + ".safetensors", writer.finish().bytes);
}

inline topiccomment::SparseMatrix<float> load_bags(const std::string& path) {
  const topiccomment::detail::TensorFile file(topiccomment::detail::map_file(path), path,
                                              bags_format);
  file.verify_all();
  const auto offsets = file.matrix<std::uint32_t>("offsets");
  const auto words = file.matrix<std::uint32_t>("words");
  const auto counts = file.matrix<float>("counts");
  topiccomment::SparseMatrix<float> bags(file.matrix<std::uint32_t>("width")[0]);
  for (std::size_t r = 0; r + 1 < offsets.rows; ++r) {
    std::vector<topiccomment::SparseMatrix<float>::Entry> row;
    for (std::size_t i = offsets[r]; i < offsets[r + 1]; ++i) row.push_back({words[i], counts[i]});
    bags.add_row(row);
  }
  return bags;
}
