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
#include "topiccomment/distributed/collectives.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

/// An article with its comments, as positions in their lists.
struct Discussion {
  std::size_t article;
  std::vector<std::size_t> comments;
};

/// The articles that have comments, in order. For a team, positions count through all ranks' lists.
inline std::vector<Discussion> find_discussions(std::span<const Article> articles,
                                                std::span<const Comment> comments,
                                                const Callbacks& callbacks, const Team& team = {}) {
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  MessageWriter own_ids;
  for (const Article& article : articles) own_ids.text(article.id);
  const std::vector<std::string> article_ids = gather_messages(team, own_ids.bytes);
  std::vector<Discussion> discussions;
  std::unordered_map<std::string_view, std::size_t> by_id;
  for (const std::string& message : article_ids) {
    for (MessageReader ids(message); !ids.done();) {
      const auto [place, is_new] = by_id.emplace(ids.text(), discussions.size());
      if (!is_new) place->second = none;
      discussions.push_back({discussions.size(), {}});
    }
  }

  // Each rank looks up its own comments, so that none holds every comment's article_id.
  std::vector<std::size_t> answered;
  std::size_t strays = 0;
  std::string_view first_stray;
  for (const Comment& comment : comments) {
    const std::string& id = comment.article_id;
    const auto found = id.empty() ? by_id.end() : by_id.find(id);
    answered.push_back(found == by_id.end() ? none : found->second);
    if (answered.back() == none && !id.empty() && strays++ == 0) first_stray = id;
  }
  answered = gather<std::size_t>(team, answered);
  for (std::size_t c = 0; c < answered.size(); ++c) {
    if (answered[c] != none) discussions[answered[c]].comments.push_back(c);
  }
  strays = total_over(team, strays);
  if (strays > 0) {
    std::vector<std::string> examples = gather_messages(team, first_stray);
    std::erase(examples, "");
    warn(callbacks, strays,
         " comments count as unpaired, since their article_id names no article or several; the "
         "first is '",
         examples.front(), "'");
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
