#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// What a comment has in common with the article, the weightiest first.
struct Why {
  std::vector<std::string> words{};
  std::vector<std::size_t> topics{};  ///< Model::topic_words names them.

  friend bool operator==(const Why&, const Why&) = default;
};

/// Someone else's words, or a machine's if it is marked `generated`, for a person to review.
struct Suggestion : Comment {
  float score = 0;
  Why why{};  ///< Empty unless it was asked for.
  /// Those of its source article, if the index holds that.
  std::string article_title{};
  std::string article_url{};

  friend bool operator==(const Suggestion&, const Suggestion&) = default;
};

/// How near a search comes to the exact one; see SuggestOptions::recall.
struct MeasuredRecall {
  bool approximate = false;
  double value = 1;          ///< The mean share of the exact hits that it found.
  std::size_t articles = 0;  ///< How many of the model's articles that was measured on.
  std::string why_exact{};   ///< For people, if a lower recall was asked for and is not used.

  friend bool operator==(const MeasuredRecall&, const MeasuredRecall&) = default;
};

/// The answer for one article, best first.
struct Suggestions {
  std::vector<Suggestion> hits{};
  bool no_known_words = false;  ///< Neither the model nor any comment has the article's words.
  MeasuredRecall recall{};
  bool weak = false;  ///< The index seems to hold nothing on the article's subject.

  auto begin() const { return hits.begin(); }
  auto end() const { return hits.end(); }

  friend bool operator==(const Suggestions&, const Suggestions&) = default;
};

}  // namespace topiccomment
