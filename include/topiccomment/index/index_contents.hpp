#pragma once

// What an index holds: segments in the order of insertion, each less its removed rows. A copy is
// cheap and shares the segments, so an update edits a copy while searches read the original.

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "topiccomment/index/segment.hpp"

namespace topiccomment::detail {

using SharedSegment = std::shared_ptr<const Segment>;

/// Turns a new segment's bytes into a segment: in memory, or written to a folder and mapped.
using SegmentStore = std::function<SharedSegment(SharedBytes)>;

inline SharedSegment keep_in_memory(SharedBytes bytes) {
  return std::make_shared<const Segment>(std::move(bytes), "an index in memory");
}

struct IndexPart {
  SharedSegment segment;
  std::vector<std::size_t> removed{};  ///< Rising.
  std::size_t shard = 0;  ///< Shards are never joined, so that ranks can go on sharing them.

  std::size_t size() const { return segment->rows() - removed.size(); }
  bool holds(std::size_t row) const { return !std::ranges::binary_search(removed, row); }

  /// About what it would take with its removed rows left out.
  std::size_t live_bytes() const {
    return segment->file().bytes().size() / std::max<std::size_t>(segment->rows(), 1) * size();
  }
};

/// Whether every term of every row is in the dictionary, which scoring has no need to check.
inline bool names_known_terms(const RowsView& rows) {
  bool known = true;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows.for_each_term(
        row, [&](std::uint32_t id, std::uint32_t /*weight*/) { known &= id < rows.keys.rows; });
  }
  return known;
}

/// The live rows of `parts` as one segment of the newest format. Nothing is encoded again, so no
/// score changes. One part is in memory at a time.
inline SharedBytes merge_parts(std::span<const IndexPart> parts) {
  SegmentRows rows;
  for (const IndexPart& part : parts) {
    const Segment& segment = *part.segment;
    const ScoredRows stored = segment.scored_rows();
    require_intact(rows.scored.accepts(stored) && names_known_terms(stored.rows),
                   segment.file().source(), "the parts of its score do not fit the others");
    for (std::size_t row = 0; row < segment.rows(); ++row) {
      if (!part.holds(row)) continue;
      rows.add(segment.comment(row));
      rows.scored.add(stored, row);
    }
    segment.file().release_pages();
  }
  ThreadPool caller(1);
  return std::move(rows).encode(caller);
}

class IndexContents {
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
      const auto row = parts[p].segment->find(id);
      if (row && parts[p].holds(*row)) return Place{p, *row};
    }
    return std::nullopt;
  }

  /// Returns how many of them it held.
  template <std::ranges::range Ids>
  std::size_t remove(const Ids& ids) {
    std::vector<std::set<std::size_t>> rows(parts.size());
    for (const std::string_view id : ids) {
      if (const auto place = find(id)) rows[place->part].insert(place->row);
    }
    const std::size_t before = size();
    for (std::size_t p = 0; p < parts.size(); ++p) {
      std::vector<std::size_t>& removed = parts[p].removed;
      const auto middle = removed.insert(removed.end(), rows[p].begin(), rows[p].end());
      std::inplace_merge(removed.begin(), middle, removed.end());
    }
    std::erase_if(parts, [](const IndexPart& part) { return part.size() == 0; });
    return before - size();
  }

  /// Puts `newer` last, in place of any comments with its ids, and returns how many those were.
  /// It becomes part of the last shard.
  std::size_t append(const IndexContents& newer) {
    std::size_t replaced = 0;
    for (const IndexPart& part : newer.parts) {
      std::vector<std::string_view> ids;
      for (std::size_t row = 0; !parts.empty() && row < part.segment->rows(); ++row)
        ids.push_back(part.segment->id(row));
      replaced += remove(ids);
    }
    const std::size_t shard = parts.empty() ? 0 : parts.back().shard;
    for (const IndexPart& part : newer.parts) parts.push_back({part.segment, part.removed, shard});
    return replaced;
  }

  /// Merges the last segments while each is at most twice the size of all after it. As in a binary
  /// counter, few small segments remain and a row is rewritten few times. The cap keeps one update
  /// from taking long, whatever the size of the pool.
  void merge_small_tail(const SegmentStore& store) {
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
    *first = {store(merge_parts({first, parts.end()})), {}, first->shard};
    parts.erase(first + 1, parts.end());
  }

  /// Rewrites every segment of an older format.
  void upgrade(const SegmentStore& store) {
    for (IndexPart& part : parts) {
      if (part.segment->is_outdated()) part = {store(merge_parts({&part, 1})), {}, part.shard};
    }
  }

  /// Rewrites every segment that has removed rows, and joins neighbours that fit in one.
  void compact(const SegmentStore& store) {
    std::vector<IndexPart> compacted;
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
      std::size_t bytes = (end++)->live_bytes();
      while (end != parts.end() && end->shard == first->shard &&
             (bytes += end->live_bytes()) <= full_segment_bytes)
        ++end;
      const bool is_compact = end - first == 1 && first->removed.empty();
      compacted.push_back(
          {is_compact ? first->segment : store(merge_parts({first, end})), {}, first->shard});
    }
    parts = std::move(compacted);
  }
};

}  // namespace topiccomment::detail
