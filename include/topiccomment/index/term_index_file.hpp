#pragma once

// An inverted index as four tensors.

#include <string>

#include "topiccomment/search/term_index.hpp"
#include "topiccomment/storage/tensor_file.hpp"

namespace topiccomment::detail {

inline void add_terms(TensorWriter& writer, const std::string& name, const TermIndexView& terms) {
  writer.add(name + ".block_starts", terms.block_starts);
  writer.add(name + ".keys", terms.keys);
  writer.add(name + ".key_starts", terms.key_starts);
  writer.add(name + ".postings", terms.postings);
}

/// In place, and verified. Throws FileError.
inline TermIndexView read_terms(const TensorFile& file, const std::string& name, std::size_t rows) {
  const auto numbers = [&](const char* part) {
    return file.verified(file.matrix<std::uint64_t>(name + part).elements());
  };
  const TermIndexView terms{
      rows, numbers(".block_starts"), numbers(".keys"), numbers(".key_starts"),
      file.verified(file.matrix<std::uint32_t>(name + ".postings").elements())};
  require_intact(terms.is_consistent(), file.source(), "its inverted index does not add up");
  return terms;
}

}  // namespace topiccomment::detail
