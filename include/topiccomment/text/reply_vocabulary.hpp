#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/text/pieces.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment::detail {

/// The words that every reply vocabulary starts with.
struct Special {
  static constexpr std::uint32_t end = 0;  ///< The decoder also reads it before the first word.
  static constexpr std::uint32_t unknown = 1;
  static constexpr std::uint32_t address = 2;
  static constexpr std::uint32_t number = 3;
  static constexpr std::uint32_t count = 4;
};

/// A token, and how people write it.
struct ReplyWord {
  enum Glue : std::uint8_t { none = 0, to_previous = 1, to_next = 2 };

  std::string folded;
  std::string spelling = folded;   ///< The commonest inside a sentence.
  std::string opening = spelling;  ///< The commonest at the start of one.
  std::uint8_t glue = none;        ///< The sides on which it mostly has no space.
};

inline bool ends_sentence(std::string_view folded) {
  return folded == "." || folded == "!" || folded == "?";
}

/// A prompt or a response, as a network reads it.
struct Utterance {
  std::vector<std::uint32_t> words{};  ///< The end marker follows them, unless they were cut.
  bool cut = false;
  Bag bag{};  ///< The whole text, for the MLP encoder.

  bool has_known_word() const {
    return !bag.empty() ||
           std::ranges::any_of(words, [](std::uint32_t word) { return word > Special::unknown; });
  }
};

/// Turns text into token ids and back. Safe to use from many threads.
class ReplyVocabulary {
 public:
  /// `words` start with the special ones; the rest come commonest first.
  ReplyVocabulary(const PieceSettings& settings, std::vector<ReplyWord> words)
      : settings_(settings), words_(std::move(words)) {
    for (std::uint32_t id = Special::address; id < words_.size(); ++id)
      ids_.emplace(words_[id].folded, id);
  }

  const PieceSettings& settings() const { return settings_; }
  const std::vector<ReplyWord>& words() const { return words_; }
  std::size_t size() const { return words_.size(); }

  std::uint32_t id(std::string_view folded) const {
    const auto found = ids_.find(folded);
    return found == ids_.end() ? Special::unknown : found->second;
  }

  /// A title comes before its body.
  std::vector<Utterance> read(ThreadPool& threads, std::span<const Passage> documents) const {
    std::vector<Utterance> result(documents.size());
    threads.for_tiles(documents.size(), 4 * texts_a_tile, [&](Tile tile) {
      PieceSplitter splitter(settings_);
      for (std::size_t i = tile.begin; i < tile.end; ++i) {
        std::vector<std::uint32_t>& words = result[i].words;
        result[i].cut = splitter.split(joined(documents[i]), [&](Piece piece) {
          words.push_back(id(splitter.folded(piece.text)));
        });
        if (!result[i].cut) words.push_back(Special::end);
      }
    });
    return result;
  }

  /// Spells and spaces the words as the corpus did. A straight quote opens and closes in turn, and
  /// a single one after an s is a possessive's.
  std::string write(std::span<const std::uint32_t> ids) const {
    std::string text;
    bool opening = true;
    bool glued = true;
    bool quoting = false;
    for (const std::uint32_t id : ids) {
      const ReplyWord& word = words_[id];
      std::uint8_t glue = word.glue;
      const bool quote = word.folded == "\"" || word.folded == "'";
      if (quote && settings_.kind == TokenizerKind::unicode) {
        quoting = !quoting && !(word.folded == "'" && text.ends_with('s'));
        glue = quoting ? ReplyWord::to_next : ReplyWord::to_previous;
      }
      if (!glued && (glue & ReplyWord::to_previous) == 0) text += ' ';
      text += opening ? word.opening : word.spelling;
      glued = (glue & ReplyWord::to_next) != 0;
      opening = ends_sentence(word.folded) || (opening && quote);
    }
    return text;
  }

 private:
  PieceSettings settings_;
  std::vector<ReplyWord> words_;
  StringMap<std::uint32_t> ids_;
};

}  // namespace topiccomment::detail
