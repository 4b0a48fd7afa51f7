#include "json_rows.hpp"

#include <algorithm>
#include <utility>

#include "messages.hpp"
#include "terminal.hpp"
#include "topiccomment/core/names.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/io/readers/kept_fields.hpp"
#include "topiccomment/text/passages.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;
using tc::name_of;

Json why_json(const tc::Why& why, std::span<const Words> topic_words) {
  Json json{{"words", why.words}, {"topics", Json::array()}};
  for (const std::size_t topic : why.topics)
    json["topics"].push_back({{"topic", topic}, {"words", topic_words[topic]}});
  return json;
}

std::vector<JsonObject> hit_objects(std::span<const tc::Suggestion> hits,
                                    const std::optional<std::vector<Words>>& topic_words) {
  std::vector<JsonObject> objects;
  for (const tc::Suggestion& hit : hits) {
    JsonObject& object = objects.emplace_back();
    object.add("id", id_json(hit.id, hit.numeric_id)).add("score", hit.score).add("text", hit.text);
    if (hit.generated) object.add("generated", true);
    object.add_if_any("article_id", hit.article_id)
        .add_if_any("article_title", hit.article_title)
        .add_if_any("article_url", hit.article_url)
        .add_if_any("author", hit.author)
        .add_if_any("url", hit.url);
    if (!hit.tags.empty()) object.add("tags", hit.tags);
    if (hit.date) object.add("date", tc::date_text(*hit.date));
    for (const auto& [name, value] : hit.fields) {
      // A program in C++ can store any name.
      if (!tc::is_reserved_name(name)) object.add_text(name, printable(tc::field_json(value)));
    }
    if (topic_words) object.add("why", why_json(hit.why, *topic_words));
  }
  return objects;
}

JsonObject answer_row(const tc::Record& article, const tc::Suggestions& found,
                      const std::string& name, std::span<const JsonObject> list) {
  JsonObject row;
  row.add("id", id_json(article.id, article.numeric_id)).add_list(name, list);
  if (found.no_known_words) row.add("no_known_words", true);
  if (found.weak) row.add("weak", true);
  return row;
}

Json reply_json(const tc::Reply& reply, bool show_gates) {
  Json json{{"text", reply.text}, {"score", reply.score}};
  for (std::size_t i = 0; show_gates && i < reply.words.size(); ++i)
    json["words"].push_back({{"text", reply.words[i].text}, {"gate", reply.words[i].gate}});
  return json;
}

}  // namespace

Json id_json(const std::string& id, bool numeric) {
  return numeric && Json::accept(id) ? Json::parse(id) : Json(id);
}

std::string json_text(const Json& json) {
  return printable(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

JsonObject& JsonObject::add_list(const std::string& name, std::span<const JsonObject> objects) {
  std::string list;
  for (const JsonObject& object : objects) list += (list.empty() ? "" : ",") + object.text();
  return add_text(name, '[' + list + ']');
}

JsonObject& JsonObject::add_text(const std::string& name, const std::string& json) {
  members_ += (members_.empty() ? "" : ",") + json_text(name) + ':' + json;
  return *this;
}

std::vector<std::span<const tc::Suggestion>> threads_of(const tc::Suggestions& found) {
  std::vector<std::span<const tc::Suggestion>> threads;
  for (auto first = found.begin(); first != found.end();) {
    const auto end = std::find_if(first, found.end(), [&](const tc::Suggestion& hit) {
      return hit.article_id != first->article_id;
    });
    threads.emplace_back(std::exchange(first, end), end);
  }
  return threads;
}

JsonObject suggestions_row(const tc::Record& article, const tc::Suggestions& found,
                           const std::optional<std::vector<Words>>& topic_words) {
  return answer_row(article, found, "comments", hit_objects(found.hits, topic_words));
}

JsonObject by_article_row(const tc::Record& article, const tc::Suggestions& found,
                          const std::optional<std::vector<Words>>& topic_words) {
  std::vector<JsonObject> sources;
  for (const auto thread : threads_of(found)) {
    sources.emplace_back()
        .add("id", thread.front().article_id)
        .add_if_any("title", thread.front().article_title)
        .add_if_any("url", thread.front().article_url)
        .add_list("comments", hit_objects(thread, topic_words));
  }
  return answer_row(article, found, "articles", sources);
}

Json replies_row(const tc::Article& prompt, const tc::Replies& written, bool show_gates) {
  Json row{{"prompt", prompt.text()}, {"replies", Json::array()}, {"generated", true}};
  for (const tc::Reply& reply : written) row["replies"].push_back(reply_json(reply, show_gates));
  if (!prompt.id.empty() && prompt.id != tc::prompt_id(prompt.body)) row["article_id"] = prompt.id;
  if (written.no_known_words) row["no_known_words"] = true;
  if (written.prompt_cut) row["prompt_cut"] = true;
  return row;
}

Json evaluation_row(const tc::EvaluationRow& row, std::span<const std::string> models) {
  Json json{{"protocol", name_of(tc::protocol_names, row.protocol)},
            {"model", row.model ? Json(models[*row.model]) : Json()},
            {"scorer", row.scorer_name().empty() ? Json() : Json(row.scorer_name())},
            {"chance", !row.model},
            {"items", row.items}};
  for (const auto& [metric, estimate] : row.figures)
    json["metrics"][metric] = {
        {"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
  return json;
}

Json epoch_row(const std::string& model, const tc::TrainOptions& options,
               const tc::EpochReport& epoch) {
  Json row{{"model", model},
           {"kind", name_of(tc::model_names, options.model)},
           {"pair_share", options.pair_share},
           {"epoch", epoch.epoch},
           {"loss", epoch.loss},
           {"kl", epoch.kl},
           {"kl_weight", epoch.kl_weight}};
  if (epoch.validation_loss) row["validation_loss"] = *epoch.validation_loss;
  return row;
}

}  // namespace cli
