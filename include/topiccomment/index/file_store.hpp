#pragma once

// The names of an index's files, and where new ones go. A file is named by its content and never
// changes.

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/storage/tensor_writer.hpp"

namespace topiccomment::detail {

inline constexpr std::string_view manifest_name = "manifest.json";
inline constexpr std::string_view lock_name = "writer.lock";

inline std::string segment_name(const std::string& fingerprint) {
  return "segment-" + fingerprint + ".safetensors";
}

inline std::string comments_name(const std::string& fingerprint) {
  return "comments-" + fingerprint + ".safetensors";
}

inline std::string model_name(const std::string& fingerprint) {
  return "model-" + fingerprint + ".safetensors";
}

inline bool is_fingerprint(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// TensorFile::fingerprint for a file just made, with no need to parse it: its checksums end it.
inline std::string fingerprint_of_new(Bytes file) {
  constexpr std::size_t each = sizeof(std::uint64_t);
  return hexadecimal(checksum(file.last(each * ceil_div(file.size(), checksum_block + each))));
}

struct StoredFile {
  SharedBytes bytes;
  std::string source;  ///< Its name in messages.
};

/// Keeps a new file of some name: in memory, or written to a folder and mapped.
using FileStore = std::function<StoredFile(const std::string& name, SharedBytes)>;

inline StoredFile keep_in_memory(const std::string& /*name*/, SharedBytes bytes) {
  return {std::move(bytes), "an index in memory"};
}

/// It gets the manifest's permissions. Throws FileError.
inline void write_index_file(const Path& folder, const std::string& name, Bytes bytes) {
  AtomicFile file(folder / name, folder / manifest_name);
  file.write(bytes);
  file.put_in_place();
}

/// Each file's name gets the `ending`.
inline FileStore store_in(const Path& folder, const std::string& ending = {}) {
  return [folder, ending](const std::string& name, const SharedBytes& bytes) {
    write_index_file(folder, name + ending, bytes.bytes);
    const Path path = folder / (name + ending);
    return StoredFile{map_file(path), path.string()};
  };
}

}  // namespace topiccomment::detail
