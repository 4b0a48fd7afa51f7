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

inline std::string manifest_text(const std::string& model, const IndexContents& contents) {
  Json json{{"model", model}, {"segments", Json::array()}};
  index_format.write(json);
  for (const IndexPart& part : contents.parts) {
    Json entry{{"fingerprint", part.segment->fingerprint()}, {"removed", part.removed}};
    for (const SharedCommentFile& file : part.comments.files()) {
      const auto& [fingerprint, rows, bytes] = file->entry();
      entry["comments"].push_back({fingerprint, rows, bytes});
    }
    if (part.shard > 0) entry["shard"] = part.shard;
    json["segments"].push_back(std::move(entry));
  }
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
      for (const Json& entry : json.at("segments")) {
        segments.push_back({fingerprint(entry.at("fingerprint")), entry.at("removed")});
        if (entry.contains("shard")) segments.back().shard = entry.at("shard");
        if (version == 1) continue;
        for (const Json& file : entry.at("comments"))
          segments.back().comments.push_back({fingerprint(file.at(0)), file.at(1), file.at(2)});
      }
    });
  }

  bool is_sharded() const { return !segments.empty() && segments.back().shard > 0; }

  unsigned version = 0;
  std::string model;
  std::vector<Entry> segments;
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
