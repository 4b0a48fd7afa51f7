#pragma once

// Ids that more than one rank was given. Each id has a keeper, the rank that watches for its
// repeats, so that no rank needs to hold them all.

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/distributed/gather_results.hpp"
#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

inline std::vector<std::string> exchange_messages(const Team& team,
                                                  const std::vector<MessageWriter>& to_each) {
  std::vector<std::string_view> views;
  for (const MessageWriter& message : to_each) views.emplace_back(message.bytes);
  return all_to_all(team, views);
}

/// The ids of this rank's comments that a lower rank holds too. Throws InputError, on every rank,
/// unless each of those is named by its text.
inline std::vector<std::string> ids_held_before(const Team& team, const IndexContents& mine) {
  std::vector<MessageWriter> to_keepers(team.size());
  together(team, [&] {
    for (const IndexPart& part : mine.parts) {
      part.for_each_comment([&](std::size_t /*row*/, const Comment& comment) {
        MessageWriter& message = to_keepers[checksum(comment.id) % team.size()];
        message.text(comment.id);
        message.value(is_named_by_text(comment));
      });
    }
  });
  const std::vector<std::string> kept = exchange_messages(team, to_keepers);

  std::vector<MessageWriter> to_holders(team.size());
  together(team, [&] {
    std::unordered_set<std::string_view> seen;
    for (std::size_t rank = 0; rank < kept.size(); ++rank) {
      for (MessageReader message(kept[rank]); !message.done();) {
        const std::string_view id = message.text();
        const bool may_repeat = message.value<bool>();
        if (seen.insert(id).second) continue;
        require_new_id(may_repeat, {.id = std::string(id)});
        to_holders[rank].text(id);
      }
    }
  });
  std::vector<std::string> repeats;
  for (const std::string& bytes : exchange_messages(team, to_holders)) {
    for (MessageReader message(bytes); !message.done();) repeats.emplace_back(message.text());
  }
  return repeats;
}

}  // namespace topiccomment::detail
