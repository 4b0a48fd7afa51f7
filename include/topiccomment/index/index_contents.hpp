#pragma once

#include <array>
#include <cstddef>

#include "topiccomment/index/stored_articles.hpp"

namespace topiccomment::detail {

/// What an index holds: the parts of its comments, and its articles.
struct IndexContents : PartList {
  StoredArticles articles{};
  std::size_t vector_length = 0;  ///< That of the users' own vectors; 0 until one comes.

  /// For whatever treats comments and articles alike.
  std::array<PartList*, 2> lists() { return {this, &articles}; }
  std::array<const PartList*, 2> lists() const { return {this, &articles}; }

  /// For vectors from another writer. Throws InputError.
  void agree_on_vector_length(std::size_t length) {
    require<InputError>(length == 0 || vector_length == 0 || length == vector_length, "vectors of ",
                        length, " numbers cannot join those of ", vector_length);
    if (length != 0) vector_length = length;
  }
};

}  // namespace topiccomment::detail
