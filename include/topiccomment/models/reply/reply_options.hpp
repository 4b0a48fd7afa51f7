#pragma once

// What `reply` is asked, and what it answers.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// How the next word is picked.
enum class Decoding {
  greedy,  ///< The likeliest.
  sample,  ///< At random, by its probability.
  beam,    ///< Several beginnings are kept, and the likeliest whole replies win.
};

/// How ltcm decides whether the next word may draw on the topics.
enum class Gate {
  sample,     ///< At random, by the gate's value, as in the paper.
  threshold,  ///< When its value is above a half.
};

struct ReplyOptions {
  std::size_t count = 5;
  /// By default greedy, so that variety comes from the latent vector; beam for a model with none.
  std::optional<Decoding> decoding{};
  Gate gate = Gate::sample;
  double temperature = 1;  ///< For sampling, like the next two.
  std::size_t top_k = 0;   ///< Only the k likeliest words; 0 for all.
  double top_p = 1;        ///< Only the fewest likeliest words that hold this much probability.
  std::size_t beam_width = 5;
  bool keep_duplicates = false;  ///< Otherwise a repeat is drawn again, up to eight times.
  std::uint64_t seed = 0;
};

/// Machine-made text, for a person to review.
struct Reply {
  struct Word {
    std::string text;
    float gate = 0;  ///< ltcm's chance that this is a topic word; 0 for other models.

    friend bool operator==(const Word&, const Word&) = default;
  };

  std::string text;
  float score = 0;  ///< The log-probability of its words and gates, given its latent vector.
  std::vector<Word> words;

  /// For an index, which keeps the mark.
  Comment as_comment(std::string id = {}) const {
    return {.id = std::move(id), .text = text, .generated = true};
  }

  friend bool operator==(const Reply&, const Reply&) = default;
};

/// The answer for one prompt, likeliest first.
struct Replies {
  std::vector<Reply> replies;
  bool no_known_words = false;  ///< Then there is no reply.
  bool prompt_cut = false;      ///< The model read only the prompt's start.

  auto begin() const { return replies.begin(); }
  auto end() const { return replies.end(); }

  friend bool operator==(const Replies&, const Replies&) = default;
};

/// Throws the ArgumentError that a call with these options would.
inline void check(const ReplyOptions& options) {
  detail::require_within("the number of replies", std::optional(options.count), 1, 1000);
  detail::require_within("beam width", std::optional(options.beam_width), 1, 1000);
  detail::require_within("temperature", std::optional(options.temperature), 0.01, 100);
  detail::require_within("top-p", std::optional(options.top_p), 1e-6, 1);
  detail::require(options.decoding == Decoding::sample ||
                      (options.temperature == 1 && options.top_k == 0 && options.top_p == 1),
                  "temperature, top-k and top-p apply only to sampling (",
                  Option{"ReplyOptions::decoding", "sample"}, ")");
}

}  // namespace topiccomment
