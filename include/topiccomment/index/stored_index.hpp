#pragma once

// Opening the files that a manifest lists.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "topiccomment/index/manifest.hpp"

namespace topiccomment::detail {

/// When the files of comments are mapped.
enum class Mapping {
  at_once,    ///< They then stay readable, even if a writer deletes them.
  alone,      ///< The same, and no segment that is not needed for its comments is opened.
  when_read,  ///< For the writer whose turn it is, so that its cost does not follow their number.
  articles_at_once,  ///< The same for one that reads articles before it takes its turn.
};

/// Opens parts of one folder. Throws FileError.
class PartOpener {
 public:
  /// Files that `known` holds are not mapped and verified again.
  PartOpener(Path folder, Mapping mapping, const IndexContents& known = {})
      : folder_(std::move(folder)), mapping_(mapping) {
    for (const PartList* list : known.lists()) {
      for (const IndexPart& part : list->parts) {
        segments_[part.segment->fingerprint()] = part.segment;
        for (const SharedCommentFile& file : part.comments.files())
          comment_files_[file->entry().fingerprint] = file;
      }
    }
  }

  /// The manifest's segments from `first` to before `end`, and all its articles.
  IndexContents open(const Manifest& manifest, std::size_t first, std::size_t end) const {
    IndexContents contents;
    contents.vector_length = manifest.vector_length;
    for (const Manifest::Entry& entry : manifest.articles)
      contents.articles.parts.push_back(open_part(entry, mapping_ != Mapping::when_read));
    const bool maps = mapping_ == Mapping::at_once || mapping_ == Mapping::alone;
    for (const Manifest::Entry& entry : std::span(manifest.segments).subspan(first, end - first)) {
      try {
        IndexPart part = open_part(entry, maps);
        if (part.size() > 0) contents.parts.push_back(std::move(part));
      } catch (const FileError& error) {
        if (!manifest.is_sharded()) throw;
        throw FileError(join("shard ", entry.shard, ": ", error.what()));
      }
    }
    return contents;
  }

  IndexContents open(const Manifest& manifest) const {
    return open(manifest, 0, manifest.segments.size());
  }

 private:
  IndexPart open_part(const Manifest::Entry& entry, bool maps) const {
    IndexPart part{nullptr, {}, entry.removed, entry.shard};
    std::size_t rows = 0;
    if (mapping_ == Mapping::alone && !entry.comments.empty()) {
      for (const CommentFileEntry& file : entry.comments) rows += file.rows;
    } else {
      part.segment = open_segment(entry.fingerprint);
      rows = part.segment->rows();
      if (part.segment->is_outdated()) part.comments.append(comments_inside(*part.segment));
    }
    const std::string source = (folder_ / manifest_name).string();
    for (const CommentFileEntry& file : entry.comments) {
      require_intact(file.rows > 0 && file.rows <= rows, source, "a file has no rows or too many");
      part.comments.append(open_comments(file, maps));
    }
    require_intact(part.comments.rows() == rows, source, "its comments do not fit their segment");
    require_intact(
        std::ranges::adjacent_find(part.removed, std::greater_equal{}) == part.removed.end() &&
            (part.removed.empty() || part.removed.back() < rows),
        source, "its removed rows are out of order or range");
    return part;
  }

  SharedSegment open_segment(const std::string& fingerprint) const {
    if (const auto known = segments_.find(fingerprint); known != segments_.end())
      return known->second;
    const Path path = folder_ / segment_name(fingerprint);
    auto opened = std::make_shared<const Segment>(StoredFile{map_file(path), path.string()});
    require_intact(opened->fingerprint() == fingerprint, path.string(),
                   "it does not match the manifest");
    return opened;
  }

  SharedCommentFile open_comments(const CommentFileEntry& entry, bool maps) const {
    const auto known = comment_files_.find(entry.fingerprint);
    if (known != comment_files_.end() && known->second->entry().rows == entry.rows)
      return known->second;
    StoredFile file{{}, prefix_ + comments_name(entry.fingerprint)};
    if (maps) {
      file.bytes = map_file(file.source);
      require_intact(file.bytes.bytes.size() >= entry.bytes, file.source, "it is cut short");
    }
    return std::make_shared<const CommentFile>(entry, std::move(file));
  }

  /// A segment of version 1 is its own file of comments.
  static SharedCommentFile comments_inside(const Segment& segment) {
    const TensorFile& file = segment.file();
    return std::make_shared<const CommentFile>(
        CommentFileEntry{segment.fingerprint(), segment.rows(), file.bytes().size()},
        StoredFile{file.shared_bytes(), file.source()}, segment_format);
  }

  Path folder_;
  std::string prefix_ = folder_ / "";  ///< Joining thousands of paths is slow.
  Mapping mapping_;
  std::unordered_map<std::string, SharedSegment> segments_;
  std::unordered_map<std::string, SharedCommentFile> comment_files_;
};

inline void require_same_model(const Path& folder, const std::string& indexed,
                               const std::string& given) {
  require<FileError>(indexed == given, folder.string(),
                     ": this index belongs to another model; use that one, or move the index to "
                     "this one with ",
                     Option{"reindex"});
}

/// An index folder as it was at one moment.
class StoredIndex {
 public:
  /// As PartOpener. Throws FileError.
  explicit StoredIndex(Path index, Mapping mapping = Mapping::at_once,
                       const IndexContents& known = {})
      : folder(std::move(index)) {
    while (true) {
      manifest_ = map_manifest(folder);
      try {
        const Manifest listed(as_text(manifest_.bytes), folder);
        version = listed.version;
        model = listed.model;
        contents = PartOpener(folder, mapping, known).open(listed);
        return;
      } catch (const FileError&) {
        if (is_current()) throw;  // otherwise a writer came between the manifest and its files
      }
    }
  }

  bool is_current() const { return is_current_manifest(folder, manifest_); }

  void require_model(const std::string& fingerprint) const {
    require_same_model(folder, model, fingerprint);
  }

  Path folder;
  unsigned version = 0;
  std::string model;  ///< The fingerprint of the model that made the vectors.
  IndexContents contents;

 private:
  SharedBytes manifest_;
};

}  // namespace topiccomment::detail
