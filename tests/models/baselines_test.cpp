#include <numbers>

#include "support/planted.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/rank.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/train_model.hpp"

using namespace tc::detail;
using Cpu = tc::Cpu<float>;

namespace {

/// The score of one comment, under a model of the four comments below.
double lexical_score(tc::ModelKind kind, tc::Preset preset, const tc::Article& article,
                     const std::string& comment) {
  const std::vector<tc::Comment> corpus{
      {.text = "x y"}, {.text = "x z"}, {.text = "x y"}, {.text = "w"}};
  const auto model =
      train_model(Cpu(), {}, corpus,
                  {.model = kind, .preset = preset, .tokenizer = tc::TokenizerKind::whitespace});
  return rank(model, article, std::vector<tc::Comment>{{.text = comment}}).hits.at(0).score;
}

/// Articles and comments with no word in common, so that only pairs can link them.
tc::Corpus two_languages(std::size_t articles) {
  tc::Corpus corpus = Planted::paired(articles, 3);
  for (tc::Comment& comment : corpus.comments) {
    for (char& c : comment.text) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return corpus;
}

}  // namespace

TEST_CASE("lexical scores follow their formulas", "[baselines]") {
  const tc::Article article{"y", "x x new"};
  const double x = std::log(1 + 4.0 / 3);
  const double y = std::log(1 + 4.0 / 2);
  const double unseen = std::log(1 + 4.0);

  const double plain = (2 * x * x + y * 2 * y) / (std::hypot(2 * x, y) * std::hypot(x, 2 * y));
  CHECK(std::abs(lexical_score(tc::ModelKind::tfidf, tc::Preset::paper, article, "x y y new") -
                 plain) < 1e-4);

  const double twice = 1 + std::log(2);
  const double title = 1 + std::log(3);
  const double tuned =
      (twice * x * x + title * y * twice * y + unseen * unseen) /
      (std::hypot(twice * x, title * y, unseen) * std::hypot(x, twice * y, unseen));
  CHECK(std::abs(lexical_score(tc::ModelKind::tfidf, tc::Preset::tuned, article, "x y y new") -
                 tuned) < 1e-4);

  const double mean_length = (7 + 1) / 4.0;  // one word is added, so that it is never 0
  const double bm25 =
      std::log(1 + 2.5 / 2.5) * (3 * 101 / 103.0) * 2 / (2 + 1.2 * (0.25 + 0.75 * 3 / mean_length));
  CHECK(std::abs(lexical_score(tc::ModelKind::bm25, tc::Preset::tuned, article, "y y z") - bm25) <
        1e-4);
}

TEST_CASE("digamma has its known values", "[baselines]") {
  const std::vector<float> values{0.01F, 0.5F, 1, 100};
  std::vector<float> found(values.size());
  cpu::digamma(values.data(), found.data(), values.size());
  const Numbers known{-100.560885, -std::numbers::egamma - 2 * std::numbers::ln2,
                      -std::numbers::egamma, 4.600162};
  for (std::size_t i = 0; i < known.size(); ++i) CHECK(std::abs(found[i] - known[i]) < 5e-5);
}

TEST_CASE("LDA's bound is just above the exact loss of one word", "[baselines]") {
  tc::Matrix<float> lambda(2, 2);
  lambda(0, 0) = lambda(1, 1) = 9e4F;
  lambda(0, 1) = lambda(1, 0) = 1e4F;
  tc::SparseMatrix<float> counts(2);
  counts.add_row(Bag{{0, 1}});
  ThreadPool threads(1);
  const double bound = Lda(threads, lambda, Numbers{30, 10}).losses(threads, counts).at(0);
  const double exact = -std::log(0.75 * 0.9 + 0.25 * 0.1);
  CHECK(bound > exact);
  CHECK(bound < exact + 0.02);
}

TEST_CASE("pairs teach a retriever what words cannot", "[baselines]") {
  const auto [kind, encoder] = GENERATE(
      table<tc::ModelKind, tc::EncoderKind>({{tc::ModelKind::ir, tc::EncoderKind::mlp},
                                             {tc::ModelKind::ir, tc::EncoderKind::cnn},
                                             {tc::ModelKind::nvtm_ir, tc::EncoderKind::mlp}}));
  tc::TrainOptions options = Planted::quick(25);
  options.model = kind;
  options.encoder = encoder;
  const tc::Corpus corpus = two_languages(60);
  const auto model = train_model(Cpu(), corpus.articles, corpus.comments, options);
  const Planted unseen(12, 9);
  std::size_t right = 0;
  for (std::size_t a = 0; a < 12; ++a) {
    const auto best = rank(model, {.body = unseen.texts[a]}, corpus.comments).hits.at(0);
    right += Planted::letter(std::stoul(best.article_id)) == Planted::letter(a);
  }
  CHECK(right >= 11);
}

TEST_CASE("an article's other comments are never its negatives", "[baselines]") {
  const tc::Cpu<double> device;
  tc::Matrix<double> vectors(3, 1);
  for (std::size_t i = 0; i < 3; ++i) vectors(i, 0) = static_cast<double>(i + 1);
  tc::Tape tape(device);
  const auto answers = tape.input(vectors.view());
  const std::vector<std::uint32_t> groups{7, 7, 8};
  const auto loss =
      in_batch_loss(tape, tape.input(vectors.view()), answers, {groups.data(), 3, 1}, 0.5);
  CHECK(std::abs(loss.value[0] - (std::log(std::exp(0.5) + std::exp(1.5)) - 0.5)) < 1e-12);
  tape.backward(loss.slice(0, 1));
  CHECK(answers.gradient[1] == 0);
  CHECK(answers.gradient[2] > 0);
}

TEST_CASE("each filter's best window is pooled", "[baselines]") {
  tc::Matrix<double> taps(3,
                          3);  // three words; the tap of a filter of width 1, and both of width 2
  std::ranges::copy(Numbers{1, 10, 90, 3, 20, 5, 2, 24, 7}, taps.view().data);
  const tc::Cpu<double> device;
  tc::Tape tape(device);
  CHECK(numbers(device, window_max(tape, tape.input(taps.view()), 3, {1, 2, 1}).value) ==
        Numbers{3, 27});
}

TEST_CASE("pairs are shared out as asked, and held-out ones are not trained on", "[baselines]") {
  const tc::Corpus corpus = Planted::paired(400, 5);
  const auto split = [&](double share, bool hold_out) {
    return split_pairs({corpus.articles, corpus.comments, {}}, {.pair_share = share}, hold_out, {});
  };
  CHECK(split(1, false).training.size() == 2000);
  CHECK(split(0, true).training.empty());
  CHECK(std::abs(static_cast<double>(split(0.1, false).training.size()) - 200) < 40);
  const PairSplit held = split(1, true);
  CHECK(held.held_out.articles.size() == 40);
  CHECK(held.other_articles.size() == 360);
  CHECK(held.training.size() == 1800);
  for (const Pair pair : held.training) REQUIRE(pair.article % 10 != 0);
}

TEST_CASE("the mix is fitted to held-out pairs, unless it is given", "[baselines]") {
  // A comment's one shared word points to the wrong article, so topics have to outweigh it.
  tc::Corpus corpus = two_languages(240);
  for (std::size_t c = 0; c < corpus.comments.size(); ++c)
    corpus.comments[c].text += " mark" + std::to_string((c / 3 + 10) % 240);
  for (tc::Article& article : corpus.articles) article.title = "mark" + article.id;
  tc::TrainOptions options = Planted::quick(10);
  options.model = tc::ModelKind::ir;
  options.min_documents = 10;
  CHECK(train_model(Cpu(), corpus.articles, corpus.comments, options).mix().topic_weight >
        2 * tc::Mix{}.topic_weight);
  options.topic_weight = 0.03;
  options.hub_penalty = 0.25;
  CHECK(train_model(Cpu(), corpus.articles, corpus.comments, options).mix() ==
        tc::Mix{0.03F, 0.25F});
}

TEST_CASE("a gain within the noise does not change the mix", "[baselines]") {
  tc::Matrix<double> figures(3, 4);
  std::ranges::copy(Numbers{0, 0, 0, 0, 1, -0.8, 1, -0.8, 0.01, 0.01, 0.01, 0.01},
                    figures.view().data);
  CHECK(clearly_best(figures) == 2);
  CHECK(clearly_best(tc::Matrix<double>(figures.view().slice(0, 2))) == 0);
}

TEST_CASE("missing or doubtful pairs are reported", "[baselines]") {
  tc::Corpus corpus = Planted::paired(3, 2);
  corpus.articles[1].id = "0";
  std::string warnings;
  const auto found =
      find_discussions(corpus.articles, corpus.comments,
                       {.on_warning = [&](const std::string& line) { warnings += line; }});
  REQUIRE(found.size() == 1);
  CHECK(found[0].comments == std::vector<std::size_t>{4, 5});
  CHECK(warnings.starts_with("4 comments count as unpaired"));
  tc::TrainOptions options = Planted::quick();
  options.model = GENERATE(tc::ModelKind::ir, tc::ModelKind::nvtm_ir);
  CHECK_FAILS(tc::InputError, "learns from pairs",
              train_model(Cpu(), corpus.articles, corpus.comments, options));
  CHECK_FAILS(tc::ArgumentError, "only the ir model",
              train_model(Cpu(), {}, {}, {.encoder = tc::EncoderKind::cnn}));
}
