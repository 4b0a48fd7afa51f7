#pragma once

// What goes into an index, and what came of it.

#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// What a site's export says, as `read_update` gives it: what the site shows, and what it no longer
/// does because it is spam, unapproved or deleted. The latter is taken out first.
struct Update {
  std::vector<Article> articles{};
  std::vector<Comment> comments{};
  std::vector<std::string> withheld_articles{};  ///< Their ids. Their comments lose their source.
  std::vector<std::string> withheld_comments{};  ///< Their ids.
};

/// What indexing did.
struct IndexSummary {
  std::size_t comments = 0;  ///< How many were stored.
  std::size_t replaced = 0;  ///< Of those, the ones whose id the index held already.
  std::size_t blanks = 0;    ///< Those with no word but stop words, which are never suggested.
  /// How many more had no id and the `checksum_id` of an earlier one, which stands for them.
  std::size_t repeats = 0;
  std::size_t removed = 0;   ///< From the older index, as withheld or by IndexWriter::remove.
  std::size_t articles = 0;  ///< How many were stored.
  /// How many article ids came with two different texts, of which neither was stored.
  std::size_t ambiguous_articles = 0;
  std::size_t withdrawn_articles = 0;  ///< The same for articles.
};

}  // namespace topiccomment
