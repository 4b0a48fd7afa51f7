#pragma once

// Segments in the order of insertion, each less its removed rows. A copy is
// cheap and shares the segments, so an update edits a copy while searches read the original.

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/segment_rows.hpp"

namespace topiccomment::detail {

class PartList {
 public:
  struct Place {
    std::size_t part;
    std::size_t row;
  };

  std::vector<IndexPart> parts;

  std::size_t size() const {
    std::size_t total = 0;
    for (const IndexPart& part : parts) total += part.size();
    return total;
  }

  /// Where a live comment is.
  std::optional<Place> find(std::string_view id) const {
    for (std::size_t p = 0; p < parts.size(); ++p) {
      if (const auto row = parts[p].find(id)) return Place{p, *row};
    }
    return std::nullopt;
  }

  std::optional<Comment> comment(std::string_view id) const {
    const std::optional<Place> place = find(id);
    if (!place) return std::nullopt;
    return parts[place->part].comments.comment(place->row);
  }

  /// Returns how many of them it held. The files have them until `erase_removed`.
  template <std::ranges::range Ids>
  std::size_t remove(const Ids& ids) {
    std::vector<std::set<std::size_t>> rows(parts.size());
    for (const std::string_view id : ids) {
      if (const auto place = find(id)) rows[place->part].insert(place->row);
    }
    const std::size_t before = size();
    for (std::size_t p = 0; p < parts.size(); ++p) {
      if (rows[p].empty()) continue;
      const std::vector<std::size_t>& older = parts[p].removed;
      std::vector<std::size_t> removed(older.size() + rows[p].size());
      std::merge(older.begin(), older.end(), rows[p].begin(), rows[p].end(), removed.begin());
      parts[p].removed = std::move(removed);
      parts[p].unerased.merge(rows[p]);
    }
    std::erase_if(parts, [](const IndexPart& part) { return part.size() == 0; });
    return before - size();
  }

  /// Puts `newer` last, in place of any comments with its ids, and returns how many those were.
  /// It becomes part of the last shard.
  std::size_t append(PartList newer) {
    std::size_t replaced = 0;
    for (const IndexPart& part : newer.parts) {
      std::vector<std::string_view> ids;
      for (std::size_t row = 0; !parts.empty() && row < part.segment->rows(); ++row)
        ids.push_back(part.comments.id(row));
      replaced += remove(ids);
      part.comments.release_pages();
    }
    for (IndexPart& part : newer.parts) {
      part.shard = parts.empty() ? 0 : parts.back().shard;
      parts.push_back(std::move(part));
    }
    return replaced;
  }

  /// Merges the last segments while each is at most twice the size of all after it. As in a binary
  /// counter, few small segments remain and a row is rewritten few times. The cap keeps one update
  /// from taking long, whatever the size of the pool.
  void merge_small_tail(const FileStore& store) {
    constexpr std::size_t max_bytes = full_segment_bytes / 8;
    if (parts.empty()) return;
    auto first = parts.end() - 1;
    for (std::size_t bytes = first->live_bytes(); first != parts.begin(); --first) {
      const std::size_t before = first[-1].live_bytes();
      if (before > 2 * bytes || before + bytes > max_bytes || first[-1].shard != first->shard)
        break;
      bytes += before;
    }
    if (parts.end() - first < 2) return;
    *first = merge_parts({first, parts.end()}, store);
    parts.erase(first + 1, parts.end());
  }

  /// The last step of every change. Newly removed comments leave their small files at once. Their
  /// terms and vectors go when a fifth of the segment is removed, so that rewriting it costs each
  /// removal about four rows. A segment of an older format is rewritten regardless.
  void erase_removed(const FileStore& store) {
    for (IndexPart& part : parts) {
      if (part.segment->is_outdated() || 5 * part.removed.size() >= part.segment->rows())
        part = merge_parts({&part, 1}, store);
      part.comments.erase(std::exchange(part.unerased, {}), store);
    }
  }

  /// Rewrites every segment that has removed rows, and joins neighbours that fit in one.
  void compact(const FileStore& store) {
    std::vector<IndexPart> compacted;
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
      std::size_t bytes = (end++)->live_bytes();
      while (end != parts.end() && end->shard == first->shard &&
             (bytes += end->live_bytes()) <= full_segment_bytes)
        ++end;
      const bool is_compact = end - first == 1 && first->removed.empty();
      compacted.push_back(is_compact ? *first : merge_parts({first, end}, store));
    }
    parts = std::move(compacted);
  }
};

}  // namespace topiccomment::detail
