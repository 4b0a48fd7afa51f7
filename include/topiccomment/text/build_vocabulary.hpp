#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/core/progress.hpp"
#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment {

struct VocabularyOptions {
  TokenizerSettings tokenizer{};
  std::vector<std::string> stop_words{};  ///< Tokenised as text is, so case does not matter.
  std::size_t max_terms = 30000;          ///< Keeps those that the most documents hold.
  std::size_t min_documents = 1;
  double max_document_share = 1;  ///< Drops a term that more than this share of documents hold.
};

namespace detail {

/// Counts spellings and stems over a corpus. Threads each keep one, and they are added up.
class TermCounter {
 public:
  TermCounter(const TokenizerSettings& settings, std::span<const std::string> stop_words)
      : tokenizer_(settings) {
    for (const std::string& word : stop_words) spellings_.emplace(word, Spelling{});
  }

  void add(std::size_t document, std::string_view text) {
    tokenizer_.for_each_word(text, [&](std::string_view word) {
      Spelling& spelling = find(word);
      if (spelling.stem == nullptr) return;
      ++spelling.uses;
      for (Stem* stem : {spelling.stem, spelling.second_stem}) {
        if (stem != nullptr && std::exchange(stem->last_document, document) != document)
          ++stem->documents;
      }
    });
  }

  void add(const TermCounter& other) {
    for (const auto& [word, spelling] : other.spellings_) find(word).uses += spelling.uses;
    for (const auto& [name, stem] : other.stems_) stems_[name].documents += stem.documents;
  }

  void write(MessageWriter& message) const {
    message.value(spellings_.size());
    for (const auto& [word, spelling] : spellings_) message.entry(word, spelling.uses);
    for (const auto& [name, stem] : stems_) message.entry(name, stem.documents);
  }

  /// Adds what another wrote.
  void add(MessageReader& message) {
    for (auto left = message.value<std::size_t>(); left > 0; --left) {
      Spelling& spelling = find(message.text());
      spelling.uses += message.value<std::size_t>();
    }
    while (!message.done()) {
      Stem& stem = stems_[std::string(message.text())];
      stem.documents += message.value<std::size_t>();
    }
  }

  /// Every stem, in no order. One that is only ever a second stem has no word.
  std::vector<Term> terms() {
    for (const auto& [word, spelling] : spellings_) {
      Stem* stem = spelling.stem;
      if (stem == nullptr) continue;
      if (spelling.uses > stem->word_uses ||
          (spelling.uses == stem->word_uses && word < stem->word)) {
        stem->word = word;
        stem->word_uses = spelling.uses;
      }
    }
    std::vector<Term> all;
    all.reserve(stems_.size());
    for (const auto& [name, stem] : stems_)
      all.push_back({name, std::string(stem.word), stem.documents});
    return all;
  }

 private:
  struct Stem {
    std::size_t documents = 0;
    std::size_t last_document = std::numeric_limits<std::size_t>::max();
    std::string_view word;
    std::size_t word_uses = 0;
  };
  struct Spelling {
    Stem* stem = nullptr;  ///< Null for a stop word.
    Stem* second_stem = nullptr;
    std::size_t uses = 0;
  };

  Spelling& find(std::string_view word) {
    if (const auto known = spellings_.find(word); known != spellings_.end()) return known->second;
    Spelling spelling;
    const auto first = spellings_.find(tokenizer_.uncontracted(word));
    if (first == spellings_.end() || first->second.stem != nullptr) {
      spelling.stem = &stems_[std::string(tokenizer_.stem(word))];
      if (const auto second = tokenizer_.second_stem(word))
        spelling.second_stem = &stems_[std::string(*second)];
    }
    return spellings_.emplace(word, spelling).first->second;
  }

  Tokenizer tokenizer_;
  StringMap<Spelling> spellings_;
  StringMap<Stem> stems_;
};

struct CountedTerms {
  std::vector<std::string> stop_words;
  std::vector<Term> terms;  ///< Every one, in no order.
};

inline CountedTerms count_terms(ThreadPool& threads, const SpreadCorpus& corpus,
                                const VocabularyOptions& options, const Callbacks& callbacks) {
  std::vector<std::string> stop_words;
  Tokenizer tokenizer(options.tokenizer);
  for (const std::string& entry : options.stop_words) {
    for (const std::string& word : tokenizer.words(entry)) stop_words.push_back(word);
  }

  const std::span<const Passage> documents = corpus.mine();
  std::vector<TermCounter> counters;
  counters.reserve(threads.threads());
  while (counters.size() < threads.threads()) counters.emplace_back(options.tokenizer, stop_words);
  in_chunks("choosing words", documents.size(), callbacks,
            [&](std::size_t first, std::size_t count) {
              threads.for_tiles(count, texts_a_tile, [&](Tile tile) {
                for (std::size_t i = first + tile.begin; i < first + tile.end; ++i) {
                  counters[tile.worker].add(i, documents[i].title);
                  counters[tile.worker].add(i, documents[i].body);
                }
              });
            });
  for (std::size_t i = 1; i < counters.size(); ++i) counters[0].add(counters[i]);
  corpus.all_reduce(counters[0]);
  return {std::move(stop_words), counters[0].terms()};
}

inline Vocabulary choose_vocabulary(CountedTerms counted, const VocabularyOptions& options,
                                    std::size_t documents) {
  std::vector<Term>& terms = counted.terms;
  const double most = options.max_document_share * static_cast<double>(documents);
  std::erase_if(terms, [&](const Term& term) {
    return term.word.empty() || term.documents < options.min_documents ||
           static_cast<double>(term.documents) > most;
  });
  std::sort(terms.begin(), terms.end(), [](const Term& a, const Term& b) {
    return std::tie(b.documents, a.stem) < std::tie(a.documents, b.stem);
  });
  terms.resize(std::min(terms.size(), options.max_terms));
  return {options.tokenizer, std::move(counted.stop_words), std::move(terms), documents};
}

}  // namespace detail

/// Chooses the terms of a corpus, commonest first. The result may be empty.
template <Device D>
Vocabulary build_vocabulary(const D& device, std::span<const std::string_view> texts,
                            const VocabularyOptions& options, const Callbacks& callbacks = {}) {
  const detail::SpreadCorpus corpus({}, detail::passages_of(texts), 0);
  return detail::choose_vocabulary(
      detail::count_terms(device.host_threads(), corpus, options, callbacks), options,
      texts.size());
}

}  // namespace topiccomment
