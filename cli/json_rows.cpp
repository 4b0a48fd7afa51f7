#include "json_rows.hpp"

#include "messages.hpp"
#include "terminal.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/io/names.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;
using tc::name_of;

Json id_json(const std::string& id, bool numeric) {
  return numeric && Json::accept(id) ? Json::parse(id) : Json(id);
}

Json why_json(const tc::Why& why, std::span<const Words> topic_words) {
  Json json{{"words", why.words}, {"topics", Json::array()}};
  for (const std::size_t topic : why.topics)
    json["topics"].push_back({{"topic", topic}, {"words", topic_words[topic]}});
  return json;
}

Json reply_json(const tc::Reply& reply, bool show_gates) {
  Json json{{"text", reply.text}, {"score", reply.score}};
  for (std::size_t i = 0; show_gates && i < reply.words.size(); ++i)
    json["words"].push_back({{"text", reply.words[i].text}, {"gate", reply.words[i].gate}});
  return json;
}

}  // namespace

std::string json_text(const Json& json) {
  return printable(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json suggestions_row(const tc::Record& article, const tc::Suggestions& found,
                     const std::optional<std::vector<Words>>& topic_words) {
  Json row{{"id", id_json(article.id, article.numeric_id)}, {"comments", Json::array()}};
  for (const tc::Suggestion& hit : found) {
    row["comments"].push_back(
        {{"id", id_json(hit.id, hit.numeric_id)}, {"score", hit.score}, {"text", hit.text}});
    Json& entry = row["comments"].back();
    if (hit.generated) entry["generated"] = true;
    if (!hit.article_id.empty()) entry["article_id"] = hit.article_id;
    if (!hit.tags.empty()) entry["tags"] = hit.tags;
    if (hit.date) entry["date"] = tc::date_text(*hit.date);
    if (topic_words) entry["why"] = why_json(hit.why, *topic_words);
  }
  if (found.no_known_words) row["no_known_words"] = true;
  return row;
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
            {"scorer", row.scorer ? Json(name_of(tc::scorer_names, *row.scorer)) : Json()},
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
