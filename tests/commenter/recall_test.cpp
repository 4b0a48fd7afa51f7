#include "support/test.hpp"
#include "topiccomment/commenter/commenter.hpp"

namespace {

/// Each of 40 subjects has 60 words of its own, most of them rare.
std::string about_subject(tc::Random random, std::size_t words) {
  std::string text;
  for (std::size_t i = 0; i < words; ++i) {
    const std::size_t subject =
        (random.at(i).below(3) == 0 ? random.at(i).at(0) : random).below(40);
    const auto word = static_cast<int>(std::pow(60.0F, random.at(i).at(1).uniform()));
    text += tc::detail::join('s', subject, 'w', word, ' ');
  }
  return text;
}

struct ManySubjects {
  ManySubjects() {
    for (std::size_t i = 0; i < 300; ++i)
      (i < 200 ? known : fresh).push_back({.body = about_subject(tc::Random(1).at(i), 60)});
    for (std::size_t i = 0; i < 6000; ++i)
      comments.push_back({std::to_string(i), about_subject(tc::Random(2).at(i), 9)});
  }

  tc::Commenter train(tc::ModelKind kind = tc::ModelKind::nvtm) const {
    const tc::TrainOptions options{.model = kind,
                                   .topics = 8,
                                   .hidden = 16,
                                   .epochs = 1,
                                   .tokenizer = tc::TokenizerKind::whitespace};
    return {tc::train_model(tc::Cpu<float>(2), known, std::span(comments).first(2000), options),
            comments};
  }

  std::vector<tc::Article> known;
  std::vector<tc::Article> fresh;
  std::vector<tc::Comment> comments;
};

}  // namespace

TEST_CASE_METHOD(ManySubjects, "an approximate search reaches its recall on new articles",
                 "[commenter]") {
  tc::Commenter commenter = train();
  const auto exact = commenter.suggest_each(fresh, {.count = 10});
  CHECK(exact[0].recall == tc::MeasuredRecall{});
  const tc::SuggestOptions options{.count = 10, .recall = 0.8};
  const auto found = commenter.suggest_each(fresh, options);
  const tc::MeasuredRecall measured = found[0].recall;
  CHECK(measured.approximate);
  CHECK(measured.articles == known.size());
  CHECK((measured.value >= 0.8 && measured.value < 1));
  std::size_t good = 0;
  for (std::size_t a = 0; a < fresh.size(); ++a) {
    REQUIRE(found[a].hits.size() == 10);
    CHECK(std::ranges::is_sorted(found[a].hits, std::greater{}, &tc::Suggestion::score));
    for (const auto& hit : found[a]) good += std::ranges::count(exact[a].hits, hit) == 1;
  }
  CHECK((good >= 800 && good < 1000));
  CHECK(commenter.suggest(fresh[7], options) == found[7]);

  // It is set again once much of the index has changed, and not before.
  std::vector<std::string> ids;
  for (std::size_t i = 0; i < 5000; ++i) ids.push_back(std::to_string(i));
  commenter.remove(std::span(ids).first(300));
  CHECK(commenter.suggest(fresh[0], options).recall == measured);
  commenter.remove(ids);
  CHECK_FALSE(commenter.suggest(fresh[0], options).recall == measured);
}

TEST_CASE_METHOD(ManySubjects, "a search that stays exact says why", "[commenter]") {
  const auto why_exact = [&](const tc::Commenter& commenter, tc::SuggestOptions options) {
    const auto exact = commenter.suggest(fresh[0], options);
    options.recall = 0.5;
    const auto found = commenter.suggest(fresh[0], options);
    CHECK(found.hits == exact.hits);
    CHECK((!found.recall.approximate && found.recall.value == 1));
    return found.recall.why_exact;
  };
  CHECK(why_exact(train(tc::ModelKind::bm25), {}).starts_with("the model keeps no articles"));
  const tc::Commenter commenter = train();
  CHECK(why_exact(commenter, {.scorer = tc::Scorer::topic}).starts_with("only the hybrid"));
  CHECK(why_exact(commenter, {.filter = {.tags = {"x"}}}).ends_with("in the filter"));
  const auto demanding = commenter.suggest(fresh[0], {.recall = 0.99});
  CHECK(demanding.recall.why_exact.starts_with("the 200 articles"));
  for (const double wrong : {0.0, 1.5, std::nan("")})
    CHECK_FAILS(tc::ArgumentError, "recall", commenter.suggest(fresh[0], {.recall = wrong}));
}
