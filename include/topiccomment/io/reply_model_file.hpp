#pragma once

#include <filesystem>

#include "topiccomment/io/model_parts_file.hpp"
#include "topiccomment/models/reply/reply_model.hpp"
#include "topiccomment/models/train_options.hpp"

namespace topiccomment {
namespace detail {

inline Json describe(const ReplySettings& network, const PieceSettings& pieces) {
  return json_object({{"model", name_of(model_names, network.kind)},
                      {"encoder", name_of(encoder_names, network.encoder)},
                      {"prior", name_of(prior_names, network.prior)},
                      {"hidden", network.hidden},
                      {"layers", network.layers},
                      {"latent", network.latent},
                      {"topics", network.topics},
                      {"stop_count", network.stop_words},
                      {"topic_scale", network.topic_scale},
                      {"dropout", network.dropout},
                      {"prompt_bag", network.prompt_bag},
                      {"tokenizer", name_of(tokenizer_names, pieces.kind)},
                      {"word_rules", static_cast<int>(pieces.rules)},
                      {"icu", icu_version()},
                      {"number_placeholder", pieces.number_placeholder},
                      {"max_length", pieces.longest}});
}

inline void add_reply_words(TensorWriter& writer, const ReplyVocabulary& vocabulary) {
  StringTable folded;
  StringTable spellings;
  StringTable openings;
  std::vector<std::uint8_t> glue;
  for (const ReplyWord& word : vocabulary.words()) {
    folded.add(word.folded);
    spellings.add(word.spelling);
    openings.add(word.opening);
    glue.push_back(word.glue);
  }
  writer.add("tokens.folded", writer.keep(std::move(folded)));
  writer.add("tokens.spellings", writer.keep(std::move(spellings)));
  writer.add("tokens.openings", writer.keep(std::move(openings)));
  writer.add("tokens.glue", writer.keep(std::move(glue)));
  add_probes(writer, "tokens", Prober(vocabulary));
}

inline ReplyVocabulary read_reply_words(const TensorFile& file, const Json& description) {
  const auto glue = file.matrix<std::uint8_t>("tokens.glue").elements();
  const auto text = [&](const char* name) {
    std::vector<std::string> all = file.all_strings(name);
    require_intact(all.size() == glue.size() && all.size() > Special::count, file.source(),
                   "its tokens are too few or differ in number");
    return all;
  };
  const auto folded = text("tokens.folded");
  const auto spellings = text("tokens.spellings");
  const auto openings = text("tokens.openings");
  std::vector<ReplyWord> words;
  for (std::size_t i = 0; i < glue.size(); ++i)
    words.push_back({folded[i], spellings[i], openings[i], glue[i]});
  ReplyVocabulary vocabulary(
      {named(tokenizer_names, description.at("tokenizer")), description.at("number_placeholder"),
       description.at("max_length"), read_word_rules(file, description)},
      std::move(words));
  check_probes(file, description, "tokens", Prober(vocabulary));
  return vocabulary;
}

inline ReplySettings read_reply_settings(const TensorFile& file, const Json& description,
                                         const ReplyReader& reader) {
  const ReplySettings settings{named(model_names, description.at("model")),
                               named(encoder_names, description.at("encoder")),
                               named(prior_names, description.at("prior")),
                               reader.words.size(),
                               description.at("hidden"),
                               description.at("layers"),
                               description.at("latent"),
                               description.at("topics"),
                               description.at("stop_count"),
                               reader.bag_words ? reader.bag_words->size() : 0,
                               description.at("topic_scale"),
                               description.at("dropout"),
                               description.value("prompt_bag", false)};
  // Checked first, so that a wrong size allocates nothing.
  check(TrainOptions{.model = settings.kind,
                     .topics = settings.topics,
                     .hidden = settings.hidden,
                     .dropout = settings.dropout,
                     .encoder = settings.encoder,
                     .reply = {.layers = settings.layers,
                               .latent = settings.latent,
                               .max_length = reader.words.settings().longest,
                               .prompt_bag = settings.prompt_bag}});
  file.matrix<float>("decoder.0.recurrent", {settings.hidden, 4 * settings.hidden});
  return settings;
}

inline ReplyChoice read_reply_choice(const TensorFile& file, const Json& description) {
  // Format 1 has neither. Its paper preset left these two marks.
  const bool paper = description.at("number_placeholder") && description.at("topic_scale") == 1;
  const ReplyChoice choice{description.value("general_weight", 1.0),
                           description.value("decodes_as_paper", paper)};
  require_intact(choice.general_weight >= 0 && choice.general_weight <= 2, file.source(),
                 "its general_weight is not from 0 to 2");
  return choice;
}

}  // namespace detail

/// Writes one safetensors file. Throws FileError, and then leaves an older file as it was.
template <FloatDevice D>
void save_model(const ReplyModel<D>& model, const std::filesystem::path& path) {
  const detail::ReplyReader& reader = model.reader();
  detail::Json description = describe(model.network().settings(), reader.words.settings());
  description.update(detail::json_object({{"general_weight", model.reply_choice().general_weight},
                                          {"decodes_as_paper", model.reply_choice().as_paper}}));
  if (reader.bag_words) description.update(detail::describe(*reader.bag_words));
  detail::TensorWriter writer(detail::model_format, description);
  for (const auto& parameter : model.network().parameters())
    writer.add(parameter->name(), writer.keep(to_host(model.device(), parameter->value())).view());
  detail::add_reply_words(writer, reader.words);
  if (reader.bag_words) detail::add_vocabulary(writer, *reader.bag_words);
  detail::write_file(path, writer.finish().bytes);
}

/// Opens a model that replies, on any device. Throws FileError if the file is missing, damaged,
/// newer, holds another kind of model, or was trained with a Snowball or ICU that made other words.
template <FloatDevice D>
ReplyModel<D> load_reply_model(const D& device, const std::filesystem::path& path) {
  const detail::TensorFile file = detail::open_model_file(path);
  detail::require<FileError>(writes_replies(detail::stored_kind(file)), file.source(),
                             ": this model finds comments and cannot write; train one with ",
                             Option{"TrainOptions::model", "ltcm"});
  file.verify_all();
  return detail::read_description(
      file.settings(), file.source(), [&](const detail::Json& settings) {
        detail::ReplyReader reader{detail::read_reply_words(file, settings)};
        if (settings.at("encoder") == "mlp")
          reader.bag_words = detail::read_vocabulary(file, settings);
        detail::ReplyNetwork<D> network(device,
                                        detail::read_reply_settings(file, settings, reader));
        detail::read_parameters(file, network.parameters());
        return ReplyModel<D>(std::move(reader), std::move(network),
                             detail::read_reply_choice(file, settings));
      });
}

}  // namespace topiccomment
