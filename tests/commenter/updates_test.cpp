// Updates and filters, beside a plain list that does everything the slow way.

#include <random>
#include <set>

#include "support/formats.hpp"
#include "support/planted.hpp"
#include "support/scratch.hpp"
#include "support/suggestions.hpp"
#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"

namespace {

tc::Date day(std::size_t number) { return tc::Date(std::chrono::days(20'000 + number)); }

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t end) { return engine_() % end; }
  bool one_in(std::size_t n) { return below(n) == 0; }
  std::string word() { return Planted::letter(below(3)) + std::to_string(below(6)); }

  tc::Comment comment(const std::string& id) {
    tc::Comment made{.id = id, .article_id = one_in(5) ? "" : std::to_string(below(4))};
    for (std::size_t n = below(4); n > 0; --n) made.text += word() + ' ';
    for (std::size_t n = below(3); n > 0; --n) made.tags.emplace_back(1, "xyz"[below(3)]);
    if (!one_in(4)) made.date = day(below(10));
    made.generated = one_in(3);
    return made;
  }

  tc::SuggestOptions options() {
    tc::SuggestOptions made{.count = 1 + below(12), .scorer = static_cast<tc::Scorer>(below(3))};
    tc::Filter& filter = made.filter;
    if (one_in(4)) filter.tags = {"x", one_in(2) ? "y" : "w"};
    if (one_in(5)) filter.since = day(below(5));
    if (one_in(5)) filter.before = day(5 + below(5));
    if (one_in(4)) filter.blocked = {word(), word()};
    if (one_in(5)) filter.min_score = 0.2F;
    filter.exclude_own = one_in(3);
    if (one_in(3)) filter.predicate = [](const tc::Comment& c) { return c.generated; };
    if (one_in(3)) made.max_per_article = 1 + below(2);
    made.keep_near_copies = one_in(3);
    return made;
  }

 private:
  std::mt19937 engine_;
};

bool passes(const tc::Suggestion& hit, const tc::Article& article, const tc::Filter& filter) {
  const auto tagged = [&](const std::string& tag) { return std::ranges::count(hit.tags, tag) > 0; };
  const auto said = [&](const std::string& word) {
    return hit.text.find(word) != std::string::npos;
  };
  return !hit.text.empty() && (filter.tags.empty() || std::ranges::any_of(filter.tags, tagged)) &&
         (!filter.since || (hit.date && hit.date >= filter.since)) &&
         (!filter.before || (hit.date && hit.date < filter.before)) &&
         std::ranges::none_of(filter.blocked, said) && hit.score >= filter.min_score.value_or(-9) &&
         !(filter.exclude_own && hit.article_id == article.id) &&
         (!filter.predicate || filter.predicate(hit));
}

bool are_near_copies(const std::string& a, const std::string& b) {
  const auto terms = [](const std::string& text) {
    static const auto model = stored_model();
    const std::array<tc::detail::Passage, 1> passage{{{.body = text}}};
    return model.parts().lexicon.comment(model.parts().tokenize(passage).front());
  };
  tc::detail::NearCopies seen;
  return seen.is_first(terms(a), a) && !seen.is_first(terms(b), b);
}

/// Scores every comment, filters, and then takes the best that is left again and again.
tc::Suggestions plain_suggestions(const tc::Commenter& commenter, std::span<const tc::Comment> all,
                                  const tc::Article& article, const tc::SuggestOptions& options) {
  std::vector<tc::Suggestion> left = rank(commenter.model(), article, all, {options.scorer}).hits;
  std::erase_if(left, [&](const tc::Suggestion& hit) {
    return (options.scorer == tc::Scorer::lexical && hit.score == 0) ||
           !passes(hit, article, options.filter);
  });
  tc::Suggestions kept;
  const auto listed = [&](const tc::Suggestion& hit) -> std::size_t {
    return hit.article_id.empty() ? 0
                                  : static_cast<std::size_t>(std::ranges::count(
                                        kept.hits, hit.article_id, &tc::Comment::article_id));
  };
  const auto priority = [&](const tc::Suggestion& hit) {
    if (options.max_per_article) return hit.score;
    return hit.score - std::abs(hit.score) * (1 - std::pow(0.9F, static_cast<float>(listed(hit))));
  };
  while (kept.hits.size() < options.count && !left.empty()) {
    const auto best = std::ranges::max_element(left, {}, priority);
    const bool repeats = std::ranges::any_of(kept.hits, [&](const tc::Suggestion& hit) {
      return hit.text == best->text ||
             (!options.keep_near_copies && are_near_copies(hit.text, best->text));
    });
    if (!repeats && listed(*best) != options.max_per_article) kept.hits.push_back(*best);
    left.erase(best);
  }
  return kept;
}

}  // namespace

TEST_CASE("random updates and filtered searches agree with a plain list", "[updates]") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  const Scratch scratch;
  tc::Commenter(stored_model(), {}).save(scratch / "index");
  // The even seeds write through a folder, and search it as another process would.
  tc::Commenter writer = seed % 2 == 0 ? tc::Commenter::open(stored_model(), scratch / "index")
                                       : tc::Commenter::load(scratch / "index");
  const tc::Commenter other = tc::Commenter::open(stored_model(2), scratch / "index");
  const tc::Commenter& reader = seed % 2 == 0 ? other : writer;

  Dice dice(seed);
  std::vector<tc::Comment> list;
  for (std::size_t turn = 0; turn < 60; ++turn) {
    CAPTURE(seed, turn);
    std::set<std::string> chosen;
    for (std::size_t n = dice.below(15); n > 0; --n) chosen.insert(std::to_string(dice.below(120)));
    const auto held = std::erase_if(list, [&](const auto& c) { return chosen.contains(c.id); });
    if (dice.one_in(3)) {
      CHECK(writer.remove(Ids(chosen.begin(), chosen.end())) == held);
    } else {
      for (const std::string& id : chosen) list.push_back(dice.comment(id));
      CHECK(writer.add(std::span(list).last(chosen.size())).replaced == held);
    }
    if (dice.one_in(10)) writer.compact();
    REQUIRE(reader.size() == list.size());
    const std::string id = std::to_string(dice.below(120));
    const auto listed = std::ranges::find(list, id, &tc::Comment::id);
    CHECK(reader.find(id) == (listed == list.end() ? std::nullopt : std::optional(*listed)));

    for (std::size_t search = 0; search < 3; ++search) {
      const tc::Article article{dice.word(), dice.word() + ' ' + dice.word(),
                                std::to_string(dice.below(4))};
      const tc::SuggestOptions options = dice.options();
      const auto found = reader.suggest(article, options);
      const auto expected = plain_suggestions(reader, list, article, options);
      REQUIRE(ids_of(found) == ids_of(expected));
      CHECK(found.hits == expected.hits);
    }
  }
}

TEST_CASE("a filter that few comments pass still fills the list", "[updates]") {
  std::vector<tc::Comment> pool;
  for (std::size_t i = 0; i < 6000; ++i)
    pool.push_back({std::to_string(i), "a1 a2 a3 n" + std::to_string(i)});
  pool.insert(pool.end(), {{"x", "a1 b1 b2 b3"}, {"y", "a1 c1 c2 c3 c4"}});
  const tc::Commenter commenter(stored_model(), pool);
  const auto lettered = [](const tc::Comment& comment) { return comment.id[0] > '9'; };
  const std::vector<tc::Article> articles(2, {.title = "a1 a2 a3"});
  for (const tc::Filter& filter :
       {tc::Filter{.predicate = lettered}, tc::Filter{.blocked = {"A2 a3"}}}) {
    for (const auto& found :
         commenter.suggest_each(articles, {2, tc::Scorer::lexical, false, filter}))
      CHECK(ids_of(found) == Ids{"x", "y"});
  }
}

TEST_CASE("a block list finds words in any form, and not inside others", "[updates]") {
  const Ids entries{"Idiot", "ass", "buy now", "傻瓜", "a$$"};
  tc::detail::BlockList list({.stemmer = "english"}, entries);
  for (const char* text :
       {"You IDIOTS!", "idiot.Really", "an A$$", "Buy  now.", "你是个大傻瓜吗", "ｉｄｉｏｔ"})
    CHECK(list.blocks(text));
  for (const char* text : {"a class act", "buy it now", "西瓜", ""}) CHECK_FALSE(list.blocks(text));
  CHECK_FAILS(tc::ArgumentError, "holds no word", tc::detail::BlockList({}, Ids{"..."}));
}

TEST_CASE("near copies come once, and diversity passes over those that are kept", "[updates]") {
  const tc::Commenter commenter(stored_model(), std::vector<tc::Comment>{{"best", "a1 a2 a3 a4"},
                                                                         {"near", "a1 a2 a3 a4 a5"},
                                                                         {"other", "b1 b2 b3"},
                                                                         {"unrelated", "f1 f2"}});
  const tc::Article article{.title = "a1 a2 a3 a4 b1 b2"};
  CHECK(ids_of(commenter.suggest(article, {.count = 2})) == Ids{"best", "other"});
  CHECK(ids_of(commenter.suggest(article, {.count = 2, .keep_near_copies = true})) ==
        Ids{"best", "near"});
  CHECK(ids_of(commenter.suggest(article,
                                 {.count = 2, .diversity = 0.4F, .keep_near_copies = true})) ==
        Ids{"best", "other"});
  CHECK_FAILS(tc::ArgumentError, "diversity is not a number",
              commenter.suggest(article, {.diversity = NAN}));
  CHECK_FAILS(tc::ArgumentError, "from 0 to 1000000",
              commenter.suggest(article, {.count = 1'000'001}));
}

TEST_CASE("a near copy has most of a comment's terms, and its wording too", "[updates]") {
  const auto listed = [](const std::string& other) {
    const std::vector<tc::Comment> pool{{"first", "a1 a2 a3 a4 a5 a6 a7 a8"}, {"other", other}};
    return tc::Commenter(stored_model(), pool).suggest({"a3"}).hits.size();
  };
  CHECK(listed("a1 a2 a3 a4 b1 a6 a7 a8") == 1);
  CHECK(listed("a1 a2 a3 a4 a5 a6 a7 a8 b1 b2") == 1);
  CHECK(listed("a8 a3 a6 a1 a5 a2 a7 a4") == 2);
  CHECK(listed("a1 a2 a3 a4 not a5 a6 a7 a8") == 2);
  CHECK(listed("a1 a2 a3 a4 a5 b1 b2 b3") == 2);
}

TEST_CASE("an update keeps an index as private as it was", "[updates]") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  tc::Commenter(stored_model(), {}).save(scratch / "index");
  for (const auto& file : fs::directory_iterator(scratch / "index"))
    fs::permissions(file, fs::perms::owner_all);
  tc::Commenter::open(stored_model(), scratch / "index").add(Planted(3).comments());
  for (const auto& file : fs::directory_iterator(scratch / "index"))
    CHECK(file.status().permissions() == fs::perms::owner_all);
}

TEST_CASE("many small additions leave few segments, and need no ids", "[updates]") {
  const Scratch scratch;
  tc::Commenter(stored_model(), std::vector<tc::Comment>{{"1", "a0"}}).save(scratch / "index");
  auto commenter = tc::Commenter::open(stored_model(), scratch / "index");
  for (const tc::Comment& comment : Planted(64).comments()) commenter.add({&comment, 1});
  CHECK(commenter.size() == 65);
  CHECK(commenter.find("1")->text == "a0");
  CHECK(tc::detail::StoredIndex(scratch / "index").contents.parts.size() <= 7);
  CHECK(commenter.add(Planted(64).comments()).replaced == 64);

  CHECK_FAILS(tc::InputError, "used twice",
              commenter.add(std::vector<tc::Comment>(2, {"1", "b0"})));
  CHECK(commenter.find("1")->text == "a0");
}
