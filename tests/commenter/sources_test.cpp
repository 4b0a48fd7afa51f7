// Source articles: in the score, in the hits, and in an index's files.

#include "support/index_files.hpp"
#include "support/suggestions.hpp"
#include "support/test.hpp"
#include "support/thread_team.hpp"
#include "topiccomment/commenter/shard_writer.hpp"
#include "topiccomment/commenter/sharded_commenter.hpp"

namespace {

struct Blog {
  Blog() {
    for (tc::Article& article : site.articles) {
      article.title = "title<" + article.id + '>';
      article.url = "https://example.org/" + article.id;
    }
    for (std::size_t c = 0; c < site.comments.size(); ++c) {
      tc::Comment& comment = site.comments[c];
      comment.id = std::to_string(c);
      comment.author = "reader<" + std::to_string(c % 7) + '>';
      comment.url = "https://example.org/c/" + comment.id;
      comment.fields = {{"likes", comment.id}, {"mood", R"("calm")"}};
    }
  }

  template <class Commenter>
  std::vector<tc::Suggestions> answers(Commenter&& commenter) const {
    std::vector<tc::Suggestions> all = commenter.suggest_each(queries, {.count = 25});
    for (const tc::SuggestOptions& options :
         {tc::SuggestOptions{.filter = {.exclude_own = true}}, {.count = 2, .by_article = 3}})
      std::ranges::move(commenter.suggest_each(queries, options), std::back_inserter(all));
    return all;
  }

  tc::Commenter whole() const { return {tuned_model(), site.articles, site.comments}; }

  float score_of(const tc::Commenter& commenter, const tc::Article& query, const std::string& id,
                 float source_weight = 2) const {
    for (const auto& hit : commenter.suggest(
             query, {.count = 999, .keep_near_copies = true, .source_weight = source_weight}))
      if (hit.id == id) return hit.score;
    return NAN;
  }

  tc::Model<tc::Cpu<float>> model = tuned_model();
  tc::Corpus site = Planted::paired(30, 6, 5);
  std::vector<tc::Article> queries{
      site.articles[0], site.articles[17], {"a1 a2", "b3"}, {rare_words("x", 9) + "a1"}};
  Scratch scratch;
  std::filesystem::path index = scratch / "index";
};

}  // namespace

TEST_CASE_METHOD(Blog, "a comment gains its source's likeness, whatever else is indexed",
                 "[sources]") {
  const tc::Article query{"a1 a2", rare_words("x", 12)};
  site.articles = {{"Near", rare_words("x", 12), "near"}, {"Far", rare_words("y", 12), "far"}};
  const std::string words = "a1 a2 a3 a4 a5 a6 a7 a8";
  site.comments = {{"far", words, false, "far"},
                   {"near", "a8 a7 a6 a5 a4 a3 a2 a1", false, "near"},
                   {"bare", "a2 a1 a3 a4 a5 a6 a7 a8"}};
  tc::Commenter commenter = whole();
  const float own = rank(model, query, site.comments).hits.front().score;
  REQUIRE(own != 0);
  CHECK(score_of(commenter, query, "bare") == own);
  CHECK(score_of(commenter, query, "near", 0) == own);
  CHECK(std::abs(score_of(commenter, query, "far") - own / 5) < 1e-6);

  const auto& parts = model.parts();
  const auto texts = parts.tokenize(tc::detail::passages_of(std::array{query, site.articles[0]}));
  const float likeness =
      term_dot(parts.lexicon.article_gist(texts[0]), parts.lexicon.source(texts[1]));
  const float near = score_of(commenter, query, "near");
  CHECK(std::abs(near - (own + 2 * 0.8F * likeness) / 5) < 2e-3);

  const tc::Corpus more = Planted::paired(20, 3);
  commenter.add(more.articles, more.comments);
  commenter.compact();
  CHECK(score_of(commenter, query, "near") == near);
}

TEST_CASE_METHOD(Blog, "a fitting comment with no known source still comes first", "[sources]") {
  tc::Article query = site.articles[0];
  query.title = rare_words("x", 6);
  site.comments.push_back(
      {"bare", rare_words("x", 6) + "a1 a2", false, "an article that was never given"});
  CHECK(ids_of(whole().suggest(query)).front() == "bare");
}

TEST_CASE_METHOD(Blog, "one-liners, headlines and quotes give way to a comment that says something",
                 "[sources]") {
  const std::string opening = rare_words("x", 10);
  site.articles = {{"t0 t1 t2 t3 t4", opening + rare_words("y", 10), "post"}};
  site.comments = {{"short", "t0"},
                   {"headline", "t4 t0 t1 t2 t3"},
                   {"quote", opening},
                   {"quote and nod", opening + "z0"},
                   {"reply", "t1 x3 y2 " + rare_words("w", 9)}};
  const tc::Article query{site.articles[0].title, site.articles[0].body};
  CHECK(ids_of(whole().suggest(query)).front() != "reply");
  for (tc::Comment& comment : site.comments) comment.article_id = "post";
  const tc::Suggestions found = whole().suggest(query);
  CHECK(found.hits.front().id == "reply");
  CHECK(found.hits.front().score > 2 * found.hits[1].score);
}

TEST_CASE("a very short comment is damped, except by the paper's preset", "[sources]") {
  const tc::Article query{"x0", rare_words("x", 9)};
  const std::vector<tc::Comment> pool{{"short", "x0"}, {"long", "x1 x2 x3 x4 x5 y0 y1 y2"}};
  CHECK(ids_of(tc::Commenter(tuned_model(), pool).suggest(query)) == Ids{"long", "short"});
  tc::TrainOptions paper = Planted::quick();
  paper.preset = tc::Preset::paper;
  const tc::Commenter undamped(train_model(tc::Cpu<float>(), {}, Planted(120).comments(), paper),
                               pool);
  CHECK(ids_of(undamped.suggest(query)) == Ids{"short", "long"});
}

TEST_CASE_METHOD(Blog, "a long thread gives way to close ones, and a longer list extends a shorter",
                 "[sources]") {
  site.articles = {{"", rare_words("x", 12), "0"}, {"", rare_words("x", 11), "1"}};
  site.comments = Planted(2000).comments();
  for (tc::Comment& comment : site.comments) comment.text += "x0";
  for (std::size_t c = 0; c < site.comments.size(); ++c)
    site.comments[c].article_id = c < 1990 ? "0" : "1";
  const tc::Commenter commenter = whole();
  const tc::Article query{"", rare_words("x", 12)};
  const tc::Suggestions found = commenter.suggest(query, {.count = 40});
  REQUIRE(found.hits.size() == 40);
  const auto from_second = [](std::span<const tc::Suggestion> hits) {
    return std::ranges::count(hits.first(10), "1", &tc::Comment::article_id);
  };
  CHECK(from_second(found.hits) >= 3);
  CHECK(from_second(commenter.suggest(query, {.count = 10, .max_per_article = 10}).hits) == 0);
  for (const std::size_t count : {0U, 1U, 3U, 10U})
    CHECK(std::ranges::equal(commenter.suggest(query, {.count = count}),
                             std::span(found.hits).first(count)));
}

TEST_CASE_METHOD(Blog, "hits say where they came from, and can come article by article",
                 "[sources]") {
  site.comments.push_back({"bare", site.articles[4].body});
  const tc::Suggestions found = whole().suggest(site.articles[4], {.count = 2, .by_article = 3});
  REQUIRE(found.hits.size() == 6);
  CHECK(found.hits[0].article_id == "4");
  std::set<std::string> articles;
  for (std::size_t i = 0; i < 6; ++i) {
    const tc::Suggestion& hit = found.hits[i];
    CHECK(static_cast<const tc::Comment&>(hit) == site.comments[std::stoul(hit.id)]);
    CHECK(hit.article_title == site.articles[std::stoul(hit.article_id)].title);
    CHECK(hit.article_url == "https://example.org/" + hit.article_id);
    CHECK(articles.insert(hit.article_id).second == (i % 2 == 0));
  }
}

TEST_CASE_METHOD(Blog, "articles may come before, after or long after their comments",
                 "[sources]") {
  const auto expected = answers(whole());
  // Blanks fill a chunk, so that the others are encoded before their articles come.
  while (site.comments.size() < 2100)
    site.comments.push_back({std::to_string(site.comments.size())});
  const auto write = [&](tc::IndexMode mode, std::span<const tc::Comment> comments,
                         std::span<const tc::Article> articles) {
    tc::IndexWriter writer(model, index, mode);
    for (const tc::Comment& comment : comments) writer.add(comment);
    for (const tc::Article& article : articles) writer.add_article(article);
    return writer.finish({.force = true});
  };
  const auto opened = [&] { return answers(tc::Commenter::open(tuned_model(), index)); };
  CHECK(write(tc::IndexMode::create, site.comments, site.articles).articles == 30);
  CHECK(opened() == expected);
  CHECK(comments_of(index) == site.comments);

  write(tc::IndexMode::create, {}, site.articles);
  write(tc::IndexMode::add, site.comments, {});
  CHECK(opened() == expected);

  std::vector<tc::Article> drafts = site.articles;
  for (tc::Article& draft : drafts) draft.body = "f1 draft";
  write(tc::IndexMode::create, site.comments, std::span(drafts).first(10));
  CHECK(opened() != expected);
  CHECK(write(tc::IndexMode::add, {}, site.articles).replaced == 0);
  CHECK(opened() == expected);
  CHECK_FALSE(is_on_disk(index, "draft"));

  tc::compact_index(index);
  CHECK(opened() == expected);
  reindex(stored_model(), index);
  reindex(model, index);
  CHECK(opened() == expected);
  tc::Commenter::open(tuned_model(), index).save(scratch / "saved");
  CHECK(answers(tc::Commenter::load(scratch / "saved")) == expected);
}

TEST_CASE_METHOD(Blog, "a comment that is being added takes an article that changes meanwhile",
                 "[sources]") {
  const auto expected = answers(whole());
  tc::Commenter(tuned_model(), std::vector<tc::Article>{{"", "f1 draft", "0"}},
                std::span<const tc::Comment>())
      .save(index);
  tc::IndexWriter writer(model, index, tc::IndexMode::add);
  tc::Commenter::open(tuned_model(), index).add(site.articles, {});
  for (const tc::Comment& comment : site.comments) writer.add(comment);
  writer.finish();
  CHECK(answers(tc::Commenter::open(tuned_model(), index)) == expected);
}

TEST_CASE_METHOD(Blog,
                 "an article that comes again is filled in, and an id with two texts names none",
                 "[sources]") {
  const auto expected = answers(whole());
  const std::vector<tc::Article> full = site.articles;
  std::vector<tc::Article> titles = full;
  for (tc::Article& article : titles) article.body = article.url = "";
  site.articles.insert(site.articles.begin(), titles.begin(), titles.end());
  site.articles.insert(site.articles.end(), titles.begin(), titles.end());
  tc::Commenter commenter = whole();
  CHECK(answers(commenter) == expected);
  commenter.add(titles, {});
  CHECK(answers(commenter) == expected);

  const tc::Article edited{full[3].title, "f1 edited", "3"};
  CHECK(commenter.add(std::vector{titles[3], edited, titles[3]}, {}).ambiguous_articles == 0);
  CHECK_FAILS(tc::InputError, "'3' has no title",
              commenter.add(std::vector<tc::Article>{{"", "a comment", "3"}}, {}));
  commenter.save(index);
  CHECK(is_on_disk(index, edited.body));
  CHECK_FALSE(is_on_disk(index, full[3].body));

  const std::vector<tc::Article> twins{{"One", "a1", "twin"}, {"Another", "b1", "twin"}};
  const tc::IndexSummary summary =
      commenter.add(twins, std::vector<tc::Comment>{{"t", "x0 x1", false, "twin"}});
  CHECK(summary.ambiguous_articles == 1);
  CHECK(summary.articles == 0);
  const tc::Suggestion hit = commenter.suggest({"x0 x1"}).hits.at(0);
  CHECK(hit.id == "t");
  CHECK(hit.article_title.empty());
}

TEST_CASE_METHOD(Blog,
                 "an article that is withdrawn or proves ambiguous leaves no trace in the scores",
                 "[sources]") {
  tc::IndexWriter writer(model, index);
  for (const tc::Article& article : site.articles) writer.add_article(article);
  while (site.comments.size() < 2100)
    site.comments.push_back({std::to_string(site.comments.size())});
  for (const tc::Comment& comment : site.comments) writer.add(comment);
  writer.add_article({"", "another text", "0"});
  writer.withdraw_article("6");
  writer.finish();
  tc::IndexWriter later(model, index, tc::IndexMode::add);
  later.withdraw_article("12");
  later.withdraw_article("18");
  later.add_article({site.articles[18].title, "", "18"});
  later.finish();
  for (const std::size_t a : {0U, 6U, 12U, 18U})
    CHECK_FALSE(is_on_disk(index, site.articles[a].body));
  site.articles[18].body = site.articles[18].url = "";
  std::erase_if(site.articles,
                [](const tc::Article& a) { return a.id == "0" || a.id == "6" || a.id == "12"; });
  CHECK(answers(tc::Commenter::open(tuned_model(), index)) == answers(whole()));
}

TEST_CASE_METHOD(Blog, "removing an article or an author erases what is theirs", "[sources]") {
  whole().save(index);
  const tc::RemovalSummary summary =
      tc::remove_from_index(index, {.ids = {"9", "none"},
                                    .articles = {"0", "none", "none"},
                                    .authors = {"reader<3>", "", "reader"}});
  const auto gone = std::erase_if(site.comments, [](const tc::Comment& c) {
    return c.id == "9" || c.article_id == "0" || c.author == "reader<3>";
  });
  CHECK(summary.comments == gone);
  CHECK(summary.articles == 1);
  CHECK(summary.missing.ids == Ids{"none"});
  CHECK(summary.missing.articles == Ids{"none"});
  CHECK(summary.missing.authors == Ids{"", "reader"});
  CHECK(comments_of(index) == site.comments);
  for (const std::string& text : Ids{"title<0>", "reader<3>", site.articles[0].body})
    CHECK_FALSE(is_on_disk(index, text));
  CHECK(is_on_disk(index, "title<1>"));
  site.articles.erase(site.articles.begin());
  CHECK(answers(tc::Commenter::open(tuned_model(), index)) == answers(whole()));
}

TEST_CASE_METHOD(Blog, "a prompt goes with its last response", "[sources]") {
  const std::string id = tc::prompt_id("a1 secret");
  site = {{{"", "a1 secret", id}}, {{"1", "a2", false, id}, {"2", "a3", false, id}}};
  whole().save(index);
  CHECK(tc::remove_from_index(index, {.ids = {"1"}}).articles == 0);
  CHECK(is_on_disk(index, "secret"));
  CHECK(tc::remove_from_index(index, {.ids = {"2"}}).articles == 1);
  CHECK_FALSE(is_on_disk(index, "secret"));
}

TEST_CASE_METHOD(Blog, "an article on a subject that the index lacks is weak", "[sources]") {
  std::erase_if(site.comments, [](const tc::Comment& c) {
    return Planted::letter(std::stoul(c.article_id)) == 'f';
  });
  std::erase_if(site.articles,
                [](const tc::Article& a) { return Planted::letter(std::stoul(a.id)) == 'f'; });
  tc::Commenter commenter = whole();
  const std::vector<tc::Article> fresh = Planted::paired(60, 0, 9).articles;
  const auto weak_share = [&](const tc::Commenter& asked, char letter, std::size_t count) {
    double share = 0;
    for (std::size_t a = 0; a < fresh.size(); ++a)
      share +=
          Planted::letter(a) == letter && asked.suggest(fresh[a], {.count = count}).weak ? 0.1 : 0;
    return share;
  };
  CHECK(weak_share(commenter, 'f', 1) > 0.95);
  CHECK(weak_share(commenter, 'a', 1) < 0.35);
  CHECK(weak_share(commenter, 'a', 1) == weak_share(commenter, 'a', 30));
  commenter.remove_all({.articles = {"0", "6", "12", "18", "24"}});
  CHECK(weak_share(commenter, 'a', 1) > 0.95);

  const std::vector<tc::Article> novel{{"", rare_words("z", 20), "new"}};
  commenter.add(novel,
                std::vector<tc::Comment>{{"on new", "z1 " + rare_words("w", 9), false, "new"}});
  CHECK_FALSE(commenter.suggest(novel[0]).weak);
  CHECK(commenter.suggest(novel[0], {.filter = {.exclude_own = true}}).weak);

  const tc::Commenter bare(tuned_model(), site.comments);
  CHECK(bare.suggest({"a1", rare_words("x", 40)}).weak);
  CHECK(weak_share(bare, 'b', 5) < 0.35);
}

TEST_CASE_METHOD(Blog, "ranks may each bring any articles, and answer as one index does",
                 "[sources]") {
  const auto expected = answers(whole());
  const auto summaries = support::on_ranks(3, [&](const tc::Team& team) {
    tc::ShardWriter writer(model, index, team);
    for (const tc::Comment& comment : std::span(site.comments).subspan(60 * team.rank(), 60))
      writer.add(comment);
    for (std::size_t a = team.rank(); a < site.articles.size(); a += 3)
      writer.add_article(site.articles[a]);
    writer.add_article(site.articles[0]);
    return writer.finish();
  });
  CHECK(summaries.back().articles == 30);
  CHECK(answers(tc::Commenter::open(tuned_model(), index)) == expected);
  for (const auto& found : support::on_ranks(2, [&](const tc::Team& team) {
         return answers(tc::ShardedCommenter(tuned_model(), index, team));
       }))
    CHECK(found == expected);
}
