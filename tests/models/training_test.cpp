#include <set>

#include "support/allocations.hpp"
#include "support/planted.hpp"
#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/coherence.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/train_model.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;
using Texts = std::vector<std::string_view>;

namespace {

struct Heard {
  std::string warnings;
  std::vector<tc::EpochReport> epochs;

  tc::Callbacks callbacks() {
    return {.on_epoch = [this](const tc::EpochReport& report) { epochs.push_back(report); },
            .on_warning = [this](const std::string& line) { warnings += line; }};
  }
};

}  // namespace

TEST_CASE("planted topics are recovered by both forms, and with a sampled softmax", "[training]") {
  tc::TrainOptions options = Planted::quick(60);
  const int form = GENERATE(0, 1, 2);
  options.model = form == 0 ? tc::ModelKind::prodlda : tc::ModelKind::nvtm;
  options.sampled_softmax = form == 2;
  options.learning_rate = 0.01;
  Heard heard;
  const auto model = train_model(Cpu(), {}, Planted(600).comments(), options, heard.callbacks());
  CHECK(heard.warnings.empty());
  REQUIRE(heard.epochs.size() == 60);
  CHECK(heard.epochs.back().loss < heard.epochs.front().loss);

  std::set<char> recovered;
  for (std::size_t topic = 0; topic < model.topics(); ++topic) {
    std::set<char> letters;
    for (const std::string& word : model.topic_words(topic, 10)) letters.insert(word[0]);
    if (letters.size() == 1) recovered.insert(*letters.begin());
  }
  CHECK(recovered.size() == Planted::topics);

  const auto unseen = model.embed(Planted(60, 2).views());
  const auto nearest = tc::VectorIndex(Cpu(), unseen.view()).search(unseen.view(), {.k = 5});
  for (std::size_t d = 0; d < 60; ++d)
    CHECK(Planted::letter(nearest[d].back().row) == Planted::letter(d));
}

TEST_CASE("a sampled softmax is the softmax of the batch's words, with the log-Q correction",
          "[training]") {
  // Each of four documents has one word of its own, twice, and word 4; no document has word 5.
  tc::SparseMatrix<float> corpus(6);
  for (std::uint32_t d = 0; d < 4; ++d) corpus.add_row(Bag{{d, 2}, {4, 1}});
  tc::TopicNetwork network(Cpu(), {.words = 6, .hidden = 3, .topics = 2, .sampled_softmax = true});
  const auto named = [&](std::string_view name) -> tc::Parameter<Cpu>& {
    return **std::ranges::find(network.parameters(), name, &tc::Parameter<Cpu>::name);
  };
  std::ranges::fill(named("decoder.weight").value().elements(), 0.0F);
  tc::detail::SampledObjective objective(network, corpus, corpus, 2);
  objective.load(std::vector<std::size_t>{3, 1});
  tc::Tape tape{Cpu()};
  const auto loss = objective.loss(tape).reconstruction;
  const double rare = 1 / (1 - 0.75 * 0.75);
  const double total = 1 + 1 + rare;  // only the other document's word is raised
  CHECK(std::abs(loss.value[0] - 3 * std::log(total)) < 1e-5);
  tape.backward(loss);
  const double in_one = 1.5 * (1 + rare) / total - 1;
  const std::vector<double> expected{0, in_one, 0, in_one, 3 / total - 1, 0};
  CHECK(relative_error(numbers(Cpu(), named("decoder.bias").variable().gradient), expected) < 1e-5);
  const tc::TouchedRows rows = named("decoder.weight").row_gradient().rows;
  CHECK(std::vector(rows.ids, rows.ids + *rows.count) == std::vector<std::uint32_t>{1, 3, 4});
  CHECK_FAILS(tc::ArgumentError, "only nvtm and",
              check(tc::TrainOptions{.model = tc::ModelKind::lda, .sampled_softmax = true}));
}

TEST_CASE("varimax undoes a rotation of sparse points", "[training]") {
  tc::Matrix<float> sparse(500, 5);
  for (std::size_t r = 0; r < 500; ++r) sparse(r, r % 5) = r < 400 ? 1 : -0.5F;
  tc::Matrix<float> mixing(5, 5);
  for (std::size_t i = 0; i < 5; ++i) mixing(i, i) = 1;
  for (std::size_t i = 0; i < 12; ++i)
    cpu::rotate_axes(mixing.view(), i % 5, (i + 2) % 5, tc::Random(i).normal());
  const auto points = rotate(sparse, mixing);
  ThreadPool threads(2);
  const auto found = rotate(points, cpu::varimax(threads, points.view()));
  for (std::size_t r = 0; r < 5; ++r)
    CHECK(std::abs(std::ranges::max(found.view().slice(r, 1).elements()) - 1) < 1e-3);
}

TEST_CASE("the skew rotation gives an axis to each of two nearly opposite clusters", "[training]") {
  // Varimax would put them at the two ends of one axis.
  tc::Matrix<float> points(2, 2);
  points(0, 0) = 1;
  points(1, 0) = -0.8F;
  points(1, 1) = 0.6F;
  ThreadPool threads(1);
  const auto found = rotate(points, cpu::skew_rotation(threads, points.view()));
  const std::size_t first = found(0, 0) > found(0, 1) ? 0 : 1;
  CHECK(found(0, first) > 0.8);
  CHECK(found(1, 1 - first) > 0.8);
}

TEST_CASE("whitening evens out the spread of many points, and trusts few less", "[training]") {
  // The points spread twice as far along (1, 1) as along (1, -1).
  const auto spread_ratio = [](std::size_t count) {
    constexpr std::array corners{0.6F, 0.6F, 0.3F, -0.3F, -0.6F, -0.6F, -0.3F, 0.3F};
    tc::Matrix<float> points(count, 2);
    for (std::size_t i = 0; i < 2 * count; ++i) points.view()[i] = corners[i % corners.size()];
    const auto white = rotate(points, cpu::whitening(points.view()));
    return std::hypot(white(0, 0), white(0, 1)) / std::hypot(white(1, 0), white(1, 1));
  };
  CHECK(std::abs(spread_ratio(200'000) - 1) < 0.02);
  CHECK(std::abs(spread_ratio(4) - 2) < 0.02);
}

TEST_CASE("a word that topics share gives way to one that sets a topic apart", "[training]") {
  tc::Matrix<float> scores(3, 3);
  std::ranges::copy(std::array{10, 8, -4, 10, -2, 6, 4, 2, -4}, scores.view().data);
  CHECK(best_words(scores)(0, 0) == 0);
  const auto apart = set_apart(scores);
  CHECK(numbers(Cpu(), apart.view()) == Numbers{5, 7, -7, 5, -6, 6, -1, -2, -7});
  CHECK(best_words(apart)(0, 0) == 1);
}

TEST_CASE("the clearest topics come first, each with its own axis", "[training]") {
  tc::TrainOptions options = Planted::quick(30);
  options.model = GENERATE(tc::ModelKind::nvtm, tc::ModelKind::lda);
  options.topics = 12;  // so that some name no planted topic
  const Planted corpus(600);
  const auto model = train_model(Cpu(), {}, corpus.comments(), options);

  std::vector<Words> topics;
  for (std::size_t t = 0; t < model.topics(); ++t) topics.push_back(model.topic_words(t));
  std::vector<Words> documents;
  tc::Tokenizer tokenizer({.kind = tc::TokenizerKind::whitespace});
  for (const std::string& text : corpus.texts) documents.push_back(tokenizer.words(text));
  const std::vector<double> clarity = npmi(topics, documents);
  CHECK(clarity.front() > clarity.back());
  CHECK(std::ranges::is_sorted(clarity, [](double a, double b) { return !(a <= b + 1e-6); }));

  std::string first_words;
  for (const std::string& word : topics.front()) first_words += word + ' ';
  const auto vector = model.embed(Texts{first_words});
  CHECK(vector(0, 0) == std::ranges::max(vector.view().elements()));
}

TEST_CASE("the numbers of topics and of epochs follow the corpus", "[training]") {
  const auto topics = [](std::size_t documents, const tc::TrainOptions& options = {}) {
    return choose_recipe(options, {documents, 1000}).network.topics;
  };
  CHECK(std::vector{topics(20), topics(1000), topics(2500), topics(10'000), topics(1'000'000)} ==
        std::vector<std::size_t>{4, 20, 40, 80, 100});
  CHECK(topics(2500, {.topics = 7}) == 7);
  const auto epochs = [](std::size_t documents) {
    return choose_recipe({}, {documents, 1000}).trainer.epochs;
  };
  CHECK(std::vector{epochs(20), epochs(320), epochs(2500), epochs(128'000), epochs(1'000'000)} ==
        std::vector<std::size_t>{100, 60, 30, 6, 2});
}

TEST_CASE("a run of the first release goes on by its own recipe", "[training]") {
  const Recipe recipe = choose_recipe({.word_rules = tc::WordRules::first}, {10'000, 1000});
  CHECK(recipe.network.topics == 100);
  CHECK(recipe.trainer.epochs == 100);
  CHECK(recipe.representation == tc::Representation::posterior_mean);
}

TEST_CASE("an excerpt and its rest add up to a document, and long ones are chosen more often",
          "[training]") {
  // Document 0 has 20 words, and document 1 has 180 others. Word w occurs 1 + w % 3 times.
  tc::SparseMatrix<float> log_counts(200);
  for (const auto& [first, end] : {std::pair{0U, 20U}, {20U, 200U}}) {
    Bag bag;
    for (std::uint32_t w = first; w < end; ++w)
      bag.push_back({w, 1 + std::log(static_cast<float>(1 + w % 3))});
    log_counts.add_row(bag);
  }
  constexpr std::size_t size = 400;
  constexpr float idf = 2;
  ExcerptBatch<Cpu> batch(Cpu(), log_counts, std::vector(200, idf), even_share({}, size));
  batch.load(tc::Random(1));

  const tc::CsrView<float> parts = batch.parts().by_document;
  const auto counts_of = [&](std::size_t row) {
    std::vector<long> counts(200);
    for (std::size_t i = parts.offsets[row]; i < parts.offsets[row + 1]; ++i)
      counts[parts.indices[i]] = std::lround(std::exp(parts.values[i] / idf - 1));
    return counts;
  };
  std::size_t wrong = 0;
  long long_ones = 0;
  long in_their_excerpts = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::vector<long> excerpt = counts_of(i);
    const std::vector<long> rest = counts_of(size + i);
    const bool is_long = excerpt[0] + rest[0] == 0;
    for (std::uint32_t w = 0; w < 200; ++w) {
      wrong += excerpt[w] + rest[w] != (is_long == (w >= 20) ? 1 + w % 3 : 0);
      if (is_long) in_their_excerpts += excerpt[w];
    }
    long_ones += is_long;
  }
  CHECK(wrong == 0);
  CHECK(std::abs(long_ones - 360) < 20);
  CHECK(std::abs(in_their_excerpts / long_ones - 40) <= 2);  // a ninth of 360 uses
}

TEST_CASE("the contrastive term teaches word vectors which words share a document", "[training]") {
  // Document d has words 8d to 8d + 7, once each, so its two parts never share a word.
  tc::SparseMatrix<float> corpus(256);
  for (std::uint32_t d = 0; d < 32; ++d) {
    Bag bag;
    for (std::uint32_t i = 0; i < 8; ++i) bag.push_back({8 * d + i, 1});
    corpus.add_row(bag);
  }
  const std::vector<float> idf(corpus.cols(), 1);
  const auto loss_after = [&](double weight) {
    tc::TopicNetwork network(Cpu(), {.words = corpus.cols(), .hidden = 8, .topics = 8});
    ContrastObjective objective(tc::TopicObjective(network, corpus, corpus, 32), network,
                                SpreadRows(corpus), idf, weight);
    tc::Trainer(Cpu(), objective, {.epochs = 40, .learning_rate = tc::Ramp::constant(0.01)}).run();
    ExcerptBatch<Cpu> unseen(Cpu(), corpus, idf, even_share({}, 32));
    unseen.load(tc::Random(9));
    tc::Tape tape{Cpu()};
    return unseen.loss(tape, network.sum_word_vectors(tape, unseen.parts())).value[0];
  };
  CHECK(loss_after(50) < 0.5 * loss_after(0));
}

TEST_CASE("any corpus size trains, and a document encodes alike alone and in a batch",
          "[training]") {
  const Planted corpus(GENERATE(2U, 10U, 65U));
  tc::TrainOptions options = Planted::quick();
  options.preset = GENERATE(tc::Preset::tuned, tc::Preset::paper);
  options.batch_size = 64;
  const auto model = train_model(Cpu(), {}, corpus.comments(), options);
  const auto together = model.embed(corpus.views());
  const auto alone = model.embed(Texts{corpus.texts.back()});
  CHECK_FALSE(tc::is_blank(alone.view().elements()));
  CHECK(relative_error(numbers(Cpu(), alone.view()),
                       numbers(Cpu(), together.view().slice(together.rows() - 1, 1))) < 1e-5);
}

TEST_CASE("the paper preset is the paper's settings", "[training]") {
  const tc::TrainOptions options{.preset = tc::Preset::paper};
  const Recipe recipe = choose_recipe(options, {1000, 30'000});
  CHECK(std::vector{recipe.network.hidden, recipe.network.topics, recipe.batch_size,
                    recipe.trainer.epochs, vocabulary_options(options, 1000).max_terms} ==
        std::vector<std::size_t>{512, 100, 64, 20, 30'000});
  CHECK(Numbers{recipe.trainer.learning_rate.at(0.9), recipe.trainer.kl_weight.at(0),
                recipe.trainer.kl_weight.at(1), recipe.hub_penalty, recipe.pairs.weight,
                recipe.contrast_weight} == Numbers{5e-5, 0, 1, 0, 1, 0});
  CHECK(recipe.representation == tc::Representation::hidden);
  CHECK(recipe.inputs == tc::Weighting::counts);
  CHECK_FALSE(recipe.network.word_bias);
}

TEST_CASE("documents with no usable word are skipped and counted", "[training]") {
  Planted corpus(30);
  corpus.texts.insert(corpus.texts.end(), {"", "the of and", "  "});
  Heard heard;
  const auto model = train_model(Cpu(), {}, corpus.comments(), Planted::quick(), heard.callbacks());
  CHECK(heard.warnings.find("skipped 3 of 33") != std::string::npos);
  CHECK(tc::is_blank(model.embed(Texts{"", "the", "unheard"}).view().elements()));
  CHECK_FAILS(tc::InputError, "0 of 2 documents",
              train_model(Cpu(), {}, std::vector<tc::Comment>{{.text = "the"}, {}}));
  CHECK_FAILS(tc::InputError, "0 of 0 documents", train_model(Cpu(), {}, {}));
}

TEST_CASE("extreme input stays finite, or stops with the cause", "[training]") {
  Planted corpus(70);
  for (int i = 0; i < 100'000; ++i) corpus.texts[0] += "a1 ";
  tc::TrainOptions options = Planted::quick(20);
  options.preset = GENERATE(tc::Preset::tuned, tc::Preset::paper);
  const auto embed = [&] {
    return train_model(Cpu(), {}, corpus.comments(), options).embed(corpus.views());
  };
  CHECK(all_finite(embed().view().elements()));
  options.learning_rate = 1000;
  CHECK_FAILS(tc::TrainingError, "lower the learning rate", embed());
}

TEST_CASE("a collapsed model is reported with the setting to change", "[training]") {
  tc::TrainOptions options = Planted::quick(60);
  options.kl_weight = 1000;
  options.learning_rate = 0.02;
  Heard heard;
  train_model(Cpu(), {}, Planted(300).comments(), options, heard.callbacks());
  CHECK(heard.warnings.find("TrainOptions::kl_weight") != std::string::npos);

  warn_of_repeated_topics(tc::Matrix<std::uint32_t>(8, 10), 1000, heard.callbacks());
  CHECK(heard.warnings.find("TrainOptions::topics") != std::string::npos);
}

TEST_CASE("a batch or a set of weights that does not fit is refused", "[training]") {
  struct Oversized : tc::TopicObjective<Cpu> {
    using TopicObjective::TopicObjective;
    std::size_t batch_size() const { return 3; }
  };
  tc::SparseMatrix<float> corpus(5);
  for (int row = 0; row < 2; ++row) corpus.add_row({});
  tc::TopicNetwork network(Cpu(1), {.words = 5, .hidden = 3, .topics = 2});
  Oversized objective(network, corpus, corpus, 2);
  CHECK_FAILS(tc::ArgumentError, "a batch of 3 from 2", tc::Trainer(Cpu(), objective, {}));
  const tc::TopicNetwork wider(Cpu(1), {.words = 5, .hidden = 4, .topics = 2});
  CHECK_FAILS(tc::ArgumentError, "differ", network.parameters().copy_from(wider.parameters()));
}

TEST_CASE("training stops when asked, and refuses settings out of range", "[training]") {
  const Planted corpus(30);
  const tc::Callbacks stop{
      .on_progress = [](const tc::Progress& now) { return now.stage != "training"; }};
  CHECK_FAILS(tc::Cancelled, "training",
              train_model(Cpu(), {}, corpus.comments(), Planted::quick(), stop));
  CHECK_FAILS(tc::ArgumentError, "topics",
              train_model(Cpu(), {}, corpus.comments(), {.topics = 1}));
  CHECK_FAILS(tc::ArgumentError, "learning_rate",
              train_model(Cpu(), {}, corpus.comments(), {.learning_rate = NAN}));
}

TEST_CASE("a warm training step allocates nothing", "[training]") {
  const Cpu device(2);
  const Planted corpus(200);
  const auto vocabulary =
      build_vocabulary(device, corpus.views(), {.tokenizer = {tc::TokenizerKind::whitespace}});
  const auto counts = vocabulary.count(device, corpus.views());
  tc::TopicNetwork network(device, {GENERATE(tc::ModelKind::nvtm, tc::ModelKind::prodlda),
                                    vocabulary.size(),
                                    150,
                                    20,
                                    {1},
                                    0.1});
  const auto check_steps = [&](auto&& objective) {
    tc::Trainer trainer(device, objective, {.epochs = 3});
    const std::size_t cold = allocations();
    trainer.step();
    const std::size_t warm = allocations();
    for (int step = 0; step < 10; ++step) trainer.step();
    const std::size_t after = allocations();
    CHECK(warm > cold);
    CHECK(after == warm);
  };
  check_steps(tc::TopicObjective(network, counts, counts, 64));
  const std::vector<Pair> pairs{{0, 6}, {1, 7}, {1, 13}};
  check_steps(JointObjective<Cpu>(network, counts, counts, 64, pairs,
                                  {.batch_size = 8, .word_dropout = 0.5F}));
  if (network.settings().kind == tc::ModelKind::prodlda) return;
  check_steps(ContrastObjective(tc::TopicObjective(network, counts, counts, 64), network,
                                SpreadRows(counts), std::vector(counts.cols(), 1.0F), 1));
}
