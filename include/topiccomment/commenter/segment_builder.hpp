#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/commenter/source_finder.hpp"
#include "topiccomment/commenter/update.hpp"
#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment {

/// Whether comments make a new index or join one.
enum class IndexMode { create, add };

namespace detail {

/// Embeds comments a chunk at a time, each with its source article, and stores each segment as it
/// fills.
template <FloatDevice D>
class SegmentBuilder {
 public:
  /// Comments may answer the articles of `older`, the index that they are to join.
  SegmentBuilder(const Model<D>& model, FileStore store, const IndexContents& older = {},
                 std::size_t segment_bytes = full_segment_bytes)
      : model_(model),
        store_(std::move(store)),
        segment_bytes_(segment_bytes),
        articles_(store_, older.articles),
        vector_length_(older.vector_length) {}

  /// Throws InputError, and can then go on with the next comment.
  void add(Comment comment) {
    if (comment.id.empty()) {
      comment.id = checksum_id(comment);
      comment.numeric_id = false;
    }
    require_storable(comment);
    take_vector_length(comment);  // before its id is taken
    if (!withdrawn_.empty()) withdrawn_.erase(comment.id);
    if (built_.find(comment.id) || !open_ids_.insert(comment.id).second) {
      require_new_id(is_named_by_text(comment), comment);
      ++summary_.repeats;
      return;
    }
    add_stored(std::move(comment));
  }

  /// The same for an article, before or after its comments.
  void add_article(Article article) {
    require<InputError>(article.title.size() + article.body.size() < Tokenizer::max_bytes,
                        "article '", article.id, "' is over the limit of 64 MiB");
    std::ranges::replace(article.title, '\0', ' ');  // a file ends the title with one
    take_vector_length(article);
    if (article.id.empty()) return;
    article.linked.clear();
    sources_.forget(article.id);
    article_ids_.insert(article.id);
    articles_.add(std::move(article));
  }

  /// Takes back the comment with this id, unless it is added after this.
  void withdraw(std::string id) { withdrawn_.insert(std::move(id)); }

  /// The same for an article. Its comments stay, with no source.
  void withdraw_article(const std::string& id) {
    sources_.forget(id);
    article_ids_.insert(id);
    articles_.withdraw(id);
  }

  void reserve(std::size_t comments) {
    open_ids_.reserve(std::min(comments, segment_bytes_ / 512));
  }

  /// For a comment from an index, which needs only its vector checked.
  void add_stored(Comment comment) {
    take_vector_length(comment);
    ++summary_.comments;
    // At most, for columns, terms, vectors and screens.
    bytes_ += 64 + comment.id.size() + comment.article_id.size() + 2 * comment.text.size() +
              comment.links.size() + comment.author.size() + comment.url.size() +
              5 * (model_.topics() + vector_length_);
    for (const std::string& tag : comment.tags) bytes_ += sizeof(std::string) + tag.size();
    for (const auto& [name, value] : comment.fields) bytes_ += name.size() + value.size();
    if (!comment.article_id.empty()) article_ids_.insert(comment.article_id);
    pending_.push_back(std::move(comment));
    if (pending_.size() == chunk) embed_pending();
    if (bytes_ >= segment_bytes_) close_segment();
  }

  /// The articles so far, all stored.
  const StoredArticles& articles() {
    const StoredArticles& stored = articles_.stored();
    summary_.articles = stored.size();
    summary_.ambiguous_articles = articles_.ambiguous();
    return stored;
  }

  /// The comments and articles so far, all stored.
  IndexContents take_contents() { return take_contents(articles()); }

  /// The same where `all`, which a team has gathered, stand in for this builder's articles.
  IndexContents take_contents(StoredArticles all) {
    close_segment();
    summary_.comments -= built_.remove(withdrawn_);
    built_.erase_removed(store_);
    IndexContents contents{{}, std::move(all), vector_length_};
    // A segment is made again if an article came after its comments. That keeps their order.
    const IndexContents known{
        {}, articles_.applied_to(articles_.older(), contents.articles), vector_length_};
    const Versions versions = versions_in(known.articles);
    for (IndexPart& part : std::exchange(built_, {}).parts) {
      if (stale_rows(part, versions).empty()) {
        contents.parts.push_back(std::move(part));
        continue;
      }
      SegmentBuilder again(model_, store_, known);
      part.for_each_comment(
          [&](std::size_t, Comment comment) { again.add_stored(std::move(comment)); });
      std::ranges::move(again.take_segments().parts, std::back_inserter(contents.parts));
    }
    return contents;
  }

  /// Takes the withdrawn comments out of an index, puts what `take_contents` gave after the rest,
  /// and counts both in the summary. The comments of a new or changed article are encoded again.
  void join_to(IndexContents& index, IndexContents added, const FileStore& store) {
    summary_.removed = index.remove(withdrawn_);
    index.agree_on_vector_length(added.vector_length);
    summary_.withdrawn_articles = articles_.withdrawn_from(index.articles);
    index.articles = articles_.applied_to(index.articles, std::move(added.articles));
    summary_.replaced = index.append({std::move(added.parts)});
    const Versions versions = versions_in(index.articles);
    SegmentBuilder again(model_, store, index);
    for (const IndexPart& part : index.parts) {
      for (const std::size_t row : stale_rows(part, versions))
        again.add_stored(part.comments.comment(row));
    }
    index.append(again.take_segments());
    for (PartList* list : index.lists()) list->merge_small_tail(store);
  }

  /// The comments so far, all stored, for a builder that was given no articles.
  PartList take_segments() {
    close_segment();
    return std::exchange(built_, {});
  }

  const IndexSummary& summary() const { return summary_; }

 private:
  static constexpr std::size_t chunk = 2048;

  template <ArticleOrComment Record>
  void take_vector_length(const Record& record) {
    if (record.vector.empty()) return;
    vector_length_ =
        require_vector(record, std::max(vector_length_, model_.parts().vector_length()));
  }

  /// Of each article that this builder has met, or been told of by a comment.
  Versions versions_in(const StoredArticles& articles) const {
    Versions versions;
    for (const std::string& id : article_ids_) {
      const std::optional<Article> article = articles.article(id);
      versions[thread_key(id)] = article ? article_version(*article) : 0;
    }
    for (const IndexPart& part : articles.parts) part.comments.release_pages();
    return versions;
  }

  void embed_pending() {
    const EncodedRows encoded = encode_comments(model_.parts(), pending_,
                                                sources_.find(model_.parts(), articles_, pending_));
    rows_.scored.add(encoded);
    for (const Comment& comment : pending_) rows_.add(comment);
    for (std::size_t r = 0; r < encoded.size(); ++r)
      summary_.blanks +=
          encoded.terms[r].empty() && (pending_[r].vector.empty() || model_.topics() == 0);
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
  NewArticles articles_;
  SourceFinder sources_;
  std::unordered_set<std::string> article_ids_;
  std::size_t vector_length_;
  PartList built_;
  std::vector<Comment> pending_;
  SegmentRows rows_{store_};
  std::unordered_set<std::string> open_ids_;  ///< Closed segments have tables of their own.
  std::unordered_set<std::string> withdrawn_;
  std::size_t bytes_ = 0;
  IndexSummary summary_;
};

}  // namespace detail
}  // namespace topiccomment
