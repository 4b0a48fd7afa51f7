#pragma once

#include <cstddef>
#include <filesystem>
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
#include "topiccomment/commenter/selection.hpp"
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
  /// Trains on both lists, which need not be paired, and indexes the comments.
  /// Throws as train_model does, and InputError for a repeated id.
  static BasicCommenter train(std::span<const Article> articles, std::span<const Comment> comments,
                              const TrainOptions& options = {}, const D& device = D(),
                              const Callbacks& callbacks = {});

  /// Indexes `comments` in memory. Throws InputError for a repeated id, and Cancelled.
  BasicCommenter(Model<D> model, std::span<const Comment> comments, const Callbacks& callbacks = {})
      : model_(std::move(model)), index_(std::make_unique<Index>(model_.device(), Contents{})) {
    index(comments, IndexMode::create, callbacks);
  }

  /// Maps an index folder and stays with it: each update is written there before it returns, and
  /// each search sees those of other processes. Throws FileError if the index is damaged, newer, or
  /// another model's.
  static BasicCommenter open(Model<D> model, const std::filesystem::path& index);

  /// Maps what `save` wrote, as a copy of its own: updates stay in memory until the next `save`.
  /// Throws FileError.
  static BasicCommenter load(const std::filesystem::path& folder, const D& device = D());

  /// Writes an index folder with the model inside, in place of any older one. Throws FileError, and
  /// then leaves that as it was.
  void save(const std::filesystem::path& folder) const;

  /// Adds comments, each in place of any that has its id. Throws InputError if an id comes twice,
  /// FileError and Cancelled, and then adds none.
  IndexSummary add(std::span<const Comment> comments, const Callbacks& callbacks = {}) {
    return index(comments, IndexMode::add, callbacks);
  }

  /// Returns how many of the ids it held. No later search returns them, but their text stays in
  /// memory and in files until `compact`. Throws FileError.
  std::size_t remove(std::span<const std::string> ids) {
    std::size_t removed = 0;
    index_->update([&](Contents& contents, const Store&) { removed = contents.remove(ids); });
    return removed;
  }

  /// Erases removed and replaced comments, and joins small segments. Throws FileError.
  void compact() {
    index_->update([](Contents& contents, const Store& store) { contents.compact(store); });
  }

  /// Up to `count` comments, each wording once. Throws ArgumentError for an option out of range or
  /// a scorer that the model lacks, and FileError if the index proves damaged.
  Suggestions suggest(const Article& article, const SuggestOptions& options = {}) const {
    return std::move(suggest_each(std::span(&article, 1), options).front());
  }

  /// The same for each article, and quicker: the pool is read once for many.
  std::vector<Suggestions> suggest_each(std::span<const Article> articles,
                                        const SuggestOptions& options = {}) const;

  /// The comment with this id, if the index holds it.
  std::optional<Comment> find(std::string_view id) const {
    const auto snapshot = index_->now();
    const auto place = snapshot->contents().find(id);
    if (!place) return std::nullopt;
    return snapshot->contents().parts[place->part].segment->comment(place->row);
  }

  const Model<D>& model() const { return model_; }

  /// How many comments the index holds.
  std::size_t size() const { return index_->now()->contents().size(); }

 private:
  using Contents = detail::IndexContents;
  using Index = detail::LiveIndex<D>;
  using Store = detail::SegmentStore;

  BasicCommenter(std::unique_ptr<Index> live, Model<D> model)
      : model_(std::move(model)), index_(std::move(live)) {}

  IndexSummary index(std::span<const Comment> comments, IndexMode mode, const Callbacks& callbacks);

  Model<D> model_;
  std::unique_ptr<Index> index_;
  std::unique_ptr<detail::Calibrations> calibrations_ = std::make_unique<detail::Calibrations>();
};

// Inside the class these would be inline, and compiled again by users of topiccomment::precompiled.

template <FloatDevice D>
BasicCommenter<D> BasicCommenter<D>::train(std::span<const Article> articles,
                                           std::span<const Comment> comments,
                                           const TrainOptions& options, const D& device,
                                           const Callbacks& callbacks) {
  detail::require_distinct_ids(comments);  // now, not after minutes of training
  return {train_model(device, articles, comments, options, callbacks), comments, callbacks};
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
  const detail::StoredIndex stored(folder);
  const std::filesystem::path path = folder / detail::model_name(stored.model);
  detail::require<FileError>(std::filesystem::exists(path), folder.string(),
                             ": this index holds no copy of its model; pass the model to open()");
  Model<D> model = load_model(device, path);
  stored.require_model(detail::fingerprint(model));
  return {std::make_unique<Index>(device, stored.contents), std::move(model)};
}

template <FloatDevice D>
void BasicCommenter<D>::save(const std::filesystem::path& folder) const {
  detail::IndexFolderWriter writer(folder, detail::fingerprint(model_));
  save_model(model_, writer.model_path());
  writer.contents = index_->now()->contents();
  for (const detail::IndexPart& part : writer.contents.parts) writer.copy(*part.segment);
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
  auto results = detail::Selection(parts, *snapshot, options, calibration.effort)
                     .run(articles, [&](std::span<const Article> some) {
                       return detail::encode_articles(parts, detail::passages_of(some), scorer);
                     });
  for (Suggestions& result : results) result.recall = calibration.measured;
  return results;
}

template <FloatDevice D>
IndexSummary BasicCommenter<D>::index(std::span<const Comment> comments, IndexMode mode,
                                      const Callbacks& callbacks) {
  IndexSummary summary;
  index_->update([&](Contents& contents, const Store& store) {
    detail::SegmentBuilder<D> builder(model_, mode, store);
    detail::in_chunks("indexing", comments.size(), callbacks,
                      [&](std::size_t first, std::size_t count) {
                        for (const Comment& comment : comments.subspan(first, count))
                          builder.add(comment);
                      });
    summary = builder.finish(contents);
  });
  return summary;
}

using Commenter = BasicCommenter<Cpu<float>>;

}  // namespace topiccomment
