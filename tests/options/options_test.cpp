#include <set>

#include "support/test.hpp"
#include "topiccomment/models/training_run.hpp"
#include "topiccomment/options/find_option.hpp"
#include "topiccomment/options/set_from_json.hpp"

namespace {

/// Each option's name, help and default are sound, and no two share a flag or a keyword.
template <tc::Described Options>
void check_table() {
  Options options;
  std::set<std::string> flags;
  std::set<std::string_view> keywords;
  for (const tc::Setting& setting : tc::settings_of(options)) {
    INFO(setting.name);
    CHECK(flags.insert(setting.flag()).second);
    CHECK(keywords.insert(setting.keyword()).second);
    CHECK(tc::find_option(setting.name).value().help == setting.help);
    if (!setting.value.empty()) CHECK_NOTHROW(setting.set({setting.value}));
  }
  CHECK_FALSE(flags.empty());
}

TEST_CASE("each table of options is sound", "[options]") {
  check_table<tc::DeviceOptions>();
  check_table<tc::ReadOptions>();
  check_table<tc::TrainOptions>();
  check_table<tc::Checkpointing>();
  check_table<tc::SuggestOptions>();
  check_table<tc::RankOptions>();
  check_table<tc::ReplyOptions>();
  check_table<tc::EvaluateOptions>();
  check_table<tc::ReplaceOptions>();
}

TEST_CASE("JSON sets each kind of option, by its flag or its keyword", "[options]") {
  tc::TrainOptions train;
  tc::ReadOptions read;
  const auto settings = tc::settings_of(train, read);
  const auto given = tc::set_from_json(settings, R"({
    "batch": 64, "learning-rate": 0.1, "alpha": [1, 0.5], "model": "nvtm+ir", "stemmer": "none",
    "stop_words": [], "seed": 18446744073709551615, "number_placeholder": false, "epochs": null,
    "quotes": false, "fields": {"text": "a=b"}, "keep": "likes,karma"})");
  CHECK(given.size() == 11);
  CHECK(train.batch_size == 64U);
  CHECK(train.learning_rate == 0.1);
  CHECK(train.alpha == std::vector{1.0, 0.5});
  CHECK(train.model == tc::ModelKind::nvtm_ir);
  CHECK(train.stemmer == "");  // NOLINT(readability-container-size-empty)
  CHECK(train.stop_words.value().empty());
  CHECK(train.seed == ~std::uint64_t{0});
  CHECK(train.reply.number_placeholder == false);
  CHECK_FALSE(train.epochs);
  CHECK_FALSE(read.quotes);
  CHECK(read.fields.at("text") == "a=b");
  CHECK(read.keep == std::vector<std::string>{"likes", "karma"});

  const auto set = [&](const char* json) { return tc::set_from_json(settings, json); };
  CHECK_FAILS(tc::ArgumentError, "TrainOptions::batch_size must be from 2", set(R"({"batch": 1})"));
  CHECK_FAILS(tc::ArgumentError, "TrainOptions::alpha must be", set(R"({"alpha": [1, 0]})"));
  CHECK_FAILS(tc::ArgumentError, "no option", set(R"({"no-quotes": true})"));
  CHECK_FAILS(tc::ArgumentError, "JSON object", set("{"));
  CHECK(train.batch_size == 64U);
}

TEST_CASE("a checkpoint tells a full softmax from a sampled one", "[options]") {
  const std::vector<tc::Comment> comments{{.text = "bread"}};
  tc::TrainOptions options{.model = GENERATE(tc::ModelKind::nvtm, tc::ModelKind::ltcm)};
  const tc::detail::TrainingCorpus corpus({}, comments, options);
  const std::string usual = tc::detail::describe_run(corpus, options, 0);
  options.sampled_softmax = true;
  CHECK(tc::detail::describe_run(corpus, options, 0) == usual);
  options.sampled_softmax = false;
  CHECK(tc::detail::describe_run(corpus, options, 0) != usual);
}

TEST_CASE("a checkpoint names options as every release has", "[options]") {
  tc::TrainOptions options{.model = tc::ModelKind::ltcm, .batch_size = 8, .pair_share = 0.5};
  options.stemmer = "";
  options.word_rules = tc::WordRules::first;
  options.seed = 3;
  options.reply = {.kl_annealing = true, .number_placeholder = false};
  const std::vector<tc::Comment> comments{{.text = "bread"}};
  const tc::detail::TrainingCorpus corpus({}, comments, options);
  CHECK(tc::detail::describe_run(corpus, options, 9) ==
        corpus.describe() +
            " start=9 model=10 batch_size=8 pair_share=0.5 stemmer= seed=3 kl_annealing=1"
            " number_placeholder=0");
}

}  // namespace
