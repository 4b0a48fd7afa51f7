#pragma once

#include <vector>

#include "support/test.hpp"
#include "topiccomment/models/reply/reply_settings.hpp"

struct Spoken {
  explicit Spoken(const std::vector<std::vector<std::uint32_t>>& lists) {
    for (const auto& words : lists) texts.push_back({words});
    for (const tc::detail::Utterance& text : texts) all.push_back(&text);
  }

  std::vector<tc::detail::Utterance> texts;
  std::vector<const tc::detail::Utterance*> all;
};

inline constexpr tc::detail::ReplySettings small_ltcm{.words = 9,
                                                      .hidden = 6,
                                                      .layers = 2,
                                                      .latent = 2,
                                                      .topics = 3,
                                                      .stop_words = 6,
                                                      .topic_scale = 3};
