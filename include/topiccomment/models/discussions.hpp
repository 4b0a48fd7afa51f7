#pragma once

// Which comments belong to which article.

#include <span>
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

/// The articles that have comments, in order.
inline std::vector<Discussion> find_discussions(std::span<const Article> articles,
                                                std::span<const Comment> comments,
                                                const Callbacks& callbacks) {
  std::vector<Discussion> discussions;
  std::unordered_map<std::string_view, std::size_t> by_id;
  std::vector<bool> id_is_shared(articles.size());
  for (std::size_t a = 0; a < articles.size(); ++a) {
    discussions.push_back({a, {}});
    const auto [first, is_new] = by_id.emplace(articles[a].id, a);
    if (!is_new) id_is_shared[first->second] = true;
  }
  std::size_t strays = 0;
  std::string_view first_stray;
  for (std::size_t c = 0; c < comments.size(); ++c) {
    if (comments[c].article_id.empty()) continue;
    if (const auto found = by_id.find(comments[c].article_id);
        found != by_id.end() && !id_is_shared[found->second]) {
      discussions[found->second].comments.push_back(c);
    } else if (strays++ == 0) {
      first_stray = comments[c].article_id;
    }
  }
  if (strays > 0) {
    warn(callbacks, strays,
         " comments count as unpaired, since their article_id names no article or several; the "
         "first is '",
         first_stray, "'");
  }
  std::erase_if(discussions,
                [](const Discussion& discussion) { return discussion.comments.empty(); });
  return discussions;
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
