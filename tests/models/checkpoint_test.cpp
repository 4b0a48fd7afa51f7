#include "support/planted.hpp"
#include "support/scratch.hpp"
#include "support/test.hpp"
#include "topiccomment/all.hpp"

namespace {

struct Runs {
  /// The model's bytes, or none if it was stopped at its `stop`-th report of training.
  std::string train(std::size_t stop, std::size_t threads = 1,
                    const tc::Checkpoint* resume = nullptr) {
    options.checkpoints.resume = resume;
    const tc::Callbacks callbacks{
        .on_progress =
            [&](const tc::Progress& now) { return now.stage != "training" || --stop != 0; },
        .on_checkpoint =
            [&](const tc::Checkpoint& state) { save_checkpoint(state, scratch / "checkpoint"); }};
    const tc::Cpu<float> cpu(threads);
    try {
      if (writes_replies(options.model)) {
        save_model(train_reply_model(cpu, corpus.articles, corpus.comments, options, callbacks),
                   scratch / "model");
      } else {
        save_model(train_model(cpu, corpus.articles, corpus.comments, options, callbacks),
                   scratch / "model");
      }
    } catch (const tc::Cancelled&) {
      return "";
    }
    return read_bytes(scratch / "model");
  }

  tc::Checkpoint kept() const { return tc::load_checkpoint(scratch / "checkpoint"); }

  static constexpr std::size_t never = 1'000'000;
  tc::Corpus corpus = Planted::paired(40, 2);
  tc::TrainOptions options{.topics = 4,
                           .hidden = 8,
                           .epochs = 3,
                           .batch_size = 3,
                           .tokenizer = tc::TokenizerKind::whitespace,
                           .reply = {.latent = 2, .validation_share = 0.3, .max_length = 5}};
  Scratch scratch;
};

}  // namespace

TEST_CASE_METHOD(Runs, "a run that is stopped and resumed gives the bytes of an unbroken one",
                 "[checkpoints]") {
  using Kind = tc::ModelKind;
  options.model = GENERATE(Kind::nvtm, Kind::prodlda, Kind::nvdm, Kind::lda, Kind::ir,
                           Kind::nvtm_ir, Kind::s2s, Kind::ltcm, Kind::nvtm_s2s);
  const std::string unbroken = train(never);
  const tc::Checkpoint last = kept();
  CHECK((train(never, 1, &last) == unbroken));

  REQUIRE(train(1).empty());
  const tc::Checkpoint first = kept();
  REQUIRE(train(2, 2, &first).empty());
  const tc::Checkpoint second = kept();
  CHECK((0 < first.step && first.step < second.step && second.step < second.steps));
  CHECK((train(never, 1, &second) == unbroken));
}

TEST_CASE_METHOD(Runs, "a checkpoint resumes only with its own text and options", "[checkpoints]") {
  train(1);
  const tc::Checkpoint state = kept();
  options.learning_rate = 0.5;
  CHECK_FAILS(tc::InputError, "learning_rate=0.5", train(never, 1, &state));
  options.learning_rate.reset();
  corpus.comments.back().text += " a1";
  CHECK_FAILS(tc::InputError, "other text or options", train(never, 1, &state));
}

TEST_CASE_METHOD(Runs, "a checkpoint knows its softmax, whether or not that was asked for",
                 "[checkpoints]") {
  options.word_rules = GENERATE(tc::WordRules::first, tc::WordRules::second);
  const bool sampled = options.word_rules == tc::WordRules::second;
  const std::string unbroken = train(never);
  train(1);
  const tc::Checkpoint state = kept();
  options.sampled_softmax = !sampled;
  CHECK_FAILS(tc::InputError, "sampled_softmax", train(never, 1, &state));
  options.sampled_softmax = sampled;
  CHECK((train(never, 1, &state) == unbroken));
}

TEST_CASE_METHOD(Runs, "a run that diverges keeps its last finite checkpoint", "[checkpoints]") {
  options.checkpoints.every_seconds = 0;
  train(1);
  options.model = tc::ModelKind::nvdm;
  options.learning_rate = 1000;
  CHECK_FAILS(tc::TrainingError, "learning rate", train(never));
  for (const auto& tensor : kept().tensors)
    CHECK(tc::detail::all_finite(tensor.second.view().elements()));
}

TEST_CASE("further training learns from new text and keeps what the model knew", "[checkpoints]") {
  using Kind = tc::ModelKind;
  tc::TrainOptions options = Planted::quick(3);
  options.model = GENERATE(Kind::nvtm, Kind::lda);
  const tc::Corpus old_text = Planted::paired(60, 2);
  tc::Corpus new_text = Planted::paired(120, 2, 2);
  new_text.comments[0].text = new_text.comments[1].text = "zebra a1";
  std::vector<tc::Model<tc::Cpu<float>>> models;
  models.push_back(train_model(tc::Cpu<float>(), old_text.articles, old_text.comments, options));
  models.push_back(train_further(models[0], new_text.articles, new_text.comments, {.epochs = 20}));
  const auto& old = models[0];
  const auto& further = models[1];

  const tc::Corpus test = Planted::paired(30, 2, 3);
  const auto rows = evaluate(models, test, {}, {.protocols = {tc::Protocol::topics}});
  const auto perplexity = [&](std::size_t model) {
    return std::ranges::find(rows.at(1 + model).figures, "perplexity", &tc::Figure::metric)
        ->estimate.value;
  };
  CHECK(perplexity(1) < perplexity(0));
  CHECK(further.vocabulary().terms() == old.vocabulary().terms());
  CHECK(further.topic_words(0) == old.topic_words(0));
  CHECK(further.parts().lexicon.knows(tc::detail::term_key("zebra")));
  CHECK(further.parts().articles.vectors.rows() == 180);
  CHECK_FAILS(tc::ArgumentError, "keeps its network",
              train_further(old, {}, new_text.comments, {.topics = 9}));
}
