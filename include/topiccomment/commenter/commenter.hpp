#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/commenter/comment_pool.hpp"
#include "topiccomment/commenter/explain.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/commenter/rank.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/models/train_model.hpp"

namespace topiccomment {

struct SuggestOptions {
  std::size_t count = 5;
  std::optional<Scorer> scorer{};  ///< By default hybrid, or lexical for a model with no topics.
  bool explain = false;            ///< Whether to fill each suggestion's `why`.
};

/// A topic model with an index of comments: hand it an article, get the comments that fit best.
/// Its const functions are safe from many threads. Pass `Cpu(n)` as the device to use n threads.
template <FloatDevice D>
class BasicCommenter {
 public:
  /// Trains on both lists, which need not be paired, and indexes the comments.
  /// Throws as train_model does, and InputError for a repeated id.
  static BasicCommenter train(std::span<const Article> articles, std::span<const Comment> comments,
                              const TrainOptions& options = {}, const D& device = D(),
                              const Callbacks& callbacks = {}) {
    detail::require_distinct_ids(comments);  // now, not after minutes of training
    return {train_model(device, articles, comments, options, callbacks), comments, callbacks};
  }

  /// Indexes `comments` in memory. Throws InputError for a repeated id, and Cancelled.
  BasicCommenter(Model<D> model, std::span<const Comment> comments, const Callbacks& callbacks = {})
      : model_(std::move(model)), pool_(model_.device()) {
    detail::SegmentBuilder<D> builder(
        model_, [&](detail::Segment segment) { pool_.add(std::move(segment)); });
    detail::in_chunks("indexing", comments.size(), callbacks,
                      [&](std::size_t first, std::size_t count) {
                        for (const Comment& comment : comments.subspan(first, count))
                          builder.add(comment);
                      });
    builder.finish();
  }

  /// Maps an index folder. Throws FileError if it is damaged, newer, or another model's.
  static BasicCommenter open(Model<D> model, const std::filesystem::path& index) {
    const detail::Manifest manifest = detail::Manifest::read(index);
    detail::require<FileError>(
        manifest.model == detail::fingerprint(model), index.string(),
        ": this index was made with another model; index the comments again");
    BasicCommenter commenter(std::move(model), {});
    for (const detail::Manifest::Entry& entry : manifest.segments) {
      commenter.pool_.add(detail::open_segment(index, entry), entry.removed);
    }
    return commenter;
  }

  /// Opens what `save` wrote. Throws FileError.
  static BasicCommenter load(const std::filesystem::path& folder, const D& device = D()) {
    const std::filesystem::path model =
        folder / detail::model_name(detail::Manifest::read(folder).model);
    detail::require<FileError>(std::filesystem::exists(model), folder.string(),
                               ": this index holds no copy of its model; pass the model to open()");
    return open(load_model(device, model), folder);
  }

  /// Writes an index folder with the model inside. Throws FileError, and then leaves an older one
  /// as it was.
  void save(const std::filesystem::path& folder) const {
    detail::IndexFolderWriter writer(folder, detail::fingerprint(model_));
    save_model(model_, writer.model_path());
    pool_.write(writer);
    writer.commit();
  }

  /// Up to `count` comments, each text once. Throws ArgumentError for a scorer that the model
  /// lacks, and FileError if the index proves damaged.
  Suggestions suggest(const Article& article, const SuggestOptions& options = {}) const {
    return std::move(suggest_each(std::span(&article, 1), options).front());
  }

  /// The same for each article, and quicker: the pool is read once for many.
  std::vector<Suggestions> suggest_each(std::span<const Article> articles,
                                        const SuggestOptions& options = {}) const {
    const Scorer scorer = model_.choose(options.scorer);
    const auto queries =
        detail::encode_articles(model_.parts(), detail::passages_of(articles), scorer);
    const auto found = pool_.search(queries, scorer, options.count);
    std::vector<Suggestions> results(articles.size());
    for (std::size_t a = 0; a < articles.size(); ++a) {
      for (const Hit& hit : found[a]) results[a].hits.push_back(pool_.suggestion(hit));
      results[a].no_known_words =
          found[a].empty() && !detail::has_known_words(model_.parts(), queries[a]);
      if (options.explain)
        detail::explain(model_.parts(), articles[a], queries[a], results[a].hits);
    }
    return results;
  }

  const Model<D>& model() const { return model_; }
  /// How many comments the index holds.
  std::size_t size() const { return pool_.size(); }

 private:
  Model<D> model_;
  detail::CommentPool<D> pool_;
};

using Commenter = BasicCommenter<Cpu<float>>;

}  // namespace topiccomment
