#pragma once

// Writing a segment and the files of its comments.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/index/copies.hpp"
#include "topiccomment/index/index_part.hpp"

namespace topiccomment::detail {

/// A segment is closed at about this size, with its comments, which bounds the memory that
/// indexing needs.
inline constexpr std::size_t full_segment_bytes = std::size_t{256} << 20;

/// The rows of a segment that is still being filled.
class SegmentRows {
 public:
  explicit SegmentRows(FileStore store) : store_(std::move(store)) {}

  /// A row needs this, and its place in `scored`. Each file of comments is stored as it fills.
  void add(const Comment& comment) {
    id_hashes_.push_back(checksum(comment.id));
    open_file_.add(comment);
    if (open_file_.is_full()) close_file();
  }

  /// There must be some rows.
  IndexPart finish(ThreadPool& threads) && {
    if (open_file_.rows() > 0) close_file();
    const SharedBytes file = encode(threads);
    const std::string name = segment_name(fingerprint_of_new(file.bytes));
    return {std::make_shared<const Segment>(store_(name, file)), std::move(comments_)};
  }

  RowsBuilder scored;

 private:
  void close_file() { comments_.append(std::exchange(open_file_, {}).finish(store_)); }

  SharedBytes encode(ThreadPool& threads) {
    ScoredRows stored = std::move(scored).finish();
    add_screens(threads, stored);
    TensorWriter writer(segment_format, describe_scores(stored));
    add_scores(writer, stored);
    writer.add("id_table", writer.keep(make_id_table(id_hashes_)));
    writer.add("first_copies", writer.keep(find_first_copies(comments_, stored)));
    return writer.finish();
  }

  FileStore store_;
  std::vector<std::uint64_t> id_hashes_;
  StoredComments comments_;
  CommentFileBuilder open_file_;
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

/// The live rows of `parts` as one segment of the newest format, in the first one's shard. Nothing
/// is encoded again, so no score changes. One part is in memory at a time.
inline IndexPart merge_parts(std::span<const IndexPart> parts, const FileStore& store) {
  SegmentRows rows(store);
  for (const IndexPart& part : parts) {
    const TensorFile& file = part.segment->file();
    const ScoredRows stored = part.segment->scored_rows();
    require_intact(rows.scored.accepts(stored) && names_known_terms(stored.rows), file.source(),
                   "the parts of its score do not fit the others");
    std::vector<std::size_t> live;
    part.for_each_comment([&](std::size_t row, const Comment& comment) {
      rows.add(comment);
      live.push_back(row);
    });
    rows.scored.add(stored, live);
    file.release_pages();
  }
  ThreadPool caller(1);
  IndexPart merged = std::move(rows).finish(caller);
  merged.shard = parts.front().shard;
  return merged;
}

}  // namespace topiccomment::detail
