#pragma once

// The parts of the score as a segment's tensors. Each has a name, so a new bias or dense part needs
// no new format.

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "topiccomment/core/score/search.hpp"
#include "topiccomment/storage/tensor_file.hpp"

namespace topiccomment::detail {

inline Json describe_scores(const ScoredRows& stored) {
  Json settings = json_object({{"biases", Json::array()},
                               {"dense_parts", Json::array()},
                               {"longest_postings", stored.screens.longest_postings},
                               {"longest_vector", stored.screens.longest_vector},
                               {"coarse_error_step", stored.screens.coarse.error_step},
                               {"fine_error_step", stored.screens.fine.error_step}});
  for (const auto& [name, bias] : stored.biases) settings["biases"].push_back(name);
  for (const auto& [name, dimensions] : stored.dense_parts)
    settings["dense_parts"].push_back(json_object({{"name", name}, {"dimensions", dimensions}}));
  return settings;
}

inline void add_scores(TensorWriter& writer, const ScoredRows& stored) {
  const auto add = [&]<Element T>(const std::string& name, MatrixView<const T> array) {
    array.cols == 1 ? writer.add(name, array.elements()) : writer.add(name, array);
  };
  for_each_array(stored.rows, stored.screens, add);
  for_each_array(stored.threads, add);
  for (const auto& [name, bias] : stored.biases) add("bias." + name, bias);
}

template <Plain T>
bool is_column(Column<T> column, std::size_t size) {
  return column.shape() == Shape{size, 1};
}

/// Whether they rise, and to no more than `end`.
inline bool are_starts(std::span<const std::uint32_t> starts, std::size_t end) {
  return std::ranges::is_sorted(starts) && starts.back() <= end;
}

/// Whether find_term stays in bounds, and ends.
inline bool is_dictionary(Column<std::uint64_t> keys, Column<std::uint32_t> dictionary) {
  const std::span<const std::uint32_t> slots = dictionary.elements();
  return keys.cols == 1 && is_column(dictionary, std::bit_ceil(slots.size())) &&
         std::ranges::find(slots, no_term) != slots.end() &&
         std::ranges::all_of(slots, [&](auto id) { return id == no_term || id < keys.rows; });
}

inline bool is_consistent(const CommentThreadsView& threads, const RowsView& rows) {
  const std::size_t count = threads.size();
  const std::size_t threaded = count == 0 ? 0 : rows.size();
  return threads.keys.cols == 1 && count <= rows.size() && is_column(threads.versions, count) &&
         is_dictionary(threads.term_keys, threads.dictionary) && threads.postings.cols == 1 &&
         is_column(threads.list_starts, threads.term_keys.rows + 1) &&
         are_starts(threads.list_starts.elements(), threads.postings.rows) &&
         std::ranges::all_of(threads.postings.elements(), [&](auto p) { return p >> 8 < count; }) &&
         is_column(rows.threads, threaded) && is_column(rows.source_shares, threaded) &&
         std::ranges::all_of(rows.threads.elements(), [&](auto t) { return t < count; }) &&
         std::ranges::all_of(rows.source_shares.elements(),
                             [](float s) { return s >= 0 && s <= 1; });
}

/// Whether scoring stays in bounds.
inline bool is_consistent(const RowsView& rows) {
  return is_dictionary(rows.keys, rows.dictionary) && rows.terms.cols == 1 &&
         rows.dense_scales.cols == 1 && is_column(rows.starts, rows.size() + 1) &&
         are_starts(rows.starts.elements(), rows.terms.rows) && rows.dense.rows == rows.size() &&
         all_finite(rows.dense_scales.elements());
}

inline bool is_consistent(const CodesView& codes, const RowsView& rows) {
  const std::size_t groups = ceil_div(rows.size(), group_rows);
  return codes.centroids.shape() == Shape{rows.dense.cols, centroids_a_subspace} &&
         all_finite(codes.centroids.elements()) && std::isfinite(codes.error_step) &&
         codes.codes.shape() == Shape{groups, subspaces_for(rows.dense.cols) / 2 * group_rows} &&
         is_column(codes.errors, groups * group_rows);
}

/// Whether screening does.
inline bool is_consistent(const ScreensView& screens, const RowsView& rows) {
  const std::size_t padded = round_up(rows.size(), group_rows);
  const std::size_t bitmaps = screens.bitmaps.rows;
  const auto is_positive = [](float value) { return value > 0 && std::isfinite(value); };
  const bool terms_fit = bitmaps <= std::min(most_bitmaps, rows.keys.rows) &&
                         screens.bitmaps.cols == bitmap_words(rows.size()) &&
                         is_column(screens.bitmap_weights, bitmaps) &&
                         std::ranges::all_of(screens.bitmap_weights.elements(), is_positive) &&
                         is_column(screens.bitmap_scales, padded) && screens.postings.cols == 1 &&
                         is_column(screens.list_starts, rows.keys.rows - bitmaps + 1) &&
                         are_starts(screens.list_starts.elements(), screens.postings.rows) &&
                         screens.tile_starts.cols == ceil_div(rows.size(), posting_tile_rows) + 1 &&
                         are_starts(screens.tile_starts.rows > 0 ? screens.tile_starts.elements()
                                                                 : screens.list_starts.elements(),
                                    screens.postings.rows);
  return terms_fit && is_column(screens.families, rows.size()) &&
         is_consistent(screens.coarse, rows) && is_consistent(screens.fine, rows) &&
         screens.longest_postings <= 1e8F && std::isfinite(screens.longest_vector);
}

/// In place, and verified. Throws FileError.
inline ScoredRows read_scores(const TensorFile& file, std::size_t rows) {
  ScoredRows stored;
  const auto read = [&]<Element T>(const std::string& name, MatrixView<const T>& array) {
    array = file.matrix<T>(name);
    file.verified(array.elements());
  };
  for_each_array(stored.rows, stored.screens, read);
  for_each_array(stored.threads, read);
  std::size_t dimensions = 0;
  read_description(file.settings(), file.source(), [&](const Json& settings) {
    stored.screens.longest_postings = settings.at("longest_postings");
    stored.screens.longest_vector = settings.at("longest_vector");
    stored.screens.coarse.error_step = settings.at("coarse_error_step");
    stored.screens.fine.error_step = settings.at("fine_error_step");
    for (const std::string name : settings.at("biases")) read("bias." + name, stored.biases[name]);
    for (const Json& part : settings.at("dense_parts")) {
      stored.dense_parts.push_back({part.at("name"), part.at("dimensions")});
      dimensions += std::min(stored.dense_parts.back().dimensions, stored.rows.dense.cols + 1);
    }
  });
  const auto fits = [&](const auto& bias) {
    return is_column(bias.second, round_up(rows, group_rows)) && all_finite(bias.second.elements());
  };
  require_intact(stored.size() == rows && stored.rows.dense.cols == dimensions &&
                     is_consistent(stored.rows) && is_consistent(stored.screens, stored.rows) &&
                     is_consistent(stored.threads, stored.rows) &&
                     std::ranges::all_of(stored.biases, fits),
                 file.source(), "the parts of its score do not add up");
  stored.add_quick_screens();
  return stored;
}

}  // namespace topiccomment::detail
