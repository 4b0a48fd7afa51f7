#pragma once

#include <cstdint>

#include "topiccomment/models/settings.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

namespace topiccomment::detail {

/// The shape of a ReplyNetwork.
struct ReplySettings {
  ModelKind kind = ModelKind::ltcm;
  EncoderKind encoder = EncoderKind::lstm;
  Prior prior = Prior::conditional;
  std::size_t words = 0;
  std::size_t hidden = 128;
  std::size_t layers = 1;
  std::size_t latent = 32;
  std::size_t topics = 50;  ///< ltcm's, or the width of the MLP encoder's output.
  std::size_t stop_words = 300;
  std::size_t bag_words = 0;  ///< The MLP encoder's vocabulary.
  double topic_scale = 1;
  double dropout = 0;
  bool prompt_bag = false;  ///< Whether it has a PromptBag.

  bool has_latent() const { return kind == ModelKind::lv_s2s || kind == ModelKind::ltcm; }

  /// <unk> is common, but it stands for the rarest words.
  bool is_topic_word(std::uint32_t word) const {
    return word >= stop_words || word == Special::unknown;
  }

  /// How many of the first words a shut gate leaves in the running. Training never shuts it at a
  /// topic word, so those keep almost no chance. But a few stop words could all be banned.
  std::size_t words_behind_shut_gate() const {
    constexpr std::size_t fewest = 20;
    return kind == ModelKind::ltcm && stop_words >= fewest ? stop_words : words;
  }
};

/// How a trained model chooses among replies.
struct ReplyChoice {
  double general_weight = 1;  ///< See mutual_information.hpp.
  bool as_paper = false;      ///< Whether by default it shows all that it writes.
};

}  // namespace topiccomment::detail
