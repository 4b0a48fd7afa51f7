#pragma once

// How an index's comments fall among the topics.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "topiccomment/text/document.hpp"

namespace cli {

struct SurveyedTopic {
  std::size_t strongest_in = 0;  ///< How many comments lean to it more than to any other.
  std::map<std::size_t, std::size_t> runners_up;  ///< How often each topic is second in those.
  std::vector<topiccomment::Comment> typical;
};

/// Reads every vector of the index folder once. Throws FileError.
std::vector<SurveyedTopic> survey_topics(const std::string& index, std::size_t topics);

}  // namespace cli
