#include <fstream>
#include <nlohmann/json.hpp>

#include "support/test.hpp"
#include "topiccomment/eval/bleu.hpp"
#include "topiccomment/eval/bootstrap.hpp"
#include "topiccomment/eval/cider.hpp"
#include "topiccomment/eval/coherence.hpp"
#include "topiccomment/eval/meteor.hpp"
#include "topiccomment/eval/ranking_metrics.hpp"
#include "topiccomment/eval/rouge.hpp"
#include "topiccomment/text/tokenizer.hpp"

using namespace tc::detail;

namespace {

nlohmann::json stored_metric_cases(const std::string& kind) {
  auto cases = nlohmann::json::parse(std::ifstream(SOURCE_DIR "/tests/eval/reference.json"));
  REQUIRE(!cases.at(kind).empty());
  return cases.at(kind);
}

/// Written so that NaN fails.
void check_figures(const std::vector<double>& found, const std::vector<double>& expected,
                   double tolerance = 1e-4) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i, found[i], expected[i]);
    CHECK(std::abs(found[i] - expected[i]) <= tolerance);
  }
}

std::vector<Words> split_at_spaces(const std::vector<std::string>& texts) {
  tc::Tokenizer tokenizer({tc::TokenizerKind::whitespace});
  std::vector<Words> split;
  for (const std::string& text : texts) split.push_back(tokenizer.words(text));
  return split;
}

/// The first text is the candidate, and the others are its references.
Generated generated_item(const std::vector<std::string>& texts) {
  const std::vector<Words> split = split_at_spaces(texts);
  return {split.front(), {split.begin() + 1, split.end()}};
}

std::vector<double> bleu_of_each_order(const std::vector<Generated>& items) {
  BleuCounts total;
  for (const Generated& item : items) total += bleu_counts(item);
  return {bleu(total, 1), bleu(total, 2), bleu(total, 3), bleu(total, 4)};
}

std::vector<double> top_ten_figures(const TopTen& top) {
  return {top.precision_at_1, top.ndcg_at_10};
}

std::vector<double> chance_figures(const ChanceRank& chance) {
  return {chance.recall_at_1, chance.recall_at_5, chance.recall_at_10, chance.mean_rank,
          chance.reciprocal_rank};
}

}  // namespace

TEST_CASE("BLEU, ROUGE-L and CIDEr-D match coco-caption, and METEOR matches NLTK", "[metrics]") {
  tc::Tokenizer english({.stemmer = "english"});
  for (const auto& stored : stored_metric_cases("text")) {
    INFO(stored.at("name"));
    std::vector<Generated> items;
    std::vector<double> rouges, meteors;
    for (const auto& texts : stored.at("items")) {
      const Generated& item = items.emplace_back(generated_item(texts));
      rouges.push_back(rouge_l(item));
      meteors.push_back(meteor(item, [&](std::string_view word) { return english.stem(word); }));
    }
    check_figures(bleu_of_each_order(items), stored.at("bleu"));
    check_figures(rouges, stored.at("rouge_l"));
    check_figures(cider_d(items), stored.at("cider_d"));
    check_figures(meteors, stored.at("meteor"));
  }
}

TEST_CASE("a worked example of the text metrics", "[metrics]") {
  const std::vector<Generated> items{
      generated_item({"the cat was sat on the mat", "the cat sat on the mat", "a cat sat"}),
      generated_item({"dogs bark", "dogs bark at night", "the dogs bark"})};
  check_figures(bleu_of_each_order(items), {0.888889, 0.796819, 0.633276, 0.501972}, 1e-6);
  check_figures({(rouge_l(items[0]) + rouge_l(items[1])) / 2}, {0.854107}, 1e-6);
  const std::vector<double> ciders = cider_d(items);
  check_figures({(ciders.at(0) + ciders.at(1)) / 2}, {3.525098}, 1e-6);
}

TEST_CASE("identical sentences have BLEU 1, however short", "[metrics]") {
  const std::string text = GENERATE("我们都喜欢看足球比赛。", "足球比赛", "好", "Well said!");
  const Words words = tc::Tokenizer({}).words(text);
  const std::vector<Generated> alone{{words, {words}}};
  check_figures(bleu_of_each_order(alone), {1, 1, 1, 1}, 0);
  check_figures({rouge_l(alone[0])}, {1});
  check_figures(cider_d(alone), {0}, 0);
}

TEST_CASE("an empty candidate or reference scores zero", "[metrics]") {
  const std::vector<Generated> items{generated_item({"", "a b"}), generated_item({"a b", ""}),
                                     generated_item({"", ""}), generated_item({"a b"}),
                                     generated_item({""})};
  const auto unstemmed = [](std::string_view word) { return std::string(word); };
  for (const Generated& item : items) {
    check_figures(bleu_of_each_order({item}), {0, 0, 0, 0}, 1e-6);
    check_figures({rouge_l(item), meteor(item, unstemmed)}, {0, 0}, 0);
  }
  check_figures(cider_d(items), {0, 0, 0, 0, 0}, 0);
  CHECK(cider_d({}).empty());
  CHECK_FAILS(tc::ArgumentError, "1 to 4", bleu({}, 0));
  CHECK_FAILS(tc::ArgumentError, "1 to 4", bleu({}, 5));
}

TEST_CASE("ranking metrics match an independent scorer", "[metrics]") {
  for (const auto& stored : stored_metric_cases("ranking")) {
    std::vector<Judged> pool;
    for (const auto& score : stored.at("scores")) {
      pool.push_back({score.is_null() ? Judged::not_returned : score.get<float>(), false});
    }
    for (const auto& place : stored.at("correct")) pool.at(place.get<std::size_t>()).correct = true;
    CHECK(first_correct_rank(pool) == stored.at("rank").get<std::size_t>());
    check_figures(top_ten_figures(top_ten(pool)),
                  {stored.at("p@1").get<double>(), stored.at("ndcg@10").get<double>()});
  }
}

TEST_CASE("equal scores earn nothing from the order of the candidates", "[metrics]") {
  std::vector<Judged> pool(20, {0.5F, false});
  pool.at(GENERATE(0U, 5U, 19U)).correct = true;
  CHECK(first_correct_rank(pool) == 20);
  check_figures(top_ten_figures(top_ten(pool)), {0, 0}, 0);
}

TEST_CASE("a comment that was not returned is no hit, and NaN is refused", "[metrics]") {
  std::vector<Judged> pool{{Judged::not_returned, true}};
  check_figures(top_ten_figures(top_ten(pool)), {0, 0}, 0);
  pool.push_back({Judged::not_returned, false});
  CHECK(first_correct_rank(pool) == 2);
  pool.push_back({-3, true});
  CHECK(first_correct_rank(pool) == 2);  // leaving a wrong comment out does not beat it
  check_figures(top_ten_figures(top_ten(pool)), {1, 1 / (1 + 1 / std::log2(3.0))});
  pool.push_back({std::numeric_limits<float>::quiet_NaN(), false});
  CHECK_FAILS(tc::ArgumentError, "NaN", top_ten(pool));
  CHECK_FAILS(tc::ArgumentError, "NaN", first_correct_rank(pool));

  pool = {{1, false}};
  check_figures(top_ten_figures(top_ten(pool)), {0, 0}, 0);
  CHECK_FAILS(tc::ArgumentError, "no candidate is correct", first_correct_rank(pool));
}

TEST_CASE("chance is the mean over every order", "[metrics]") {
  const std::size_t size = GENERATE(4U, 13U);
  for (std::size_t correct = 1; correct <= size; ++correct) {
    std::vector<int> order(size);
    std::fill_n(order.rbegin(), correct, 1);
    std::vector<double> rank_means(5), top_means(2);
    double orders = 0;
    const auto add = [&](std::vector<double>& means, const std::vector<double>& figures) {
      for (std::size_t i = 0; i < means.size(); ++i) means[i] += (figures[i] - means[i]) / orders;
    };
    do {
      std::vector<Judged> pool;
      for (const int bit : order) pool.push_back({-static_cast<float>(pool.size()), bit == 1});
      const auto rank = static_cast<double>(first_correct_rank(pool));
      const auto within = [rank](double k) { return rank <= k ? 1.0 : 0.0; };
      ++orders;
      add(rank_means, {within(1), within(5), within(10), rank, 1 / rank});
      add(top_means, top_ten_figures(top_ten(pool)));
    } while (std::next_permutation(order.begin(), order.end()));
    check_figures(chance_figures(chance_rank(correct, size)), rank_means, 1e-9);
    check_figures(top_ten_figures(chance_top_ten(correct, size)), top_means, 1e-9);
  }
}

TEST_CASE("chance for 27 correct comments of 200, and for impossible counts", "[metrics]") {
  check_figures(chance_figures(chance_rank(27, 200)), {0.135, 0.520, 0.774, 7.179, 0.314}, 5e-4);
  check_figures(top_ten_figures(chance_top_ten(0, 0)), {0, 0}, 0);
  CHECK_FAILS(tc::ArgumentError, "0 correct", chance_rank(0, 5));
  CHECK_FAILS(tc::ArgumentError, "6 correct", chance_rank(6, 5));
  CHECK_FAILS(tc::ArgumentError, "6 correct", chance_top_ten(6, 5));
}

TEST_CASE("NPMI and diversity match an independent scorer", "[metrics]") {
  for (const auto& stored : stored_metric_cases("coherence")) {
    const std::vector<Words> topics = split_at_spaces(stored.at("topics"));
    check_figures(npmi(topics, split_at_spaces(stored.at("documents"))), stored.at("npmi"));
    check_figures({diversity(topics)}, {stored.at("diversity").get<double>()});
  }
}

TEST_CASE("coherence is finite for absent words, ever-present words and short topics",
          "[metrics]") {
  const auto documents = split_at_spaces({"of the sun moon sun", "of the rain"});
  const auto topics = split_at_spaces({"sun moon", "sun moon absent", "of the", "sun", ""});
  check_figures(npmi(topics, documents), {1, 1.0 / 3, 0, 0, 0});
  check_figures(npmi(topics, {}), {0, 0, 0, 0, 0}, 0);
  check_figures({diversity(topics), diversity({})}, {5.0 / 8, 0});
}

TEST_CASE("the interval of a mean spans 1.96 standard errors each way", "[metrics]") {
  std::vector<double> coins(400);
  std::fill_n(coins.begin(), 200, 1.0);
  const auto interval = [](const std::vector<double>& values, std::uint64_t seed) {
    const tc::Estimate estimate = bootstrap_mean(values, tc::Random(seed));
    return std::vector<double>{estimate.value, estimate.low, estimate.high};
  };
  const double reach = 1.96 * 0.5 / 20;
  check_figures(interval(coins, 1), {0.5, 0.5 - reach, 0.5 + reach}, 0.005);
  check_figures(interval({3}, 1), {3, 3, 3}, 0);

  const std::vector<double> uneven{0.13, 1.7, 2.9, 4.1, 7.77, 12.3, 20.9};
  CHECK(interval(uneven, 1) == interval(uneven, 1));
  CHECK(interval(uneven, 1) != interval(uneven, 2));
  CHECK_FAILS(tc::ArgumentError, "at least one", interval({}, 1));
  CHECK_FAILS(tc::ArgumentError, "NaN", interval({1, std::nan("")}, 1));
}

TEST_CASE("the bootstrap measures all items, then cuts 25 of 1000 resamples from each end",
          "[metrics]") {
  std::vector<std::vector<std::size_t>> calls;
  const auto call_number = [&](std::span<const std::size_t> drawn) {
    calls.emplace_back(drawn.begin(), drawn.end());
    return calls.size() - 1;
  };
  const tc::Estimate estimate = bootstrap(3, call_number, tc::Random(0));
  check_figures({estimate.value, estimate.low, estimate.high}, {0, 26, 975}, 0);
  CHECK(calls.front() == std::vector<std::size_t>{0, 1, 2});
  std::sort(calls.begin(), calls.end());
  CHECK(std::unique(calls.begin(), calls.end()) - calls.begin() == 3 * 3 * 3);
}
