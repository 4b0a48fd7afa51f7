#include "output.hpp"

#include <cstdint>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <map>

#include "evaluation_table.hpp"
#include "terminal.hpp"
#include "topiccomment/io/names.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;
using tc::detail::join;

/// Keeps fields in order, and prints a float with only the digits that it needs.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;

void print(const Json& json) {
  std::cout << printable(json.dump(-1, ' ', false, Json::error_handler_t::replace)) << '\n';
}

Json id_json(const std::string& id, bool numeric) {
  return numeric && Json::accept(id) ? Json::parse(id) : Json(id);
}

std::string score_text(float score) { return join(std::fixed, std::setprecision(3), score); }

std::string date_text(tc::Date date) {
  const std::time_t seconds = date.time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return join(std::put_time(&parts, "%FT%TZ"));
}

constexpr const char* generated_mark = "(generated) ";

using Words = std::vector<std::string>;

Json reply_json(const tc::Reply& reply, bool show_gates) {
  Json json{{"text", reply.text}, {"score", reply.score}};
  for (std::size_t i = 0; show_gates && i < reply.words.size(); ++i)
    json["words"].push_back({{"text", reply.words[i].text}, {"gate", reply.words[i].gate}});
  return json;
}

std::string gates_text(const tc::Reply& reply) {
  std::string text;
  for (const auto& [word, gate] : reply.words)
    text += join(' ', word, ' ', std::lround(100 * gate), "% ");
  return text;
}

Json why_json(const tc::Why& why, std::span<const Words> topic_words) {
  Json json{{"words", why.words}, {"topics", Json::array()}};
  for (const std::size_t topic : why.topics)
    json["topics"].push_back({{"topic", topic}, {"words", topic_words[topic]}});
  return json;
}

std::string why_text(const tc::Why& why, std::span<const Words> topic_words) {
  const auto listed = [](const Words& words) {
    std::string text;
    for (const std::string& word : words) text += ' ' + word;
    return text;
  };
  std::string text = why.words.empty() ? "no shared word" : "words:" + listed(why.words);
  for (const std::size_t topic : why.topics)
    text += join("; topic ", topic, ':', listed(topic_words[topic]));
  return text;
}

}  // namespace

void Output::evaluation(std::span<const tc::EvaluationRow> rows,
                        std::span<const std::string> models) const {
  if (!jsonl_) return print_evaluation_tables(rows, models);
  for (const tc::EvaluationRow& row : rows) {
    Json json{
        {"protocol", tc::detail::name_of(tc::detail::protocol_names, row.protocol)},
        {"model", row.model ? Json(models[*row.model]) : Json()},
        {"scorer",
         row.scorer ? Json(tc::detail::name_of(tc::detail::scorer_names, *row.scorer)) : Json()},
        {"chance", !row.model},
        {"items", row.items}};
    for (const auto& [metric, estimate] : row.figures)
      json["metrics"][metric] = {
          {"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
    print(json);
  }
}

void Output::suggestions(const tc::Record& article, const tc::Suggestions& found) const {
  if (jsonl_) {
    Json row{{"id", id_json(article.id, article.numeric_id)}, {"comments", Json::array()}};
    for (const tc::Suggestion& hit : found) {
      row["comments"].push_back(
          {{"id", id_json(hit.id, hit.numeric_id)}, {"score", hit.score}, {"text", hit.text}});
      Json& entry = row["comments"].back();
      if (hit.generated) entry["generated"] = true;
      if (!hit.article_id.empty()) entry["article_id"] = hit.article_id;
      if (!hit.tags.empty()) entry["tags"] = hit.tags;
      if (hit.date) entry["date"] = date_text(*hit.date);
      if (topic_words_) entry["why"] = why_json(hit.why, *topic_words_);
    }
    if (found.no_known_words) row["no_known_words"] = true;
    return print(row);
  }
  const bool titled = article.article && !article.article->title.empty();
  std::cout << printable(article.id + (titled ? ": " + article.article->title : "")) << '\n';
  if (found.no_known_words) std::cout << "  (none of its words could be matched)\n";
  for (const tc::Suggestion& hit : found) {
    std::cout << std::setw(8) << score_text(hit.score) << "  "
              << (hit.generated ? generated_mark : "") << printable('[' + hit.id + "] " + hit.text)
              << '\n';
    if (topic_words_)
      std::cout << std::string(10, ' ') << printable(why_text(hit.why, *topic_words_)) << '\n';
  }
}

void Output::replies(const tc::Record& prompt, const tc::Replies& written, bool show_gates) const {
  const tc::Article article = prompt.as_article();
  if (jsonl_) {
    Json row{{"prompt", article.text()}, {"replies", Json::array()}, {"generated", true}};
    for (const tc::Reply& reply : written) row["replies"].push_back(reply_json(reply, show_gates));
    if (!article.id.empty() && !article.id.starts_with("prompt-")) row["article_id"] = article.id;
    if (written.no_known_words) row["no_known_words"] = true;
    if (written.prompt_cut) row["prompt_cut"] = true;
    return print(row);
  }
  std::cout << printable(article.title.empty() ? article.body : article.title) << '\n';
  if (written.no_known_words) std::cout << "  (the model knows none of its words)\n";
  if (written.prompt_cut) std::cout << "  (the model read only its start)\n";
  for (const tc::Reply& reply : written) {
    std::cout << std::setw(8) << score_text(reply.score) << "  " << generated_mark
              << printable(reply.text) << '\n';
    if (show_gates) std::cout << std::string(9, ' ') << printable(gates_text(reply)) << '\n';
  }
}

void Output::facts(std::span<const tc::Fact> facts) const {
  Json row;
  for (const auto& [name, json] : facts) {
    const Json& value = row[name] = Json::parse(json);
    if (jsonl_) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : json;
    std::cout << std::left << std::setw(21) << printable(name) << ' ' << printable(text) << '\n';
  }
  if (jsonl_) print(row);
}

void Output::topic(std::size_t topic, const std::vector<std::string>& words) const {
  if (jsonl_) return print({{"topic", topic}, {"words", words}});
  std::cout << std::setw(3) << topic << ' ';
  for (const std::string& word : words) std::cout << ' ' << printable(word);
  std::cout << '\n';
}

void Output::hits(std::size_t query, std::span<const tc::Hit> hits) const {
  if (jsonl_) {
    Json row{{"query", query}, {"ids", Json::array()}, {"scores", Json::array()}};
    for (const tc::Hit& hit : hits) {
      row["ids"].push_back(hit.row);
      row["scores"].push_back(hit.score);
    }
    return print(row);
  }
  std::cout << query << ':';
  for (const tc::Hit& hit : hits) std::cout << ' ' << hit.row << " (" << hit.score << ')';
  std::cout << '\n';
}

}  // namespace cli
