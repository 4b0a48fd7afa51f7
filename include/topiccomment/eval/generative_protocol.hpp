#pragma once

#include <vector>

#include "topiccomment/eval/bleu.hpp"
#include "topiccomment/eval/cider.hpp"
#include "topiccomment/eval/figures.hpp"
#include "topiccomment/eval/meteor.hpp"
#include "topiccomment/eval/rouge.hpp"
#include "topiccomment/eval/test_set.hpp"
#include "topiccomment/models/scoring/encoder.hpp"

namespace topiccomment::detail {

/// Each test article gets the best training comment, which is compared as text with five of its
/// own.
class GenerativeProtocol {
 public:
  /// `test` and `training` must outlive this.
  GenerativeProtocol(const TestSet& test, std::span<const Passage> training,
                     TokenizerSettings tokenizer, Random random)
      : test_(test), training_(training), tokenizer_(std::move(tokenizer)), random_(random) {}

  /// A training comment at random.
  Figures chance() const {
    std::vector<std::string_view> outputs;
    for (std::size_t a = 0; a < test_.articles.size(); ++a)
      outputs.push_back(training_[random_.at(2).at(a).below(training_.size())].body);
    return judge(outputs);
  }

  template <FloatDevice D>
  std::vector<Figures> measure(const ModelParts<D>& model, std::span<const Scorer> scorers,
                               const Callbacks& callbacks) const {
    const auto comments = searchable_comments(model, training_, false, callbacks);
    std::vector<Figures> results;
    for (const Scorer scorer : scorers) {
      const std::vector<Query> articles = encode_articles(model, test_.articles, scorer);
      std::vector<std::string_view> outputs;
      for (const auto& hits : best_rows(model.device, {comments, articles, 1}))
        outputs.push_back(hits.empty() ? "" : training_[hits.front().row].body);
      results.push_back(judge(outputs));
    }
    return results;
  }

  /// One output for each test article.
  Figures judge(std::span<const std::string_view> outputs) const {
    constexpr std::size_t references = 5;
    Tokenizer tokenizer(tokenizer_);
    std::vector<Generated> items;
    for (std::size_t a = 0; a < outputs.size(); ++a) {
      items.push_back({tokenizer.words(outputs[a]), {}});
      for (const std::size_t c : evenly_spaced<std::size_t>(test_.own[a], references))
        items.back().references.push_back(tokenizer.words(test_.comments[c].body));
    }

    Means means({"meteor", "rouge-l", "cider-d"});
    const std::vector<double> cider = cider_d(items);
    std::vector<BleuCounts> counts;
    for (std::size_t i = 0; i < items.size(); ++i) {
      means.add({meteor(items[i], [&](std::string_view word) { return tokenizer.stem(word); }),
                 rouge_l(items[i]), cider[i]});
      counts.push_back(bleu_counts(items[i]));
    }
    Figures figures = means.figures(random_);
    for (const std::size_t order : {1U, 4U}) {
      const auto corpus_bleu = [&](std::span<const std::size_t> drawn) {
        BleuCounts total;
        for (const std::size_t i : drawn) total += counts[i];
        return bleu(total, order);
      };
      figures.list.push_back({join("bleu-", order), bootstrap(items.size(), corpus_bleu, random_)});
    }
    return figures;
  }

 private:
  const TestSet& test_;
  std::span<const Passage> training_;
  TokenizerSettings tokenizer_;
  Random random_;
};

}  // namespace topiccomment::detail
