#pragma once

#include <cstddef>

#include "topiccomment/models/model.hpp"
#include "topiccomment/text/user_vectors.hpp"

namespace topiccomment {

/// Refuses the vectors that one writer of a new index would, given the same records in the same
/// order. Ranks that all read every record can so agree on which are bad, whoever stores them.
class VectorCheck {
 public:
  template <FloatDevice D>
  explicit VectorCheck(const Model<D>& model) : length_(model.parts().vector_length()) {}

  // These throw InputError.
  void require_fits(const Article& article) { length_ = detail::require_vector(article, length_); }
  void require_fits(const Comment& comment) { length_ = detail::require_vector(comment, length_); }

 private:
  std::size_t length_;  ///< 0 until the model or a record has set it.
};

}  // namespace topiccomment
