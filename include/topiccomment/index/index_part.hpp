#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "topiccomment/index/segment.hpp"
#include "topiccomment/index/stored_comments.hpp"

namespace topiccomment::detail {

/// A segment with its comments, less those that are removed. Reading throws FileError.
struct IndexPart {
  SharedSegment segment;
  StoredComments comments;
  std::vector<std::size_t> removed{};  ///< Rising.
  std::size_t shard = 0;  ///< Shards are never joined, so that ranks can go on sharing them.
  std::set<std::size_t> unerased{};  ///< Removed by the change under way, and still in `comments`.

  std::size_t size() const { return comments.rows() - removed.size(); }
  bool holds(std::size_t row) const { return !std::ranges::binary_search(removed, row); }

  /// The row of a live comment.
  std::optional<std::size_t> find(std::string_view id) const {
    return segment->find(id, [&](std::size_t row) { return holds(row) && comments.id(row) == id; });
  }

  /// As Segment::rows_of_threads, but only live ones.
  template <std::predicate<std::uint64_t, std::uint64_t> Wanted>
  std::vector<std::size_t> rows_of_threads(const Wanted& wanted) const {
    std::vector<std::size_t> rows = segment->rows_of_threads(wanted);
    std::erase_if(rows, [&](std::size_t row) { return !holds(row); });
    return rows;
  }

  /// Calls `take(row, comment)` for each live one, and keeps none of their files in memory.
  template <std::invocable<std::size_t, Comment> Take>
  void for_each_comment(const Take& take) const {
    std::size_t first = 0;
    for (const SharedCommentFile& file : comments.files()) {
      const CommentColumns& columns = file->columns();
      for (std::size_t row = 0; row < columns.rows(); ++row) {
        if (holds(first + row)) take(first + row, columns.comment(row));
      }
      file->release_pages();
      first += columns.rows();
    }
  }

  /// Of all its files. An outdated segment holds its comments itself.
  std::size_t bytes() const {
    std::size_t total = segment->is_outdated() ? 0 : segment->file().bytes().size();
    for (const SharedCommentFile& file : comments.files()) total += file->entry().bytes;
    return total;
  }

  /// About what it would take with its removed rows left out.
  std::size_t live_bytes() const {
    return bytes() / std::max<std::size_t>(segment->rows(), 1) * size();
  }
};

}  // namespace topiccomment::detail
