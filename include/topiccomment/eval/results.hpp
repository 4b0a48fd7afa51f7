#pragma once

// What `evaluate` is asked, and what it answers.

#include <optional>
#include <string>
#include <vector>

#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/models/settings.hpp"

namespace topiccomment {

/// A measured figure, and its 95% percentile bootstrap interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct Figure {
  std::string metric;  ///< Its name in docs/command-line.md, such as "ndcg@10".
  Estimate estimate;
};

/// docs/command-line.md defines each. Chance is the exact expectation for a ranking, a random
/// training comment for `generative`, and random words with a uniform guess for the rest.
///
/// A topic model's perplexity is its variational bound, from one sample. A reply model's is over a
/// response's tokens and its end, with the latent vector at its prior's mean and the gate summed
/// out. For ltcm, a metric whose name ends in _thresholded has the gate thresholded, and gate_topic
/// and gate_stop are the gate's mean at topic words and at stop words.
enum class Protocol {
  pool,        ///< Each article against all test comments.
  unshared,    ///< The same among the comments that share no word with it.
  candidates,  ///< The paper's 200 candidates. It needs training comments.
  generative,  ///< Text overlap with five real comments. It needs training comments.
  topics,      ///< Coherence, diversity and perplexity.
  replies,     ///< For models that reply: perplexity, the lower bound, and variety.
  linked,      ///< Whether comments come from linked articles. `evaluate_linked` measures it.
};

inline constexpr Names<Protocol, 7> protocol_names{{{"pool", Protocol::pool},
                                                    {"unshared", Protocol::unshared},
                                                    {"candidates", Protocol::candidates},
                                                    {"generative", Protocol::generative},
                                                    {"topics", Protocol::topics},
                                                    {"replies", Protocol::replies},
                                                    {"linked", Protocol::linked}}};

struct EvaluateOptions {
  std::vector<Protocol> protocols{};
  std::vector<Scorer> scorers{};
  std::uint64_t seed = 0;
  Decoding decoding = Decoding::greedy;
};

template <MaybeConst<EvaluateOptions> Options, OptionVisitor Visitor>
void for_each_option(Options& options, const Visitor& option) {
  option(options.protocols,
         {"EvaluateOptions::protocols",
          "What to measure; by default all that the data and the models allow",
          {},
          "protocol"},
         protocol_names);
  option(options.scorers,
         {"EvaluateOptions::scorers",
          "Which scorers; by default all that each model offers",
          {},
          "scorer"},
         scorer_names);
  option(options.seed,
         {"EvaluateOptions::seed", "For random candidates, replies and the bootstrap"});
  option(options.decoding, {"EvaluateOptions::decoding", "How models that reply pick words"},
         decoding_names);
}

struct EvaluationRow {
  Protocol protocol;
  std::optional<std::size_t> model;  ///< A position among the models, or none for chance.
  std::optional<Scorer> scorer;  ///< None for chance, the topics protocol and models that reply.
  std::size_t items;             ///< How many articles, or topics, the figures are over.
  std::vector<Figure> figures;
  /// A model that replies ranks candidates twice: by plain likelihood, and then by this.
  bool by_mutual_information = false;

  /// As tables name it, or "" for none.
  std::string scorer_name() const {
    if (by_mutual_information) return "mutual-information";
    return scorer ? name_of(scorer_names, *scorer) : "";
  }
};

}  // namespace topiccomment
