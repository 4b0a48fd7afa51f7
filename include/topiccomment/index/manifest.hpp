#pragma once

// An index is a folder with a manifest of its files. Files are named by their content and never
// change, so replacing the manifest is the one step that switches from the old index to the new.

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "topiccomment/index/index_contents.hpp"

namespace topiccomment::detail {

inline constexpr Format index_format{"topiccomment index", 2};

inline Json manifest_entries(const PartList& list) {
  Json entries = Json::array();
  for (const IndexPart& part : list.parts) {
    Json entry =
        json_object({{"fingerprint", part.segment->fingerprint()}, {"removed", part.removed}});
    for (const SharedCommentFile& file : part.comments.files()) {
      const auto& [fingerprint, rows, bytes] = file->entry();
      entry["comments"].push_back(Json::array_t{fingerprint, rows, bytes});
    }
    if (part.shard > 0) entry["shard"] = part.shard;
    entries.push_back(std::move(entry));
  }
  return entries;
}

inline std::string manifest_text(const std::string& model, const IndexContents& contents) {
  Json json = json_object({{"model", model},
                           {"segments", manifest_entries(contents)},
                           {"articles", manifest_entries(contents.articles)},
                           {"vector_length", contents.vector_length}});
  index_format.write(json);
  json["checksum"] = hexadecimal(checksum(json.dump()));
  return json.dump() + '\n';
}

/// What a manifest says, with no segment opened.
struct Manifest {
  struct Entry {
    std::string fingerprint;
    std::vector<std::size_t> removed{};
    std::size_t shard = 0;
    std::vector<CommentFileEntry> comments{};  ///< None in version 1.
  };

  /// Throws FileError.
  Manifest(std::string_view text, const Path& folder) {
    const std::string source = (folder / manifest_name).string();
    read_description(text, source, [&](Json json) {
      version = index_format.check(json, source);
      const std::string expected = json.at("checksum");
      json.erase("checksum");
      require_intact(hexadecimal(checksum(json.dump())) == expected, source,
                     "its checksum is wrong");
      const auto fingerprint = [&](const std::string& digits) {
        require_intact(is_fingerprint(digits), source, "a fingerprint is malformed");
        return digits;
      };
      model = fingerprint(json.at("model"));
      const auto read = [&](const Json& list, std::vector<Entry>& entries) {
        for (const Json& entry : list) {
          entries.push_back({fingerprint(entry.at("fingerprint")), entry.at("removed")});
          if (entry.contains("shard")) entries.back().shard = entry.at("shard");
          if (version == 1) continue;
          for (const Json& file : entry.at("comments"))
            entries.back().comments.push_back({fingerprint(file.at(0)), file.at(1), file.at(2)});
        }
      };
      read(json.at("segments"), segments);
      if (version == 1) return;
      read(json.at("articles"), articles);
      vector_length = json.at("vector_length");
    });
  }

  bool is_sharded() const { return !segments.empty() && segments.back().shard > 0; }

  unsigned version = 0;
  std::string model;
  std::vector<Entry> segments;
  std::vector<Entry> articles;
  std::size_t vector_length = 0;
};

/// Throws FileError.
inline SharedBytes map_manifest(const Path& folder) {
  std::error_code error;
  require<FileError>(std::filesystem::exists(folder / manifest_name, error), folder.string(),
                     ": is not an index: that is a folder with a ", manifest_name);
  return map_file(folder / manifest_name);
}

/// Whether no writer has replaced the manifest since it was mapped.
inline bool is_current_manifest(const Path& folder, const SharedBytes& manifest) {
  struct stat status {};
  return manifest.bytes.empty() || (::stat((folder / manifest_name).c_str(), &status) == 0 &&
                                    status.st_ino == manifest.inode);
}

}  // namespace topiccomment::detail
