// Solution to lesson 6.
//
// At a weight of 10, no word is worth what it costs to send. The posterior becomes the prior, and
// the decoder guesses by the words' frequencies alone. The matches partly survive, but only
// because `embed` stretches what is left of the means to unit length.
//
// At 0, sending is free. The noise shrinks, and theta spells out single documents in place of
// subjects. The words are cheap, but the matches are worse.
//
// At 1, the model pays about 7 nats: the 2.5 that name the subject, and the rest for whatever
// detail saves more in words than it costs.

#define main run_lesson
#include "../06_topic_model.cpp"
#undef main

struct Ending {
  double words;
  double kl;
  double matched;
};

Ending train_with(const course::Sample& sample, tc::Ramp kl_weight) {
  Weights weights{sample.counts.cols()};
  const auto costs = train(weights, sample, kl_weight);
  const auto lately = [](const course::Curve& cost) {
    return std::reduce(cost.values.end() - 100, cost.values.end()) / 100;
  };
  const Ending ending{lately(costs[0]), lately(costs[1]),
                      sample.share_matched(embed(weights, sample))};
  std::printf("weight %2.0f: words %.1f, KL %5.1f, matched %.0f%%\n", kl_weight.to, ending.words,
              ending.kl, 100 * ending.matched);
  return ending;
}

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const Ending heavy = train_with(sample, tc::Ramp::constant(10));
  const Ending free = train_with(sample, tc::Ramp::constant(0));
  const Ending usual = train_with(sample, {.from = 0, .to = 1, .end = 0.5});
  course::Claims claims;
  claims.check(heavy.kl < 0.5, "a heavy KL collapses the posterior");
  claims.check(free.words < usual.words && free.matched < usual.matched,
               "with no KL the words are cheaper, and the matches worse");
  claims.check(usual.kl > 2.5 && usual.kl < 10,
               "the usual model pays for a subject and some detail");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
