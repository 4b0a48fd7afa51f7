#pragma once

// Makes the screens of core/score/screens.hpp from stored rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/search/product_codes.hpp"

namespace topiccomment::detail {

/// `frequencies` has those of the terms that get bitmaps.
inline void add_bitmaps(ScoredRows& stored, std::span<const std::uint32_t> frequencies) {
  const RowsView& rows = stored.rows;
  const std::size_t words = bitmap_words(rows.size());
  const auto for_each_bit = [&](const auto& take) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows.for_each_term(row, [&](std::uint32_t id, std::uint32_t weight) {
        if (id < frequencies.size()) take(row, id, static_cast<double>(weight));
      });
    }
  };
  std::vector<std::uint32_t> bitmaps(frequencies.size() * words);
  std::vector<double> means(frequencies.size());
  for_each_bit([&](std::size_t row, std::uint32_t id, double weight) {
    bitmaps[id * words + bitmap_word(row)] |= 1U << bitmap_bit(row);
    means[id] += weight / frequencies[id];
  });
  std::vector<double> ratios(rows.size());
  for_each_bit([&](std::size_t row, std::uint32_t id, double weight) {
    ratios[row] = std::max(ratios[row], weight / means[id]);
  });
  const double step = std::max(1.0, std::ranges::max(ratios)) / 254;
  std::vector<std::uint8_t> scales(round_up(rows.size(), group_rows));
  for (std::size_t row = 0; row < rows.size(); ++row)
    scales[row] = static_cast<std::uint8_t>(std::ceil(ratios[row] / step));
  std::vector<float> weights;
  for (const double mean : means) weights.push_back(static_cast<float>(mean * step));
  stored.screens.bitmaps = stored.keep(std::move(bitmaps), words);
  stored.screens.bitmap_weights = stored.keep(std::move(weights));
  stored.screens.bitmap_scales = stored.keep(std::move(scales));
}

/// `frequencies` has those of the terms that have no bitmaps.
inline void add_postings(ScoredRows& stored, std::span<const std::uint32_t> frequencies) {
  const RowsView& rows = stored.rows;
  ScreensView& screens = stored.screens;
  const std::size_t tiles = ceil_div(rows.size(), posting_tile_rows);
  std::vector<std::uint32_t> starts{0};
  for (const std::uint32_t frequency : frequencies) starts.push_back(starts.back() + frequency);
  // A list is long if its tiles' starts take no more room than it does.
  const auto long_lists = static_cast<std::size_t>(
      std::ranges::count_if(frequencies, [&](std::uint32_t length) { return length > tiles; }));

  std::vector<std::uint32_t> postings(starts.back());
  std::vector<std::uint32_t> tile_starts(long_lists * (tiles + 1));
  std::vector<std::uint32_t> ends = starts;
  double longest = 0;
  for (std::size_t tile = 0; tile <= tiles; ++tile) {
    for (std::size_t list = 0; list < long_lists; ++list)
      tile_starts[list * (tiles + 1) + tile] = ends[list];
    const std::size_t end = std::min(rows.size(), (tile + 1) * posting_tile_rows);
    for (std::size_t row = tile * posting_tile_rows; row < end; ++row) {
      double squares = 0;
      rows.for_each_term(row, [&](std::uint32_t id, std::uint32_t weight) {
        if (id < screens.bitmaps.rows) return;
        const std::size_t byte = ceil_div(weight, posting_step);
        postings[ends[id - screens.bitmaps.rows]++] = static_cast<std::uint32_t>(row << 8 | byte);
        squares += static_cast<double>(byte * byte);
      });
      longest = std::max(longest, squares);
    }
  }
  screens.postings = stored.keep(std::move(postings));
  screens.list_starts = stored.keep(std::move(starts));
  screens.tile_starts = stored.keep(std::move(tile_starts), tiles + 1);
  screens.longest_postings = static_cast<float>(std::sqrt(longest));
}

inline void add_families(ScoredRows& stored) {
  const RowsView& rows = stored.rows;
  const auto frequent_terms = [&](std::uint32_t row) {
    std::size_t count = 0;
    rows.for_each_term(row, [&](std::uint32_t id, std::uint32_t /*weight*/) {
      count += id < stored.screens.bitmaps.rows;
    });
    return std::string_view(reinterpret_cast<const char*>(rows.terms.row(rows.starts[row])),
                            count * sizeof(std::uint32_t));
  };
  const auto vector = [&](std::uint32_t row) {
    return std::string_view(reinterpret_cast<const char*>(rows.dense.row(row)),
                            rows.dense.cols * sizeof(std::int16_t));
  };
  const auto source = [&](std::uint32_t row) {
    return rows.threads.rows == 0 ? std::pair(0U, 0.0F)
                                  : std::pair(rows.threads[row], rows.source_shares[row]);
  };
  std::vector<std::size_t> hashes;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    const std::hash<std::string_view> hash;
    hashes.push_back(3 * hash(frequent_terms(row)) + hash(vector(row)) + source(row).first);
    for (const auto& [name, bias] : stored.biases)
      hashes.back() = 3 * hashes.back() + std::hash<float>{}(bias[row]);
  }
  const auto hash = [&](std::uint32_t row) { return hashes[row]; };
  const auto alike = [&](std::uint32_t a, std::uint32_t b) {
    return hashes[a] == hashes[b] && frequent_terms(a) == frequent_terms(b) &&
           source(a) == source(b) && vector(a) == vector(b) &&
           rows.dense_scales[a] == rows.dense_scales[b] &&
           std::ranges::all_of(stored.biases,
                               [&](const auto& bias) { return bias.second[a] == bias.second[b]; });
  };
  std::unordered_set<std::uint32_t, decltype(hash), decltype(alike)> firsts(rows.size(), hash,
                                                                            alike);
  std::vector<std::uint32_t> families;
  for (std::uint32_t row = 0; row < rows.size(); ++row)
    families.push_back(*firsts.insert(row).first);
  stored.screens.families = stored.keep(std::move(families));
}

/// Makes from 1 to `most_segment_rows` rows searchable.
inline void add_screens(ThreadPool& threads, ScoredRows& stored) {
  const RowsView& rows = stored.rows;
  require<InputError>(rows.size() <= most_segment_rows, "at most ", most_segment_rows,
                      " comments can be searched as one segment, not ", rows.size());
  std::vector<std::uint32_t> frequencies(rows.keys.rows);
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows.for_each_term(row, [&](std::uint32_t id, std::uint32_t /*weight*/) { ++frequencies[id]; });
  const std::size_t least = std::max<std::size_t>(rows.size() / bitmap_sparsity, 16);
  const auto frequent = static_cast<std::size_t>(
      std::ranges::count_if(frequencies, [&](std::uint32_t count) { return count >= least; }));
  const std::size_t bitmaps = std::min(frequent, most_bitmaps);
  add_bitmaps(stored, std::span(frequencies).first(bitmaps));
  add_postings(stored, std::span(frequencies).subspan(bitmaps));
  add_product_codes(threads, stored);
  add_families(stored);
  stored.add_quick_screens();
}

}  // namespace topiccomment::detail
