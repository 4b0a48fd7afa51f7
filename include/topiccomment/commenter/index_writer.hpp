#pragma once

// Changing an index folder, with no Commenter. Each change is all or nothing, even if the process
// is killed. One to an existing index waits up to a minute for another writer.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "topiccomment/commenter/remove_from.hpp"
#include "topiccomment/commenter/replace_guard.hpp"
#include "topiccomment/commenter/segment_builder.hpp"
#include "topiccomment/index/index_folder.hpp"
#include "topiccomment/io/model_file.hpp"

namespace topiccomment {

/// Writes a stream of comments to an index folder, holding one segment in memory at a time. The
/// older index stays whole until `finish`. One that creates has the writers' turn all along; one
/// that adds takes it only in `finish`, so its stream may pause. The model must outlive the writer.
template <FloatDevice D>
class IndexWriter {
 public:
  /// To create, it throws FileError if the folder is being written or holds other files; to add, if
  /// it is not an index of this model.
  IndexWriter(const Model<D>& model, const std::filesystem::path& folder,
              IndexMode mode = IndexMode::create)
      : store_(open(folder, detail::fingerprint(model), mode)),
        builder_(model, store_, seen_ ? seen_->contents : detail::IndexContents{}) {}
  IndexWriter(const Model<D>&&, const std::filesystem::path&, IndexMode = {}) = delete;

  /// It replaces a comment of the older index that has its id, or its `checksum_id` if it has none.
  /// Throws InputError for an id that this writer was given before, as `require_storable` does, and
  /// FileError.
  void add(Comment comment) {
    require_open();
    builder_.add(std::move(comment));
  }

  /// Keeps an article, as the source of the comments whose article_id is its id, whether they come
  /// before or after it. It replaces one of the older index that has its id. One with no id or no
  /// text is passed over. Throws InputError for a bad vector, over 64 MiB of text, or no title
  /// where the older one has one, and FileError.
  void add_article(Article article) {
    require_open();
    builder_.add_article(std::move(article));
  }

  /// Takes a comment out in the same change, be it the older index's or one added so far.
  void remove(std::string id) {
    require_open();
    builder_.withdraw(std::move(id));
  }

  /// The same for an article, whose comments stay with no source.
  void withdraw_article(const std::string& id) {
    require_open();
    builder_.withdraw_article(id);
  }

  /// Throws FileError, and InputError if `options` do not let a new index replace the older one.
  /// They mean nothing to a writer that adds.
  IndexSummary finish(const ReplaceOptions& options = {}) {
    require_open();
    return staging_ ? finish_adding() : finish_creating(options);
  }

 private:
  detail::FileStore open(const detail::Path& folder, const std::string& model, IndexMode mode) {
    if (mode == IndexMode::create) {
      folder_ = std::make_unique<detail::IndexFolderWriter>(folder, model);
      return folder_->store();
    }
    seen_.emplace(folder, detail::Mapping::articles_at_once).require_model(model);
    staging_ = std::make_unique<detail::Staging>(folder);
    return staging_->store();
  }

  IndexSummary finish_creating(const ReplaceOptions& options) {
    const auto folder = std::move(folder_);
    folder->contents = builder_.take_contents();
    detail::require_no_great_loss(folder->folder(), builder_.summary().comments, options);
    folder->commit();
    return builder_.summary();
  }

  IndexSummary finish_adding() {
    const auto staging = std::move(staging_);
    detail::IndexContents added = builder_.take_contents();
    detail::IndexFolderWriter folder(*seen_, seen_->model);
    staging->publish();
    builder_.join_to(folder.contents, std::move(added), folder.store());
    folder.commit();
    return builder_.summary();
  }

  void require_open() const {
    detail::require(folder_ || staging_, "this IndexWriter has finished");
  }

  std::unique_ptr<detail::IndexFolderWriter> folder_;  ///< To create.
  std::optional<detail::StoredIndex> seen_;            ///< To add, as is the next.
  std::unique_ptr<detail::Staging> staging_;
  detail::FileStore store_;
  detail::SegmentBuilder<D> builder_;
};

/// Removes comments and articles, and erases their ids, text and fields from the files. Throws
/// FileError.
inline RemovalSummary remove_from_index(const std::filesystem::path& index,
                                        const Removal& removal) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index, detail::Mapping::when_read)};
  RemovalSummary summary = detail::remove_from(folder.contents, removal);
  // Format 1 kept the text of what was removed, and this may be the second try to erase it.
  const bool lingers =
      std::ranges::any_of(folder.contents.parts, [](const detail::IndexPart& part) {
        return part.segment->is_outdated() && !part.removed.empty();
      });
  if (summary.comments + summary.articles > 0 || (lingers && !removal.ids.empty())) folder.commit();
  return summary;
}

/// The same for comments by id. Returns how many of the ids the index held, and tells `on_missing`
/// of each other, once.
inline std::size_t remove_comments(const std::filesystem::path& index,
                                   std::span<const std::string> ids,
                                   const std::function<void(const std::string&)>& on_missing = {}) {
  const RemovalSummary summary = remove_from_index(index, {.ids = {ids.begin(), ids.end()}});
  if (on_missing) std::ranges::for_each(summary.missing.ids, on_missing);
  return summary.comments;
}

/// Erases the terms and vectors that removed and replaced comments have left, and joins small
/// segments. No suggestion changes. Throws FileError.
inline void compact_index(const std::filesystem::path& index) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index, detail::Mapping::when_read)};
  for (detail::PartList* list : folder.contents.lists()) list->compact(folder.store());
  folder.commit();
}

}  // namespace topiccomment
