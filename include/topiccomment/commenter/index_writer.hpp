#pragma once

// Changing an index folder, with no Commenter. Each change is all or nothing, even if the process
// is killed. One to an existing index waits up to a minute for another writer.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/commenter/replace_options.hpp"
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
      : builder_(model, open(folder, detail::fingerprint(model), mode)) {}
  IndexWriter(const Model<D>&&, const std::filesystem::path&, IndexMode = {}) = delete;

  /// It replaces a comment of the older index that has its id, or its `checksum_id` if it has none.
  /// Throws InputError for an id that this writer was given before, as `require_storable` does, and
  /// FileError.
  void add(Comment comment) {
    require_open();
    builder_.add(std::move(comment));
  }

  /// Takes a comment out in the same change, be it the older index's or one added so far.
  void remove(std::string id) {
    require_open();
    builder_.withdraw(std::move(id));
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
    seen_.emplace(folder, detail::Mapping::when_read).require_model(model);
    staging_ = std::make_unique<detail::Staging>(folder);
    return staging_->store();
  }

  IndexSummary finish_creating(const ReplaceOptions& options) {
    const auto folder = std::move(folder_);
    folder->contents = builder_.take_segments();
    detail::require_no_great_loss(folder->folder(), builder_.summary().comments, options);
    folder->commit();
    return builder_.summary();
  }

  IndexSummary finish_adding() {
    const auto staging = std::move(staging_);
    detail::IndexContents added = builder_.take_segments();
    detail::IndexFolderWriter folder(*seen_, seen_->model);
    staging->publish();
    IndexSummary summary = builder_.summary();
    summary.removed = folder.contents.remove(builder_.withdrawn());
    summary.replaced = folder.contents.append(std::move(added));
    folder.contents.merge_small_tail(folder.store());
    folder.commit();
    return summary;
  }

  void require_open() const {
    detail::require(folder_ || staging_, "this IndexWriter has finished");
  }

  std::unique_ptr<detail::IndexFolderWriter> folder_;  ///< To create.
  std::optional<detail::StoredIndex> seen_;            ///< To add, as is the next.
  std::unique_ptr<detail::Staging> staging_;
  detail::SegmentBuilder<D> builder_;
};

/// Removes comments, and erases their ids, text and fields from the files. Returns how many of the
/// ids the index held, and tells `on_missing` of each other, once. Throws FileError.
inline std::size_t remove_comments(const std::filesystem::path& index,
                                   std::span<const std::string> ids,
                                   const std::function<void(const std::string&)>& on_missing = {}) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index, detail::Mapping::when_read)};
  std::set<std::string_view> missing;
  for (const std::string& id : ids) {
    if (on_missing && !folder.contents.find(id) && missing.insert(id).second) on_missing(id);
  }
  const std::size_t removed = folder.contents.remove(ids);
  // Format 1 kept the text of what was removed, and this may be the second try to erase it.
  const bool lingers =
      std::ranges::any_of(folder.contents.parts, [](const detail::IndexPart& part) {
        return part.segment->is_outdated() && !part.removed.empty();
      });
  if (removed > 0 || (lingers && !ids.empty())) folder.commit();
  return removed;
}

/// Erases the terms and vectors that removed and replaced comments have left, and joins small
/// segments. No suggestion changes. Throws FileError.
inline void compact_index(const std::filesystem::path& index) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index, detail::Mapping::when_read)};
  folder.contents.compact(folder.store());
  folder.commit();
}

}  // namespace topiccomment
