#include "topiccomment/models/scoring/encoder.hpp"

#include "support/formats.hpp"
#include "support/test.hpp"

TEST_CASE("a new part of the score needs nothing of the index or the searcher", "[search]") {
  using namespace tc::detail;
  using Parts = ModelParts<tc::Cpu<float>>;
  // Texts of like lengths attract, and long comments gain.
  struct LengthPart {
    static tc::Matrix<float> lengths(std::span<const TokenizedText> texts) {
      tc::Matrix<float> one_hot(texts.size(), 4);
      for (std::size_t i = 0; i < texts.size(); ++i) one_hot(i, texts[i].tokens.size() % 4) = 1;
      return one_hot;
    }
    static void encode_comments(const Parts& /*model*/, std::span<const TokenizedText> texts,
                                EncodedRows& rows) {
      add_dense(rows, "lengths", lengths(texts));
      for (std::size_t i = 0; i < texts.size(); ++i)
        bias_of(rows, tc::Scorer::hybrid)[i] += static_cast<float>(texts[i].tokens.size());
    }
    static void encode_articles(const Parts& /*model*/, std::span<const TokenizedText> texts,
                                tc::Scorer /*scorer*/, std::span<Query> queries) {
      add_dense(queries, 10, lengths(texts));
    }
  };
  using Longer = Encoder<tc::Cpu<float>, TermsPart, TopicsPart, HubPenaltyPart, LengthPart>;
  const auto model = stored_model();
  const std::array<Passage, 3> comments{{{.body = "a1"}, {.body = "b1 b2"}, {.body = "a1 a2 a3"}}};
  const std::array<Passage, 1> article{{{.body = "a1 a2"}}};
  const std::vector<float> plain =
      score_all(store_comments(model.parts(), comments),
                encode_articles(model.parts(), article, tc::Scorer::hybrid).front());
  RowsBuilder builder;
  builder.add(Longer::comments(model.parts(), comments));
  const std::array<MaskedRows, 1> segments{
      {{searchable(model.device().host_threads(), std::move(builder).finish())}}};
  const auto queries = Longer::articles(model.parts(), article, tc::Scorer::hybrid);
  const std::vector<tc::Hit> hits = best_rows(model.device(), {segments, queries, 3}).front();
  REQUIRE(hits.size() == 3);
  const std::array<float, 3> gains{1, 12, 3};
  for (const tc::Hit& hit : hits)
    CHECK(std::abs(hit.score - plain[hit.row] - gains[hit.row]) < 1e-3F);
}
