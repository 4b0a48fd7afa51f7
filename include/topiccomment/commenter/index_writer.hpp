#pragma once

// Changing an index folder, with no Commenter. Each change is all or nothing, even if the process
// is killed. One to an existing index waits up to a minute for another writer.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "topiccomment/commenter/segment_builder.hpp"
#include "topiccomment/index/index_folder.hpp"
#include "topiccomment/io/model_file.hpp"

namespace topiccomment {

/// Writes a stream of comments to an index folder, holding one segment in memory at a time. The
/// folder is locked, and its older index whole, until `finish`. The model must outlive the writer.
template <FloatDevice D>
class IndexWriter {
 public:
  /// Throws FileError if the folder is being written or holds other files; to add, also if it is
  /// not an index of this model.
  IndexWriter(const Model<D>& model, const std::filesystem::path& folder,
              IndexMode mode = IndexMode::create)
      : folder_(open(folder, detail::fingerprint(model), mode)),
        builder_(model, mode, folder_->store()) {}
  IndexWriter(const Model<D>&&, const std::filesystem::path&, IndexMode = {}) = delete;

  /// It replaces a comment of the older index that has its id. Throws InputError for an id that
  /// this writer was given before, and FileError.
  void add(Comment comment) {
    require_open();
    builder_.add(std::move(comment));
  }

  /// Throws FileError.
  IndexSummary finish() {
    require_open();
    const auto folder = std::move(folder_);
    const IndexSummary summary = builder_.finish(folder->contents);
    folder->commit();
    return summary;
  }

 private:
  using Folder = detail::IndexFolderWriter;

  static std::unique_ptr<Folder> open(const detail::Path& folder, const std::string& model,
                                      IndexMode mode) {
    if (mode == IndexMode::create) return std::make_unique<Folder>(folder, model);
    const detail::StoredIndex seen(folder);
    seen.require_model(model);
    return std::make_unique<Folder>(seen);
  }

  void require_open() const {
    detail::require(folder_ != nullptr, "this IndexWriter has finished");
  }

  std::unique_ptr<Folder> folder_;
  detail::SegmentBuilder<D> builder_;
};

/// Returns how many of the ids the index held. Their text stays in the files until
/// `compact_index`. Throws FileError.
inline std::size_t remove_comments(const std::filesystem::path& index,
                                   std::span<const std::string> ids) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index)};
  const std::size_t removed = folder.contents.remove(ids);
  if (removed > 0) folder.commit();
  return removed;
}

/// Erases removed and replaced comments from the files, and joins small segments. No suggestion
/// changes. Throws FileError.
inline void compact_index(const std::filesystem::path& index) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index)};
  folder.contents.compact(folder.store());
  folder.commit();
}

}  // namespace topiccomment
