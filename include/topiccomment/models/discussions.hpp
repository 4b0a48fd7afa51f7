#pragma once

// Which comments belong to which article.

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

/// An article with its comments, as positions in their lists.
struct Discussion {
  std::size_t article;
  std::vector<std::size_t> comments;
};

/// Which article each comment answers.
struct Answers {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  std::size_t articles = 0;
  std::vector<std::size_t> article_of{};
  std::size_t strays = 0;  ///< Comments whose article_id names no article, or several.
  std::string first_stray{};
};

inline Answers match_ids(std::span<const std::string_view> article_ids,
                         std::span<const Comment> comments) {
  Answers answers{.articles = article_ids.size()};
  std::unordered_map<std::string_view, std::size_t> by_id;
  for (std::size_t a = 0; a < article_ids.size(); ++a) {
    const auto [place, is_new] = by_id.emplace(article_ids[a], a);
    if (!is_new) place->second = Answers::none;
  }
  for (const Comment& comment : comments) {
    const std::string& id = comment.article_id;
    const auto found = id.empty() ? by_id.end() : by_id.find(id);
    answers.article_of.push_back(found == by_id.end() ? Answers::none : found->second);
    if (answers.article_of.back() == Answers::none && !id.empty() && answers.strays++ == 0)
      answers.first_stray = id;
  }
  return answers;
}

/// The articles that have comments, in order.
inline std::vector<Discussion> find_discussions(const Answers& answers,
                                                const Callbacks& callbacks) {
  std::vector<Discussion> discussions;
  for (std::size_t a = 0; a < answers.articles; ++a) discussions.push_back({a, {}});
  for (std::size_t c = 0; c < answers.article_of.size(); ++c) {
    if (const std::size_t a = answers.article_of[c]; a != Answers::none)
      discussions[a].comments.push_back(c);
  }
  if (answers.strays > 0) {
    warn(callbacks, answers.strays,
         " comments count as unpaired, since their article_id names no article or several; the "
         "first is '",
         answers.first_stray, "'");
  }
  std::erase_if(discussions,
                [](const Discussion& discussion) { return discussion.comments.empty(); });
  return discussions;
}

inline std::vector<Discussion> find_discussions(std::span<const Article> articles,
                                                std::span<const Comment> comments,
                                                const Callbacks& callbacks) {
  std::vector<std::string_view> ids;
  for (const Article& article : articles) ids.emplace_back(article.id);
  return find_discussions(match_ids(ids, comments), callbacks);
}

/// Keeps about `share` of the pairs.
inline std::vector<Discussion> share_of(std::vector<Discussion> discussions, double share,
                                        std::uint64_t seed) {
  const Random random = stream(seed, Stream::pairs);
  for (Discussion& discussion : discussions)
    std::erase_if(discussion.comments,
                  [&](std::size_t c) { return random.at(c).uniform() >= share; });
  std::erase_if(discussions,
                [](const Discussion& discussion) { return discussion.comments.empty(); });
  return discussions;
}

}  // namespace topiccomment::detail
