#pragma once

#include <cstddef>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/models/scoring/encoder.hpp"

namespace topiccomment {

/// What indexing did. Every comment is stored.
struct IndexSummary {
  std::size_t comments = 0;
  std::size_t replaced = 0;  ///< Of those, the ones whose id the index held already.
  std::size_t blanks = 0;    ///< Those with no word but stop words, which are never suggested.
};

/// Whether comments make a new index or join one.
enum class IndexMode {
  create,  ///< A comment with no id gets its position from 1.
  add,     ///< One with no id gets a checksum of its text and article, since positions are taken.
};

/// Throws InputError for a comment that no segment can hold.
inline void require_storable(const Comment& comment) {
  detail::require<InputError>(comment.text.size() <= Tokenizer::max_bytes, "comment '", comment.id,
                              "' is over the limit of 64 MiB");
  for (const std::string& tag : comment.tags) {
    detail::require<InputError>(tag.find('\0') == std::string::npos, "a tag of comment '",
                                comment.id, "' holds a zero byte");
  }
}

namespace detail {

/// Embeds comments a chunk at a time, and stores each segment as it fills.
template <FloatDevice D>
class SegmentBuilder {
 public:
  SegmentBuilder(const Model<D>& model, IndexMode mode, SegmentStore store,
                 std::size_t segment_bytes = full_segment_bytes)
      : model_(model), mode_(mode), store_(std::move(store)), segment_bytes_(segment_bytes) {}

  /// Throws InputError, and can then go on with the next comment.
  void add(Comment comment) {
    const bool named_by_text = comment.id.empty() && mode_ == IndexMode::add;
    if (named_by_text) comment.id = hexadecimal(checksum(comment.article_id + '\0' + comment.text));
    if (comment.id.empty()) comment.id = std::to_string(summary_.comments + 1);
    require_storable(comment);
    const bool is_new = !built_.find(comment.id) && open_ids_.insert(comment.id).second;
    if (named_by_text && !is_new) return;
    require_new_id(is_new, comment);

    ++summary_.comments;
    bytes_ += 64 + comment.id.size() + comment.article_id.size() + 2 * comment.text.size() +
              5 * model_.topics();  // at most, for columns, terms, vectors and screens
    pending_.push_back(std::move(comment));
    if (pending_.size() == chunk) embed_pending();
    if (bytes_ >= segment_bytes_) close_segment();
  }

  /// Puts the comments after those of `contents`.
  IndexSummary finish(IndexContents& contents) {
    close_segment();
    summary_.replaced += contents.append(std::exchange(built_, {}));
    if (mode_ == IndexMode::add) contents.merge_small_tail(store_);
    return summary_;
  }

 private:
  static constexpr std::size_t chunk = 2048;

  void embed_pending() {
    const EncodedRows encoded = encode_comments(model_.parts(), passages_of(pending_));
    rows_.scored.add(encoded);
    for (const Comment& comment : pending_) rows_.add(comment);
    for (const TermVector& terms : encoded.terms) summary_.blanks += terms.empty();
    pending_.clear();
  }

  void close_segment() {
    if (!pending_.empty()) embed_pending();
    if (rows_.scored.size() == 0) return;
    SharedBytes bytes = std::exchange(rows_, {}).encode(model_.device().host_threads());
    built_.parts.push_back({store_(std::move(bytes))});
    open_ids_.clear();
    bytes_ = 0;
  }

  const Model<D>& model_;
  IndexMode mode_;
  SegmentStore store_;
  std::size_t segment_bytes_;
  IndexContents built_;
  std::vector<Comment> pending_;
  SegmentRows rows_;
  std::unordered_set<std::string> open_ids_;  ///< Closed segments have tables of their own.
  std::size_t bytes_ = 0;
  IndexSummary summary_;
};

}  // namespace detail
}  // namespace topiccomment
