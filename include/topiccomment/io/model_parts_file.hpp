#pragma once

// What the files of all models share.

#include <filesystem>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/io/names.hpp"
#include "topiccomment/storage/tensor_file.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment {
namespace detail {

inline constexpr Format model_format{"topiccomment model", 1};

inline TensorFile open_model_file(const Path& path) {
  return {map_file(path), path.string(), model_format};
}

inline ModelKind stored_kind(const TensorFile& file) {
  return read_description(file.settings(), file.source(), [](const Json& settings) {
    return named(model_names, settings.at("model"));
  });
}

inline Json describe(const Vocabulary& vocabulary) {
  return {{"tokenizer", name_of(tokenizer_names, vocabulary.tokenizer().kind)},
          {"stemmer", vocabulary.tokenizer().stemmer},
          {"documents", vocabulary.documents()}};
}

inline void add_vocabulary(TensorWriter& writer, const Vocabulary& vocabulary) {
  StringTable stems;
  StringTable words;
  StringTable stop_words;
  std::vector<std::uint64_t> documents;
  for (const Term& term : vocabulary.terms()) {
    stems.add(term.stem);
    words.add(term.word);
    documents.push_back(term.documents);
  }
  for (const std::string& word : vocabulary.stop_words()) stop_words.add(word);
  writer.add("vocabulary.stems", writer.keep(std::move(stems)));
  writer.add("vocabulary.words", writer.keep(std::move(words)));
  writer.add("vocabulary.stop_words", writer.keep(std::move(stop_words)));
  writer.add("vocabulary.documents", writer.keep(std::move(documents)));
}

inline Vocabulary read_vocabulary(const TensorFile& file, const Json& settings) {
  const std::vector<std::string> stems = file.all_strings("vocabulary.stems");
  const std::vector<std::string> words = file.all_strings("vocabulary.words");
  const auto documents = file.matrix<std::uint64_t>("vocabulary.documents", {stems.size(), 1});
  require_intact(words.size() == stems.size(), file.source(), "words and stems differ in number");
  std::vector<Term> terms;
  for (std::size_t i = 0; i < stems.size(); ++i)
    terms.push_back({stems[i], words[i], documents[i]});
  return {{named(tokenizer_names, settings.at("tokenizer")), settings.at("stemmer")},
          file.all_strings("vocabulary.stop_words"),
          std::move(terms),
          settings.at("documents")};
}

template <Device D>
void read_parameters(const TensorFile& file, const Parameters<D>& parameters) {
  for (const auto& parameter : parameters) {
    const MatrixView<float> value = parameter->value();
    parameters.device().upload(value.data,
                               file.matrix<float>(parameter->name(), value.shape()).elements());
  }
}

}  // namespace detail

/// Which model a file holds; `writes_replies` then says how to load it. Throws FileError.
inline ModelKind model_kind(const std::filesystem::path& path) {
  return detail::stored_kind(detail::open_model_file(path));
}

}  // namespace topiccomment
