#pragma once

// An index is a folder of segments and a manifest. Files are named by their content and never
// change, so replacing the manifest is the one step that switches from the old index to the new.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "topiccomment/io/index_contents.hpp"

namespace topiccomment::detail {

inline constexpr Format index_format{"topiccomment index", 1};
inline constexpr std::string_view manifest_name = "manifest.json";

inline std::string segment_name(const std::string& fingerprint) {
  return "segment-" + fingerprint + ".safetensors";
}

inline std::string model_name(const std::string& fingerprint) {
  return "model-" + fingerprint + ".safetensors";
}

inline bool is_fingerprint(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

inline std::string manifest_text(const std::string& model, const IndexContents& contents) {
  Json json{{"model", model}, {"segments", Json::array()}};
  index_format.write(json);
  for (const IndexPart& part : contents.parts)
    json["segments"].push_back(
        {{"fingerprint", part.segment->fingerprint()}, {"removed", part.removed}});
  json["checksum"] = hexadecimal(checksum(json.dump()));
  return json.dump() + '\n';
}

/// An index folder as it was at one moment. Its files stay readable even if a writer deletes them.
class StoredIndex {
 public:
  /// Segments that `known` holds are not mapped and verified again. Throws FileError.
  explicit StoredIndex(Path index, const IndexContents& known = {}) : folder(std::move(index)) {
    std::error_code error;
    require<FileError>(std::filesystem::exists(folder / manifest_name, error), folder.string(),
                       ": is not an index: that is a folder with a ", manifest_name);
    while (true) {
      manifest_ = map_file(folder / manifest_name);
      try {
        read(known);
        return;
      } catch (const FileError&) {
        if (is_current()) throw;  // otherwise a writer came between the manifest and its segments
      }
    }
  }

  bool is_current() const {
    struct stat status {};
    return manifest_.bytes.empty() || (::stat((folder / manifest_name).c_str(), &status) == 0 &&
                                       status.st_ino == manifest_.inode);
  }

  void require_model(const std::string& fingerprint) const {
    require<FileError>(model == fingerprint, folder.string(),
                       ": this index was made with another model; index the comments again");
  }

  Path folder;
  std::string model;  ///< The fingerprint of the model that made the vectors.
  IndexContents contents;

 private:
  void read(const IndexContents& known) {
    const std::string source = (folder / manifest_name).string();
    read_description(as_text(manifest_.bytes), source, [&](Json json) {
      index_format.check(json, source);
      const std::string expected = json.at("checksum");
      json.erase("checksum");
      require_intact(hexadecimal(checksum(json.dump())) == expected, source,
                     "its checksum is wrong");
      const auto fingerprint = [&](const std::string& text) {
        require_intact(is_fingerprint(text), source, "a fingerprint is malformed");
        return text;
      };
      model = fingerprint(json.at("model"));
      contents = {};
      for (const Json& entry : json.at("segments")) {
        IndexPart part{segment(fingerprint(entry.at("fingerprint")), known), entry.at("removed")};
        require_intact(
            std::ranges::adjacent_find(part.removed, std::greater_equal{}) == part.removed.end() &&
                (part.removed.empty() || part.removed.back() < part.segment->rows()),
            source, "its removed rows are out of order or range");
        if (part.size() > 0) contents.parts.push_back(std::move(part));
      }
    });
  }

  SharedSegment segment(const std::string& fingerprint, const IndexContents& known) const {
    for (const IndexPart& part : known.parts) {
      if (part.segment->fingerprint() == fingerprint) return part.segment;
    }
    const Path path = folder / segment_name(fingerprint);
    auto opened = std::make_shared<const Segment>(map_file(path), path.string());
    require_intact(opened->fingerprint() == fingerprint, path.string(),
                   "it does not match the manifest");
    return opened;
  }

  SharedBytes manifest_;
};

}  // namespace topiccomment::detail
