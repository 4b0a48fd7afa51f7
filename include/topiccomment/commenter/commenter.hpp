#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/commenter/rank.hpp"
#include "topiccomment/commenter/recall.hpp"
#include "topiccomment/commenter/reindex.hpp"
#include "topiccomment/commenter/suggest.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/index/live_index.hpp"
#include "topiccomment/models/train_model.hpp"

namespace topiccomment {

/// A topic model with an index of comments: hand it an article, get the comments that fit best.
///
/// Every function is safe from many threads, updates included: a search sees all of an update or
/// none, and does not wait for it. Pass `Cpu(n)` as the device to use n threads for one call.
template <FloatDevice D>
class BasicCommenter {
 public:
  /// Trains on both lists, which need not be paired, and indexes them.
  /// Throws as train_model does, and InputError for a repeated id.
  static BasicCommenter train(std::span<const Article> articles, std::span<const Comment> comments,
                              const TrainOptions& options = {}, const D& device = D(),
                              const Callbacks& callbacks = {});

  /// Indexes `comments` in memory. Throws InputError for a repeated id, and Cancelled.
  BasicCommenter(Model<D> model, std::span<const Comment> comments, const Callbacks& callbacks = {})
      : BasicCommenter(std::move(model), std::span<const Article>(), comments, callbacks) {}

  /// The same with articles, each the source of the comments whose article_id is its id.
  BasicCommenter(Model<D> model, std::span<const Article> articles,
                 std::span<const Comment> comments, const Callbacks& callbacks = {})
      : model_(std::move(model)), index_(std::make_unique<Index>(model_.device(), Contents{})) {
    add(articles, comments, callbacks);
  }

  /// Maps an index folder and stays with it: each update is written there before it returns, and
  /// each search sees those of other processes. Throws FileError if the index is damaged, newer, or
  /// another model's.
  static BasicCommenter open(Model<D> model, const std::filesystem::path& index);

  /// Maps what `save` wrote, as a copy of its own: updates stay in memory until the next `save`.
  /// Throws FileError.
  static BasicCommenter load(const std::filesystem::path& folder, const D& device = D());

  /// Writes an index folder with the model inside, in place of any older one. Throws FileError, and
  /// InputError if `options` do not let it replace that one, which it then leaves as it was.
  /// Comments that went through `remove` do not count as lost.
  void save(const std::filesystem::path& folder, const ReplaceOptions& options = {}) const;

  /// Adds comments, each in place of any that has its id, or its `checksum_id` if it has none.
  /// Throws InputError if an id comes twice or a vector is bad, FileError and Cancelled, and then
  /// adds none.
  IndexSummary add(std::span<const Comment> comments, const Callbacks& callbacks = {}) {
    return add(std::span<const Article>(), comments, callbacks);
  }

  /// The same with articles, which are taken as by IndexWriter::add_article.
  IndexSummary add(std::span<const Article> articles, std::span<const Comment> comments,
                   const Callbacks& callbacks = {}) {
    return apply(articles, comments, {}, callbacks);
  }

  /// The same for one comment.
  template <std::same_as<Comment> One = Comment>
  IndexSummary add(const One& comment) {
    return add(std::span(&comment, 1));
  }
  /// Without these two, g++ would read comments in braces as the fields of one.
  IndexSummary add(std::initializer_list<Comment> comments) { return add(std::span(comments)); }
  IndexSummary add(std::initializer_list<std::initializer_list<Comment>>) = delete;

  /// The same, in one change with taking out what is withheld.
  template <std::same_as<Update> Whole>
  IndexSummary add(const Whole& update, const Callbacks& callbacks = {}) {
    return apply(update.articles, update.comments, update, callbacks);
  }

  /// Returns how many of the ids it held. No later search returns them, and their ids, text and
  /// fields are gone from an open folder's files. Throws FileError.
  std::size_t remove(std::span<const std::string> ids) {
    return remove_all({.ids = {ids.begin(), ids.end()}}).comments;
  }

  /// The same for one id.
  template <std::convertible_to<std::string_view> Id>
  std::size_t remove(const Id& id) {
    return remove_all({.ids = {std::string(id)}}).comments;
  }

  /// The same by article or by author too.
  RemovalSummary remove_all(const Removal& removal) {
    RemovalSummary summary;
    index_->update([&](Contents& contents, const Store&) {
      summary = detail::remove_from(contents, removal);
    });
    *removed_ += summary.comments;
    return summary;
  }

  /// As compact_index.
  void compact() {
    index_->update([](Contents& contents, const Store& store) {
      for (detail::PartList* list : contents.lists()) list->compact(store);
    });
  }

  /// Up to `count` comments, and no near copies. Throws ArgumentError for an option out of range or
  /// a scorer that the model lacks, InputError for a bad vector, and FileError if the index proves
  /// damaged.
  Suggestions suggest(const Article& article, const SuggestOptions& options = {}) const {
    return std::move(suggest_each(std::span(&article, 1), options).front());
  }

  /// The same for each article, and quicker: the pool is read once for many.
  std::vector<Suggestions> suggest_each(std::span<const Article> articles,
                                        const SuggestOptions& options = {}) const;

  /// The comment with this id, if the index holds it.
  std::optional<Comment> find(std::string_view id) const {
    return index_->now()->latest().comment(id);
  }

  /// Whether its open folder has moved to another model, as by `reindex`. It then goes on
  /// suggesting the comments that it had, while the folder still holds them, and cannot be changed
  /// or saved. Open the folder with the new model.
  bool is_superseded() const { return index_->now()->is_superseded(); }

  const Model<D>& model() const { return model_; }

  /// How many comments the index holds.
  std::size_t size() const { return index_->now()->latest().size(); }

 private:
  using Contents = detail::IndexContents;
  using Index = detail::LiveIndex<D>;
  using Store = detail::FileStore;

  BasicCommenter(std::unique_ptr<Index> live, Model<D> model)
      : model_(std::move(model)), index_(std::move(live)) {}

  /// Of `update` it reads only what is withheld.
  IndexSummary apply(std::span<const Article> articles, std::span<const Comment> comments,
                     const Update& update, const Callbacks& callbacks);

  Model<D> model_;
  std::unique_ptr<Index> index_;
  std::unique_ptr<detail::Calibrations> calibrations_ = std::make_unique<detail::Calibrations>();
  std::unique_ptr<detail::CoverageCheck> coverage_ = std::make_unique<detail::CoverageCheck>();
  std::unique_ptr<std::atomic<std::size_t>> removed_ = std::make_unique<std::atomic<std::size_t>>();
};

// Inside the class these would be inline, and compiled again by users of topiccomment::precompiled.

template <FloatDevice D>
BasicCommenter<D> BasicCommenter<D>::train(std::span<const Article> articles,
                                           std::span<const Comment> comments,
                                           const TrainOptions& options, const D& device,
                                           const Callbacks& callbacks) {
  require_indexable(articles, comments);
  return {train_model(device, articles, comments, options, callbacks), articles, comments,
          callbacks};
}

template <FloatDevice D>
BasicCommenter<D> BasicCommenter<D>::open(Model<D> model, const std::filesystem::path& index) {
  const detail::StoredIndex stored(std::filesystem::absolute(index));
  stored.require_model(detail::fingerprint(model));
  auto live = std::make_unique<Index>(model.device(), stored);
  return {std::move(live), std::move(model)};
}

template <FloatDevice D>
BasicCommenter<D> BasicCommenter<D>::load(const std::filesystem::path& folder, const D& device) {
  while (true) {
    const detail::StoredIndex stored(folder);
    try {
      const std::filesystem::path path = folder / detail::model_name(stored.model);
      detail::require<FileError>(
          std::filesystem::exists(path), folder.string(),
          ": this index holds no copy of its model; pass the model to open()");
      Model<D> model = load_model(device, path);
      stored.require_model(detail::fingerprint(model));
      return {std::make_unique<Index>(device, stored.contents), std::move(model)};
    } catch (const FileError&) {
      if (stored.is_current()) throw;  // otherwise the folder may have moved to another model
    }
  }
}

template <FloatDevice D>
void BasicCommenter<D>::save(const std::filesystem::path& folder,
                             const ReplaceOptions& options) const {
  detail::IndexFolderWriter writer(folder, detail::fingerprint(model_));
  index_->require_writable();
  writer.contents = index_->now()->contents();
  detail::require_no_great_loss(folder, writer.contents.size(), options, *removed_);
  save_model(model_, writer.model_path());
  for (const detail::PartList* list : writer.contents.lists()) {
    for (const detail::IndexPart& part : list->parts) writer.copy(part);
  }
  writer.commit();
}

template <FloatDevice D>
std::vector<Suggestions> BasicCommenter<D>::suggest_each(std::span<const Article> articles,
                                                         const SuggestOptions& options) const {
  check(options);
  const Scorer scorer = model_.choose(options.scorer);
  const detail::ModelParts<D>& parts = model_.parts();
  const auto snapshot = index_->now();
  const detail::Calibration calibration = calibrations_->find(parts, *snapshot, scorer, options);
  coverage_->expire(snapshot->changes(), snapshot->contents().size() / 100);
  auto results = detail::suggest_each(
      model_, *snapshot, *coverage_, articles, options, calibration.effort,
      [&](std::span<const Article> some) {
        return detail::encode_articles(parts, some, scorer,
                                       detail::query_weights(options, snapshot->vector_length()));
      });
  for (Suggestions& result : results) result.recall = calibration.measured;
  return results;
}

template <FloatDevice D>
IndexSummary BasicCommenter<D>::apply(std::span<const Article> articles,
                                      std::span<const Comment> comments, const Update& update,
                                      const Callbacks& callbacks) {
  IndexSummary summary;
  index_->update([&](Contents& contents, const Store& store) {
    detail::SegmentBuilder<D> builder(model_, store, contents);
    for (const std::string& id : update.withheld_articles) builder.withdraw_article(id);
    for (const std::string& id : update.withheld_comments) builder.withdraw(id);
    for (const Article& article : articles) builder.add_article(article);
    detail::in_chunks("indexing", comments.size(), callbacks,
                      [&](std::size_t first, std::size_t count) {
                        for (const Comment& comment : comments.subspan(first, count))
                          builder.add(comment);
                      });
    builder.join_to(contents, builder.take_contents(), store);
    summary = builder.summary();
  });
  *removed_ += summary.removed;
  return summary;
}

using Commenter = BasicCommenter<Cpu<float>>;

}  // namespace topiccomment
