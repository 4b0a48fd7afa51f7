#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/file_store.hpp"
#include "topiccomment/index/id_table.hpp"
#include "topiccomment/index/score_tensors.hpp"
#include "topiccomment/index/upgrade.hpp"
#include "topiccomment/search/score_search.hpp"

namespace topiccomment::detail {

inline constexpr Format segment_format{"topiccomment index segment", 2};

/// Reads a segment's file in place: all that a search needs of some comments, and a table of their
/// ids. Each function verifies what it hands out, and throws FileError.
class Segment {
 public:
  /// It reads only the header and the checksums.
  explicit Segment(StoredFile file)
      : file_(std::move(file.bytes), std::move(file.source), segment_format),
        fingerprint_(file_.fingerprint()),
        rows_(is_outdated() ? file_.strings("ids").size()
                            : file_.matrix<float>("dense.scales").rows),
        id_table_(file_.matrix<std::uint64_t>("id_table", {id_slots(rows_), 1}).elements()) {
    require_intact(rows_ <= most_segment_rows, file_.source(), "it has too many rows");
  }

  const TensorFile& file() const { return file_; }
  const std::string& fingerprint() const { return fingerprint_; }
  std::size_t rows() const { return rows_; }
  bool is_outdated() const { return file_.version() < segment_format.version; }

  /// The parts of the score, with no promise of screens.
  ScoredRows scored_rows() const {
    ScoredRows stored =
        is_outdated() ? upgrade_scores_from_1(file_, rows()) : read_scores(file_, rows());
    stored.owners.push_back(file_.owner());
    return stored;
  }

  /// The same with screens. An outdated segment's are made anew at each call.
  ScoredRows searchable_rows() const {
    ScoredRows stored = scored_rows();
    ThreadPool caller(1);
    if (is_outdated()) add_screens(caller, stored);
    return stored;
  }

  /// As find_first_copies gave them. An outdated segment has none.
  std::span<const std::uint32_t> first_copies() const {
    return file_.verified(file_.matrix<std::uint32_t>("first_copies", {rows_, 1}).elements());
  }

  /// The rows for which `wanted(key, version)` holds of their CommentThread. If there are none, it
  /// has read only the threads. An outdated segment is upgraded for this.
  template <std::predicate<std::uint64_t, std::uint64_t> Wanted>
  std::vector<std::size_t> rows_of_threads(const Wanted& wanted) const {
    const ScoredRows upgraded = is_outdated() ? scored_rows() : ScoredRows{};
    const auto read = [&]<Element T>(const std::string& name, Column<T> if_outdated) {
      return is_outdated() ? if_outdated.elements()
                           : file_.verified(file_.matrix<T>(name).elements());
    };
    const auto keys = read("threads.keys", upgraded.threads.keys);
    const auto versions = read("threads.versions", upgraded.threads.versions);
    std::vector<bool> chosen(std::min(keys.size(), versions.size()));
    for (std::size_t t = 0; t < chosen.size(); ++t) chosen[t] = wanted(keys[t], versions[t]);
    std::vector<std::size_t> found;
    if (std::find(chosen.begin(), chosen.end(), true) == chosen.end()) return found;
    const auto threads = read("threads.rows", upgraded.rows.threads);
    for (std::size_t row = 0; row < std::min(threads.size(), rows_); ++row) {
      if (threads[row] < chosen.size() && chosen[threads[row]]) found.push_back(row);
    }
    return found;
  }

  /// As find_id.
  template <std::predicate<std::size_t> HasId>
  std::optional<std::size_t> find(std::string_view id, const HasId& has_id) const {
    return find_id(file_, id_table_, rows_, id, has_id);
  }

 private:
  TensorFile file_;
  std::string fingerprint_;
  std::size_t rows_;
  std::span<const std::uint64_t> id_table_;
};

using SharedSegment = std::shared_ptr<const Segment>;

}  // namespace topiccomment::detail
