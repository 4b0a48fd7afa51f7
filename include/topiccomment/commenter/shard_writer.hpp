#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/commenter/replace_guard.hpp"
#include "topiccomment/commenter/shards/repeated_ids.hpp"

namespace topiccomment {

/// An IndexWriter for a team: each rank writes its own comments, as one shard, to a folder that all
/// can reach. The result is an ordinary index, as if one process had added rank 0's comments, then
/// rank 1's, and so on. The older index stays whole until `finish`.
///
/// Every rank must make it and call `finish`; what those two throw, they throw on every rank. The
/// model must outlive the writer.
template <FloatDevice D>
class ShardWriter {
 public:
  /// Throws as IndexWriter does, and ArgumentError if the ranks' models differ. `count` is how many
  /// comments this rank expects to add, as a hint for its tables.
  ShardWriter(const Model<D>& model, const std::filesystem::path& folder, Team team,
              std::size_t count = 0)
      : team_(std::move(team)),
        folder_(folder),
        model_(detail::fingerprint(model)),
        builder_(model, detail::store_in(folder)) {
    builder_.reserve(count);
    const std::vector<std::string> models = detail::gather_messages(team_, model_);
    for (std::size_t rank = 0; rank < models.size(); ++rank)
      detail::require(models[rank] == models[0], "rank ", rank, " has another model than rank 0");
    detail::together(team_, [&] {
      if (team_.leads()) lock_ = std::make_unique<detail::IndexFolderWriter>(folder, model_);
    });
    detail::together(team_, [&] {
      std::error_code missing;
      // Opening its parent makes NFS forget that the folder was absent a moment ago.
      const std::filesystem::directory_iterator parent(
          (std::filesystem::absolute(folder) / "..").lexically_normal(), missing);
      detail::require<FileError>(std::filesystem::is_directory(folder, missing), folder.string(),
                                 ": rank ", team_.rank(),
                                 " cannot find it; an index must be in a folder that ranks share");
    });
  }
  ShardWriter(const Model<D>&&, const std::filesystem::path&, Team, std::size_t = 0) = delete;

  /// Throws as IndexWriter::add does.
  void add(Comment comment) {
    require_open();
    builder_.add(std::move(comment));
  }

  /// As IndexWriter::add_article. Its comments may be any rank's.
  void add_article(Article article) {
    require_open();
    builder_.add_article(std::move(article));
  }

  /// Takes back a comment that this rank has added so far.
  void remove(std::string id) {
    require_open();
    builder_.withdraw(std::move(id));
  }

  /// The same for an article.
  void withdraw_article(const std::string& id) {
    require_open();
    builder_.withdraw_article(id);
  }

  /// Returns the whole team's summary. Throws as IndexWriter::finish does with rank 0's `options`,
  /// and InputError for an id that two ranks were given.
  IndexSummary finish(const ReplaceOptions& options = {}) {
    require_open();
    finished_ = true;
    auto lock = std::move(lock_);
    IndexSummary total;
    const detail::StoredArticles articles = gather_articles(total);
    detail::IndexContents mine;
    detail::together(team_, [&] { mine = builder_.take_contents(articles); });
    mine.articles = {};
    const std::vector<std::string> repeats = detail::ids_held_before(team_, mine);
    const auto shards = detail::gather_results(team_, [&](detail::MessageWriter& message) {
      message.value(drop_repeats(mine, repeats));
      message.text(detail::manifest_text(model_, mine));
    });
    for (const std::string& shard : shards) {
      const auto summary = detail::MessageReader(shard).value<IndexSummary>();
      total.comments += summary.comments;
      total.blanks += summary.blanks;
      total.repeats += summary.repeats;
    }
    detail::together(team_, [&] {
      if (!lock) return;
      const auto writer = std::move(lock);  // ends before any rank returns, and writes again
      detail::require_no_great_loss(folder_, total.comments, options);
      writer->contents.articles = articles;
      commit(*writer, shards);
    });
    return total;
  }

 private:
  /// Each rank has stored its own. Rank 0 joins them as one writer would have, and all open that.
  detail::StoredArticles gather_articles(IndexSummary& total) {
    const detail::PartOpener opener(folder_, detail::Mapping::when_read);
    const auto write = [&](const detail::StoredArticles& articles, std::size_t ambiguous,
                           detail::MessageWriter& message) {
      message.value(ambiguous);
      message.text(detail::manifest_text(model_, {{}, articles}));
    };
    const auto read = [&](const std::string& bytes, std::size_t& ambiguous) {
      detail::MessageReader message(bytes);
      ambiguous += message.value<std::size_t>();
      return opener.open({message.text(), folder_}).articles;
    };
    const auto of_each = detail::gather_results(team_, [&](detail::MessageWriter& message) {
      const detail::StoredArticles& mine = builder_.articles();
      write(mine, builder_.summary().ambiguous_articles, message);
    });
    const auto joined = detail::gather_results(team_, [&](detail::MessageWriter& message) {
      if (!team_.leads()) return;
      detail::NewArticles all(detail::store_in(folder_));
      std::size_t ambiguous = 0;
      for (const std::string& bytes : of_each)
        read(bytes, ambiguous).for_each([&](Article article) { all.add(std::move(article)); });
      write(all.stored(), ambiguous + all.ambiguous(), message);
    });
    detail::StoredArticles articles;
    detail::together(team_, [&] { articles = read(joined.front(), total.ambiguous_articles); });
    total.articles = articles.size();
    return articles;
  }

  /// Returns this rank's summary without them.
  IndexSummary drop_repeats(detail::IndexContents& mine,
                            const std::vector<std::string>& repeats) const {
    IndexSummary summary = builder_.summary();
    if (repeats.empty()) return summary;
    summary.comments -= mine.remove(repeats);
    summary.repeats += repeats.size();
    mine.erase_removed(detail::store_in(folder_));
    summary.blanks = 0;
    for (const detail::IndexPart& part : mine.parts) {
      const detail::RowsView rows = part.segment->scored_rows().rows;
      for (std::size_t row = 0; row < part.segment->rows(); ++row)
        summary.blanks += part.holds(row) && rows.starts[row] == rows.starts[row + 1] &&
                          rows.dense_scales[row] == 0;
    }
    return summary;
  }

  /// Opening a segment reads only its header, and proves that it has reached the folder.
  void commit(detail::IndexFolderWriter& writer, const std::vector<std::string>& shards) const {
    const detail::PartOpener opener(folder_, detail::Mapping::when_read);
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
      detail::MessageReader message(shards[shard]);
      message.value<IndexSummary>();
      detail::IndexContents contents = opener.open({message.text(), folder_});
      writer.contents.agree_on_vector_length(contents.vector_length);
      for (detail::IndexPart& part : contents.parts) {
        part.shard = shard;
        writer.contents.parts.push_back(std::move(part));
      }
    }
    writer.commit();
  }

  void require_open() const { detail::require(!finished_, "this ShardWriter has finished"); }

  Team team_;
  std::filesystem::path folder_;
  std::string model_;                                ///< Its fingerprint.
  std::unique_ptr<detail::IndexFolderWriter> lock_;  ///< On rank 0.
  detail::SegmentBuilder<D> builder_;
  bool finished_ = false;
};

}  // namespace topiccomment
