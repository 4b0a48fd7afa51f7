#pragma once

// What `reply` is asked, and what it answers.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topiccomment/core/option_table.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment {

/// How the next word is picked.
enum class Decoding {
  greedy,  ///< The likeliest.
  sample,  ///< At random, by its probability.
  beam,    ///< Several beginnings are kept, and the likeliest whole replies win.
};

inline constexpr Names<Decoding, 3> decoding_names{
    {{"greedy", Decoding::greedy}, {"sample", Decoding::sample}, {"beam", Decoding::beam}}};

/// How ltcm decides whether the next word may draw on the topics.
enum class Gate {
  sample,     ///< At random, by the gate's value, as in the paper.
  threshold,  ///< When its value is above a half.
};

inline constexpr Names<Gate, 2> gate_names{
    {{"sample", Gate::sample}, {"threshold", Gate::threshold}}};

struct ReplyOptions {
  std::size_t count = 5;
  std::optional<Decoding> decoding{};
  Gate gate = Gate::sample;
  double temperature = 1;
  std::size_t top_k = 0;
  double top_p = 1;
  std::size_t beam_width = 5;
  bool keep_duplicates = false;
  std::uint64_t seed = 0;
  std::optional<std::size_t> candidates{};
};

template <MaybeConst<ReplyOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.count, {"ReplyOptions::count", "Replies for each prompt", {1, 1000}, "n"});
  option(options.decoding,
         {"ReplyOptions::decoding",
          "How to pick words; by default greedy, or beam for a model with no latent vector"},
         decoding_names);
  option(options.gate, {"ReplyOptions::gate", "How ltcm decides to use its topics"}, gate_names);
  option(options.temperature,
         {"ReplyOptions::temperature", "For sampling: lower is safer", {0.01, 100}});
  option(options.top_k, {"ReplyOptions::top_k", "Sample among this many words; 0 for all"});
  option(options.top_p, {"ReplyOptions::top_p",
                         "Sample among the fewest words that hold this much probability",
                         {1e-6, 1}});
  option(options.beam_width,
         {"ReplyOptions::beam_width", "Beginnings that a beam keeps", {1, 1000}});
  option(options.keep_duplicates,
         {"ReplyOptions::keep_duplicates",
          "Keep a reply that repeats, in place of up to eight more tries"});
  option(options.seed, {"ReplyOptions::seed", "The same seed gives the same replies"});
  option(options.candidates,
         {"ReplyOptions::candidates",
          "Replies to write and choose among, usually 20; 0 decodes as the paper does",
          {0, 2000}});
}

/// Machine-made text, for a person to review.
struct Reply {
  struct Word {
    std::string text;
    float gate = 0;  ///< ltcm's chance that this is a topic word; 0 for other models.

    friend bool operator==(const Word&, const Word&) = default;
  };

  std::string text;
  float score = 0;  ///< Higher is better; docs/models.md defines it.
  std::vector<Word> words;

  /// For an index, which keeps the mark.
  Comment as_comment(std::string id = {}) const {
    return {.id = std::move(id), .text = text, .generated = true};
  }

  friend bool operator==(const Reply&, const Reply&) = default;
};

/// The answer for one prompt, best first.
struct Replies {
  std::vector<Reply> replies;
  bool no_known_words = false;  ///< Then there is no reply.
  bool prompt_cut = false;      ///< The model read only the prompt's start.

  auto begin() const { return replies.begin(); }
  auto end() const { return replies.end(); }

  friend bool operator==(const Replies&, const Replies&) = default;
};

/// Throws the ArgumentError that a call with these options would.
template <std::same_as<ReplyOptions> Options = ReplyOptions>
void check(const Options& options) {
  detail::require_within_limits(options);
  detail::require(options.decoding == Decoding::sample ||
                      (options.temperature == 1 && options.top_k == 0 && options.top_p == 1),
                  "temperature, top-k and top-p apply only to sampling (",
                  Option{"ReplyOptions::decoding", "sample"}, ")");
  detail::require(options.candidates.value_or(0) == 0 || options.candidates >= options.count,
                  Option{"ReplyOptions::candidates"}, " must be 0, or at least ",
                  Option{"ReplyOptions::count"}, ", which is ", options.count);
}

}  // namespace topiccomment
