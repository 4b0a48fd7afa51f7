#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/models/scoring/encoder.hpp"

namespace topiccomment {

/// What indexing did.
struct IndexSummary {
  std::size_t comments = 0;  ///< How many were stored.
  std::size_t replaced = 0;  ///< Of those, the ones whose id the index held already.
  std::size_t blanks = 0;    ///< Those with no word but stop words, which are never suggested.
  /// How many more had no id and the `checksum_id` of an earlier one, which stands for them.
  std::size_t repeats = 0;
  std::size_t removed = 0;  ///< From the older index, by `IndexWriter::remove`.
};

/// Whether comments make a new index or join one.
enum class IndexMode { create, add };

namespace detail {

/// Embeds comments a chunk at a time, and stores each segment as it fills.
template <FloatDevice D>
class SegmentBuilder {
 public:
  SegmentBuilder(const Model<D>& model, FileStore store,
                 std::size_t segment_bytes = full_segment_bytes)
      : model_(model), store_(std::move(store)), segment_bytes_(segment_bytes) {}

  /// Throws InputError, and can then go on with the next comment.
  void add(Comment comment) {
    if (comment.id.empty()) {
      comment.id = checksum_id(comment);
      comment.numeric_id = false;
    }
    require_storable(comment);
    if (!withdrawn_.empty()) withdrawn_.erase(comment.id);
    if (built_.find(comment.id) || !open_ids_.insert(comment.id).second) {
      require_new_id(is_named_by_text(comment), comment);
      ++summary_.repeats;
      return;
    }
    add_stored(std::move(comment));
  }

  /// Takes back the comment with this id, unless it is added after this.
  void withdraw(std::string id) { withdrawn_.insert(std::move(id)); }
  const std::unordered_set<std::string>& withdrawn() const { return withdrawn_; }

  void reserve(std::size_t comments) {
    open_ids_.reserve(std::min(comments, segment_bytes_ / 512));
  }

  /// For a comment from an index, which needs no checks.
  void add_stored(Comment comment) {
    ++summary_.comments;
    bytes_ += 64 + comment.id.size() + comment.article_id.size() + 2 * comment.text.size() +
              comment.links.size() +
              5 * model_.topics();  // at most, for columns, terms, vectors and screens
    for (const std::string& tag : comment.tags) bytes_ += sizeof(std::string) + tag.size();
    pending_.push_back(std::move(comment));
    if (pending_.size() == chunk) embed_pending();
    if (bytes_ >= segment_bytes_) close_segment();
  }

  /// The comments so far, all stored.
  IndexContents take_segments() {
    close_segment();
    summary_.comments -= built_.remove(withdrawn_);
    built_.erase_removed(store_);
    return std::exchange(built_, {});
  }

  const IndexSummary& summary() const { return summary_; }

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
    built_.parts.push_back(
        std::exchange(rows_, SegmentRows(store_)).finish(model_.device().host_threads()));
    open_ids_.clear();
    bytes_ = 0;
  }

  const Model<D>& model_;
  FileStore store_;
  std::size_t segment_bytes_;
  IndexContents built_;
  std::vector<Comment> pending_;
  SegmentRows rows_{store_};
  std::unordered_set<std::string> open_ids_;  ///< Closed segments have tables of their own.
  std::unordered_set<std::string> withdrawn_;
  std::size_t bytes_ = 0;
  IndexSummary summary_;
};

}  // namespace detail
}  // namespace topiccomment
