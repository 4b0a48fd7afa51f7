#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "topiccomment/index/term_index_file.hpp"
#include "topiccomment/io/topics_file.hpp"
#include "topiccomment/models/model.hpp"

namespace topiccomment {
namespace detail {

template <FloatDevice D>
Json describe(const ModelParts<D>& model) {
  Json description = model.topics ? describe(*model.topics) : Json::object();
  description.update(describe(model.vocabulary));
  set_fields(description, {{"model", name_of(model_names, model.kind)},
                           {"term_scheme", name_of(scheme_names, model.lexicon.scheme)},
                           {"mean_comment_length", model.lexicon.mean_comment_length},
                           {"topic_hub_penalty", model.topic_hub_penalty},
                           {"topic_weight", model.mix.topic_weight},
                           {"hub_penalty", model.mix.hub_penalty},
                           {"substance_first", model.substance_first},
                           {"vector_length", model.vector_length()}});
  return description;
}

inline Lexicon read_lexicon(const TensorFile& file, const Json& settings) {
  const auto keys = file.matrix<std::uint64_t>("lexicon.keys").elements();
  const auto document_frequencies =
      file.matrix<std::uint64_t>("lexicon.documents", {keys.size(), 1}).elements();
  return {named(scheme_names, settings.at("term_scheme")),
          settings.at("documents"),
          {keys.begin(), keys.end()},
          {document_frequencies.begin(), document_frequencies.end()},
          settings.at("mean_comment_length")};
}

inline ArticleSample read_articles(const TensorFile& file, std::size_t topics) {
  const auto vectors = file.matrix<float>("articles.vectors");
  require_intact(vectors.cols == topics && vectors.rows <= ArticleSample::most_articles,
                 file.source(), "its articles do not fit its topics");
  ArticleSample sample{Matrix<float>(vectors),
                       TermIndex(read_terms(file, "articles.terms", vectors.rows))};
  if (!file.has("articles.embeddings")) return sample;
  const auto embeddings = file.matrix<float>("articles.embeddings");
  require_intact(embeddings.rows <= ArticleSample::most_articles && embeddings.cols > 0,
                 file.source(), "its articles' own vectors are too many or empty");
  sample.embeddings = Matrix<float>(embeddings);
  return sample;
}

/// Ties an index to its model. It hashes the numbers that scores come from, not the file, so it
/// is the same before saving and would survive a change of format.
template <FloatDevice D>
std::string fingerprint(const Model<D>& whole) {
  const ModelParts<D>& model = whole.parts();
  std::uint64_t sum = 0;
  const auto add = [&](const auto& values) {
    sum = checksum(std::as_bytes(std::span(values)), sum);
  };
  add(std::array{model.topic_hub_penalty, model.mix.topic_weight, model.mix.hub_penalty,
                 model.lexicon.mean_comment_length});
  add(std::array<std::uint64_t, 1>{model.lexicon.documents});
  add(name_of(scheme_names, model.lexicon.scheme));
  add(name_of(tokenizer_names, model.vocabulary.tokenizer().kind));
  add(model.vocabulary.tokenizer().stemmer);
  // Release 0.1.0's indexes hold a fingerprint that was made without this.
  if (const WordRules rules = model.vocabulary.tokenizer().rules; rules != WordRules::first)
    add(std::array{static_cast<std::uint64_t>(rules)});
  if (model.substance_first) add(std::string_view("substance first"));
  if (model.vector_length() > 0) add(model.articles.embeddings.view().elements());
  add(model.lexicon.keys);
  add(model.lexicon.document_frequencies);
  add(model.articles.terms.view().postings);
  add(model.articles.vectors.view().elements());
  for (const Term& term : model.vocabulary.terms()) add(term.stem);
  for (const std::string& word : model.vocabulary.stop_words()) add(word);
  if (model.topics) {
    for_each_weight(*model.topics, [&](const std::string& /*name*/, const Matrix<float>& weight) {
      add(weight.view().elements());
    });
  }
  return hexadecimal(sum);
}

}  // namespace detail

/// Writes one safetensors file. Throws FileError, and then leaves an older file as it was.
template <FloatDevice D>
void save_model(const Model<D>& model, const std::filesystem::path& path) {
  const detail::ModelParts<D>& parts = model.parts();
  detail::TensorWriter writer(detail::model_format, detail::describe(parts));

  if (parts.topics) {
    detail::for_each_weight(*parts.topics, [&](const std::string& name, Matrix<float> weight) {
      writer.add(name, writer.keep(std::move(weight)).view());
    });
    writer.add("space.topic_words", parts.topics->space.topic_words.view());
    writer.add("articles.vectors", parts.articles.vectors.view());
    if (parts.vector_length() > 0)
      writer.add("articles.embeddings", parts.articles.embeddings.view());
    detail::add_terms(writer, "articles.terms", parts.articles.terms.view());
  }

  detail::add_vocabulary(writer, parts.vocabulary);
  writer.add("lexicon.keys", parts.lexicon.keys);
  writer.add("lexicon.documents", parts.lexicon.document_frequencies);
  detail::write_file(path, writer.finish().bytes);
}

/// Opens a model on any device. Throws FileError if the file is missing, damaged or newer, holds
/// a model that writes replies, or was trained with a Snowball or ICU that made other terms.
template <FloatDevice D>
Model<D> load_model(const D& device, const std::filesystem::path& path) {
  const detail::TensorFile file = detail::open_model_file(path);
  const ModelKind kind = detail::stored_kind(file);
  detail::require<FileError>(
      !writes_replies(kind), file.source(),
      ": this model writes replies, and has no index or vectors; use it with ",
      Option{"load_reply_model"});
  file.verify_all();
  return detail::read_description(
      file.settings(), file.source(), [&](const detail::Json& settings) {
        detail::ModelParts<D> parts{
            .device = device,
            .kind = kind,
            .vocabulary = detail::read_vocabulary(file, settings),
            .lexicon = detail::read_lexicon(file, settings),
            .topic_hub_penalty = settings.at("topic_hub_penalty"),
            .mix = {settings.at("topic_weight"), settings.at("hub_penalty")},
            .substance_first = settings.value("substance_first", false)};
        if (detail::has_topics(parts.kind)) {
          parts.topics.emplace(
              detail::read_topics(device, file, settings, parts.kind, parts.vocabulary.size()));
          parts.articles = detail::read_articles(file, settings.at("topics"));
        }
        return Model<D>(std::move(parts));
      });
}

}  // namespace topiccomment
