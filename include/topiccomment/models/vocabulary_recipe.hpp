#pragma once

#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/build_vocabulary.hpp"
#include "topiccomment/text/stop_words.hpp"

namespace topiccomment::detail {

/// The presets' choice of words for a bag.
inline VocabularyOptions vocabulary_options(const TrainOptions& options, std::size_t documents) {
  VocabularyOptions chosen{.tokenizer = {options.tokenizer}};
  if (options.preset == Preset::tuned) {
    const bool small = documents < 200;
    if (options.tokenizer == TokenizerKind::unicode) chosen.tokenizer.stemmer = "english";
    chosen.stop_words = default_stop_words();
    chosen.max_terms = 20'000;
    chosen.min_documents = small ? 1 : 2;
    chosen.max_document_share = small ? 1 : 0.5;
  }
  return {
      {options.tokenizer, options.stemmer.value_or(chosen.tokenizer.stemmer), options.word_rules},
      options.stop_words.value_or(chosen.stop_words),
      options.max_terms.value_or(chosen.max_terms),
      options.min_documents.value_or(chosen.min_documents),
      options.max_document_share.value_or(chosen.max_document_share)};
}

}  // namespace topiccomment::detail
