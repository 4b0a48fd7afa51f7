#pragma once

#include <string>
#include <vector>

#include "support/formats.hpp"
#include "support/planted.hpp"
#include "topiccomment/commenter/commenter.hpp"

using Ids = std::vector<std::string>;

inline Ids ids_of(const topiccomment::Suggestions& found) {
  Ids ids;
  for (const auto& hit : found) ids.push_back(hit.id);
  return ids;
}

/// A model of Planted's words with today's defaults, which the stored ones lack.
inline topiccomment::Model<topiccomment::Cpu<float>> tuned_model(
    const std::vector<topiccomment::Article>& articles = Planted::paired(36, 0).articles) {
  return train_model(topiccomment::Cpu<float>(), articles, Planted(120).comments(),
                     Planted::quick(4));
}

/// So many words that no planted text has, as in "x0 x1 x2 ".
inline std::string rare_words(const std::string& prefix, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += prefix + std::to_string(i) + ' ';
  return text;
}
