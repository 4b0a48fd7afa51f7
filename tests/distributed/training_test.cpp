#include "support/planted.hpp"
#include "support/test.hpp"
#include "support/thread_team.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/models/train_further.hpp"

namespace {

/// Rank r's share of a list runs from cuts[r] to cuts[r + 1], in tenths.
using Cuts = std::vector<std::size_t>;

template <class T>
std::span<const T> cut_share(const std::vector<T>& all, const Cuts& cuts, std::size_t rank) {
  const std::size_t first = all.size() * cuts[rank] / 10;
  return std::span(all).subspan(first, all.size() * cuts[rank + 1] / 10 - first);
}

struct TeamOutcome {
  std::vector<double> losses;
  tc::Checkpoint last;
  std::vector<std::string> words;
  std::vector<std::string> warnings;
  std::vector<float> scoring;
  bool cancelled = false;
};

struct Teams {
  Teams() {
    corpus.comments[7].text = "";
    corpus.comments[9].article_id = "none";
    corpus.comments[100].text += " Only here, only HERE";
    corpus.articles[30].id = "3";
    std::ranges::reverse(corpus.comments);  // so that most pairs lie on two ranks
  }

  /// The last rank asks to stop at step `stop`.
  TeamOutcome train_rank(const tc::Team& team, const Cuts& cuts, std::size_t stop) const {
    TeamOutcome outcome;
    const tc::Callbacks callbacks{
        [&](const tc::Progress& now) {
          return now.stage != "training" || now.done < stop || team.rank() + 1 < team.size();
        },
        [&](const tc::EpochReport& report) {
          outcome.losses.insert(outcome.losses.end(),
                                {report.loss, report.kl, report.validation_loss.value_or(0)});
        },
        [&](const std::string& line) { outcome.warnings.push_back(line); },
        [&](tc::Checkpoint state) { outcome.last = std::move(state); }};
    tc::TrainOptions own = options;
    own.team = team;
    const tc::Cpu<float> cpu;
    const auto articles = cut_share(corpus.articles, cuts, team.rank());
    const auto comments = cut_share(corpus.comments, cuts, team.rank());
    try {
      if (writes_replies(own.model)) {
        const auto model = train_reply_model(cpu, articles, comments, own, callbacks);
        for (const auto& word : model.reader().words.words())
          outcome.words.push_back(word.spelling + word.opening + std::to_string(word.glue));
        return outcome;
      }
      const auto model = start ? train_further(*start, articles, comments, own, callbacks)
                               : train_model(cpu, articles, comments, own, callbacks);
      const auto& parts = model.parts();
      for (const tc::Term& term : model.vocabulary().terms()) outcome.words.push_back(term.word);
      for (const auto frequency : parts.lexicon.document_frequencies)
        outcome.scoring.push_back(static_cast<float>(frequency));
      outcome.scoring.insert(outcome.scoring.end(),
                             {parts.lexicon.mean_comment_length, parts.mix.topic_weight,
                              parts.mix.hub_penalty, parts.topics->space.centre(0, 0)});
    } catch (const tc::Cancelled&) {
      outcome.cancelled = true;
    }
    return outcome;
  }

  TeamOutcome train(const Cuts& cuts, std::size_t stop = 1'000'000) const {
    const auto all = support::on_ranks(
        cuts.size() - 1, [&](const tc::Team& team) { return train_rank(team, cuts, stop); });
    for (const TeamOutcome& outcome : all) {
      CHECK(outcome.cancelled == all[0].cancelled);
      CHECK((outcome.last.tensors == all[0].last.tensors));
    }
    return all.back();
  }

  template <class Values>
  static void check_near(const Values& found, const Values& wanted, double tolerance) {
    REQUIRE(found.size() == wanted.size());
    std::size_t apart = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      apart += !(std::abs(found[i] - wanted[i]) <= tolerance * (1 + std::abs(wanted[i])));
    CHECK(apart == 0);
  }

  static void check_weights(const TeamOutcome& found, const TeamOutcome& wanted) {
    CHECK(found.last.run == wanted.last.run);
    REQUIRE(found.last.step == wanted.last.step);
    for (const auto& [name, tensor] : wanted.last.tensors) {
      INFO(name);
      check_near(found.last.tensors.at(name).view().elements(), tensor.view().elements(), 1e-3);
    }
  }

  void check_match(const std::vector<Cuts>& teams) const {
    const TeamOutcome alone = train({0, 10});
    REQUIRE(alone.last.step >= 50);
    for (const Cuts& cuts : teams) {
      INFO(cuts.size() - 1 << " ranks, model " << static_cast<int>(options.model));
      const TeamOutcome together = train(cuts);
      CHECK(together.words == alone.words);
      CHECK(together.warnings.size() == alone.warnings.size());
      check_near(together.losses, alone.losses, 1e-4);
      check_near(together.scoring, alone.scoring, 1e-3);
      check_weights(together, alone);
    }
  }

  tc::Corpus corpus = Planted::paired(60, 2);
  tc::TrainOptions options{
      .topics = 4,
      .hidden = 32,
      .epochs = 5,
      .batch_size = 9,
      .learning_rate = 1e-3,
      .dropout = 0.2,
      .tokenizer = tc::TokenizerKind::whitespace,
      .reply = {
          .layers = 2, .latent = 2, .validation_share = 0.25, .patience = 9, .max_length = 5}};
  std::optional<tc::Model<tc::Cpu<float>>> start;
};

}  // namespace

TEST_CASE_METHOD(Teams, "ranks with uneven and empty shares train what one process does",
                 "[teams]") {
  using Kind = tc::ModelKind;
  options.model = GENERATE(Kind::nvtm, Kind::prodlda, Kind::nvdm, Kind::ir, Kind::nvtm_ir,
                           Kind::s2s, Kind::lv_s2s, Kind::ltcm, Kind::nvtm_s2s);
  check_match({{0, 5, 10}, {0, 0, 1, 7, 10}});
}

TEST_CASE_METHOD(Teams, "ranks match one process in each variant of training", "[teams]") {
  const std::string variant =
      GENERATE("sampled softmax", "cnn", "attention", "fewer examples than ranks",
               "one example a rank", "pairs held out", "trained further");
  INFO(variant);
  if (variant == "sampled softmax") {
    options.sampled_softmax = true;
  } else if (variant == "cnn") {
    options.model = tc::ModelKind::ir;
    options.encoder = tc::EncoderKind::cnn;
  } else if (variant == "attention") {
    options.model = tc::ModelKind::s2s;
    options.encoder = tc::EncoderKind::attention;
  } else if (variant == "pairs held out") {
    corpus = Planted::paired(220, 1);
    options.epochs = 2;
  } else if (variant == "trained further") {
    const tc::Corpus older = Planted::paired(30, 1, 2);
    start.emplace(train_model(tc::Cpu<float>(), older.articles, older.comments, options));
    options.topics = options.hidden = std::nullopt;
    options.dropout = std::nullopt;
    options.reply = {};
  } else {
    options.batch_size = variant == "one example a rank" ? 3 : 2;
    options.epochs = 1;
  }
  check_match({{0, 3, 10, 10}});
}

TEST_CASE("in double, ranks that train an LSTM differ from one process by next to nothing",
          "[teams]") {
  namespace inner = tc::detail;
  std::vector<inner::Utterance> texts(40);
  std::vector<inner::Pair> pairs;
  for (std::size_t t = 0; t < texts.size(); ++t) {
    for (std::size_t i = 0; i <= t % 5; ++i)
      texts[t].words.push_back(static_cast<std::uint32_t>(tc::Random(t).at(i).below(20)));
    if (t < 20) pairs.push_back({t, 39 - t});
  }
  const tc::ModelKind kind = GENERATE(tc::ModelKind::lv_s2s, tc::ModelKind::ltcm);
  const auto train = [&](const tc::Team& team) {
    const tc::Cpu<double> device;
    inner::ReplyNetwork network(device, {.kind = kind,
                                         .words = 20,
                                         .hidden = 12,
                                         .layers = 2,
                                         .latent = 2,
                                         .topics = 3,
                                         .stop_words = 6,
                                         .dropout = 0.2});
    const auto mine = inner::even_share(team, texts.size()).of<const inner::Utterance>(texts);
    inner::ReplyObjective objective(network, {mine, {team, std::array{mine.size()}}, pairs}, {}, 7,
                                    {0.25, 0.5, 0.75, 0.5});
    tc::Trainer(device, objective, {.epochs = 17, .kl_floor = 0.01, .adam = {.clip_norm = 1}})
        .run();
    std::vector<double> weights;
    for (const auto& parameter : network.parameters())
      std::ranges::copy(parameter->value().elements(), std::back_inserter(weights));
    return weights;
  };
  Teams::check_near(support::on_ranks(3, train).back(), train({}), 1e-9);
}

TEST_CASE_METHOD(Teams, "one rank stops all, and the checkpoint resumes on another number of them",
                 "[teams]") {
  options.model = GENERATE(tc::ModelKind::nvtm, tc::ModelKind::ltcm);
  const TeamOutcome stopped = train({0, 2, 6, 10}, 23);
  REQUIRE(stopped.cancelled);
  CHECK(stopped.last.step == 23);
  const TeamOutcome unbroken = train({0, 10});
  options.checkpoints.resume = &stopped.last;
  check_weights(train({0, 4, 10}), unbroken);
  check_weights(train({0, 10}), unbroken);
}

TEST_CASE_METHOD(Teams, "a team refuses what its ranks cannot do together", "[teams]") {
  const auto with_own_seeds = [&](const tc::Team& team) {
    return train_model(tc::Cpu<float>(), {}, corpus.comments, {.seed = team.rank(), .team = team})
        .topics();
  };
  CHECK_FAILS(tc::ArgumentError, "rank 1 would train", support::on_ranks(2, with_own_seeds));
  options.model = tc::ModelKind::lda;
  CHECK_FAILS(tc::ArgumentError, "lda trains in one process", train({0, 5, 10}));
}

TEST_CASE("shares of the records add up to the corpus that one process builds", "[teams]") {
  const auto record = [](const std::string& id, const std::string& body) {
    tc::Record made;
    made.article = {"", body, id};
    made.comments = {{.text = "on " + body}};
    return made;
  };
  const std::vector records{record("a", "one"), record("", "two"),   record("b", "three"),
                            record("a", "one"), record("b", "four"), record("", "five")};
  const auto build = [&](std::size_t first, std::size_t end) {
    tc::CorpusBuilder builder;
    for (std::size_t r = 0; r < records.size(); ++r)
      r >= first&& r < end ? builder.add(records[r]) : builder.pass_over(records[r]);
    return std::move(builder).finish();
  };
  const tc::Corpus whole = build(0, records.size());
  CHECK(whole.articles.size() == 5);
  for (std::size_t cut = 0; cut <= records.size(); ++cut) {
    tc::Corpus joined = build(0, cut);
    const tc::Corpus rest = build(cut, records.size());
    std::ranges::copy(rest.articles, std::back_inserter(joined.articles));
    std::ranges::copy(rest.comments, std::back_inserter(joined.comments));
    CHECK(joined.articles == whole.articles);
    CHECK(joined.comments == whole.comments);
  }
}
