#include "results.hpp"

#include "topiccomment/io/export_index.hpp"

namespace bindings {
namespace {

/// An id that was a number is one again.
nb::object python_id(const tc::Comment& comment) {
  PyObject* number =
      comment.numeric_id ? PyLong_FromString(comment.id.c_str(), nullptr, 10) : nullptr;
  if (number != nullptr) return nb::steal(number);
  PyErr_Clear();
  return python_text(comment.id);
}

nb::tuple hit_tuple(const tc::Suggestion& hit) {
  nb::dict fields;
  for (const auto& [name, value] : hit.fields)
    fields[python_text(name)] = python_text(tc::field_json(value));
  nb::object why = nb::none();
  if (hit.why != tc::Why{}) why = nb::make_tuple(python_texts(hit.why.words), hit.why.topics);
  return nb::make_tuple(
      python_id(hit), hit.score, python_text(hit.text), python_text(hit.article_id),
      python_text(hit.article_title), python_text(hit.article_url), python_text(hit.author),
      python_text(hit.url), python_texts(hit.tags), hit.generated,
      hit.date ? nb::cast(hit.date->time_since_epoch().count()) : nb::none(), fields, why);
}

}  // namespace

nb::list python_texts(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(python_text(text));
  return list;
}

nb::tuple python_value(const tc::Suggestions& found) {
  nb::list hits;
  for (const tc::Suggestion& hit : found) hits.append(hit_tuple(hit));
  return nb::make_tuple(hits, found.weak, found.no_known_words, found.recall.value);
}

nb::tuple python_value(const tc::Replies& written) {
  nb::list replies;
  for (const tc::Reply& reply : written) {
    nb::list gates;
    for (const auto& [word, gate] : reply.words)
      gates.append(nb::make_tuple(python_text(word), gate));
    replies.append(nb::make_tuple(python_text(reply.text), reply.score, gates));
  }
  return nb::make_tuple(replies, written.no_known_words, written.prompt_cut);
}

nb::tuple python_value(const tc::IndexSummary& summary) {
  return nb::make_tuple(summary.comments, summary.replaced, summary.blanks, summary.repeats,
                        summary.removed, summary.articles, summary.ambiguous_articles,
                        summary.withdrawn_articles);
}

nb::list python_value(std::span<const tc::EvaluationRow> rows) {
  nb::list figures;
  for (const tc::EvaluationRow& row : rows) {
    const std::string scorer = row.scorer_name();
    for (const auto& [metric, estimate] : row.figures) {
      figures.append(nb::make_tuple(tc::name_of(tc::protocol_names, row.protocol), scorer,
                                    !row.model, metric, estimate.value, estimate.low, estimate.high,
                                    row.items));
    }
  }
  return figures;
}

}  // namespace bindings
