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

#include "topiccomment/index/index_contents.hpp"

namespace topiccomment::detail {

inline constexpr Format index_format{"topiccomment index", 2};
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
  for (const IndexPart& part : contents.parts) {
    json["segments"].push_back(
        {{"fingerprint", part.segment->fingerprint()}, {"removed", part.removed}});
    if (part.shard > 0) json["segments"].back()["shard"] = part.shard;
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
      }
    });
  }

  bool is_sharded() const { return !segments.empty() && segments.back().shard > 0; }

  unsigned version = 0;
  std::string model;
  std::vector<Entry> segments;
};

/// Throws FileError.
inline SharedSegment open_segment(const Path& folder, const std::string& fingerprint) {
  const Path path = folder / segment_name(fingerprint);
  auto opened = std::make_shared<const Segment>(map_file(path), path.string());
  require_intact(opened->fingerprint() == fingerprint, path.string(),
                 "it does not match the manifest");
  return opened;
}

/// Maps the manifest's segments from `first` to before `end`, but for those that `known` holds.
/// Throws FileError.
inline IndexContents open_segments(const Path& folder, const Manifest& manifest, std::size_t first,
                                   std::size_t end, const IndexContents& known) {
  IndexContents contents;
  for (std::size_t s = first; s < end; ++s) {
    const Manifest::Entry& entry = manifest.segments[s];
    IndexPart part{nullptr, entry.removed, entry.shard};
    for (const IndexPart& held : known.parts) {
      if (held.segment->fingerprint() == entry.fingerprint) part.segment = held.segment;
    }
    try {
      if (!part.segment) part.segment = open_segment(folder, entry.fingerprint);
    } catch (const FileError& error) {
      if (!manifest.is_sharded()) throw;
      throw FileError(join("shard ", entry.shard, ": ", error.what()));
    }
    require_intact(
        std::ranges::adjacent_find(part.removed, std::greater_equal{}) == part.removed.end() &&
            (part.removed.empty() || part.removed.back() < part.segment->rows()),
        (folder / manifest_name).string(), "its removed rows are out of order or range");
    if (part.size() > 0) contents.parts.push_back(std::move(part));
  }
  return contents;
}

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

inline void require_same_model(const Path& folder, const std::string& indexed,
                               const std::string& given) {
  require<FileError>(indexed == given, folder.string(),
                     ": this index was made with another model; index the comments again");
}

/// An index folder as it was at one moment. Its files stay readable even if a writer deletes them.
class StoredIndex {
 public:
  /// Segments that `known` holds are not mapped and verified again. Throws FileError.
  explicit StoredIndex(Path index, const IndexContents& known = {}) : folder(std::move(index)) {
    while (true) {
      manifest_ = map_manifest(folder);
      try {
        const Manifest listed(as_text(manifest_.bytes), folder);
        version = listed.version;
        model = listed.model;
        contents = open_segments(folder, listed, 0, listed.segments.size(), known);
        return;
      } catch (const FileError&) {
        if (is_current()) throw;  // otherwise a writer came between the manifest and its segments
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
