#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/text/reply_vocabulary.hpp"

namespace topiccomment::detail {

/// Counts how a corpus spells and spaces each token.
class UsageCounter {
 public:
  explicit UsageCounter(const PieceSettings& settings) : splitter_(settings) {}

  void add(std::string_view text) {
    Usage* previous = nullptr;
    bool opening = true;
    ++documents_;
    splitter_.split(text, [&](Piece piece) {
      Spelling& spelling = find(piece.text);
      Usage& usage = *spelling.usage;
      ++(opening ? spelling.openings : spelling.others);
      usage.documents += std::exchange(usage.last_document, documents_) != documents_;
      // Only a word next to it shows a token's own habit: a full stop sticks to anything.
      if (previous != nullptr && previous->is_word) usage.glue_before += piece.after_space ? -1 : 1;
      if (previous != nullptr && usage.is_word) previous->glue_after += piece.after_space ? -1 : 1;
      previous = &usage;
      opening = usage.ends_sentence || (opening && !usage.is_word);
    });
  }

  void write(MessageWriter& message) const {
    for (const auto& [text, spelling] : spellings_) {
      // What a token's spellings share goes with the first of them.
      const bool first = &spelling == &spelling.usage->spellings.front()->second;
      const Usage none;
      const Usage& usage = first ? *spelling.usage : none;
      message.entry(text, Counts{spelling.openings, spelling.others, usage.documents});
      message.value(Votes{usage.glue_before, usage.glue_after});
    }
  }

  /// Adds what another wrote.
  void add(MessageReader& message) {
    while (!message.done()) {
      Spelling& spelling = find(message.text());
      const auto [openings, others, documents] = message.value<Counts>();
      const auto [before, after] = message.value<Votes>();
      spelling.openings += openings;
      spelling.others += others;
      spelling.usage->documents += documents;
      spelling.usage->glue_before += before;
      spelling.usage->glue_after += after;
    }
  }

  /// The special words, then those that the most documents hold: at most `most` in all.
  std::vector<ReplyWord> choose(std::size_t most) const {
    std::vector<ReplyWord> words{
        {"</s>"}, {"<unk>"}, {std::string(address_placeholder)}, {std::string(number_placeholder)}};
    std::vector<std::pair<std::string_view, const Usage*>> all;
    for (const auto& [folded, usage] : usages_) {
      if (!folded.empty() && std::ranges::count(words, folded, &ReplyWord::folded) == 0)
        all.emplace_back(folded, &usage);
    }
    std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) {
      return std::tie(b.second->documents, a.first) < std::tie(a.second->documents, b.first);
    });
    for (const auto& [folded, usage] : all) {
      if (words.size() < most) words.push_back(describe(folded, *usage));
    }
    return words;
  }

 private:
  using Counts = std::array<std::size_t, 3>;
  using Votes = std::array<std::ptrdiff_t, 2>;
  struct Usage;

  struct Spelling {
    Usage* usage;
    std::size_t openings = 0;
    std::size_t others = 0;
  };

  struct Usage {
    bool is_word = false;
    bool ends_sentence = false;
    std::size_t documents = 0;
    std::size_t last_document = 0;
    std::ptrdiff_t glue_before = 0;  ///< Votes for, less votes against.
    std::ptrdiff_t glue_after = 0;
    std::vector<const std::pair<const std::string, Spelling>*> spellings;
  };

  Spelling& find(std::string_view text) {
    if (const auto known = spellings_.find(text); known != spellings_.end()) return known->second;
    const std::string folded = splitter_.folded(text);
    Usage& usage = usages_[folded];
    usage.is_word = splitter_.is_word(text);
    usage.ends_sentence = ends_sentence(folded);
    auto& entry = *spellings_.emplace(text, Spelling{&usage}).first;
    usage.spellings.push_back(&entry);
    return entry.second;
  }

  /// Ties go by the letters, so that the order of the documents does not matter: to lower case
  /// inside a sentence, and to capitals at its start.
  static ReplyWord describe(std::string_view folded, const Usage& usage) {
    const auto& inside = *std::ranges::max(usage.spellings, {}, [](const auto* spelling) {
      return std::tie(spelling->second.others, spelling->second.openings, spelling->first);
    });
    const auto& first = *std::ranges::max(usage.spellings, [](const auto* a, const auto* b) {
      return std::tie(a->second.openings, b->first) < std::tie(b->second.openings, a->first);
    });
    ReplyWord word{std::string(folded), inside.first};
    if (first.second.openings > 0) word.opening = first.first;
    if (usage.glue_before > 0) word.glue |= ReplyWord::to_previous;
    if (usage.glue_after > 0) word.glue |= ReplyWord::to_next;
    return word;
  }

  PieceSplitter splitter_;
  StringMap<Usage> usages_;
  StringMap<Spelling> spellings_;
  std::size_t documents_ = 0;
};

/// From all the corpus's documents, or only from its comments.
inline ReplyVocabulary build_reply_vocabulary(const SpreadCorpus& corpus, bool comments_only,
                                              const PieceSettings& settings, std::size_t most,
                                              const Callbacks& callbacks) {
  const std::span<const Passage> documents = comments_only ? corpus.my_comments() : corpus.mine();
  UsageCounter counter(settings);
  in_chunks("choosing words", documents.size(), callbacks,
            [&](std::size_t first, std::size_t count) {
              for (const Passage& document : documents.subspan(first, count))
                counter.add(joined(document));
            });
  corpus.all_reduce(counter);
  return {settings, counter.choose(most)};
}

}  // namespace topiccomment::detail
