#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/io/index_folder.hpp"
#include "topiccomment/io/model_file.hpp"
#include "topiccomment/text/repeats.hpp"

namespace topiccomment {

/// Every comment is stored. Repeats and blanks are never suggested.
struct IndexSummary {
  std::size_t comments = 0;
  std::size_t repeats = 0;  ///< An earlier comment's text, spacing and ASCII case aside.
  std::size_t blanks = 0;   ///< No word but stop words.
};

namespace detail {

/// Embeds comments a chunk at a time, and hands over each segment as it fills.
template <FloatDevice D>
class SegmentBuilder {
 public:
  SegmentBuilder(const Model<D>& model, std::function<void(Segment)> take,
                 std::size_t segment_bytes = std::size_t{256} << 20)
      : model_(model), take_(std::move(take)), segment_bytes_(segment_bytes) {}

  void add(Comment comment) {
    if (comment.id.empty()) comment.id = std::to_string(summary_.comments + 1);
    require<InputError>(comment.text.size() <= Tokenizer::most_bytes, "comment '", comment.id,
                        "' is over the limit of 64 MiB");
    require_new_id(ids_.insert(comment.id).second, comment);
    ++summary_.comments;
    bytes_ += comment.id.size() + 2 * comment.text.size() +
              5 * model_.topics();  // postings, floats and codes
    pending_.push_back(std::move(comment));
    if (pending_.size() == chunk) embed_pending();
    if (bytes_ >= segment_bytes_) close_segment();
  }

  IndexSummary finish() {
    close_segment();
    return summary_;
  }

 private:
  static constexpr std::size_t chunk = 2048;

  void embed_pending() {
    std::size_t row = rows_.encoded.size();
    append_comments(model_.parts(), passages_of(pending_), rows_.encoded);
    for (const Comment& comment : pending_) {
      const bool blank = rows_.encoded.has_terms[row++] == 0;
      const bool repeat = !blank && !repeats_.is_first(comment.text);
      summary_.blanks += blank;
      summary_.repeats += repeat;
      rows_.suggestible.push_back(!blank && !repeat);
      rows_.numeric_ids.push_back(comment.numeric_id);
      rows_.generated.push_back(comment.generated);
      rows_.ids.add(comment.id);
      rows_.article_ids.add(comment.article_id);
      rows_.texts.add(comment.text);
    }
    pending_.clear();
  }

  void close_segment() {
    if (!pending_.empty()) embed_pending();
    if (rows_.encoded.size() == 0) return;
    rows_.encoded.terms.finish();
    rows_.topic_bias = comment_bias(model_.parts(), rows_.encoded, Scorer::topic);
    rows_.hybrid_bias = comment_bias(model_.parts(), rows_.encoded, Scorer::hybrid);
    take_(Segment(Segment::encode(model_.device().host_threads(), rows_), "an index in memory"));
    rows_ = {};
    bytes_ = 0;
  }

  const Model<D>& model_;
  std::function<void(Segment)> take_;
  std::size_t segment_bytes_;
  std::vector<Comment> pending_;
  SegmentRows rows_;
  std::size_t bytes_ = 0;
  std::unordered_set<std::string> ids_;
  Repeats repeats_;
  IndexSummary summary_;
};

}  // namespace detail

/// Builds an index folder from a stream of comments, holding one segment in memory at a time.
/// An older index in the folder stays whole until `finish`. The model must outlive the writer.
template <FloatDevice D>
class IndexWriter {
 public:
  /// Throws FileError if the folder cannot be made, is being written, or holds other files.
  IndexWriter(const Model<D>& model, const std::filesystem::path& folder)
      : folder_(folder, detail::fingerprint(model)),
        builder_(model, [this](const detail::Segment& segment) { folder_.add(segment); }) {}

  IndexWriter(const Model<D>&&, const std::filesystem::path&) = delete;

  /// Throws InputError for a repeated id, and FileError.
  void add(Comment comment) { builder_.add(std::move(comment)); }

  /// Throws FileError.
  IndexSummary finish() {
    const IndexSummary summary = builder_.finish();
    folder_.commit();
    return summary;
  }

 private:
  detail::IndexFolderWriter folder_;
  detail::SegmentBuilder<D> builder_;
};

}  // namespace topiccomment
