// Solution to lesson 7.
//
// Without the error terms, a row is lost whenever rounding takes it below the threshold. With 8
// bits that needs a near tie, so it is rare but not impossible. With 4 bits or fewer the hits go
// wrong.
//
// Row n is among the best k so far with chance k / n, and those chances add up to about
// k (1 + log(n / k)). That is 55 of these 912 rows, or 6%, but only 140 of 4.5 million, or 0.003%.
// The larger the pool, the more a bound saves.

#define main run_lesson
#include "../07_search.cpp"
#undef main

double rounded_score(const Rounded& q, const Rounded& x) {
  return q.scale * x.scale * std::inner_product(q.code, q.code + dimensions, x.code, 0);
}

double least_share(double rows) { return k * (1 + std::log(rows / k)) / rows; }

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const tc::Matrix<float> vectors = random_projection(sample.tf_idf);
  const auto pool = vectors.view().slice(0, sample.comments);
  const auto queries = vectors.view().slice(sample.seen, sample.unseen);
  const auto expected = tc::VectorIndex(tc::Cpu(), pool).search(queries, {.k = k});

  std::vector<Outcome> outcomes;
  for (const int bits : {8, 6, 4, 2}) {
    outcomes.push_back(search(pool, queries, bits, expected, rounded_score));
    std::printf("%d bits: the hits are %s\n", bits, outcomes.back().same_hits ? "right" : "wrong");
  }
  const double here = least_share(static_cast<double>(pool.rows));
  std::printf("a perfect bound reads %.1f%% here, and %.3f%% of 4.5 million\n", 100 * here,
              100 * least_share(4.5e6));

  course::Claims claims;
  claims.check(!outcomes[0].bound_held, "a rounded score is no bound, even with 8 bits");
  claims.check(!outcomes[2].same_hits && !outcomes[3].same_hits, "with 4 bits or 2, hits are lost");
  claims.check(search(pool, queries, 8, expected).share_read < 1.5 * here,
               "the true bound on 8 bits is close to perfect");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
