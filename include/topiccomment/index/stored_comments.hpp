#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/comment_file.hpp"

namespace topiccomment::detail {

/// A segment's comments by row, over the files that hold them. A copy shares the files. Reading
/// throws FileError.
class StoredComments {
 public:
  struct Place {
    const CommentColumns& columns;
    std::size_t row;
  };

  void append(SharedCommentFile file) {
    first_rows_.push_back(rows() + file->entry().rows);
    files_.push_back(std::move(file));
  }

  std::span<const SharedCommentFile> files() const { return files_; }
  std::size_t rows() const { return first_rows_.back(); }

  Place place(std::size_t row) const {
    const std::size_t f = file_of(row);
    return {files_[f]->columns(), row - first_rows_[f]};
  }

  std::string_view id(std::size_t row) const {
    const Place found = place(row);
    return found.columns.id(found.row);
  }

  std::string_view text(std::size_t row) const {
    const Place found = place(row);
    return found.columns.text(found.row);
  }

  Comment comment(std::size_t row) const {
    const Place found = place(row);
    return found.columns.comment(found.row);
  }

  void release_pages() const {
    for (const SharedCommentFile& file : files_) file->release_pages();
  }

  /// Replaces the files that hold these rows with ones in which they are blank.
  void erase(const std::set<std::size_t>& rows, const FileStore& store) {
    for (auto next = rows.begin(); next != rows.end();) {
      const std::size_t f = file_of(*next);
      const CommentColumns& older = files_[f]->columns();
      CommentFileBuilder newer;
      for (std::size_t row = 0; row < older.rows(); ++row)
        newer.add(rows.contains(first_rows_[f] + row) ? Comment{} : older.comment(row));
      files_[f]->release_pages();
      files_[f] = newer.finish(store);
      next = rows.lower_bound(first_rows_[f + 1]);
    }
  }

  friend bool operator==(const StoredComments&, const StoredComments&) = default;

 private:
  std::size_t file_of(std::size_t row) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(first_rows_, row) -
                                    first_rows_.begin() - 1);
  }

  std::vector<SharedCommentFile> files_;
  std::vector<std::size_t> first_rows_{0};  ///< Of each file, and then their end.
};

}  // namespace topiccomment::detail
